// What the subcommands that read traces share: their options, and writing the result.
#pragma once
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
    VEC(const char *) traces;
    const char *output; // NULL for standard output
    const ReportFormat *format;
    ColourChoice colour;
    ProfileOptions profile;
    ReportOptions report;
} ReportRequest;

// Lines of --help.
extern const char reporting_selection_help[], reporting_layout_help[];

ReportRequest reporting_new(const char *command, const char *format);
void reporting_free(ReportRequest *request);

// Prints "cria: " and one line, and exits with EXIT_BAD_INPUT.
_Noreturn void reporting_refuse(const char *format, ...) PRINTF_LIKE(1, 2);

// Takes argv[*index] if it is --format or an option of the two lists, and advances past it. A bad
// value exits.
bool reporting_take_option(ReportRequest *request, int argc, char **argv, int *index);

// Takes one of those options, -o or a trace's name. Returns false for --help; anything else exits.
bool reporting_take_argument(ReportRequest *request, int argc, char **argv, int *index);

// A number that is not negative, with `unit` after it if the user likes. Anything else exits.
double reporting_number(const char *option, const char *text, const char *unit);

// The word as a shell would need it quoted.
const char *reporting_shell_word(Arena *arena, const char *word);

// Checks the options together, and settles what depends on the terminal. The two functions below
// do it themselves.
void reporting_prepare(ReportRequest *request);

// Reads the traces and writes the report. A failure exits.
void reporting_run(ReportRequest *request);

// Compares the request's two traces or saved reports, and returns whether the gate passes.
bool reporting_compare(ReportRequest *request, Gate gate);
