// ocamldep: finds the modules that each file may need, and prints them as a list, as rules for
// make, or as an order of the files.
#include "cli/ocaml/ocamldep.h"

#include "cli/commands.h"
#include "cli/ocaml/flags.h"
#include "cli/ocaml/tools.h"
#include "compiler/driver/build.h"
#include "compiler/driver/stack.h"
#include "compiler/ppx/preprocess.h"
#include "compiler/syntax/depend.h"
#include "compiler/syntax/lexer.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

typedef enum { KIND_BY_SUFFIX, KIND_IMPLEMENTATION, KIND_INTERFACE, KIND_MAP } OperandKind;

typedef struct {
    const char *path;
    OperandKind kind;
} Operand;

typedef struct {
    Build build; // first, so that the work on the large stack finds the rest
    VEC(Operand) operands;
    TextVec include_folders, hidden_folders;
    RuleSettings rules;
    SyntaxInput input; // the settings that all files share
    bool lists_modules, sorts, skips_current_folder, omits_aliases, may_guess;
    DependScope scope;
    ScannedFiles files;
} Scan;

// One file's turn.
typedef struct {
    Scan *scan;
    SyntaxInput input;
    Dependencies found;
    const Outline *outline;
} Visit;

static void add_operand(Scan *scan, const char *path, OperandKind kind) {
    VEC_PUSH(&scan->build.arena, &scan->operands, (Operand){path, kind});
}

static void take_named_file(void *scan, const Option *option, const char *path) {
    add_operand(scan, path,
                strcmp(option->name, "-impl") == 0   ? KIND_IMPLEMENTATION
                : strcmp(option->name, "-intf") == 0 ? KIND_INTERFACE
                                                     : KIND_MAP);
}

static void take_file(void *scan, const Option *option, const char *path) {
    (void)option;
    add_operand(scan, path, KIND_BY_SUFFIX);
}

#define AT(field) offsetof(Scan, field)

static const Option options[] = {
    {"-absname", NULL, "Accepted, and has no effect", flag_ignore},
    {"-no-absname", NULL, "Accepted, and has no effect", flag_ignore},
    {"-all", NULL, "Name every file that a rule reads or makes", option_set_flag,
     AT(rules.lists_all)},
    {"-allow-approx", NULL, "Guess from the words of a file that does not parse", option_set_flag,
     AT(may_guess)},
    {"-as-map", NULL, "Leave out modules that are only aliased", option_set_flag,
     AT(omits_aliases)},
    {"-bytecode", NULL, "Print no rules for native code", option_set_flag,
     AT(rules.is_bytecode_only)},
    {"-H", "<dir>", "Look for sources there too", OPTION_LIST(AT(hidden_folders))},
    {"-I", "<dir>", "Look for sources there too", OPTION_LIST(AT(include_folders))},
    {"-impl", "<file>", "Read it as an implementation", take_named_file},
    {"-intf", "<file>", "Read it as an interface", take_named_file},
    {"-map", "<file>", "Follow its aliases in the files after it", take_named_file},
    {"-ml-synonym", "<suffix>", "Another suffix of implementations",
     OPTION_LIST(AT(rules.implementation_suffixes))},
    {"-mli-synonym", "<suffix>", "Another suffix of interfaces",
     OPTION_LIST(AT(rules.interface_suffixes))},
    {"-modules", NULL, "Print names of modules, not rules", option_set_flag, AT(lists_modules)},
    {"-native", NULL, "Print no rules for bytecode", option_set_flag, AT(rules.is_native_only)},
    {"-nocwd", NULL, "Do not look in the current folder", option_set_flag,
     AT(skips_current_folder)},
    {"-one-line", NULL, "Never break a rule's line", option_set_flag, AT(rules.uses_one_line)},
    {"-open", "<module>", "Open it at the start of each file", OPTION_LIST(AT(input.opens))},
    {"-pp", "<command>", "Pass each file through it", option_set_text, AT(input.preprocessor)},
    {"-ppx", "<command>", "Pass each syntax tree through it", OPTION_LIST(AT(input.rewriters))},
    {"-shared", NULL, "Print rules for plugins too", option_set_flag, AT(rules.has_plugins)},
    {"-slash", NULL, "Accepted, and has no effect", flag_ignore},
    {"-no-slash", NULL, "Accepted, and has no effect", flag_ignore},
    {"-sort", NULL, "Print the files, each after those that it needs", option_set_flag, AT(sorts)},
    {0},
};

static bool has_suffix(const char *path, const TextVec *suffixes) {
    size_t length = strlen(path);
    VEC_EACH (suffix, suffixes)
        if (length >= strlen(*suffix) && strcmp(path + length - strlen(*suffix), *suffix) == 0)
            return true;
    return false;
}

static void parse_and_walk(void *data) {
    Visit *visit = data;
    Build *build = &visit->scan->build;
    TreeContext context = {&build->arena, &build->names, &build->diagnostics};
    SyntaxTree *tree = preprocess_and_parse(context, &visit->input);
    visit->found = depend_in_scope(&build->arena, &visit->scan->scope,
                                   tree->is_interface ? NULL : &tree->structure, &tree->signature,
                                   &visit->outline);
}

// Takes each capitalised word that starts a path, and is no tag.
static void guess_from_words(Visit *visit) {
    Build *build = &visit->scan->build;
    SourceFile *file = source_read(&build->sources, visit->input.path, visit->input.path);
    if (!file)
        return;
    Tokens tokens = lex_file(&build->arena, &build->names, &build->diagnostics, file);
    for (uint32_t i = 0; i < tokens.count; i++) {
        TokenKind before = i > 0 ? tokens.items[i - 1].kind : TOKEN_EOF;
        bool is_member =
            before == TOKEN_DOT && (i < 2 || tokens.items[i - 2].kind != TOKEN_LOWERCASE);
        if (tokens.items[i].kind == TOKEN_UPPERCASE && !is_member && before != TOKEN_BACKQUOTE)
            VEC_PUSH(&build->arena, &visit->found, (Dependency){tokens.items[i].text});
    }
}

