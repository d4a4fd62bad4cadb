#include "compiler/typing/types/signature.h"

bool item_is_row_type(const SignatureItem *item) {
    return item->kind == ITEM_TYPE && strchr(item->ident->name->text, '#');
}

const char *item_kind_text(ItemKind kind) {
    static const char *const texts[] = {
        [ITEM_VALUE] = "value",
        [ITEM_TYPE] = "type",
        [ITEM_EXTENSION] = "extension constructor",
        [ITEM_MODULE] = "module",
        [ITEM_MODULE_TYPE] = "module type",
        [ITEM_CLASS] = "class",
        [ITEM_CLASS_TYPE] = "class type",
    };
    return texts[kind];
}

Signature *signature_new(Typer *typer, SignatureItemVec items) {
    Signature *signature = ARENA_NEW(typer->arena, Signature);
    signature->items = items;
    return signature;
}

const SignatureItemVec *signature_source_items(Signature *signature) {
    while (signature->pending)
        signature = signature->source;
    if (signature->read_items)
        signature->read_items(signature);
    signature->read_items = NULL;
    return &signature->items;
}

static const ModuleType *allocate(Typer *typer, ModuleType type) {
    return arena_copy(typer->arena, &type, sizeof type);
}

const ModuleType *module_type_named(Typer *typer, Path *path) {
    return allocate(typer, (ModuleType){.kind = MODULE_TYPE_NAMED, .path = path});
}

const ModuleType *module_type_alias(Typer *typer, Path *path) {
    return allocate(typer, (ModuleType){.kind = MODULE_TYPE_ALIAS, .path = path});
}

const ModuleType *module_type_signature(Typer *typer, Signature *signature) {
    return allocate(typer, (ModuleType){.kind = MODULE_TYPE_SIGNATURE, .signature = signature});
}

const ModuleType *module_type_functor(Typer *typer, Ident *parameter,
                                      const ModuleType *parameter_type, const ModuleType *result) {
    return allocate(typer, (ModuleType){.kind = MODULE_TYPE_FUNCTOR,
                                        .parameter = parameter,
                                        .parameter_type = parameter_type,
                                        .result = result});
}

// Of a vector of members, which only ever grows.
typedef struct {
    Map members; // by name
    uint32_t count;
} MemberIndex;

ClassMember *class_find_member(Typer *typer, ClassMemberVec members, Name name) {
    enum { MOST_SEARCHED = 32 };
    if (members.count <= MOST_SEARCHED) {
        VEC_EACH (member, &members)
            if (member->name == name)
                return member;
        return NULL;
    }
    MemberIndex *index = map_get(&typer->member_indexes, members.items);
    if (!index) {
        index = ARENA_NEW(typer->arena, MemberIndex);
        map_put(typer->arena, &typer->member_indexes, members.items, index);
    }
    for (; index->count < members.count; index->count++)
        map_put(typer->arena, &index->members, members.items[index->count].name,
                &members.items[index->count]);
    ClassMember *member = map_get(&index->members, name);
    return member && member < members.items + members.count ? member : NULL;
}
