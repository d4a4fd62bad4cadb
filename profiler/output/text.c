// The text report: the answer first, then the totals, the sites, and how far to trust them.
#include "profiler/output/text.h"

#include "profiler/analysis/findings.h"
#include "profiler/output/advice.h"
#include "profiler/output/words.h"

#include <inttypes.h>

enum { MORE_FINDINGS = 3 };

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
        text_put_site(report, sites.items[i], i + 1);
    text_put_site_table(report, sites, details);
}

// The foot

// Churn is explained once, for its largest site.
static void put_other_findings(Report *report) {
    Page *page = &report->page;
    int room = MORE_FINDINGS;
    bool has_churn = false;
    for (uint32_t i = 0; i < report->profile->findings.count; i++)
        has_churn |=
            report->is_explained[i] && report->profile->findings.items[i].kind == FINDING_CHURN;
    VEC_EACH (finding, &report->profile->findings) {
        bool is_churn = finding->kind == FINDING_CHURN;
        if (report->is_explained[finding - report->profile->findings.items] ||
            (is_churn && has_churn) || room-- <= 0)
            continue;
        has_churn |= is_churn;
        FindingWords words = advice_for_finding(report->profile, finding);
        page_end_line(page);
        page_put(page, INK_PLAIN, "Also ");
        page_put(page, INK_WARNING, "%s", finding_titles[finding->kind]);
        page_put(page, INK_PLAIN, ": ");
        page_put(page, INK_PLACE, "%s",
                 words_fit(report->arena, text_where(report, finding->site), page_room(page)));
        Name type = finding->site->type;
        if (type && words_width(type->text) + strlen(", ") < page_room(page))
            page_put(page, INK_PLAIN, ", %s", words_printable(report->arena, type->text));
        page_end_line(page);
        page_wrap(page, INK_PLAIN, LABEL_COLUMN,
                  arena_printf(report->arena, "%s %s", words.evidence, words.advice));
    }
    if (room < 0)
        page_wrap(page, INK_FAINT, 0,
                  arena_printf(report->arena, "The viewer and JSON have all %" PRIu32 " findings.",
                               report->profile->findings.count));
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
    if (profile->is_dump || site->findings || is_said || amount.samples < FINDING_MIN_SAMPLES)
        return;
    page_wrap(&report->page, INK_PLAIN, 0,
              arena_printf(report->arena, "%s most: %s, %s %s (%s).",
                           metric == METRIC_ALLOCATED ? "Makes" : "Holds",
                           words_fit(report->arena, text_where(report, site), 60),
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
    if (report->options->traces && report->profile->user_sites.count) {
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
                     .is_explained = ARENA_ARRAY(&profile->arena, bool, profile->findings.count),
                     .metric =
                         options->has_metric ? options->metric : findings_lead_metric(profile)};
    if (options->follows_output)
        page_end_line(&report.page);
    page_wrap(&report.page, INK_BOLD, 0, advice_headline(profile, report.metric));
    page_end_line(&report.page);
    text_put_totals(&report);
    if (options->has_grouping)
        text_put_group_table(&report, options->grouping);
    else
        put_sites(&report);
    if (!options->has_grouping && is_family(profile))
        text_put_group_table(&report, GROUP_BY_PROCESS);
    if (!options->has_grouping && profile_has_domains(profile))
        text_put_group_table(&report, GROUP_BY_DOMAIN);
    put_other_findings(&report);
    put_foot(&report);
}
