#include "compiler/syntax/depend.h"
#include "compiler/syntax/parse.h"
#include "testsuite/unit/unit.h"

#include <stdlib.h>

static Arena arena;
static NameTable names;
static SourceSet sources;
static Diagnostics diagnostics;
static AstStructure parsed;

// Parses the text into `parsed`, and returns all that was printed.
static const char *parse_bytes(const char *text, size_t length) {
    static char *printed;
    static size_t size;
    free(printed);
    diagnostics_init(&diagnostics, &sources);
    diagnostics.output = open_memstream(&printed, &size);
    if (setjmp(diagnostics.on_error) == 0)
        parsed = parse_implementation(&arena, &names, &diagnostics,
                                      source_add(&sources, "a.ml", text, length));
    fclose(diagnostics.output);
    return printed;
}

static const char *parse(const char *text) {
    return parse_bytes(text, strlen(text));
}

static const AstExpr *expr_of(const char *text) {
    ck_assert_str_eq(parse(text), "");
    return parsed.items[0]->expr;
}

static const char *text_of(Span span) {
    const SourceFile *file = source_file_of(&sources, span);
    return arena_string(&arena, file->text + (span.start - file->base), span.end - span.start);
}

START_TEST(errors_show_their_place) {
    ck_assert_str_eq(parse("let x =\r\n\t(\"\xC3\xA9\" then\r\n"),
                     "File \"a.ml\", line 2, characters 7-11:\n"
                     "2 | \t(\"\xC3\xA9\" then\n"
                     "    \t     ^^^^\n"
                     "Error: Syntax error: ')' expected\n"
                     "File \"a.ml\", line 2, characters 1-2:\n"
                     "2 | \t(\"\xC3\xA9\" then\n"
                     "    \t^\n"
                     "  This '(' might be unmatched\n");
}
END_TEST

