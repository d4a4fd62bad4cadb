// The text report: the answer first, then the totals, the sites, and how far to trust them.
#include "common/base/buffer.h"
#include "profiler/analysis/findings.h"
#include "profiler/analysis/sources.h"
#include "profiler/output/advice.h"
#include "profiler/output/page.h"
#include "profiler/output/report.h"
#include "profiler/output/words.h"

#include <inttypes.h>
#include <math.h>

enum {
    LABEL_COLUMN = 3,
    VALUE_COLUMN = 12,
    RUN_PLOT = 32, // characters
    SITE_PLOT = 8,
    POINTS_PER_BAR = 8,
    MORE_FINDINGS = 3,
};

typedef struct {
    Page page;
    Profile *profile;
    Arena *arena;
    const ReportOptions *options;
    Metric metric;
    unsigned kinds_explained; // a bit set of findings
} Report;

// A site's plot illustrates a finding, so like the findings it goes by the clock.
static const char *plot(Report *report, const SiteProfile *site, size_t bars) {
    double points[RUN_PLOT * POINTS_PER_BAR];
    double heights[RUN_PLOT] = {0};
    double top = 0;
    profile_timeline(report->profile, site, site ? AXIS_CLOCK : AXIS_TIME, points,
                     bars * POINTS_PER_BAR);
    for (size_t i = 0; i < bars * POINTS_PER_BAR; i++) {
        heights[i / POINTS_PER_BAR] = MAX(heights[i / POINTS_PER_BAR], points[i]);
        top = MAX(top, points[i]);
    }
    return page_sparkline(report->arena, heights, bars, top);
}

// Totals

static void put_figure(Report *report, const char *label, const char *value, const char *remark) {
    Page *page = &report->page;
    size_t width = strlen(label) + words_width(value) + strlen(remark) + 4;
    if (page->column && page->column + width > page->width)
        page_end_line(page);
    page_put(page, INK_PLAIN, "%s%s%s", page->column ? "   " : "", label, *label ? " " : "");
    page_put(page, INK_BOLD, "%s", value);
    if (*remark)
        page_put(page, INK_FAINT, "%s", remark);
}

static double external_bytes_at_peak(const Profile *profile) {
    double bytes = 0;
    VEC_EACH (site, &profile->user_sites)
        for (size_t i = 0; i < (*site)->sample_count; i++)
            if ((*site)->samples[i].source == TRACE_EXTERNAL)
                bytes += sample_amount(&(*site)->samples[i], METRIC_PEAK).bytes;
    return bytes;
}

// The heap's size is exact, but the peak is an estimate and counts memory outside the heap too.
// Neither may make the heap look too small for what it held.
static void put_heap(Report *report, double heap) {
    Arena *arena = report->arena;
    Amount peak = report->profile->total[METRIC_PEAK];
    double outside = external_bytes_at_peak(report->profile);
    if (outside > peak.bytes / 20) {
        Amount part = {.bytes = outside, .variance = peak.variance * outside / peak.bytes};
        put_figure(report, "heap up to", words_size(arena, heap),
                   arena_printf(arena, " (and %s outside it)", words_bytes(arena, part)));
    } else if (heap < peak.bytes + MAX(amount_error(peak), peak.bytes / 40)) {
        peak.bytes = MAX(peak.bytes, heap);
        put_figure(report, "heap up to about", words_bytes(arena, peak), "");
    } else {
        put_figure(report, "heap up to", words_size(arena, heap), "");
    }
}

static void put_memory_line(Report *report) {
    double heap = 0;
    double resident = 0;
    VEC_EACH (process, &report->profile->processes) {
        heap += (double)(*process)->most_heap_bytes;
        resident += (double)(*process)->most_resident_bytes;
    }
    page_put(&report->page, INK_PLAIN, "live ");
    page_put(&report->page, INK_PLACE, "%s", plot(report, NULL, RUN_PLOT));
    if (heap > 0)
        put_heap(report, heap);
    if (resident > 0)
        put_figure(report, "resident up to", words_size(report->arena, resident), "");
    page_end_line(&report->page);
}

