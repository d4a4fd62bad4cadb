// One site of the text report in full: its source, its blocks, what holds them, and the findings.
#include "common/base/buffer.h"
#include "profiler/analysis/findings.h"
#include "profiler/analysis/sources.h"
#include "profiler/output/advice.h"
#include "profiler/output/text.h"
#include "profiler/output/words.h"

#include <inttypes.h>
#include <math.h>

enum { VALUE_COLUMN = 12, SITE_PLOT = 8, MOST_INDENT = 12 }; // characters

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
    if (!site_predates_trace(site))
        page_put(page, INK_PLACE, "%s ", frame_position(report->profile, site->frame, true)->text);
    page_put(page, INK_PLAIN, "%s",
             words_fit(arena, site->frame->name->text, MAX(page_room(page), 40U)));
    for (int i = 0; !report->options->depth && i < ORIGIN_CALLERS && origin->callers[i]; i++) {
        const char *caller = words_fit(arena, origin->callers[i]->name->text, 50);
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
    buffer_printf(&text, "%s of %s%s",
                  blocks < 1.5 ? "one block"
                               : arena_printf(arena, "about %s blocks", words_count(arena, blocks)),
                  size < 1000 ? arena_printf(arena, "%.0f bytes", size) : words_size(arena, size),
                  usual > 0 || blocks < 1.5 ? "" : " on average");
    if (type_is_malloc(site->type))
        buffer_add_text(&text, " from malloc");
    if (origin->callee && !name_is(origin->callee->function, "Stdlib"))
        buffer_printf(&text, ", made in %s", words_fit(arena, origin->callee->name->text, 50));
    put_field(report, has_type ? "type" : "blocks", buffer_finish(&text, arena));
}

// Each caller with a twentieth of the site's bytes or more, the largest first, and under it its
// own.
static void put_callers_of(Report *report, CallerTree *tree, uint32_t callee, size_t level) {
    Page *page = &report->page;
    double whole = tree->items[0].amount.bytes;
    for (;;) {
        Caller *largest = NULL;
        for (Caller *caller = tree->items + 1; caller < tree->items + tree->count; caller++)
            if (caller->callee == callee &&
                (!largest || caller->amount.bytes > largest->amount.bytes))
                largest = caller;
        if (!largest || largest->amount.bytes < whole / 20)
            return;
        page_pad(page, VALUE_COLUMN + 2 * MIN(level, (size_t)MOST_INDENT));
        page_put(page, INK_PLAIN, "%4s ", words_share(report->arena, largest->amount.bytes, whole));
        page_put(page, INK_PLACE, "%s ",
                 frame_position(report->profile, largest->frame, true)->text);
        page_put(page, INK_PLAIN, "%s",
                 words_fit(report->arena, largest->frame->name->text, page_room(page)));
        page_end_line(page);
        largest->callee = UINT32_MAX;
        put_callers_of(report, tree, (uint32_t)(largest - tree->items), level + 1);
    }
}

static void put_callers(Report *report, const SiteProfile *site) {
    CallerTree tree =
        site_caller_tree(report->profile, site, report->metric, report->options->depth);
    put_label(report, INK_FAINT, "callers");
    put_callers_of(report, &tree, 0, 0);
    if (report->page.column)
        page_wrap(&report->page, INK_PLAIN, VALUE_COLUMN,
                  tree.count > 1 ? "many, each with under 5%" : "none");
}

static void put_finding(Report *report, const Finding *finding) {
    FindingWords words = advice_for_finding(report->profile, finding);
    put_label(report, INK_WARNING, finding_titles[finding->kind]);
    if (finding->kind == FINDING_GROWING || finding->kind == FINDING_PEAK)
        page_put(&report->page, INK_PLACE, "%s ", text_plot(report, finding, SITE_PLOT));
    if (report->page.column > VALUE_COLUMN)
        page_put(&report->page, INK_PLAIN, " ");
    page_wrap(&report->page, INK_PLAIN, VALUE_COLUMN, words.evidence);
    page_wrap(&report->page, INK_PLAIN, VALUE_COLUMN, words.advice);
    report->is_explained[finding - report->profile->findings.items] = true;
}

void text_put_site(Report *report, const SiteProfile *site, uint32_t number) {
    const Origin *origin = site_main_origin(site, report->metric);
    page_end_line(&report->page);
    put_site_heading(report, site, origin, number);
    put_source(report, site->frame);
    if (!report->profile->is_dump)
        put_blocks(report, site, origin);
    if (report->options->depth)
        put_callers(report, site);
    if (site->retainer)
        put_field(report, "held by", words_path(report->arena, site->retainer));
    if (site->access.bytes > 0)
        put_field(report, "scores",
                  arena_printf(report->arena,
                               "usage %.2f, lifetime %.2f, useful lifetime %.2f (1 is best; lives "
                               "end at collection)",
                               site->access.usage, site->lifetime_score,
                               site->access.useful_lifetime));
    VEC_EACH (finding, &report->profile->findings)
        if (finding_has_site(finding, site) &&
            !report->is_explained[finding - report->profile->findings.items])
            put_finding(report, finding);
}
