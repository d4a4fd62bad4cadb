// Command lines as OCaml's tools read them: words with one dash, which getopt cannot parse. The
// tables are those of options.h. A value's name is written as in "<file>": findlib reads the help.
#pragma once
#include "cli/options.h"

typedef struct {
    const char *tool, *usage;    // "ocamlc", and the first line of the help
    const Option *const *tables; // up to a NULL
    OptionAction *take_operand;  // gets the whole subject
    void *subject;
    OptionAction *take_unknown; // likewise for a flag that no table has; NULL refuses it
    const bool *is_done;        // if not NULL: once it is set, every word is an operand
} FlagParser;

// Also obeys -help, `- FILE`, and -args and -args0, which read more words from a file. A bad flag
// exits.
void flags_parse(const FlagParser *parser, Arena *arena, int argc, char **argv);

// NULL if the tables have none of that name.
const Option *flags_find(const FlagParser *parser, const char *name);

OptionAction flag_ignore, flag_clear;

// -version and -vnum, for a tool that has no more to say.
extern const Option flags_for_version[];

// Prints "TOOL: " and one line, and exits with EXIT_BAD_INPUT.
_Noreturn void flags_refuse(const char *format, ...) PRINTF_LIKE(1, 2);

// Adds the words of `text`, as a shell would split it.
void flags_split(Arena *arena, TextVec *words, const char *text);