static void put_sampling_line(Report *report) {
    const Profile *profile = report->profile;
    const ProfileOptions *options = profile->options;
    double rate = profile->processes.items[0]->status.info.rate;
    VEC_EACH (process, &profile->processes)
        rate = (*process)->status.info.rate == rate ? rate : 0;
    uint64_t samples = profile->total[METRIC_ALLOCATED].samples;
    Buffer line = {0};
    buffer_printf(&line, "%" PRIu64 " sample%s at ", samples, samples == 1 ? "" : "s");
    buffer_printf(&line, rate > 0 ? "%s a word" : "%s",
                  rate > 0 ? words_rate(report->arena, rate) : "several rates");
    if (profile->processes.count > 1)
        buffer_printf(&line, " from %" PRIu32 " traces, whose peaks are added",
                      profile->processes.count);
    if (options->from > 0)
        buffer_printf(&line, ", from %g s", options->from);
    if (options->to > 0)
        buffer_printf(&line, ", up to %g s", options->to);
    for (uint32_t i = 0; i < options->focus.count; i++)
        buffer_printf(&line, "%s %s", i ? " or" : ", through", options->focus.items[i].text);
    if (samples)
        buffer_add_text(&line,
                        rate < 1 ? "; ± is the 95% sampling error" : ", so counts are exact");
    page_wrap(&report->page, INK_FAINT, 0, buffer_finish(&line, report->arena));
}

static void put_malloc_line(Report *report) {
    const Amount *part = report->profile->from_malloc;
    if (!part[METRIC_ALLOCATED].samples)
        return;
    Arena *arena = report->arena;
    put_figure(report, "of which from malloc: allocated",
               words_bytes(arena, part[METRIC_ALLOCATED]), "");
    put_figure(report, "at the peak", words_bytes(arena, part[METRIC_PEAK]), "");
    put_figure(report, words_metric(report->profile, METRIC_END),
               words_bytes(arena, part[METRIC_END]), "");
    page_end_line(&report->page);
}

static void put_totals(Report *report) {
    const Profile *profile = report->profile;
    const Amount *total = profile->total;
    Arena *arena = report->arena;
    if (total[METRIC_ALLOCATED].samples) {
        const char *garbage = profile->end_is_exact ? " (may include garbage)" : "";
        put_figure(report, "allocated", words_bytes(arena, total[METRIC_ALLOCATED]), "");
        put_figure(report, "peak", words_bytes(arena, total[METRIC_PEAK]),
                   profile->malloc_only ? "" : garbage);
        put_figure(report, words_metric(profile, METRIC_END), words_bytes(arena, total[METRIC_END]),
                   profile->end_is_exact ? "" : " (both may include garbage)");
        put_figure(report, "", words_seconds(arena, (double)profile->duration / 1e6), "");
        page_end_line(&report->page);
        put_malloc_line(report);
        put_memory_line(report);
    }
    put_sampling_line(report);
}

// One site in full

// A site of short-lived blocks has a holder only by the luck of the walk's moment.
static bool has_holder(const SiteProfile *site) {
    return site->retainer && (site->findings & ~(1U << FINDING_CHURN) ||
                              site->most_live > site->amounts[METRIC_ALLOCATED].bytes / 5 ||
                              site->amounts[METRIC_END].bytes > site->most_live / 2);
}

static void put_label(Report *report, Ink ink, const char *label) {
    page_pad(&report->page, LABEL_COLUMN);
    page_put(&report->page, ink, "%s ", label);
    page_pad(&report->page, VALUE_COLUMN);
}

static void put_field(Report *report, const char *label, const char *text) {
    put_label(report, INK_FAINT, label);
    page_wrap(&report->page, INK_PLAIN, VALUE_COLUMN, text);
}