START_TEST(bad_text_is_refused_where_ocaml_refuses_it) {
    static const char *const cases[][3] = {
        {"let x = \"abc", "line 1, characters 8-9", "String literal not terminated"},
        {"(* (* *)", "line 1, characters 0-2", "Comment not terminated"},
        {"(* \" *)", "line 1, characters 0-2", "unterminated string"},
        {"let x = 12ab", "line 1, characters 8-12", "Invalid literal 12ab"},
        {"'\\300'", "line 1, characters 0-6", "at most 255"},
        {"\"\\u{D800}\"", "line 1, characters 1-9", "not a Unicode scalar value"},
        {"let caf\xE9 = 1", "line 1, characters 7-8", "UTF-8"},
        {"let = \"unterminated", "line 1, characters 4-5", "a pattern expected"},
        {"let x = 1\nlet y = 2 in y", "line 2, characters 10-12", "takes no 'in'"},
        {"Some f x", "line 1, characters 7-8", "Syntax error"},
        {"s.[0] <- 'a'", "line 1, characters 0-12", "Bytes.set"},
        {"open List.map", "line 1, characters 10-13", "a name expected"},
        {"\xEF\xBB\xBF)", "line 1, characters 0-1", "Syntax error"},
        {"# 40 \"b.mly\"\n\n )", "\"b.mly\", line 41, characters 1-2", "Syntax error"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *printed = parse(cases[i][0]);
        ck_assert_msg(strstr(printed, cases[i][1]) && strstr(printed, cases[i][2]), "%s", printed);
    }
}
END_TEST

START_TEST(spans_are_ocamls) {
    const AstExpr *call = expr_of("f (a, b) begin c end M.(d) (e : t) [@note]");
    static const char *const arguments[] = {"(a, b)", "begin c end", "M.(d)", "(e : t)"};
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        ck_assert_str_eq(text_of(call->apply.arguments.items[i].value->span), arguments[i]);
    ck_assert_str_eq(text_of(call->span), "f (a, b) begin c end M.(d) (e : t)");
    const AstBinding *binding = expr_of("let f x = function _ -> x in f")->let.bindings.items;
    ck_assert_str_eq(text_of(binding->expr->span), "x = function _ -> x");
    ck_assert_str_eq(text_of(binding->expr->function->cases_span), "function _ -> x");
    SourcePosition at = source_position(&sources, expr_of(" (1,\n 2)")->span);
    ck_assert(at.line == 1 && at.column == 1 && at.end_line == 2 && at.end_column == 3);
    ck_assert_uint_eq(at.end_offset, 8);
}
END_TEST

START_TEST(line_endings_in_strings_do_not_depend_on_the_editor) {
    ck_assert_str_eq(expr_of("\"a\r\nb\\\r\n  c\"")->constant.text->text, "a\nbc");
    ck_assert_str_eq(expr_of("{|a\r\nb|}")->constant.text->text, "a\nb");
}
END_TEST

START_TEST(integer_literals_have_the_range_of_their_type) {
    int64_t value;
    ck_assert(ast_integer_value(&expr_of("-1073741824")->constant, 31, &value));
    ck_assert_int_eq(value, -1073741824);
    ck_assert(ast_integer_value(&expr_of("0x7FFF_FFFF")->constant, 31, &value));
    ck_assert_int_eq(value, -1);
    ck_assert(!ast_integer_value(&expr_of("1073741825")->constant, 31, &value));
    ck_assert(!ast_integer_value(&expr_of("0x1_0000_0000_0000_0000")->constant, 64, &value));
}
END_TEST

START_TEST(warning_lists_apply_whole_or_not_at_all) {
    WarningSet set = warnings_default();
    ck_assert(set.enabled[WARNING_PARTIAL_MATCH] && !set.enabled[WARNING_FRAGILE_MATCH]);
    ck_assert(warnings_apply(&set, "-a+8..10@4", false));
    ck_assert(set.enabled[9] && !set.enabled[11] && set.enabled[4] && set.fatal[4]);
    ck_assert(warnings_apply(&set, "-partial-match", false) && !set.enabled[8]);
    ck_assert(!warnings_apply(&set, "-9+?", false) && set.enabled[9]);
}
END_TEST

START_TEST(only_free_modules_are_dependencies) {
    ck_assert_str_eq(parse("module L = struct module Inner = A.X end\n"
                           "module Alias = B\n"
                           "open L\n"
                           "let f (module P : C.S) = Inner.x + P.y + (D.z).E.field\n"
                           "module F (Arg : G.S) = struct type t = Arg.t H(I).t end\n"
                           "let g = P.x"),
                     "");
    Buffer found = {0};
    Dependencies dependencies = depend_on_implementation(&arena, &parsed);
    VEC_EACH (dependency, &dependencies)
        buffer_printf(&found, dependency->is_alias_only ? "(%s) " : "%s ", dependency->name->text);
    ck_assert_str_eq(buffer_finish(&found, &arena), "A (B) C D E G H I P ");
}
END_TEST

START_TEST(any_sequence_of_words_parses_or_gets_an_error) {
    static const char *const words[] = {
        "let",    "in",   "x",   "M",     ".",    "(",   ")",  "[",      "]",   "{",     "}",
        "=",      "->",   ":",   ";",     "|",    "'",   "\"", "(*",     "*)",  "fun",   "type",
        "module", "with", "end", "class", "<",    ">",   "#",  "object", "~",   "?",     "1",
        "[@",     "%",    "`",   "\\",    "\xC3", "sig", "{|", "method", "and", "struct"};
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        Buffer text = {0};
        for (uint64_t count = 1 + unit_random(&seed) % 8; count > 0; count--)
            buffer_printf(&text, "%s%s", words[unit_random(&seed) % COUNT_OF(words)],
                          unit_random(&seed) % 4 ? " " : "");
        parsed.count = 0;
        const char *printed = parse_bytes(text.bytes, text.length);
        ck_assert(parsed.count == 0 || !strstr(printed, "Error"));
        ck_assert(*printed == '\0' || strstr(printed, "File \"a.ml\", line 1") == printed);
        buffer_free(&text);
    }
}
END_TEST

Suite *unit_suite(void) {
    return unit_suite_of(
        "syntax", (const TTest *[]){
                      errors_show_their_place, bad_text_is_refused_where_ocaml_refuses_it,
                      spans_are_ocamls, line_endings_in_strings_do_not_depend_on_the_editor,
                      integer_literals_have_the_range_of_their_type,
                      warning_lists_apply_whole_or_not_at_all, only_free_modules_are_dependencies,
                      any_sequence_of_words_parses_or_gets_an_error, NULL});
}
