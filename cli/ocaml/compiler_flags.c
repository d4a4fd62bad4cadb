// A flag that changes what a program means is obeyed or refused. The others are accepted.
#include "cli/ocaml/compiler_flags.h"

#include "cli/commands.h"
#include "cli/ocaml/configuration.h"
#include "cli/ocaml/flags.h"
#include "cli/ocaml/tools.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void add_operand(void *subject, const Option *flag, const char *text) {
    Invocation *invocation = subject;
    OperandKind kind = !flag                              ? OPERAND_BY_NAME
                       : strcmp(flag->name, "-impl") == 0 ? OPERAND_IMPLEMENTATION
                       : strcmp(flag->name, "-intf") == 0 ? OPERAND_INTERFACE
                                                          : OPERAND_C_LIBRARY;
    VEC_PUSH(&invocation->request.arena, &invocation->operands, (Operand){kind, text});
}

static void add_folder(void *subject, const Option *flag, const char *folder) {
    BuildRequest *request = &((Invocation *)subject)->request;
    TextVec *list = flag->name[1] == 'H' ? &request->hidden_folders : &request->include_folders;
    VEC_PUSH(&request->arena, list,
             tools_include_folder(&request->arena, folder ? folder : "+threads"));
}

static void add_c_options(void *subject, const Option *flag, const char *text) {
    BuildRequest *request = &((Invocation *)subject)->request;
    (void)flag;
    flags_split(&request->arena, &request->c_options, text);
}

static void change_warnings(void *warnings, const Option *flag, const char *list) {
    if (!warnings_apply(warnings, list, strcmp(flag->name, "-warn-error") == 0))
        flags_refuse("%s takes a list of warnings such as +a-4, not '%s'", flag->name, list);
}

static void stop_after(void *field, const Option *flag, const char *pass) {
    if (strcmp(pass, "parsing") != 0 && strcmp(pass, "typing") != 0)
        flags_refuse("Cria can stop after parsing or typing, not after '%s'", pass);
    option_set_text(field, flag, pass);
}

// "5.2", "+effect" or "4.14+effect": the keywords of that version, and those that are added.
static void choose_keywords(void *field, const Option *flag, const char *text) {
    SourceDialect *dialect = field;
    char *rest = (char *)text;
    long version = 503;
    if (*text && *text != '+') {
        long major = strtol(text, &rest, 10),
             minor = *rest == '.' ? strtol(rest + 1, &rest, 10) : -1;
        version = major < 0 || minor < 0 ? 0 : 100 * MIN(major, 99) + MIN(minor, 99);
    }
    if (version < 200)
        flags_refuse("%s takes a version from 2.0 on, as in 5.2+effect, not '%s'", flag->name,
                     text);
    dialect->effect_is_name = version < 503 && !strstr(rest, "+effect");
    dialect->nonrec_is_name = version < 402 && !strstr(rest, "+nonrec");
}

static void choose_runtime(void *field, const Option *flag, const char *variant) {
    (void)field;
    if (strcmp(variant, "d") == 0)
        setenv("CRIA_RUNTIME", "debug", true);
    else if (*variant && strcmp(variant, "_pic") != 0) // a shared library always gets that
        flags_refuse("Cria has no %s %s; it has d and _pic", flag->name, variant);
}

static void refuse_flag(void *field, const Option *flag, const char *value) {
    (void)field, (void)value;
    flags_refuse("Cria does not support %s", flag->name);
}

// Questions

static void print_version(void *subject, const Option *flag, const char *value) {
    Invocation *invocation = subject;
    (void)value;
    if (strcmp(flag->name, "-v") == 0)
        printf("Cria, an OCaml compiler, version %s\nStandard library directory: %s\n",
               TOOLS_OCAML_VERSION, tools_library_folder(&invocation->request.arena));
    else
        puts(TOOLS_OCAML_VERSION);
    exit(0);
}

static void print_where(void *subject, const Option *flag, const char *value) {
    (void)flag, (void)value;
    puts(tools_library_folder(&((Invocation *)subject)->request.arena));
    exit(0);
}

