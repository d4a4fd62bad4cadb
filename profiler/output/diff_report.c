// A comparison of two runs, as text and as JSON.
#include "profiler/output/advice.h"
#include "profiler/output/json.h"
#include "profiler/output/page.h"
#include "profiler/output/words.h"

#include <inttypes.h>
#include <math.h>

static const char *const measures[METRIC_COUNT] = {"allocated", "promoted", "live at the peak",
                                                   "live at the end"};

static const char *signed_bytes(Arena *arena, Change change) {
    Amount amount = change_amount(change);
    const char *text = words_bytes_and_error(arena, amount);
    return *text == '-' ? text : arena_printf(arena, "+%s", text);
}

static const char *signed_percent(Arena *arena, Change change) {
    if (change.before.bytes == 0)
        return change.after.bytes > 0 ? "new" : "";
    double percent = 100 * change_amount(change).bytes / change.before.bytes;
    return arena_printf(arena, "%+.*f%%", fabs(percent) < 9.95 ? 1 : 0, percent);
}

static const char *where(Arena *arena, const SitePair *pair) {
    const SummarySite *site = pair_site(pair);
    if (site->line == 0) // the file is a native module
        return site->function;
    bool moved = pair->before && pair->before->line != site->line;
    return arena_printf(arena, "%s:%" PRIu32 " %s%s", basename(site->file), site->line, site->name,
                        moved ? arena_printf(arena, " (was line %" PRIu32 ")", pair->before->line)
                              : "");
}

static TableRow change_row(Arena *arena, Change change, const char *label) {
    bool grew = change.after.bytes > change.before.bytes;
    return (TableRow){{signed_bytes(arena, change), signed_percent(arena, change),
                       words_bytes(arena, change.before), words_bytes(arena, change.after), label},
                      !change_is_real(change) ? INK_FAINT
                      : grew                  ? INK_BAD
                                              : INK_GOOD};
}

static void put_totals(Page *page, const Diff *diff) {
    TableColumn columns[] = {{"change", .align_right = true},
                             {"", .align_right = true},
                             {"old", .align_right = true},
                             {"new", .align_right = true},
                             {"total"},
                             {""}};
    TableRows rows = {0};
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        Change total = diff_total(diff, metric);
        TableRow row = change_row(page->arena, total, measures[metric]);
        row.cells[5] = change_is_real(total) ? NULL : "within the noise";
        bool is_alike = metric != METRIC_PEAK ||
                        diff->before->peak_has_garbage == diff->after->peak_has_garbage;
        if (is_alike && (total.before.bytes > 0 || total.after.bytes > 0))
            VEC_PUSH(page->arena, &rows, row);
    }
    if (rows.count)
        page_table(page, columns, COUNT_OF(columns), &rows);
}

static void put_sites(Page *page, Diff *diff, Metric metric, uint32_t most_rows) {
    TableColumn columns[] = {{"change", .align_right = true},       {"", .align_right = true},
                             {"old", .align_right = true},          {"new", .align_right = true},
                             {measures[metric], .least_width = 40}, {"type", .least_width = 10}};
    TableRows rows = {0};
    uint32_t more = 0;
    diff_sort(diff, metric);
    VEC_EACH (pair, &diff->pairs) {
        Change change = pair_change(pair, metric);
        if (!change_is_real(change))
            continue;
        TableRow row = change_row(page->arena, change, where(page->arena, pair));
        row.cells[5] = *pair_site(pair)->type ? pair_site(pair)->type : NULL;
        if (rows.count < most_rows)
            VEC_PUSH(page->arena, &rows, row);
        else
            more++;
    }
    page_end_line(page);
    if (rows.count)
        page_table(page, columns, COUNT_OF(columns), &rows);
    if (more || !rows.count)
        page_wrap(page, INK_FAINT, 0,
                  more ? arena_printf(page->arena, "and %" PRIu32 " smaller changes", more)
                       : arena_printf(page->arena, "No site's bytes %s changed beyond the noise.",
                                      measures[metric]));
}

static const char *culprit(Arena *arena, Diff *diff, Metric metric) {
    diff_sort(diff, metric);
    VEC_EACH (pair, &diff->pairs) {
        Change change = pair_change(pair, metric);
        if (change.after.bytes > change.before.bytes)
            return arena_printf(arena, " The most growth is at %s: %s.", where(arena, pair),
                                signed_bytes(arena, change));
    }
    return "";
}

static const char *diff_sentence(Diff *diff, const Gate *gate, Metric metric) {
    Arena *arena = &diff->after->profile->arena;
    Change total = diff_total(diff, metric);
    double bytes = change_amount(total).bytes;
    const char *size =
        total.before.bytes > 0 ? signed_percent(arena, total) + 1 : words_bytes(arena, total.after);
    const char *what = change_is_real(total)
                           ? arena_printf(arena, "%s by %s", bytes > 0 ? "grew" : "shrank", size)
                           : "did not change beyond the sampling noise";
    const char *limit = gate->has_threshold && change_is_real(total) && bytes > 0
                            ? arena_printf(arena, ", against a limit of %g%%", gate->percent)
                            : "";
    return arena_printf(arena, "Bytes %s %s%s.%s", measures[metric], what, limit,
                        change_is_real(total) && bytes > 0 ? culprit(arena, diff, metric) : "");
}

