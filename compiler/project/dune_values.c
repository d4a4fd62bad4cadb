// Variables, ordered sets, conditions and preprocessors in dune files.
#include "compiler/project/dune.h"

#include <errno.h>
#include <unistd.h>

Sexps dune_read_file(Build *build, const char *path) {
    const SourceFile *file = source_read(&build->sources, path, path);
    if (!file)
        BUILD_FAIL(build, "Cannot read %s: %s", path, strerror(errno));
    return sexp_parse(&build->arena, &build->diagnostics, file);
}

// NULL if Cria does not know the variable.
static const char *variable_value(const Build *build, const char *name) {
    static const char *const known[][2] = {
        {"ocaml_version", "5.3.0"},
        {"ocaml-config:version", "5.3.0"},
        {"os_type", "Unix"},
        {"ocaml-config:os_type", "Unix"},
        {"system", "linux"},
        {"ocaml-config:system", "linux"},
        {"profile", "release"},
        {"context_name", "default"},
        {"ocaml-config:ccomp_type", "cc"},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(name, known[i][0]) == 0)
            return known[i][1];
    if (strncmp(name, "version:", strlen("version:")) == 0)
        return build->project->version;
    bool is_file = strncmp(name, "bin:", 4) == 0 || strncmp(name, "dep:", 4) == 0 ||
                   strncmp(name, "exe:", 4) == 0;
    return is_file ? name + 4 : NULL;
}

const char *dune_text(Build *build, const Sexp *sexp) {
    if (!sexp->atom)
        DUNE_FAIL(build, sexp, "A word is expected here, not a list");
    Buffer text = {0};
    for (const char *at = sexp->atom; *at;) {
        const char *end = at[0] == '%' && at[1] == '{' ? strchr(at, '}') : NULL;
        const char *value =
            end ? variable_value(build, arena_string(&build->arena, at + 2, (size_t)(end - at - 2)))
                : NULL;
        if (value) {
            buffer_add_text(&text, value);
            at = end + 1;
        } else {
            buffer_add_char(&text, *at++);
        }
    }
    return buffer_finish(&text, &build->arena);
}

const char *dune_field_text(Build *build, const Sexp *stanza, const char *name) {
    const Sexp *field = sexp_field(stanza, name);
    if (!field)
        return NULL;
    if (field->list.count != 2)
        DUNE_FAIL(build, field, "The field '%s' takes one value", name);
    return dune_text(build, &field->list.items[1]);
}

// The file that dune has made for a path in a stanza of `folder`, or NULL.
static const char *built_file(Build *build, const Folder *folder, const char *path) {
    static const char *const roots[] = {"%{project_root}/", "%{workspace_root}/"};
    const char *built = file_join(build, folder->built_path, path);
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (strncmp(path, roots[i], strlen(roots[i])) == 0)
            built = file_join(build, folder->built_root, path + strlen(roots[i]));
    return file_is_regular(built) ? built : NULL;
}

// Ordered sets

static void add_set(Build *build, TextVec *set, Sexps items, SetContext context, int depth);

static void add_included(Build *build, TextVec *set, const Sexp *item, SetContext context,
                         int depth) {
    if (!context.folder)
        return;
    if (item->list.count != 2 || depth == DUNE_MAX_INCLUDES)
        DUNE_FAIL(build, item, "':include' takes one file, which must not include itself");
    const char *name = dune_text(build, &item->list.items[1]);
    const char *path = file_join(build, context.folder->path, name);
    const char *found = access(path, R_OK) == 0 ? path : built_file(build, context.folder, name);
    if (!found)
        DUNE_FAIL(build, item,
                  "There is no file %s. If a dune rule makes it: Cria does not run rules.\n"
                  "Run 'dune build' once, so that the file is in _build, or write it yourself.",
                  path);
    add_set(build, set, dune_read_file(build, found), context, depth + 1);
}

static void remove_set(Build *build, TextVec *set, uint32_t first, Sexps items, SetContext context,
                       int depth) {
    TextVec removed = {0};
    add_set(build, &removed, items, context, depth);
    uint32_t count = first;
    for (uint32_t i = first; i < set->count; i++)
        if (!texts_contain(&removed, set->items[i]))
            set->items[count++] = set->items[i];
    set->count = count;
}

static void add_set(Build *build, TextVec *set, Sexps items, SetContext context, int depth) {
    uint32_t first = set->count;
    for (uint32_t i = 0; i < items.count; i++) {
        const Sexp *item = &items.items[i];
        if (sexp_is(item, "\\")) {
            remove_set(build, set, first, (Sexps){item + 1, items.count - i - 1}, context, depth);
            return;
        }
        if (sexp_is(item, ":standard")) {
            VEC_EACH (text, &context.standard)
                VEC_PUSH(&build->arena, set, *text);
        } else if (sexp_has_head(item, ":include")) {
            add_included(build, set, item, context, depth);
        } else if (!item->atom) {
            add_set(build, set, item->list, context, depth);
        } else {
            const char *text = dune_text(build, item);
            VEC_PUSH(&build->arena, set,
                     context.of_modules ? sources_module_name(build, text)->text : text);
        }
    }
}