static void put_site_heading(Report *report, const SiteProfile *site, const Origin *origin,
                             uint32_t number) {
    Page *page = &report->page;
    Arena *arena = report->arena;
    Amount amount = site->amounts[report->metric];
    page_put(page, INK_BOLD, "%" PRIu32 ". %s", number, words_bytes_and_error(arena, amount));
    page_put(page, INK_PLAIN, " %s (%s)   ", words_metric(report->profile, report->metric),
             words_share(arena, amount.bytes, report->profile->total[report->metric].bytes));
    page_put(page, INK_PLACE, "%s ", frame_position(report->profile, site->frame, true)->text);
    page_put(
        page, INK_PLAIN, "%s",
        words_fit(arena, words_function(site->frame->function->text), MAX(page_room(page), 40U)));
    for (int i = 0; i < ORIGIN_CALLERS && origin->callers[i]; i++) {
        const char *caller = words_fit(arena, origin->callers[i]->function->text, 50);
        if (page->column + words_width(caller) + 3 > page->width) {
            page_end_line(page);
            page_pad(page, VALUE_COLUMN - 1);
        }
        page_put(page, INK_FAINT, " < %s", caller);
    }
    page_end_line(page);
}

// The expression that allocates is in bold.
static void put_source(Report *report, const Frame *frame) {
    Page *page = &report->page;
    const char *line = sources_line(report->profile, frame);
    if (!line)
        return;
    page_put(page, INK_FAINT, "%7" PRIu32 " | ", frame->line);
    size_t length = strlen(line);
    size_t indent = strspn(line, " \t");
    size_t start = MAX(MIN(frame->start_char, length), indent);
    size_t end = MAX(MIN(frame->end_char, length), start);
    size_t first = start - indent > page_room(page) / 2 && length - indent > page_room(page)
                       ? start - 1
                       : indent;
    if (first > indent)
        page_put(page, INK_FAINT, "…");
    size_t bounds[] = {first, start, end, length};
    for (int i = 0; i < 3 && page->column < page->width; i++) {
        const char *part = arena_string(report->arena, line + bounds[i], bounds[i + 1] - bounds[i]);
        page_put(page, i == 1 ? INK_BOLD : INK_PLAIN, "%s",
                 words_cut(report->arena, part, page->width - page->column));
    }
    page_end_line(page);
}

// The size of the blocks that make up nearly all of the site's bytes, or 0. A mean would not do:
// beside large blocks, one sample of a small one stands for thousands.
static double usual_size(const SiteProfile *site, Metric metric) {
    const Sample *end = site->samples + site->sample_count;
    uint64_t size = 0;
    double lead = 0; // Boyer and Moore's majority vote, by bytes
    for (const Sample *sample = site->samples; sample != end; sample++) {
        double bytes = sample_amount(sample, metric).bytes;
        lead += sample->size == size ? bytes : -bytes;
        size = lead < 0 ? sample->size : size;
        lead = fabs(lead);
    }
    double bytes = 0;
    for (const Sample *sample = site->samples; sample != end; sample++)
        bytes += sample->size == size ? sample_amount(sample, metric).bytes : 0;
    return bytes >= 0.9 * site->amounts[metric].bytes ? (double)size : 0;
}

static void put_blocks(Report *report, const SiteProfile *site, const Origin *origin) {
    Arena *arena = report->arena;
    Amount amount = site->amounts[report->metric];
    double usual = usual_size(site, report->metric);
    double size = usual > 0 ? usual : amount.bytes / amount.blocks;
    double blocks = MAX(amount.bytes / size, 1);
    Buffer text = {0};
    bool has_type = site->type && !type_is_malloc(site->type);
    if (has_type)
        buffer_printf(&text, "%s: ", words_fit(arena, site->type->text, 120));
    buffer_printf(&text, "about %s %s of %s%s", words_count(arena, blocks),
                  blocks < 1.5 ? "block" : "blocks",
                  size < 1000 ? arena_printf(arena, "%.0f bytes", size) : words_size(arena, size),
                  usual > 0 ? "" : " on average");
    if (type_is_malloc(site->type))
        buffer_add_text(&text, " from malloc");
    if (origin->callee && !name_is(origin->callee->function, "Stdlib"))
        buffer_printf(&text, ", made in %s",
                      words_fit(arena, words_function(origin->callee->function->text), 50));
    put_field(report, has_type ? "type" : "blocks", buffer_finish(&text, arena));
}

