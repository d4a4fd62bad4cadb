// The formats that a finished profile, or a comparison of two, can be written in.
#pragma once
#include "profiler/analysis/diff.h"
#include "profiler/analysis/queries.h"

#include <stdio.h>

typedef struct {
    Metric metric;
    bool has_metric; // else each format chooses
    Grouping grouping;
    bool has_grouping;
    uint32_t rows;    // of the text report's table
    bool has_rows;    // the user chose how many
    uint32_t details; // sites that it explains in full
    uint32_t depth;   // of the callers that it lists for those; 0 for the two in their headings
    uint32_t width;
    bool colour;
    bool with_sources;   // a page has whole files, not only the lines around sites
    bool follows_output; // the program's own, from which a blank line sets the text apart
    const char *traces;  // as the user would name them to another command; NULL if they are gone
} ReportOptions;

// Write errors are left in the stream.
typedef void ReportWriter(Profile *profile, const ReportOptions *options, FILE *out);

ReportWriter report_text, report_json;

// These need whole stacks.
ReportWriter report_folded, report_pprof, report_svg, report_html;

typedef void DiffWriter(Diff *diff, const Gate *gate, const ReportOptions *options, FILE *out);

// The last needs two traces with whole stacks.
DiffWriter diff_text, diff_json, diff_html;

// The page of a census, from its JSON. `changes` is NULL, or the JSON of its comparison with
// another.
void census_html(const char *json, const char *changes, FILE *out);
