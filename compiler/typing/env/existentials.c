#include "compiler/typing/env/existentials.h"

#include "compiler/typing/types/trail.h"

TypeDeclaration *local_type_new(Typer *typer) {
    TypeDeclaration *declaration = ARENA_NEW(typer->arena, TypeDeclaration);
    declaration->is_newtype = true;
    return declaration;
}

Type *existential_new(Typer *typer, const Env **env, Name name, int scope) {
    Path *path = ident_new(typer, name, scope)->path;
    *env = env_add_equation(typer, *env, path, local_type_new(typer));
    return type_new_constr0(typer, path);
}

Type *abstract_type_enter(Typer *typer, const Env **env, Name name, int scope) {
    Ident *ident = ident_new(typer, name, scope);
    *env = env_add_type(typer, *env, ident, local_type_new(typer));
    return type_new_constr0(typer, ident->path);
}

typedef struct {
    Typer *typer;
    const Path *path;
    Type *replacement;
    uint32_t stamp;
} Replacer;

static void replace_node(void *context, Type *type) {
    Replacer *replacer = context;
    type = type_repr(type);
    if (!type_mark(type, replacer->stamp))
        return;
    if (type->kind == TYPE_CONSTR && type->constr.path == replacer->path)
        type_link(replacer->typer, type, replacer->replacement);
    else
        type_each_child(type, replace_node, replacer);
}

void abstract_type_replace(Typer *typer, Type *type, const Path *path, Type *replacement) {
    replace_node(&(Replacer){typer, path, replacement, type_new_stamp(typer)}, type);
}
