// Command lines. A command lists its options in tables, which drive getopt_long and give --help.
// The manual page and completion are made from that help.
#pragma once
#include "common/base/vec.h"

typedef struct Option Option;

// `field` is the option's place in the subject. `value` is NULL for an option that takes none.
typedef void OptionAction(void *field, const Option *option, const char *value);

struct Option {
    const char *name;   // "--format", or one letter as in "-o"
    const char *value;  // what the help calls its value, or NULL
    const char *help;   // NULL leaves it out of the help
    OptionAction *take; // may be NULL for a list
    size_t offset;      // of the field; 0 gives the whole subject
    bool is_list;       // the field is a TextVec, which gets each value
};

// The end of an Option that only gathers its values.
#define OPTION_LIST(offset) NULL, offset, true

typedef struct {
    const char *heading, *footing; // whole lines of the help, or NULL
    const Option *options;         // up to one without a name
} OptionTable;

// A table, and the structure that its options fill in.
typedef struct {
    const OptionTable *table;
    void *subject;
    const char **first_used; // if not NULL, gets the name of the first of them that is given
} OptionGroup;

typedef struct {
    TextVec operands; // those before any "--"
    char **rest;      // the words after "--", up to a NULL. The two slots before them are spare.
} CommandLine;

// `groups` ends with a zeroed one. Of two options with one name, the first counts. For --help, this
// prints `usage` and the tables, and exits. So does a bad option, with an error.
CommandLine options_parse(Arena *arena, int argc, char **argv, const char *usage,
                          const OptionGroup *groups);

// Does what the option says to its subject. A list grows in the arena.
void option_take(Arena *arena, void *subject, const Option *option, const char *value);

// Actions for a bool and a const char *.
OptionAction option_set_flag, option_set_text;

// The index of the value among the names. Anything else is refused.
size_t option_choose(const Option *option, const char *value, const char *const *names,
                     size_t count);

// A number that is not negative, with `unit` after it if the user likes. Anything else is refused.
double option_number(const Option *option, const char *value, const char *unit);

// Prints "cria: " and one line, and exits with EXIT_BAD_INPUT.
_Noreturn void cli_refuse(const char *format, ...) PRINTF_LIKE(1, 2);

// For a command to which "--" only ends the options: the operands on both sides of it.
TextVec options_all_operands(Arena *arena, CommandLine line);