static void print_configuration(void *field, const Option *flag, const char *name) {
    (void)field, (void)flag;
    exit(configuration_print(name) ? 0 : EXIT_BAD_INPUT);
}

static void print_warnings(void *field, const Option *flag, const char *value) {
    (void)field, (void)flag, (void)value;
    for (int number = 1; number < WARNING_LIMIT; number++)
        if (*warning_name(number))
            printf("%3d [%s]\n", number, warning_name(number));
    exit(0);
}

#define OWN(name) offsetof(Invocation, name)
#define REQUEST(name) offsetof(Invocation, request.name)
#define SET(name, help, field)                                                                     \
    { name, NULL, help, option_set_flag, field }
#define CLEAR(name, undone, field)                                                                 \
    { name, NULL, "Undo " undone, flag_clear, field }
#define IGNORED(name, value)                                                                       \
    { name, value, "Accepted, and has no effect", flag_ignore }
#define REFUSED(name, value)                                                                       \
    { name, value, "Not supported", refuse_flag }

static const Option common_flags[] = {
    SET("-c", "Compile, and do not link", OWN(only_compiles)),
    SET("-a", "Make a library", OWN(makes_archive)),
    SET("-pack", "Make one module of the given ones", OWN(makes_pack)),
    SET("-shared", "Make a plugin for Dynlink", REQUEST(is_plugin)),
    SET("-output-complete-obj", "Make a shared library, for C to start",
        REQUEST(is_shared_library)),
    SET("-output-obj", "The same", REQUEST(is_shared_library)),
    SET("-i", "Print the inferred interface", REQUEST(print_signature)),
    {"-o", "<file>", "Name the output", option_set_text, REQUEST(output)},
    {"-stop-after", "{parsing|typing}", "Go no further", stop_after, OWN(stop_after)},
    {"-impl", "<file>", "Take this file as an implementation", add_operand},
    {"-intf", "<file>", "Take this file as an interface", add_operand},
    {"-intf-suffix", "<suffix>", "What interfaces end in", option_set_text, OWN(interface_suffix)},
    {"-intf_suffix", "<suffix>", NULL, option_set_text, OWN(interface_suffix)},
    {"-cmi-file", "<file>", "Check against this", option_set_text, OWN(compiled_interface)},
    {"-I", "<dir>", "Look for compiled files here too", add_folder},
    {"-H", "<dir>", "Likewise, but the source cannot name them", add_folder},
    {"-thread", NULL, "The same as -I +threads", add_folder},
    SET("-nocwd", "Do not look in the current folder", OWN(omits_current_folder)),
    SET("-nostdlib", "Do not look in the library folder", OWN(omits_library_folder)),
    SET("-nopervasives", "Do not open Stdlib", REQUEST(omits_stdlib)),
    {"-open", "<module>", "Open this module first", OPTION_LIST(REQUEST(opens))},
    {"-for-pack", "<module>", "Compile for -pack", option_set_text, REQUEST(for_pack)},
    {"-pp", "<command>", "Filter each source's text", option_set_text, REQUEST(preprocessor)},
    {"-ppx", "<command>", "Rewrite each syntax tree", OPTION_LIST(REQUEST(rewriters))},
    {"-keywords", "<version+list>", "Choose the keywords", choose_keywords, REQUEST(syntax)},
    {"-w", "<list>", "Turn warnings on and off", change_warnings, OWN(warnings)},
    {"-warn-error", "<list>", "Make warnings errors, or not", change_warnings, OWN(warnings)},
    SET("-no-alias-deps", "An alias needs nothing of its target", REQUEST(lazy_aliases)),
    CLEAR("-alias-deps", "-no-alias-deps", REQUEST(lazy_aliases)),
    SET("-nolabels", "Ignore the labels of required parameters", REQUEST(loose_labels)),
    CLEAR("-labels", "-nolabels", REQUEST(loose_labels)),
    CLEAR("-modern", "-nolabels", REQUEST(loose_labels)),
    SET("-rectypes", "Allow any recursive type", REQUEST(recursive_types)),
    CLEAR("-no-rectypes", "-rectypes", REQUEST(recursive_types)),
    SET("-strict-sequence", "A statement must have type unit", REQUEST(strict_sequence)),
    CLEAR("-no-strict-sequence", "-strict-sequence", REQUEST(strict_sequence)),
    SET("-unboxed-types", "Unbox every type that can be", REQUEST(unboxed_types)),
    CLEAR("-no-unboxed-types", "-unboxed-types", REQUEST(unboxed_types)),
    SET("-no-strict-formats", "Ignore the flags that a conversion has no use for",
        REQUEST(legacy_formats)),
    CLEAR("-strict-formats", "-no-strict-formats", REQUEST(legacy_formats)),
    SET("-safer-matching", "Test even what types rule out in a match", REQUEST(safer_matching)),
    SET("-noassert", "Leave assertions out", REQUEST(omits_assertions)),
    SET("-unsafe", "Index arrays and strings unchecked", REQUEST(syntax.indexes_unchecked)),
    SET("-bin-annot", "Write a .cmt file, which is empty", OWN(writes_cmt)),
    SET("-annot", "Write an .annot file, which is empty", OWN(writes_annot)),
    SET("-dtypes", "The same as -annot", OWN(writes_annot)),
    SET("-linkall", "Link every module of a library", REQUEST(link_all)),
    SET("-noautolink", "Omit the C libraries that libraries name", REQUEST(omits_c_libraries)),
    {"-cc", "<command>", "The C compiler and linker", option_set_text, OWN(c_compiler)},
    {"-cclib", "<option>", "Pass this to the C linker", add_operand},
    {"-ccopt", "<option>", "Pass this to the C compiler and linker", add_c_options},
    {"-runtime-variant", "<name>", "With d, link the runtime that checks itself", choose_runtime},
    SET("-verbose", "Print the commands that compile C", OWN(is_verbose)),
    {"-config", NULL, "Print the configuration", print_configuration},
    {"-config-var", "<name>", "Print one variable of it", print_configuration},
    {"-where", NULL, "Print the library folder", print_where},
    {"-v", NULL, "Print the version and the library folder", print_version},
    {"-version", NULL, "Print the version of OCaml", print_version},
    {"--version", NULL, "Print the version of OCaml", print_version},
    {"-vnum", NULL, "Print the version of OCaml", print_version},
    {"-warn-help", NULL, "Print the names of the warnings", print_warnings},
    IGNORED("-absname", NULL),
    IGNORED("-no-absname", NULL),
    IGNORED("-alert", "<list>"),
    IGNORED("-app-funct", NULL),
    IGNORED("-bin-annot-occurrences", NULL),
    IGNORED("-color", "<when>"),
    IGNORED("-error-style", "<style>"),
    IGNORED("-g", NULL),
    IGNORED("-no-g", NULL),
    IGNORED("-keep-docs", NULL),
    IGNORED("-no-keep-docs", NULL),
    IGNORED("-keep-locs", NULL),
    IGNORED("-no-keep-locs", NULL),
    IGNORED("-match-context-rows", "<n>"),
    IGNORED("-opaque", NULL),
    IGNORED("-principal", NULL),
    IGNORED("-no-principal", NULL),
    IGNORED("-safe-string", NULL),
    IGNORED("-short-paths", NULL),
    IGNORED("-with-runtime", NULL),
    REFUSED("-no-app-funct", NULL),
    REFUSED("-unsafe-string", NULL),
    REFUSED("-without-runtime", NULL),
    {0},
};

