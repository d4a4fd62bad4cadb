#include "cli/ocaml/script.h"

#include "cli/ocaml/tools.h"
#include "common/os/installation.h"
#include "compiler/driver/driver.h"
#include "compiler/ppx/preprocess.h"
#include "compiler/syntax/depend.h"

#include <unistd.h>

enum { MAX_USE_DEPTH = 200 };

// A directive, as parse_script gives it.
typedef struct {
    Script *script;
    const char *name; // with its #
    Name argument;    // or NULL
    const AstStructureItem *item;
} Directive;

#define REJECT(directive, ...)                                                                     \
    diagnostics_error((directive)->script->context.diagnostics, (directive)->item->span,           \
                      __VA_ARGS__)

static const char *text_argument(const Directive *directive) {
    if (!directive->argument)
        REJECT(directive, "The directive %s needs a string", directive->name);
    return directive->argument->text;
}

static const char *find_file(const Directive *directive) {
    Script *script = directive->script;
    Arena *arena = script->context.arena;
    const char *name = text_argument(directive);
    if (access(name, F_OK) == 0)
        return name;
    VEC_EACH (folder, &script->include_folders) {
        const char *path = arena_printf(arena, "%s/%s", *folder, name);
        if (access(path, F_OK) == 0)
            return path;
    }
    // OCaml 5 still finds the libraries that once lay beside its standard one.
    const char *path = arena_printf(arena, "%s/%.*s/%s", tools_library_folder(arena),
                                    (int)strcspn(name, "."), name, name);
    if (access(path, F_OK) != 0)
        REJECT(directive, "Cannot find the file %s", name);
    return path;
}

static AstStructureItem *new_item(Script *script, AstStructureItem item) {
    return arena_copy(script->context.arena, &item, sizeof item);
}

static AstModuleExpr *module_of(Script *script, AstStructure items, Span span) {
    AstModuleExpr module = {AST_MOD_STRUCTURE, span, .structure = items};
    return arena_copy(script->context.arena, &module, sizeof module);
}

// The toplevel lets a phrase define a type or a module again. A structure does not, but it lets one
// hide what it has opened. Values are hidden too, since their types may be.
static void add_phrase(Script *script, AstStructureItem *item) {
    Arena *arena = script->context.arena;
    bool defines = item->kind != AST_STR_EVAL && item->kind != AST_STR_OPEN &&
                   item->kind != AST_STR_ATTRIBUTE && item->kind != AST_STR_EXTENSION;
    if (defines) {
        AstStructure alone = {0};
        VEC_PUSH(arena, &alone, item);
        AstOpen open = {module_of(script, alone, item->span), .is_override = true, item->span};
        item = new_item(script, (AstStructureItem){AST_STR_OPEN, item->span,
                                                   .open = arena_copy(arena, &open, sizeof open)});
    }
    VEC_PUSH(arena, &script->items, item);
}

static void add_file(Script *script, const char *path, const char *text, bool is_module);

static void add_module(Script *script, const char *path, Span span) {
    Arena *arena = script->context.arena;
    AstStructure outer = script->items;
    script->items = (AstStructure){0};
    add_file(script, path, NULL, true);
    AstName name = {name_of(script->context.names, driver_module_name(arena, path)), span};
    AstModuleBinding binding = {name, module_of(script, script->items, span), span};
    script->items = outer;
    add_phrase(script, new_item(script, (AstStructureItem){AST_STR_MODULE, span,
                                                           .module = arena_copy(arena, &binding,
                                                                                sizeof binding)}));
}

// Directives

// findlib's topfind would load findlib into the toplevel, to define #require. That is built in.
static void use(const Directive *directive) {
    if (strcmp(basename(text_argument(directive)), "topfind") != 0)
        script_add(directive->script, find_file(directive), NULL);
}

static void use_as_module(const Directive *directive) {
    add_module(directive->script, find_file(directive), directive->item->span);
}

static void add_folder(const Directive *directive) {
    Arena *arena = directive->script->context.arena;
    VEC_PUSH(arena, &directive->script->include_folders,
             tools_include_folder(arena, text_argument(directive)));
}

static void load(const Directive *directive) {
    Script *script = directive->script;
    const char *path = find_file(directive);
    VEC_EACH (archive, &script->archives)
        if (strcmp(*archive, path) == 0)
            return;
    VEC_PUSH(script->context.arena, &script->archives, path);
}

