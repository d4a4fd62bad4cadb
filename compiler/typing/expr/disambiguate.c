#include "compiler/typing/expr/disambiguate.h"

#include "compiler/typing/types/spelling.h"

#include <stdlib.h>

// The type that `path` re-exports, at the end of the chain.
static Path *original_path(Typer *typer, const Env *env, Path *path) {
    for (;;) {
        const TypeDeclaration *declaration = env_find_type(typer, env, path);
        Type *manifest =
            declaration && declaration->manifest ? type_repr(declaration->manifest) : NULL;
        if (!manifest || manifest->kind != TYPE_CONSTR || manifest->constr.path == path)
            return path;
        path = manifest->constr.path;
    }
}

static bool same_type(Typer *typer, const Env *env, Path *left, Path *right) {
    return left == right || original_path(typer, env, left) == original_path(typer, env, right);
}

const ConstructorDescription *choose_constructor(Typer *typer, const Env *env, AstPath name,
                                                 Type *expected) {
    Namesakes rest = env_lookup_constructors(typer, env, name);
    const ConstructorDescription *latest = namesakes_next_constructor(&rest);
    Type *head;
    const TypeDeclaration *declaration = type_concrete_declaration(typer, env, expected, &head);
    if (!declaration || declaration->kind == DECL_RECORD) {
        if (!latest)
            env_unbound_constructor(typer, env, name);
        return latest;
    }
    Path *path = head->constr.path;
    for (const ConstructorDescription *each = latest; each;
         each = namesakes_next_constructor(&rest))
        if (same_type(typer, env, each->type_path, path))
            return each;
    Speller speller = speller_start(typer, name.ident->name);
    ConstructorVec own = env_find_constructors(typer, env, path);
    VEC_EACH (candidate, &own)
        if ((*candidate)->name == name.ident->name && name.ident->kind == LONGIDENT_NAME)
            return *candidate;
    if (latest) // unification will say that its type is the wrong one
        return latest;
    if (name.ident->kind != LONGIDENT_NAME || declaration->kind == DECL_OPEN)
        env_unbound_constructor(typer, env, name);
    VEC_EACH (candidate, &own)
        speller_consider(&speller, (*candidate)->name);
    speller_hint(&speller);
    REJECT(typer, name.span, "The type %s is expected here, and it has no constructor %s",
           type_text(typer, expected), name.ident->name->text);
}

Path *known_record(Typer *typer, const Env *env, Type *type) {
    Type *head;
    const TypeDeclaration *declaration = type_concrete_declaration(typer, env, type, &head);
    return declaration && declaration->kind == DECL_RECORD ? head->constr.path : NULL;
}

static const LabelDescription *find_label(LabelVec labels, Name name) {
    VEC_EACH (label, &labels)
        if ((*label)->name == name)
            return *label;
    return NULL;
}

static const LabelDescription *label_of_record(Typer *typer, const Env *env, AstPath name,
                                               Path *record) {
    Namesakes rest = env_lookup_labels(typer, env, name);
    const LabelDescription *latest = namesakes_next_label(&rest);
    for (const LabelDescription *each = latest; each; each = namesakes_next_label(&rest))
        if (same_type(typer, env, each->type_path, record))
            return each;
    LabelVec own = env_find_labels(typer, env, record);
    const LabelDescription *label = find_label(own, name.ident->name);
    if (label && name.ident->kind == LONGIDENT_NAME)
        return label;
    if (label && !latest)
        env_unbound_label(typer, env, name);
    Speller speller = speller_start(typer, name.ident->name);
    VEC_EACH (candidate, &own)
        speller_consider(&speller, (*candidate)->name);
    speller_hint(&speller);
    if (latest)
        REJECT(typer, name.span, "The field %s belongs to the type %s, but this record has type %s",
               name.ident->name->text, path_text(typer, latest->type_path),
               path_text(typer, record));
    REJECT(typer, name.span, "This record has type %s, which has no field %s",
           path_text(typer, record), name.ident->name->text);
}