// A bytecode executable always holds its runtime and its stubs.
static const Option bytecode_flags[] = {
    {"-dllib", "<library>", "Link these stubs", OPTION_LIST(OWN(shared_libraries))},
    IGNORED("-compat-32", NULL),
    IGNORED("-custom", NULL),
    IGNORED("-dllpath", "<dir>"),
    IGNORED("-no-check-prims", NULL),
    IGNORED("-output-complete-exe", NULL),
    REFUSED("-make-runtime", NULL),
    REFUSED("-use-runtime", "<file>"),
    REFUSED("-vmthread", NULL),
    {0},
};

static const Option native_flags[] = {
    IGNORED("-O2", NULL),
    IGNORED("-O3", NULL),
    IGNORED("-Oclassic", NULL),
    IGNORED("-S", NULL),
    IGNORED("-afl-inst-ratio", "<n>"),
    IGNORED("-compact", NULL),
    IGNORED("-fPIC", NULL),
    IGNORED("-fno-PIC", NULL),
    IGNORED("-function-sections", NULL),
    IGNORED("-inline", "<n>"),
    IGNORED("-inline-alloc-cost", "<n>"),
    IGNORED("-inline-branch-cost", "<n>"),
    IGNORED("-inline-branch-factor", "<n>"),
    IGNORED("-inline-call-cost", "<n>"),
    IGNORED("-inline-indirect-cost", "<n>"),
    IGNORED("-inline-lifting-benefit", "<n>"),
    IGNORED("-inline-max-depth", "<n>"),
    IGNORED("-inline-max-unroll", "<n>"),
    IGNORED("-inline-prim-cost", "<n>"),
    IGNORED("-inline-toplevel", "<n>"),
    IGNORED("-inlining-report", NULL),
    IGNORED("-insn-sched", NULL),
    IGNORED("-no-insn-sched", NULL),
    IGNORED("-linscan", NULL),
    IGNORED("-no-float-const-prop", NULL),
    IGNORED("-no-unbox-free-vars-of-closures", NULL),
    IGNORED("-no-unbox-specialised-args", NULL),
    IGNORED("-nodynlink", NULL),
    IGNORED("-remove-unused-arguments", NULL),
    IGNORED("-rounds", "<n>"),
    IGNORED("-unbox-closures", NULL),
    IGNORED("-unbox-closures-factor", "<n>"),
    REFUSED("-afl-instrument", NULL),
    {0},
};

