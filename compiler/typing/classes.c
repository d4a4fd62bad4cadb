#include "compiler/typing/classes.h"

#include "compiler/typing/inclusion.h"
#include "compiler/typing/module_state.h"

SignatureItemVec sketch_classes(Typer *typer, const Env *env, AstClassDecls syntax) {
    (void)env;
    REJECT(typer, syntax.items[0].span, "Classes are not supported yet");
}

SignatureItemVec declare_classes(Typer *typer, const Env *env, AstClassDecls syntax, ItemKind kind) {
    (void)kind;
    return sketch_classes(typer, env, syntax);
}

SignatureItemVec define_classes(Typer *typer, const Env *env, AstClassDecls syntax, TypedItem *item) {
    (void)item;
    return sketch_classes(typer, env, syntax);
}

const char *class_mismatch(Typer *typer, const Env *env, const ClassDeclaration *provided,
                           const ClassDeclaration *expected, bool exact) {
    (void)typer, (void)env, (void)provided, (void)expected, (void)exact;
    return "Classes are not supported yet";
}
