// Types as a profile names them: by their full paths, the same in every unit.
#include "common/abi/public_name.h"
#include "compiler/lower/lowerer.h"
#include "compiler/typing/env/predef.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/units.h"

// Where a type or module of the unit being lowered was declared.
typedef struct {
    Name module;    // "Main.Store"
    Path *synonym;  // what it merely renames, or NULL
    Name container; // as in its declaration
} Declared;

Name lower_public_name(Lowerer *lower, Name name) {
    char *text = arena_string(lower->scratch, name->text, name->length);
    return name_of(lower->program->names, public_name(text));
}

// The constructor that `type 'a t = 'a u` renames, or NULL.
static Path *renamed_type(const TypeDeclaration *declaration) {
    Type *body = declaration && declaration->manifest ? type_repr(declaration->manifest) : NULL;
    if (!body || body->kind != TYPE_CONSTR || declaration->is_private ||
        body->constr.arguments.count != declaration->params.count)
        return NULL;
    for (uint32_t i = 0; i < declaration->params.count; i++)
        if (type_repr(body->constr.arguments.items[i]) != type_repr(declaration->params.items[i]))
            return NULL;
    return body->constr.path;
}

static void declare(Lowerer *lower, const Ident *ident, Path *synonym, Name container) {
    Declared declared = {lower_public_name(lower, lower->scope.name), synonym, container};
    map_put(lower->scratch, &lower->declared, ident,
            arena_copy(lower->scratch, &declared, sizeof declared));
}

void lower_declare_module(Lowerer *lower, const Ident *ident) {
    if (!map_get(&lower->declared, ident))
        declare(lower, ident, NULL, NULL);
}

void lower_declare_types(Lowerer *lower, Signature *signature) {
    VEC_EACH (item, signature_items(lower->typer, signature)) {
        if (item->kind == ITEM_TYPE)
            declare(lower, item->ident, renamed_type(item->type), item->type->container);
        else if (item->kind == ITEM_MODULE_TYPE)
            declare(lower, item->ident, NULL, NULL);
        else if (item->kind == ITEM_MODULE)
            declare(lower, item->ident,
                    item->module->kind == MODULE_TYPE_ALIAS ? item->module->path : NULL, NULL);
    }
}

HolderKind lower_holder_kind(Lowerer *lower, const Path *type) {
    static const char *const words[] = {
        [HOLDER_QUEUE] = "queue", [HOLDER_TABLE] = "table", [HOLDER_CONTINUATION] = "continuation"};
    while (type->kind == PATH_INLINE)
        type = type->parent;
    if (type == predef_path(lower->typer, PREDEF_OPTION) ||
        type == predef_path(lower->typer, PREDEF_LIST))
        return HOLDER_WRAPPER;
    const Declared *declared =
        type->kind == PATH_IDENT ? map_get(&lower->declared, type->ident) : NULL;
    for (HolderKind kind = 0; declared && kind < COUNT_OF(words); kind++)
        if (words[kind] && name_is(declared->container, words[kind]))
            return kind;
    return lower->unit->is_library ? HOLDER_WRAPPER : HOLDER_PLAIN;
}

static bool is_predefined(const Path *path) {
    return path->kind == PATH_IDENT && path->ident->predefined;
}

// Another unit's `Store.t = Store_impl.t` is best known by the first name, but List.t is `list`.
static Path *without_synonyms(Lowerer *lower, Path *path) {
    enum { MOST_STEPS = 16 }; // recursive modules may rename in a circle
    for (int step = 0; step < MOST_STEPS && path->kind == PATH_IDENT; step++) {
        const Declared *declared = map_get(&lower->declared, path->ident);
        if (!declared || !declared->synonym)
            break;
        path = declared->synonym;
    }
    if (path->kind != PATH_DOT || !path->global || !path->ident->unit->is_library)
        return path;
    Path *renamed = renamed_type(env_find_type(lower->typer, predef_env(lower->typer), path));
    return renamed && is_predefined(renamed) ? renamed : path;
}