static void put_finding(Report *report, const Finding *finding) {
    FindingWords words = advice_for_finding(report->profile, finding);
    put_label(report, INK_WARNING, words.title);
    if (finding->kind == FINDING_GROWING || finding->kind == FINDING_PEAK)
        page_put(&report->page, INK_PLACE, "%s ", plot(report, finding->site, SITE_PLOT));
    if (report->page.column > VALUE_COLUMN)
        page_put(&report->page, INK_PLAIN, " ");
    page_wrap(&report->page, INK_PLAIN, VALUE_COLUMN, words.evidence);
    page_wrap(&report->page, INK_PLAIN, VALUE_COLUMN, words.advice);
    report->kinds_explained |= 1U << finding->kind;
}

static void put_site(Report *report, const SiteProfile *site, uint32_t number) {
    const Origin *origin = site_main_origin(site, report->metric);
    page_end_line(&report->page);
    put_site_heading(report, site, origin, number);
    put_source(report, site->frame);
    put_blocks(report, site, origin);
    if (has_holder(site))
        put_field(report, "held by", words_path(report->arena, site->retainer));
    if (site->access.bytes > 0)
        put_field(report, "scores",
                  arena_printf(report->arena,
                               "usage %.2f, lifetime %.2f, useful lifetime %.2f (1 is best; lives "
                               "end at collection)",
                               site->access.usage, site->lifetime_score,
                               site->access.useful_lifetime));
    VEC_EACH (finding, &report->profile->findings)
        if (finding->site == site)
            put_finding(report, finding);
}

// Tables

static const char *column_title(const Profile *profile, Metric metric) {
    if (metric == METRIC_PEAK)
        return "at peak";
    const char *words = words_metric(profile, metric);
    return metric == METRIC_END ? words + strlen("live ") : words;
}

static Metric second_metric(Metric metric) {
    return metric == METRIC_ALLOCATED ? METRIC_PEAK : METRIC_ALLOCATED;
}

static const char *finding_titles(Report *report, const SiteProfile *site) {
    const char *titles = NULL;
    VEC_EACH (finding, &report->profile->findings) {
        if (finding->site != site)
            continue;
        const char *title = advice_for_finding(report->profile, finding).title;
        titles = titles ? arena_printf(report->arena, "%s, %s", titles, title) : title;
    }
    return titles;
}

// Without a line, the position is a native module, and says less than the function.
static const char *where(Report *report, const SiteProfile *site) {
    const Frame *frame = site->frame;
    if (frame->line == 0 && strstr(frame->function->text, "+0x"))
        return frame->function->text;
    if (frame->line == 0)
        return arena_printf(report->arena, "%s (%s)", frame->function->text,
                            basename(frame->file->text));
    return arena_printf(report->arena, "%s %s",
                        frame_position(report->profile, site->frame, true)->text,
                        words_function(site->frame->function->text));
}

static TableRow figures_row(Report *report, uint32_t number, const Amount *amounts) {
    Amount second = amounts[second_metric(report->metric)];
    return (TableRow){{arena_printf(report->arena, "%" PRIu32 ".", number),
                       words_bytes_and_error(report->arena, amounts[report->metric]),
                       second.samples ? words_bytes(report->arena, second) : "-"}};
}

static void put_remainder(Report *report, uint32_t count, Amount rest, const char *what) {
    if (count)
        page_wrap(&report->page, INK_FAINT, LABEL_COLUMN + 1,
                  arena_printf(report->arena, "and %s in %" PRIu32 " more %s%s",
                               words_bytes(report->arena, rest), count, what,
                               count > 1 ? "s" : ""));
}

// A row whose error is as large as its figure says nothing, unless the user asked for rows.
static bool is_noise(const Report *report, const SiteProfile *site) {
    Amount amount = site->amounts[report->metric];
    return !report->options->has_rows && amount_error(amount) > 0.7 * amount.bytes &&
           amount.bytes < report->profile->total[report->metric].bytes / 50;
}