static int compare_dependencies(const void *a, const void *b) {
    return name_compare(((const Dependency *)a)->name, ((const Dependency *)b)->name);
}

static void add_scanned(Scan *scan, const Visit *visit) {
    ScannedFile file = {visit->input.path, visit->input.is_interface};
    if (visit->found.count > 0)
        qsort(visit->found.items, visit->found.count, sizeof(Dependency), compare_dependencies);
    VEC_EACH (dependency, &visit->found) {
        const char *name = dependency->name->text;
        bool is_repeated = file.modules.count > 0 && VEC_LAST(&file.modules) == name;
        bool is_module = isupper((unsigned char)*name) || (unsigned char)*name >= 0x80;
        if (is_module && !is_repeated && !(scan->omits_aliases && dependency->is_alias_only))
            VEC_PUSH(&scan->build.arena, &file.modules, name);
    }
    VEC_PUSH(&scan->build.arena, &scan->files, file);
}

// A file that is missing, or of no known kind, is passed over: Makefiles name them with wildcards.
static bool scan_file(Scan *scan, Operand operand) {
    bool is_named = operand.kind == KIND_IMPLEMENTATION || operand.kind == KIND_INTERFACE;
    bool is_implementation = is_named
                                 ? operand.kind == KIND_IMPLEMENTATION
                                 : has_suffix(operand.path, &scan->rules.implementation_suffixes);
    bool is_known =
        is_named || is_implementation || has_suffix(operand.path, &scan->rules.interface_suffixes);
    if (operand.kind != KIND_MAP && (!is_known || access(operand.path, F_OK) != 0))
        return true;
    Visit visit = {scan, scan->input};
    visit.input.path = visit.input.name = operand.path;
    visit.input.is_interface = !is_implementation;
    bool is_parsed = diagnostics_try(&scan->build.diagnostics, parse_and_walk, &visit);
    if (operand.kind == KIND_MAP) {
        Name name =
            name_of(&scan->build.names, driver_module_name(&scan->build.arena, operand.path));
        if (is_parsed)
            VEC_PUSH(&scan->build.arena, &scan->scope.maps, (NamedOutline){name, visit.outline});
        return is_parsed;
    }
    if (!is_parsed && scan->may_guess)
        guess_from_words(&visit);
    add_scanned(scan, &visit);
    return is_parsed || scan->may_guess;
}

static AstPath path_of_open(Build *build, const char *text) {
    const Longident *path = NULL;
    do {
        size_t length = strcspn(text, ".");
        Longident step = {path ? LONGIDENT_DOT : LONGIDENT_NAME,
                          name_intern(&build->names, text, length), path};
        path = arena_copy(&build->arena, &step, sizeof step);
        text += length;
    } while (*text++);
    return (AstPath){path};
}

static void complete_settings(Scan *scan) {
    Arena *arena = &scan->build.arena;
    RuleSettings *rules = &scan->rules;
    VEC_PUSH(arena, &rules->implementation_suffixes, ".ml");
    VEC_PUSH(arena, &rules->interface_suffixes, ".mli");
    if (!scan->skips_current_folder)
        VEC_PUSH(arena, &rules->include_folders, ".");
    VEC_EACH (folder, &scan->include_folders)
        VEC_PUSH(arena, &rules->include_folders, tools_include_folder(arena, *folder));
    VEC_EACH (folder, &scan->hidden_folders)
        VEC_PUSH(arena, &rules->include_folders, tools_include_folder(arena, *folder));
    VEC_EACH (module, &scan->input.opens)
        VEC_PUSH(arena, &scan->scope.opens, path_of_open(&scan->build, *module));
    scan->input.include_folders = rules->include_folders;
    scan->input.tool = "ocamldep";
    scan->input.is_script = true;
    scan->build.diagnostics.warnings = (WarningSet){0};
}

static int compare_files(const void *a, const void *b) {
    return strcmp(((const ScannedFile *)a)->path, ((const ScannedFile *)b)->path);
}

static void print_modules(const ScannedFile *file) {
    make_rules_print_path(file->path);
    putchar(':');
    VEC_EACH (module, &file->modules)
        printf(" %s", *module);
    putchar('\n');
}

static bool scan_and_print(Build *build) {
    Scan *scan = (Scan *)build;
    bool succeeded = true;
    VEC_EACH (operand, &scan->operands)
        succeeded &= scan_file(scan, *operand);
    if (scan->sorts)
        return sort_files_print(&build->arena, &scan->files) && succeeded;
    if (scan->files.count > 0)
        qsort(scan->files.items, scan->files.count, sizeof(ScannedFile), compare_files);
    VEC_EACH (file, &scan->files) {
        if (scan->lists_modules)
            print_modules(file);
        else
            make_rules_print(&build->arena, &scan->rules, file);
    }
    return succeeded;
}

int ocamldep_main(int argc, char **argv) {
    Scan scan = {0};
    BuildRequest request = {0};
    build_init(&scan.build, &request);
    FlagParser parser = {"ocamldep", "Usage: ocamldep <options> <files>",
                         (const Option *[]){options, flags_for_version, NULL}, take_file, &scan};
    flags_parse(&parser, &scan.build.arena, argc, argv);
    complete_settings(&scan);
    bool succeeded = stack_run(&scan.build, scan_and_print) && fflush(stdout) == 0;
    build_free(&scan.build);
    return succeeded ? 0 : EXIT_BAD_INPUT;
}
