#include "cli/ocaml/flags.h"

#include "cli/commands.h"
#include "cli/ocaml/tools.h"
#include "common/base/buffer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wordexp.h>

enum { DEEPEST_ARGUMENT_FILE = 16 };

void flags_refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_BAD_INPUT);
}

void flag_ignore(void *field, const Option *option, const char *value) {
    (void)field, (void)option, (void)value;
}

void flag_clear(void *field, const Option *option, const char *value) {
    (void)option, (void)value;
    *(bool *)field = false;
}

static void print_version(void *field, const Option *option, const char *value) {
    const char *tool = program_invocation_short_name;
    (void)field, (void)value;
    if (strcmp(option->name, "-vnum") != 0)
        printf("%s, version ", strcmp(tool, "ocaml") == 0 ? "The OCaml toplevel" : tool);
    puts(TOOLS_OCAML_VERSION);
    exit(0);
}

const Option flags_for_version[] = {
    {"-version", NULL, "Print the version of OCaml", print_version},
    {"--version", NULL, "The same", print_version},
    {"-vnum", NULL, "Print only its number", print_version},
    {0},
};

void flags_split(Arena *arena, TextVec *words, const char *text) {
    wordexp_t split;
    if (wordexp(text, &split, WRDE_NOCMD) != 0)
        flags_refuse("cannot split '%s' into words", text);
    for (size_t i = 0; i < split.we_wordc; i++)
        VEC_PUSH(arena, words, arena_printf(arena, "%s", split.we_wordv[i]));
    wordfree(&split);
}

const Option *flags_find(const FlagParser *parser, const char *name) {
    for (const Option *const *table = parser->tables; *table; table++)
        for (const Option *flag = *table; flag->name; flag++)
            if (strcmp(flag->name, name) == 0)
                return flag;
    return NULL;
}

static _Noreturn void print_help(const FlagParser *parser) {
    printf("%s\nOptions are:\n", parser->usage);
    for (const Option *const *table = parser->tables; *table; table++)
        for (const Option *flag = *table; flag->name; flag++)
            if (flag->help)
                printf("  %s %s%s %s\n", flag->name, flag->value ? flag->value : "",
                       flag->value ? " " : "", flag->help);
    puts("  -args <file>  Take more words from a file, one a line\n"
         "  -args0 <file>  Take more words from a file, each ended by a NUL\n"
         "  - <file>  Take this as a file, even if it starts with a dash\n"
         "  -help  Print this list\n"
         "  --help  Print this list");
    exit(0);
}

static TextVec read_words(Arena *arena, const char *path, char separator) {
    Buffer contents = {0};
    if (!buffer_add_file(&contents, path))
        flags_refuse("cannot read %s: %s", path, strerror(errno));
    size_t length = contents.length;
    char *next = buffer_finish(&contents, arena), *end = next + length;
    TextVec words = {0};
    while (next < end) {
        char *stop = memchr(next, separator, (size_t)(end - next));
        stop = stop ? stop : end;
        stop[separator && stop > next && stop[-1] == '\r' ? -1 : 0] = '\0';
        VEC_PUSH(arena, &words, next);
        next = stop + 1;
    }
    return words;
}

static const char *next_value(TextVec *words, const char *flag) {
    if (words->count == 0)
        flags_refuse("%s needs a value", flag);
    words->count--;
    return *words->items++;
}

// A value may also follow an equals sign.
static void take_flag(const FlagParser *parser, Arena *arena, const char *word, TextVec *rest) {
    size_t length = strcspn(word, "=");
    const Option *flag = flags_find(parser, arena_string(arena, word, length));
    if (!flag && parser->take_unknown) {
        parser->take_unknown(parser->subject, NULL, word);
        return;
    }
    if (!flag || (word[length] && !flag->value))
        flags_refuse("unknown option '%s'; see '%s -help'", word, parser->tool);
    const char *value = word[length] ? word + length + 1 : NULL;
    option_take(arena, parser->subject, flag,
                flag->value && !value ? next_value(rest, word) : value);
}

static void take_words(const FlagParser *parser, Arena *arena, TextVec words, int depth) {
    if (depth > DEEPEST_ARGUMENT_FILE)
        flags_refuse("the files of -args name each other in a circle");
    while (words.count > 0) {
        const char *word = next_value(&words, NULL);
        if (parser->is_done && *parser->is_done)
            parser->take_operand(parser->subject, NULL, word);
        else if (word[0] != '-' || word[1] == '\0')
            parser->take_operand(parser->subject, NULL,
                                 word[0] == '-' ? next_value(&words, word) : word);
        else if (strcmp(word, "-help") == 0 || strcmp(word, "--help") == 0)
            print_help(parser);
        else if (strcmp(word, "-args") == 0 || strcmp(word, "-args0") == 0)
            take_words(parser, arena,
                       read_words(arena, next_value(&words, word), strchr(word, '0') ? '\0' : '\n'),
                       depth + 1);
        else
            take_flag(parser, arena, word, &words);
    }
}

void flags_parse(const FlagParser *parser, Arena *arena, int argc, char **argv) {
    take_words(parser, arena, (TextVec){(const char **)argv + 1, (uint32_t)argc - 1}, 0);
}
