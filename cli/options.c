#include "cli/options.h"

#include "cli/commands.h"
#include "common/base/buffer.h"
#include "profiler/output/words.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// What getopt_long returns for an operand, and for the first long option.
enum { OPERAND = 1, FIRST_LONG = 256, NAME_COLUMNS = 20 };

typedef struct {
    const Option *option;
    const OptionGroup *group;
    int code;
} Entry;

typedef struct {
    VEC(Entry) entries;
    VEC(struct option) long_options;
    const char *letters;
} Parser;

void cli_refuse(const char *format, ...) {
    Arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "cria: %s\n",
            words_printable(&arena, arena_vprintf(&arena, format, arguments)));
    va_end(arguments);
    exit(EXIT_BAD_INPUT);
}

static bool is_known(const Parser *parser, const char *name) {
    VEC_EACH (entry, &parser->entries)
        if (strcmp(entry->option->name, name) == 0)
            return true;
    return false;
}

static void add_option(Arena *arena, Parser *parser, const OptionGroup *group,
                       const Option *option) {
    bool is_long = option->name[1] == '-';
    int code = is_long ? FIRST_LONG + (int)parser->entries.count : option->name[1];
    VEC_PUSH(arena, &parser->entries, (Entry){option, group, code});
    if (is_long)
        VEC_PUSH(arena, &parser->long_options,
                 (struct option){option->name + 2, option->value ? required_argument : no_argument,
                                 NULL, code});
    else
        parser->letters =
            arena_printf(arena, "%s%c%s", parser->letters, code, option->value ? ":" : "");
}

static Parser parser_new(Arena *arena, const OptionGroup *groups) {
    Parser parser = {.letters = "-:h"}; // operands come in order, and errors are ours to word
    for (const OptionGroup *group = groups; group->table; group++)
        for (const Option *option = group->table->options; option->name; option++)
            if (!is_known(&parser, option->name))
                add_option(arena, &parser, group, option);
    VEC_PUSH(arena, &parser.long_options, (struct option){"help", no_argument, NULL, 'h'});
    VEC_PUSH(arena, &parser.long_options, (struct option){0});
    return parser;
}

static void print_table(Arena *arena, const Parser *parser, const OptionGroup *group) {
    if (group->table->heading)
        printf("\n%s", group->table->heading);
    VEC_EACH (entry, &parser->entries) {
        const Option *option = entry->option;
        if (entry->group == group && option->help)
            printf("  %-*s %s\n", NAME_COLUMNS,
                   arena_printf(arena, "%s %s", option->name, option->value ? option->value : ""),
                   option->help);
    }
    if (group->table->footing)
        fputs(group->table->footing, stdout);
}

static const Entry *entry_of(const Parser *parser, int code) {
    VEC_EACH (entry, &parser->entries)
        if (entry->code == code)
            return entry;
    return NULL;
}

_Noreturn static void refuse_option(const Parser *parser, const char *command, const char *word) {
    const Entry *entry = entry_of(parser, optopt);
    if (!entry)
        cli_refuse("there is no option %s; see 'cria %s --help'", word, command);
    cli_refuse("%s %s value", entry->option->name, entry->option->value ? "needs a" : "takes no");
}

void option_take(Arena *arena, void *subject, const Option *option, const char *value) {
    void *field = (char *)subject + option->offset;
    if (option->take)
        option->take(field, option, value);
    if (option->is_list)
        VEC_PUSH(arena, (TextVec *)field, value);
}

static void take(Arena *arena, const Entry *entry, const char *value) {
    const OptionGroup *group = entry->group;
    if (group->first_used && !*group->first_used)
        *group->first_used = entry->option->name;
    option_take(arena, group->subject, entry->option, value);
}

static char **copy_words(Arena *arena, char **words, int count) {
    char **copy = ARENA_ARRAY(arena, char *, 2 + count + 1) + 2;
    memcpy(copy, words, count * sizeof *words);
    return copy;
}

CommandLine options_parse(Arena *arena, int argc, char **argv, const char *usage,
                          const OptionGroup *groups) {
    Parser parser = parser_new(arena, groups);
    CommandLine line = {0};
    for (;;) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, parser.letters, parser.long_options.items, NULL);
        if (code == -1)
            break;
        if (code == 'h') {
            fputs(usage, stdout);
            for (const OptionGroup *group = groups; group->table; group++)
                print_table(arena, &parser, group);
            exit(0);
        }
        if (code == '?' || code == ':')
            refuse_option(&parser, argv[0], word);
        if (code == OPERAND)
            VEC_PUSH(arena, &line.operands, optarg);
        else
            take(arena, entry_of(&parser, code), optarg);
    }
    line.rest = copy_words(arena, argv + optind, argc - optind);
    return line;
}

TextVec options_all_operands(Arena *arena, CommandLine line) {
    for (char **word = line.rest; *word; word++)
        VEC_PUSH(arena, &line.operands, *word);
    return line.operands;
}

void option_set_flag(void *field, const Option *option, const char *value) {
    (void)option, (void)value;
    *(bool *)field = true;
}

void option_set_text(void *field, const Option *option, const char *value) {
    (void)option;
    *(const char **)field = value;
}

size_t option_choose(const Option *option, const char *value, const char *const *names,
                     size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], value) == 0)
            return i;
    Buffer list = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&list, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", names[i]);
    cli_refuse("%s takes %s, not '%s'", option->name, list.bytes, value);
}

double option_number(const Option *option, const char *value, const char *unit) {
    char *end;
    double number = strtod(value, &end);
    if (end == value || (*end && strcmp(end, unit) != 0) || !isfinite(number) || number < 0)
        cli_refuse("%s takes a number, 0 or more, not '%s'", option->name, value);
    return number;
}
