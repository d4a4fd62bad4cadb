// What the parts of the text report share. text.c puts them in order.
#pragma once
#include "profiler/output/page.h"
#include "profiler/output/report.h"

enum { LABEL_COLUMN = 3, LONGEST_PLOT = 32 }; // characters

typedef struct {
    Page page;
    Profile *profile;
    Arena *arena;
    const ReportOptions *options;
    Metric metric;
    bool *is_explained; // by finding
} Report;

// text_totals.c

void text_put_totals(Report *report);

// Live bytes over the run, of one finding's sites or with NULL of all.
const char *text_plot(Report *report, const Finding *finding, size_t bars);

// text_site.c

void text_put_site(Report *report, const SiteProfile *site, uint32_t number);

// text_tables.c

void text_put_site_table(Report *report, SiteVec sites, uint32_t first);
void text_put_group_table(Report *report, Grouping grouping);
const char *text_where(Report *report, const SiteProfile *site);