// Parameters that are all variables take room and add nothing: "('a, 'b) bucketlist".
static const char *bare_type(Name type) {
    const char *space = strrchr(type->text, ' ');
    if (!space || type->text[0] != '(' || space[-1] != ')')
        return type->text;
    for (const char *at = type->text; at < space; at++)
        if (!strchr("(), '", *at) && at[-1] != '\'')
            return type->text;
    return space + 1;
}

static void put_site_table(Report *report, SiteVec sites, uint32_t first) {
    Profile *profile = report->profile;
    TableColumn columns[] = {
        {"", INK_PLAIN, true},
        {column_title(profile, report->metric), INK_PLAIN, true},
        {column_title(profile, second_metric(report->metric)), INK_PLAIN, true},
        {"where", INK_PLACE, false, 28},
        {"type", INK_PLAIN, false, 12},
        {"held by", INK_PLAIN, false, 20},
        {"finding", INK_WARNING},
    };
    TableRows rows = {0};
    Amount rest = {0};
    for (uint32_t i = first; i < sites.count; i++) {
        const SiteProfile *site = sites.items[i];
        if (i >= report->options->rows || is_noise(report, site)) {
            amount_add(&rest, site->amounts[report->metric]);
            continue;
        }
        TableRow row = figures_row(report, i + 1, site->amounts);
        row.cells[3] = where(report, site);
        row.cells[4] = site->type ? bare_type(site->type) : NULL;
        if (has_holder(site))
            row.cells[5] = site->retainer->root->name->text;
        row.cells[6] = finding_titles(report, site);
        VEC_PUSH(report->arena, &rows, row);
    }
    if (first < sites.count)
        page_end_line(&report->page);
    if (rows.count)
        page_table(&report->page, columns, COUNT_OF(columns), &rows);
    put_remainder(report, sites.count - first - rows.count, rest, "site");
}

static void put_group_table(Report *report, Grouping grouping) {
    Profile *profile = report->profile;
    TableColumn columns[] = {
        {"", INK_PLAIN, true},
        {column_title(profile, report->metric), INK_PLAIN, true},
        {column_title(profile, second_metric(report->metric)), INK_PLAIN, true},
        {"share", INK_PLAIN, true},
        {grouping_names[grouping], INK_PLACE, false, 28},
    };
    GroupVec groups = profile_groups(profile, grouping, report->metric);
    TableRows rows = {0};
    Amount rest = {0};
    uint32_t more = 0;
    VEC_EACH (group, &groups) {
        Amount amount = group->amounts[report->metric];
        if (rows.count == report->options->rows ||
            (!amount.samples && grouping != GROUP_BY_PROCESS)) {
            amount_add(&rest, amount);
            more += amount.samples > 0;
            continue;
        }
        TableRow row = figures_row(report, rows.count + 1, group->amounts);
        row.cells[3] =
            words_share(report->arena, amount.bytes, profile->total[report->metric].bytes);
        row.cells[4] = group->label->text;
        VEC_PUSH(report->arena, &rows, row);
    }
    page_end_line(&report->page);
    if (rows.count)
        page_table(&report->page, columns, COUNT_OF(columns), &rows);
    else
        page_wrap(&report->page, INK_PLAIN, 0,
                  arena_printf(report->arena, "Nothing %s has a known %s.",
                               words_metric(profile, report->metric), grouping_names[grouping]));
    put_remainder(report, more, rest, "row");
}

// The site of the headline comes first, and the rest by size.
static void put_sites(Report *report) {
    SiteVec sites = profile_ranking(report->profile, report->metric);
    const Finding *lead = advice_lead_finding(report->profile, report->metric);
    for (uint32_t i = sites.count; lead && i-- > 1;) {
        if (sites.items[i] == lead->site) {
            sites.items[i] = sites.items[i - 1];
            sites.items[i - 1] = (SiteProfile *)lead->site;
        }
    }
    uint32_t details = MIN(report->options->details, sites.count);
    for (uint32_t i = 0; i < details; i++)
        put_site(report, sites.items[i], i + 1);
    put_site_table(report, sites, details);
}