// OCAMLPARAM is for both compilers, so a setting that only the other knows is skipped.
static void take_setting(const FlagParser *parser, Arena *arena, char *setting) {
    static const Option *const others[] = {bytecode_flags, native_flags, NULL};
    const char *name = arena_printf(arena, "-%s", strsep(&setting, "="));
    const char *value = setting ? setting : "";
    const Option *flag = flags_find(parser, name);
    if (!flag && !flags_find(&(FlagParser){.tables = others}, name))
        flags_refuse("OCAMLPARAM has the setting '%s', which Cria does not support", name + 1);
    if (!flag)
        return;
    if (flag->value || strcmp(value, "0") != 0)
        option_take(arena, parser->subject, flag, flag->value ? value : NULL);
    else if (flag->take == option_set_flag)
        option_take(arena, parser->subject, &(Option){.take = flag_clear, .offset = flag->offset},
                    NULL);
}

// The variable is a list such as "g=1,_,w=-a", where _ stands for the command line.
void compiler_flags_parse(Invocation *invocation, int argc, char **argv) {
    Arena *arena = &invocation->request.arena;
    const char *tool = invocation->is_native ? "ocamlopt" : "ocamlc";
    const Option *tables[] = {common_flags, invocation->is_native ? native_flags : bytecode_flags,
                              NULL};
    FlagParser parser = {tool, arena_printf(arena, "Usage: %s [OPTION...] FILE...", tool), tables,
                         add_operand, invocation};
    const char *variable = getenv("OCAMLPARAM");
    char *rest = arena_printf(arena, "%s", variable && *variable ? variable : "_");
    const char *separator = strchr(":|; ,", *rest) ? arena_string(arena, rest++, 1) : ",";
    int command_lines = 0;
    for (char *setting; (setting = strsep(&rest, separator)) != NULL;) {
        if (strcmp(setting, "_") == 0 && command_lines++ == 0)
            flags_parse(&parser, arena, argc, argv);
        else if (*setting)
            take_setting(&parser, arena, setting);
    }
    if (command_lines == 0)
        flags_refuse("OCAMLPARAM must have a _ among its settings, to stand for the command line");
}