TextVec dune_set(Build *build, const Sexp *stanza, const char *name, SetContext context) {
    const Sexp *field = sexp_field(stanza, name);
    if (!field)
        return context.standard;
    TextVec set = {0};
    add_set(build, &set, sexp_tail(field), context, 0);
    return set;
}

// Conditions. One that Cria cannot decide is taken to hold.

static bool compares(Build *build, const Sexp *test) {
    const char *relation = test->list.items[0].atom;
    const char *left = dune_text(build, &test->list.items[1]);
    const char *right = dune_text(build, &test->list.items[2]);
    if (strstr(left, "%{") || strstr(right, "%{"))
        return true;
    int order = strcmp(left, right); // as dune does, even for versions
    return strchr(relation, order < 0 ? '<' : order > 0 ? '>' : '=') != NULL;
}

static bool holds(Build *build, const Sexp *test) {
    Sexps operands = sexp_tail(test);
    if (test->atom)
        return !sexp_is(test, "false");
    if (sexp_has_head(test, "not") && operands.count == 1)
        return !holds(build, operands.items);
    if (sexp_has_head(test, "and") || sexp_has_head(test, "or")) {
        bool decisive = sexp_has_head(test, "or");
        VEC_EACH (operand, &operands)
            if (holds(build, operand) == decisive)
                return decisive;
        return !decisive;
    }
    return operands.count != 2 || !test->list.items[0].atom || compares(build, test);
}

bool dune_is_enabled(Build *build, const Sexp *stanza) {
    Sexps condition = sexp_tail(sexp_field(stanza, "enabled_if"));
    return condition.count != 1 || holds(build, condition.items);
}

// Preprocessors

static const char *shell_quote(Build *build, const char *word) {
    Buffer quoted = {0};
    buffer_add_char(&quoted, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            buffer_add_text(&quoted, "'\\'");
        buffer_add_char(&quoted, *word);
    }
    buffer_add_char(&quoted, '\'');
    return buffer_finish(&quoted, &build->arena);
}

static const char *shell_word(Build *build, const Folder *folder, const Sexp *word) {
    if (sexp_is(word, "%{input-file}"))
        return "\"$1\"";
    const char *text = dune_text(build, word);
    if (strncmp(word->atom, "%{dep:", strlen("%{dep:")) == 0)
        text = file_join(build, folder->path, text);
    return shell_quote(build, text);
}

static const char *program_word(Build *build, const Folder *folder, const Sexp *word) {
    const char *name = dune_text(build, word), *built = built_file(build, folder, name);
    if (built && access(built, X_OK) == 0)
        return shell_quote(build, built);
    if (!driver_has_command(name))
        DUNE_FAIL(build, word,
                  "The preprocessor %s is not on PATH, and Cria does not build preprocessors.\n"
                  "Install it; or, if it is part of the project, run 'dune build' once.",
                  name);
    return shell_word(build, folder, word);
}

// The action as a shell command, whose $1 is the file.
static const char *command_of(Build *build, const Folder *folder, const Sexp *action) {
    Sexps operands = sexp_tail(action);
    bool is_sequence = sexp_has_head(action, "progn"), is_run = sexp_has_head(action, "run");
    if (operands.count == 0 || !(is_sequence || is_run || sexp_has_head(action, "cat")))
        DUNE_FAIL(build, action,
                  "Cria can only preprocess with the actions run, cat and progn.\n"
                  "Rewrite the action, or preprocess the sources beforehand.");
    const char *command = is_sequence ? ":" : "cat";
    if (is_run) {
        command = program_word(build, folder, operands.items);
        operands = (Sexps){operands.items + 1, operands.count - 1};
    }
    VEC_EACH (operand, &operands)
        command = arena_printf(&build->arena, "%s%s%s", command, is_sequence ? " && " : " ",
                               (is_sequence ? command_of : shell_word)(build, folder, operand));
    return command;
}

// (per_module (specification Module...) ...)
static const Sexp *specification_for(Build *build, const Sexp *per_module, Name module) {
    Sexps choices = sexp_tail(per_module);
    VEC_EACH (choice, &choices) {
        Sexps names = sexp_tail(choice);
        VEC_EACH (name, &names)
            if (sources_module_name(build, dune_text(build, name)) == module)
                return choice->list.items;
    }
    return NULL;
}

const char *dune_preprocessor(Build *build, const Component *component, Name module) {
    Sexps field = sexp_tail(sexp_field(component->stanza, "preprocess"));
    const Sexp *specification = field.count > 0 ? field.items : NULL;
    if (specification && sexp_has_head(specification, "per_module"))
        specification = specification_for(build, specification, module);
    if (!specification || specification->atom) // no_preprocessing or future_syntax
        return NULL;
    Sexps operands = sexp_tail(specification);
    if (sexp_has_head(specification, "action") && operands.count == 1)
        return arena_printf(&build->arena, "%s && :", // The `:` takes the file that is appended.
                            command_of(build, component->folder, operands.items));
    DUNE_FAIL(build, specification,
              "The module %s goes through a ppx, and Cria does not run ppx rewriters.\n"
              "Put the expanded source in its place ('dune describe pp FILE' prints it), and\n"
              "remove this field.",
              module->text);
}