// The foot

// Each kind of finding is explained once, for its largest site.
static void put_other_findings(Report *report) {
    Page *page = &report->page;
    int room = MORE_FINDINGS;
    VEC_EACH (finding, &report->profile->findings) {
        if (report->kinds_explained & 1U << finding->kind || room-- <= 0)
            continue;
        report->kinds_explained |= 1U << finding->kind;
        FindingWords words = advice_for_finding(report->profile, finding);
        page_end_line(page);
        page_put(page, INK_PLAIN, "Also ");
        page_put(page, INK_WARNING, "%s", words.title);
        page_put(page, INK_PLAIN, ": ");
        page_put(page, INK_PLACE, "%s",
                 words_fit(report->arena, where(report, finding->site), page_room(page)));
        page_end_line(page);
        page_wrap(page, INK_PLAIN, LABEL_COLUMN,
                  arena_printf(report->arena, "%s %s", words.evidence, words.advice));
    }
}

// A report on space also names what allocates most, and one on allocation what holds most.
static void put_other_extreme(Report *report) {
    Profile *profile = report->profile;
    const Amount *total = profile->total;
    Metric metric = METRIC_ALLOCATED;
    if (report->metric < METRIC_PEAK)
        metric = total[METRIC_END].bytes >= total[METRIC_PEAK].bytes / 2 ? METRIC_END : METRIC_PEAK;
    SiteVec ranking = profile_ranking(profile, metric);
    if (ranking.count == 0 || profile->user_sites.count < 2)
        return;
    const SiteProfile *site = ranking.items[0];
    Amount amount = site->amounts[metric];
    bool is_said = amount.samples == site->amounts[report->metric].samples;
    if (site->findings || is_said || amount.samples < FINDING_MIN_SAMPLES)
        return;
    page_wrap(&report->page, INK_PLAIN, 0,
              arena_printf(report->arena, "%s most: %s, %s %s (%s).",
                           metric == METRIC_ALLOCATED ? "Makes" : "Holds",
                           words_fit(report->arena, where(report, site), 60),
                           words_bytes_and_error(report->arena, amount),
                           words_metric(profile, metric),
                           words_share(report->arena, amount.bytes, total[metric].bytes)));
}

static void put_foot(Report *report) {
    Page *page = &report->page;
    page_end_line(page);
    put_other_extreme(report);
    NoteVec notes = advice_notes(report->profile, report->metric);
    VEC_EACH (note, &notes)
        page_wrap(page, INK_PLAIN, 0, *note);
    if (report->options->traces && report->profile->total[METRIC_ALLOCATED].samples) {
        page_put(page, INK_FAINT, "Explore: ");
        page_put(page, INK_PLAIN, "cria view %s", report->options->traces);
        page_end_line(page);
    }
}

// As --follow gives.
static bool is_family(const Profile *profile) {
    VEC_EACH (child, &profile->processes)
        if ((*child)->status.info.parent_pid == profile->processes.items[0]->status.info.pid)
            return profile->processes.count > 1;
    return false;
}

void report_text(Profile *profile, const ReportOptions *options, FILE *out) {
    Report report = {.page = {out, &profile->arena, options->width, .colour = options->colour},
                     .profile = profile,
                     .arena = &profile->arena,
                     .options = options,
                     .metric =
                         options->has_metric ? options->metric : findings_lead_metric(profile)};
    if (options->follows_output)
        page_end_line(&report.page);
    page_wrap(&report.page, INK_BOLD, 0, advice_headline(profile, report.metric));
    page_end_line(&report.page);
    put_totals(&report);
    if (options->has_grouping)
        put_group_table(&report, options->grouping);
    else
        put_sites(&report);
    if (!options->has_grouping && is_family(profile))
        put_group_table(&report, GROUP_BY_PROCESS);
    put_other_findings(&report);
    put_foot(&report);
}