static bool has_all_labels(const LabelDescription *label, AstPaths names) {
    VEC_EACH (name, &names)
        if (!find_label(label->all, name->ident->name))
            return false;
    return true;
}

static const LabelDescription *label_by_company(Typer *typer, const Env *env, AstPath name,
                                                AstPaths names, bool complete) {
    Namesakes rest = env_lookup_labels(typer, env, name);
    const LabelDescription *latest = namesakes_next_label(&rest), *best = NULL;
    if (!latest)
        env_unbound_label(typer, env, name);
    Namesakes others = rest;
    if (!namesakes_next_label(&others)) // nothing to choose, so a wide record need not be searched
        return latest;
    for (const LabelDescription *each = latest; each; each = namesakes_next_label(&rest)) {
        if (!has_all_labels(each, names))
            continue;
        if (!complete || each->all.count == names.count)
            return each;
        best = best ? best : each;
    }
    return best ? best : latest;
}

static void reject_repeated_labels(Typer *typer, AstPaths names) {
    Map seen = {0};
    VEC_EACH (name, &names) {
        if (map_get(&seen, name->ident->name))
            REJECT(typer, name->span, "The record field %s is given several times",
                   name->ident->name->text);
        map_put(typer->arena, &seen, name->ident->name, name);
    }
}

LabelVec choose_labels(Typer *typer, const Env *env, AstPaths names, Path *record, bool complete) {
    if (names.count > 1)
        reject_repeated_labels(typer, names);
    // One qualified label qualifies the others.
    const Longident *module = NULL;
    VEC_EACH (name, &names)
        if (!module && name->ident->kind == LONGIDENT_DOT)
            module = name->ident->prefix;
    LabelVec labels;
    VEC_ALLOC(typer->arena, &labels, names.count);
    for (uint32_t i = 0; i < names.count; i++) {
        AstPath name = names.items[i];
        Longident qualified = {LONGIDENT_DOT, name.ident->name, module, NULL};
        if (module && name.ident->kind == LONGIDENT_NAME)
            name.ident = &qualified;
        labels.items[i] = record ? label_of_record(typer, env, name, record)
                                 : label_by_company(typer, env, name, names, complete);
    }
    return labels;
}

static int compare_keys(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

uint32_t *labels_in_order(Typer *typer, LabelVec labels) {
    uint64_t *keys = ARENA_ARRAY(typer->arena, uint64_t, labels.count);
    for (uint32_t i = 0; i < labels.count; i++)
        keys[i] = (uint64_t)labels.items[i]->position << 32 | i;
    qsort(keys, labels.count, sizeof *keys, compare_keys);
    uint32_t *order = ARENA_ARRAY(typer->arena, uint32_t, labels.count);
    for (uint32_t i = 0; i < labels.count; i++)
        order[i] = (uint32_t)keys[i];
    return order;
}

void label_unify_record(Typer *typer, const Env *env, AstPath name, Type *own, Type *record) {
    TypeMismatch mismatch;
    if (!type_unify(typer, env, own, record, &mismatch))
        REJECT(typer, name.span, "%s",
               type_mismatch_text(typer, env, &mismatch,
                                  arena_printf(typer->arena, "The field %s belongs to the type",
                                               name.ident->name->text),
                                  "but it is used in a record of type"));
}

Type *label_instance(Typer *typer, const LabelDescription *label, bool rigid, TypeVec *variables,
                     Type **record) {
    TypeCopier copier = copier_start(typer);
    *record = copier_instance(&copier, label->record);
    return copier_instance_poly(&copier, label->type, rigid, variables);
}

TypeVec constructor_instance(TypeCopier *copier, const ConstructorDescription *constructor,
                             Type **result) {
    *result = copier_instance(copier, constructor->result);
    return copier_instances(copier, constructor->arguments);
}

void constructor_check_arity(Typer *typer, Span span, const ConstructorDescription *constructor,
                             uint32_t given) {
    uint32_t arity = constructor->arguments.count;
    if (given != arity)
        REJECT(typer, span, "The constructor %s expects %u argument%s, but is given %u",
               constructor->name->text, arity, arity == 1 ? "" : "s", given);
}