static void put_verdicts(Page *page, Diff *diff, const Gate *gate) {
    const char *obstacle = gate_obstacle(gate, diff);
    if (obstacle)
        page_wrap(page, INK_BAD, 0, arena_printf(page->arena, "CANNOT JUDGE: %s", obstacle));
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        bool fails = gate_fails_on(gate, diff, metric);
        const char *verdict = !gate->has_threshold || obstacle ? "" : fails ? "FAIL: " : "OK: ";
        if (gate->metrics[metric])
            page_wrap(
                page, fails ? INK_BAD : INK_BOLD, 0,
                arena_printf(page->arena, "%s%s", verdict, diff_sentence(diff, gate, metric)));
    }
}

// What keeps the two runs from being alike, or whole.
static NoteVec caveats(const Diff *diff) {
    Arena *arena = &diff->after->profile->arena;
    const Summary *runs[] = {diff->before, diff->after};
    NoteVec notes = {0};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        const char *fault =
            runs[i]->blind_spot
                ? arena_printf(arena, "%s, so it covers only part of its run", runs[i]->blind_spot)
            : runs[i]->has_unseen_children
                ? "has child processes that were not traced, and so are not compared"
            : runs[i]->peak_has_garbage && !runs[1 - i]->peak_has_garbage
                ? "counts garbage in its peak, so the two peaks are not alike"
                : NULL;
        if (fault)
            VEC_PUSH(arena, &notes, arena_printf(arena, "%s %s.", runs[i]->path, fault));
    }
    return notes;
}

static void put_notes(Page *page, const Diff *diff, const Gate *gate) {
    page_end_line(page);
    page_wrap(page, INK_FAINT, 0,
              "± is the 95% sampling error; a change counts once it is twice that.");
    NoteVec notes = caveats(diff);
    VEC_EACH (note, &notes)
        page_wrap(page, INK_WARNING, 0, *note);
    for (Metric metric = 0; metric < METRIC_COUNT && gate->has_threshold; metric++) {
        Change total = diff_total(diff, metric);
        double noise = DIFF_DEVIATIONS * sqrt(change_amount(total).variance);
        if (!gate->metrics[metric] || total.before.bytes == 0 ||
            noise <= total.before.bytes * gate->percent / 100 || gate_fails_on(gate, diff, metric))
            continue;
        page_wrap(
            page, INK_PLAIN, 0,
            arena_printf(page->arena,
                         "At this rate the gate cannot see bytes %s grow by under %.1f%%: four "
                         "times the rate halves that.",
                         measures[metric], 100 * noise / total.before.bytes));
    }
}

void diff_text(Diff *diff, const Gate *gate, const ReportOptions *options, FILE *out) {
    Page page = {out, &diff->after->profile->arena, options->width, .colour = options->colour};
    put_verdicts(&page, diff, gate);
    page_end_line(&page);
    put_totals(&page, diff);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (gate->metrics[metric])
            put_sites(&page, diff, metric, options->rows);
    put_notes(&page, diff, gate);
}

static void put_change(JsonWriter *json, Change change) {
    write_rounded(json, "old_bytes", change.before.bytes);
    write_rounded(json, "new_bytes", change.after.bytes);
    write_rounded(json, "change_bytes", change_amount(change).bytes);
    write_rounded(json, "error_bytes", amount_error(change_amount(change)));
    write_bool(json, "significant", change_is_real(change));
}

static void put_pair(JsonWriter *json, const SitePair *pair, Change change) {
    const SummarySite *site = pair_site(pair);
    write_object(json, NULL);
    write_string(json, "function", site->function);
    write_string(json, "name", site->name);
    write_string(json, "file", site->file);
    if (pair->after)
        write_integer(json, "line", site->line);
    if (pair->before)
        write_integer(json, "old_line", pair->before->line);
    if (*site->type)
        write_string(json, "type", site->type);
    put_change(json, change);
    write_object_end(json);
}

void json_put_diff(JsonWriter *json, Diff *diff, const Gate *gate) {
    const char *obstacle = gate_obstacle(gate, diff);
    NoteVec notes = caveats(diff);
    write_integer(json, "format_version", REPORT_FORMAT_VERSION);
    write_string(json, "old", diff->before->path);
    write_string(json, "new", diff->after->path);
    write_bool(json, "truncated", diff->before->truncated || diff->after->truncated);
    if (gate->has_threshold)
        write_bool(json, "failed", obstacle || gate_fails(gate, diff));
    if (obstacle)
        write_string(json, "cannot_judge", obstacle);
    write_array(json, "notes");
    VEC_EACH (note, &notes)
        write_string(json, NULL, *note);
    write_array_end(json);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!gate->metrics[metric])
            continue;
        diff_sort(diff, metric);
        write_object(json, metric_names[metric]);
        write_string(json, "headline", diff_sentence(diff, gate, metric));
        put_change(json, diff_total(diff, metric));
        write_array(json, "user_sites");
        VEC_EACH (pair, &diff->pairs) {
            Change change = pair_change(pair, metric);
            if (change.before.bytes > 0 || change.after.bytes > 0)
                put_pair(json, pair, change);
        }
        write_array_end(json);
        write_object_end(json);
    }
}

void diff_json(Diff *diff, const Gate *gate, const ReportOptions *options, FILE *out) {
    (void)options;
    JsonWriter json = {.out = out, .line_depth = 3};
    write_object(&json, NULL);
    json_put_diff(&json, diff, gate);
    write_object_end(&json);
}
