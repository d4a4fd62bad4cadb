#include "compiler/typing/modules/signature_builder.h"

#include "compiler/typing/env/erase.h"
#include "compiler/typing/env/module_state.h"

static uint64_t key_of(ItemKind kind, Name name) {
    return ((uint64_t)name->id * (ITEM_CLASS_TYPE + 1)) + kind;
}

// A class, its class type and its object type are hidden together.
static void hide(SignatureBuilder *builder, BuiltItem *shadowed, Span span) {
    static const ItemKind related[] = {ITEM_CLASS, ITEM_CLASS_TYPE, ITEM_TYPE};
    *shadowed = (BuiltItem){shadowed->item, ORIGIN_HIDDEN, span};
    ItemKind kind = shadowed->item.kind;
    Name name = shadowed->item.ident->name;
    const BuiltItem *class_type = map_get_int(&builder->visible, key_of(ITEM_CLASS_TYPE, name));
    if (!class_type || (kind != ITEM_CLASS && kind != ITEM_CLASS_TYPE && kind != ITEM_TYPE))
        return;
    for (size_t i = 0; i < COUNT_OF(related); i++) {
        BuiltItem *other = map_get_int(&builder->visible, key_of(related[i], name));
        if (other && other->origin == ORIGIN_INCLUDED)
            *other = (BuiltItem){other->item, ORIGIN_HIDDEN, span};
        map_put_int(builder->typer->arena, &builder->visible, key_of(related[i], name), NULL);
    }
}

void builder_record(SignatureBuilder *builder, SignatureItem item, ItemOrigin origin, Span span) {
    Typer *typer = builder->typer;
    BuiltItem *built = arena_copy(typer->arena, &(BuiltItem){item, origin, span}, sizeof *built);
    VEC_PUSH(typer->arena, &builder->items, built);
    if (origin == ORIGIN_HIDDEN)
        return;
    uint64_t key = key_of(item.kind, item.ident->name);
    BuiltItem *earlier = map_get_int(&builder->visible, key);
    if (earlier && earlier->origin == ORIGIN_DEFINED && item.kind != ITEM_VALUE &&
        !item_is_row_type(&item))
        REJECT(typer, span,
               "Multiple definition of the %s name %s.\n"
               "Names must be unique in a given structure or signature.",
               item_kind_text(item.kind), item.ident->name->text);
    if (earlier)
        hide(builder, earlier, span);
    map_put_int(typer->arena, &builder->visible, key, built);
}

void builder_add(SignatureBuilder *builder, SignatureItemVec items, ItemOrigin origin, Span span) {
    VEC_EACH (item, &items)
        builder_record(builder, *item, origin, origin == ORIGIN_DEFINED ? item->span : span);
    builder->env = env_add_items(builder->typer, builder->env, &items);
}

void builder_add_one(SignatureBuilder *builder, SignatureItem item, ItemOrigin origin) {
    builder_add(builder, (SignatureItemVec){&item, 1, 1}, origin, item.span);
}

static _Noreturn void reject_dependency(Typer *typer, const SignatureItem *item,
                                        const BuiltItem *hidden) {
    const char *kind = item_kind_text(item->kind);
    const char *name = item->ident->name->text;
    diagnostics_note(typer->diagnostics, item->span, "The %s %s", kind, name);
    REJECT(typer, hidden->hidden_by,
           "This hides the %s %s from the signature, but the %s %s depends on it",
           item_kind_text(hidden->item.kind), hidden->item.ident->name->text, kind, name);
}

Signature *builder_finish(const SignatureBuilder *builder) {
    Typer *typer = builder->typer;
    Eraser eraser = {.typer = typer};
    VEC_EACH (built, &builder->items) {
        const SignatureItem *item = &(*built)->item;
        if ((*built)->origin == ORIGIN_HIDDEN && item->kind != ITEM_VALUE &&
            item->kind != ITEM_EXTENSION)
            map_put(typer->arena, &eraser.idents, item->ident, *built);
    }
    SignatureItemVec items = {0};
    VEC_EACH (built, &builder->items) {
        SignatureItem item = (*built)->item;
        if ((*built)->origin == ORIGIN_HIDDEN)
            continue;
        if (eraser.idents.count)
            item = erase_in_item(&eraser, builder->env, item);
        if (eraser.blocker)
            reject_dependency(typer, &item, map_get(&eraser.idents, eraser.blocker));
        VEC_PUSH(typer->arena, &items, item);
    }
    return signature_new(typer, items);
}

Signature *builder_unerased(const SignatureBuilder *builder) {
    Typer *typer = builder->typer;
    SignatureItemVec items = {0};
    VEC_EACH (built, &builder->items)
        if ((*built)->origin == ORIGIN_HIDDEN && (*built)->item.kind == ITEM_MODULE)
            VEC_PUSH(typer->arena, &items, (*built)->item);
    if (items.count == 0)
        return NULL;
    VEC_EACH (built, &builder->items)
        if ((*built)->origin != ORIGIN_HIDDEN)
            VEC_PUSH(typer->arena, &items, (*built)->item);
    return signature_new(typer, items);
}