static void print_module(Lowerer *lower, Buffer *out, const Path *path) {
    const Declared *declared =
        path->kind == PATH_IDENT ? map_get(&lower->declared, path->ident) : NULL;
    if (declared && declared->synonym) {
        print_module(lower, out, declared->synonym);
    } else if (declared) {
        buffer_printf(out, "%s.%s", declared->module->text, path->name->text);
    } else if (path->kind == PATH_IDENT) {
        buffer_add_text(out, path->name->text);
    } else if (path->kind == PATH_APPLY) {
        print_module(lower, out, path->parent);
        Buffer argument = {0};
        print_module(lower, &argument, path->argument);
        buffer_printf(out, "(%s)", public_name(buffer_finish(&argument, lower->scratch)));
    } else {
        print_module(lower, out, path->parent);
        buffer_printf(out, ".%s", path->name->text);
    }
}

// These two give NULL for what is only known inside one function: `type a`, or an existential.
static const char *qualified(Lowerer *lower, const Path *path) {
    Buffer text = {0};
    if (path->kind == PATH_IDENT) {
        const Declared *declared = map_get(&lower->declared, path->ident);
        if (!declared)
            return NULL;
        buffer_add_text(&text, declared->module->text);
    } else {
        print_module(lower, &text, path->parent);
    }
    const char *module = public_name(buffer_finish(&text, lower->scratch));
    return strcmp(module, "Stdlib") == 0
               ? path->name->text
               : arena_printf(lower->scratch, "%s.%s", module, path->name->text);
}

static const char *full_path(Lowerer *lower, Path *path) {
    while (path->kind == PATH_INLINE)
        path = path->parent;
    path = without_synonyms(lower, path);
    return is_predefined(path) ? path->name->text : qualified(lower, path);
}

static const char *name_path(void *lower, Path *path, bool is_module_type) {
    const char *text = is_module_type ? qualified(lower, path) : full_path(lower, path);
    return text ? text : is_module_type ? path->name->text : "_";
}

// A type that has a declaration, but in no signature, is one that `open struct` hides.
Name lower_constructor_name(Lowerer *lower, Path *path) {
    const char *text = full_path(lower, path);
    NameTable *names = lower->program->names;
    if (text)
        return name_of(names, text);
    return name_printf(names, "%s.%s", lower_public_name(lower, lower->unit->name)->text,
                       path_text(lower->typer, path));
}

static bool is_unknown(Lowerer *lower, Type *type) {
    return type->kind == TYPE_VAR || type->kind == TYPE_UNIVAR ||
           (type->kind == TYPE_CONSTR && !full_path(lower, type->constr.path));
}

Name lower_type_name(Lowerer *lower, Type *type) {
    if (!type)
        return NULL;
    type = type_repr(type);
    while (type->kind == TYPE_POLY)
        type = type_repr(type->poly.body);
    Name name = map_get(&lower->type_texts, type);
    if (!name && !is_unknown(lower, type)) {
        name = name_of(lower->program->names,
                       type_text_with_names(lower->typer, type, name_path, lower));
        map_put(lower->scratch, &lower->type_texts, type, name);
    }
    return name;
}

static TypeHead head_of(Lowerer *lower, Type *type) {
    static const struct {
        PredefType name;
        TypeHead head;
    } heads[] = {{PREDEF_LIST, HEAD_LIST},
                 {PREDEF_ARRAY, HEAD_ARRAY},
                 {PREDEF_STRING, HEAD_STRING},
                 {PREDEF_BYTES, HEAD_BYTES},
                 {PREDEF_FLOAT, HEAD_FLOAT}};
    if (is_unknown(lower, type))
        return HEAD_UNKNOWN;
    if (type->kind != TYPE_CONSTR)
        return type->kind == TYPE_ARROW ? HEAD_FUNCTION : HEAD_OTHER;
    Path *path = without_synonyms(lower, type->constr.path);
    for (size_t i = 0; i < COUNT_OF(heads); i++)
        if (path == predef_path(lower->typer, heads[i].name))
            return heads[i].head;
    return HEAD_OTHER;
}

TypeForm lower_type_form(Lowerer *lower, Type *type) {
    if (!type)
        return type_form(HEAD_UNKNOWN, HEAD_UNKNOWN);
    type = type_repr(type);
    TypeHead head = head_of(lower, type);
    bool has_elements = head == HEAD_LIST || head == HEAD_ARRAY;
    return type_form(head, has_elements ? head_of(lower, type_repr(type->constr.arguments.items[0]))
                                        : HEAD_UNKNOWN);
}
