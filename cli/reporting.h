// What the subcommands that read traces share: their options, and writing the result.
#pragma once
#include "cli/options.h"
#include "profiler/output/destination.h"
#include "profiler/output/report.h"

typedef struct {
    const char *name;
    ReportWriter *write;
    DiffWriter *write_diff; // or NULL
    StackDetail stacks;
    bool is_binary;
} ReportFormat;

typedef enum { COLOUR_AUTO, COLOUR_ALWAYS, COLOUR_NEVER } ColourChoice;

typedef struct {
    const char *command;
    Arena arena;
    TextVec traces;
    const char *output; // NULL for standard output
    const ReportFormat *format;
    ColourChoice colour;
    bool is_private; // the output is for its owner alone, and so keeps arguments and whole sources
    ProfileOptions profile;
    ReportOptions report;
} ReportRequest;

// Their subject is a ReportRequest: what to count, and the layout of the text report.
extern const OptionTable reporting_selection_options, reporting_layout_options;

// The actions of --format and --top, whose help a command may word for itself.
OptionAction reporting_set_format, reporting_set_rows;
#define REPORT_FIELD(name) offsetof(ReportRequest, name)

ReportRequest reporting_new(const char *command, const char *format);
void reporting_free(ReportRequest *request);

// Reads a command line that has the command's `own` options and those of the two tables. Returns
// its operands.
TextVec reporting_parse(ReportRequest *request, int argc, char **argv, const char *usage,
                        OptionGroup own);

// The word as a shell would need it quoted.
const char *reporting_shell_word(Arena *arena, const char *word);

// Checks the options together, and settles what depends on the terminal. The two functions below
// do it themselves.
void reporting_prepare(ReportRequest *request);

// Reads the traces and writes the report. A failure exits.
void reporting_run(ReportRequest *request);

// Compares the request's two traces or saved reports. Returns the exit status: 1 if the gate fails,
// and 2 if it cannot judge.
int reporting_compare(ReportRequest *request, Gate gate);
