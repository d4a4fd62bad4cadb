// The tables of the text report: of sites, and of groups.
#include "profiler/output/advice.h"
#include "profiler/output/text.h"
#include "profiler/output/words.h"

#include <ctype.h>
#include <inttypes.h>

static const char *column_title(const Profile *profile, Metric metric) {
    if (metric == METRIC_PEAK)
        return "at peak";
    const char *words = words_metric(profile, metric);
    return metric == METRIC_END ? words + strlen("live ") : words;
}

static Metric second_metric(const Report *report) {
    return report->metric == METRIC_ALLOCATED || report->profile->is_dump ? METRIC_PEAK
                                                                          : METRIC_ALLOCATED;
}

static const char *titles_of_findings(Report *report, const SiteProfile *site) {
    const char *titles = NULL;
    for (FindingKind kind = 0; kind < FINDING_COUNT; kind++) {
        const char *title = finding_titles[kind];
        if (site->findings & 1U << kind)
            titles = titles ? arena_printf(report->arena, "%s, %s", titles, title) : title;
    }
    return titles;
}

// Without a line, the position is a native module, and says less than the function.
const char *text_where(Report *report, const SiteProfile *site) {
    const Frame *frame = site->frame;
    if (site_predates_trace(site) || (frame->line == 0 && strstr(frame->function->text, "+0x")))
        return frame->function->text;
    if (frame->line == 0)
        return arena_printf(report->arena, "%s (%s)", frame->function->text,
                            basename(frame->file->text));
    return arena_printf(report->arena, "%s %s",
                        frame_position(report->profile, site->frame, true)->text,
                        frame->name->text);
}

static TableRow figures_row(Report *report, uint32_t number, const Amount *amounts) {
    Amount second = amounts[second_metric(report)];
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

static bool look_alike(const SiteProfile *a, const SiteProfile *b) {
    return a != b && a->type == b->type && a->frame->line == b->frame->line &&
           a->frame->function == b->frame->function && a->frame->file == b->frame->file;
}

// The function without the module that its file makes.
static const char *name_in_file(Arena *arena, const Frame *frame) {
    const char *name = frame->name->text;
    const char *file = basename(frame->file->text);
    char *module = arena_printf(arena, "%.*s.", (int)strcspn(file, "."), file);
    *module = (char)toupper((uint8_t)*module);
    const char *found = strstr(name, module);
    return found && (found == name || found[-1] == '.') ? found + strlen(module) : name;
}

// Sites that would look alike get their columns.
static const char *where_in_table(Report *report, SiteVec sites, const SiteProfile *site,
                                  bool is_narrow) {
    const Frame *frame = site->frame;
    if (frame->line == 0 || site_predates_trace(site))
        return text_where(report, site);
    const char *position = frame_position(report->profile, frame, true)->text;
    bool is_ambiguous = false;
    for (uint32_t i = 0; i < MIN(sites.count, report->options->rows); i++)
        is_ambiguous |= frame->end_char && look_alike(site, sites.items[i]);
    if (is_ambiguous)
        position =
            arena_printf(report->arena, is_narrow ? "%s:%" PRIu32 : "%s:%" PRIu32 "-%" PRIu32,
                         position, frame->start_char, frame->end_char);
    return arena_printf(report->arena, "%s %s", position,
                        is_narrow ? name_in_file(report->arena, frame) : frame->name->text);
}

static TableRows site_rows(Report *report, SiteVec sites, uint32_t first, bool is_narrow) {
    TableRows rows = {0};
    for (uint32_t i = first; i < MIN(sites.count, report->options->rows); i++) {
        const SiteProfile *site = sites.items[i];
        if (is_noise(report, site))
            continue;
        TableRow row = figures_row(report, i + 1, site->amounts);
        row.cells[3] = where_in_table(report, sites, site, is_narrow);
        row.cells[4] = site->type ? bare_type(site->type) : NULL;
        row.cells[5] = site->retainer ? site->retainer->root->name->text : NULL;
        row.cells[6] = titles_of_findings(report, site);
        VEC_PUSH(report->arena, &rows, row);
    }
    return rows;
}

void text_put_site_table(Report *report, SiteVec sites, uint32_t first) {
    Profile *profile = report->profile;
    TableColumn columns[] = {
        {"", INK_PLAIN, true},
        {column_title(profile, report->metric), INK_PLAIN, true},
        {column_title(profile, second_metric(report)), INK_PLAIN, true},
        {"where", INK_PLACE, false, 26},
        {"type", INK_PLAIN, false, 20},
        {"held by", INK_PLAIN, false, 16},
        {"finding", INK_WARNING},
    };
    TableRows rows = site_rows(report, sites, first, false);
    if (!page_table_fits(&report->page, columns, COUNT_OF(columns), &rows))
        rows = site_rows(report, sites, first, true);
    Amount rest = {0};
    for (uint32_t i = first; i < sites.count; i++)
        if (i >= report->options->rows || is_noise(report, sites.items[i]))
            amount_add(&rest, sites.items[i]->amounts[report->metric]);
    if (first < sites.count)
        page_end_line(&report->page);
    if (rows.count)
        page_table(&report->page, columns, COUNT_OF(columns), &rows);
    put_remainder(report, sites.count - first - rows.count, rest, "site");
}

void text_put_group_table(Report *report, Grouping grouping) {
    Profile *profile = report->profile;
    TableColumn columns[] = {
        {"", INK_PLAIN, true},
        {column_title(profile, report->metric), INK_PLAIN, true},
        {column_title(profile, second_metric(report)), INK_PLAIN, true},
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
            (!amount.samples && grouping < GROUP_BY_PROCESS)) {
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