static void require(const Directive *directive) {
    Script *script = directive->script;
    const char *names =
        strcmp(directive->name, "#thread") == 0 ? "threads" : text_argument(directive);
    tools_split(script->context.arena, &script->packages, names, ", \t");
}

static void set_warnings(const Directive *directive) {
    Script *script = directive->script;
    AstAttribute attribute = *directive->item->extension;
    bool is_fatal = strcmp(directive->name, "#warn_error") == 0;
    attribute.name.name = name_of(script->context.names, is_fatal ? "warnerror" : "warning");
    AstAttribute *copy = arena_copy(script->context.arena, &attribute, sizeof attribute);
    add_phrase(script, new_item(script, (AstStructureItem){AST_STR_ATTRIBUTE, attribute.span,
                                                           .attribute = copy}));
}

static void add_flag(Script *script, const char *flag) {
    VEC_PUSH(script->context.arena, &script->compiler_flags, flag);
}

static void add_rewriter(const Directive *directive) {
    add_flag(directive->script, "-ppx");
    add_flag(directive->script, text_argument(directive));
}

static void allow_recursive_types(const Directive *directive) {
    add_flag(directive->script, "-rectypes");
}

static void quit(const Directive *directive) {
    directive->script->has_quit = true;
}

static void obey(Script *script, const AstStructureItem *item) {
    // Those with no action change how values are printed, which a script's never are, or would
    // only make more programs fail.
    static const struct {
        const char *name;
        void (*action)(const Directive *directive);
    } known[] = {{"#use", use},
                 {"#mod_use", use_as_module},
                 {"#directory", add_folder},
                 {"#load", load},
                 {"#load_rec", load},
                 {"#require", require},
                 {"#thread", require},
                 {"#warnings", set_warnings},
                 {"#warn_error", set_warnings},
                 {"#ppx", add_rewriter},
                 {"#rectypes", allow_recursive_types},
                 {"#quit", quit},
                 {"#remove_directory"},
                 {"#principal"},
                 {"#install_printer"},
                 {"#remove_printer"},
                 {"#print_depth"},
                 {"#print_length"}};
    const AstExtension *written = item->extension;
    Directive directive = {script, written->name.name->text, ast_payload_word(&written->payload),
                           item};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strcmp(known[i].name, directive.name) != 0)
            continue;
        if (known[i].action)
            known[i].action(&directive);
        return;
    }
    REJECT(&directive, "Cria compiles a script whole, and cannot obey %s", directive.name);
}

static void add_file(Script *script, const char *path, const char *text, bool is_module) {
    if (++script->depth > MAX_USE_DEPTH)
        diagnostics_error(script->context.diagnostics, SPAN_NONE, "%s uses itself without end",
                          path);
    SyntaxInput input = {.path = path, .name = path, .text = text, .is_script = true};
    AstStructure phrases = preprocess_and_parse(script->context, &input)->structure;
    for (uint32_t i = 0; i < phrases.count && !script->has_quit; i++) {
        AstStructureItem *item = phrases.items[i];
        if (item->kind == AST_STR_EXTENSION && item->extension->name.name->text[0] == '#')
            obey(script, item);
        else if (is_module)
            VEC_PUSH(script->context.arena, &script->items, item);
        else
            add_phrase(script, item);
    }
    script->depth--;
}

void script_add(Script *script, const char *path, const char *text) {
    add_file(script, path, text, false);
}

// Scripts find the compilers beside Sys.executable_name, as opam's own does.
static void disguise_executable(Script *script) {
    Arena *arena = script->context.arena;
    Buffer text = {0};
    buffer_printf(
        &text, "module Sys = struct include Sys let executable_name = {path|%s/bin/ocaml|path} end",
        installation_prefix(arena));
    script_add(script, "ocaml", buffer_finish(&text, arena));
}

SyntaxTree script_finish(Script *script) {
    Arena *arena = script->context.arena;
    AstStructure phrases = script->items;
    Dependencies free_modules = depend_on_implementation(arena, &phrases);
    script->items = (AstStructure){0};
    script->has_quit = false;
    VEC_EACH (module, &free_modules) {
        const char *name = module->name->text;
        const char *path = arena_printf(arena, "%s/toolchain/script/%c%s.ml",
                                        installation_home(arena), *name | 0x20, name + 1);
        if (access(path, F_OK) == 0)
            add_module(script, path, module->span);
        else if (strcmp(name, "Sys") == 0)
            disguise_executable(script);
    }
    VEC_EACH (item, &phrases)
        VEC_PUSH(arena, &script->items, *item);
    return (SyntaxTree){.structure = script->items};
}
