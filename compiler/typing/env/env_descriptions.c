// Describing the constructors and labels of a declaration, the first time one is used.
#include "compiler/typing/env/env_tables.h"
#include "compiler/typing/types/declaration_map.h"

static LabelVec describe_labels(Typer *typer, Path *path, const TypeDeclaration *type) {
    LabelVec labels;
    VEC_ALLOC(typer->arena, &labels, type->fields.count);
    Type *record = generic_constr(typer, path, type->params);
    for (uint32_t i = 0; i < labels.count; i++) {
        const FieldDeclaration *field = &type->fields.items[i];
        LabelDescription label = {.name = field->name,
                                  .type_path = path,
                                  .record = record,
                                  .type = field->type,
                                  .position = i,
                                  .all = labels,
                                  .repr = type->record,
                                  .is_mutable = field->is_mutable,
                                  .is_private = type->is_private,
                                  .span = field->span};
        labels.items[i] = arena_copy(typer->arena, &label, sizeof label);
    }
    return labels;
}

static RecordRepr inline_repr(const ConstructorDescription *constructor) {
    if (constructor->kind == CONSTRUCTOR_EXTENSION)
        return (RecordRepr){RECORD_EXTENSION, .extension = constructor->extension};
    if (constructor->kind == CONSTRUCTOR_UNBOXED)
        return (RecordRepr){.kind = RECORD_UNBOXED};
    return (RecordRepr){RECORD_INLINE, .tag = constructor->tag};
}

// An inline record is a record type of its own, with a parameter for each of its variables.
static void add_inline_record(Typer *typer, Entry *owner, ConstructorDescription *constructor,
                              const ConstructorDeclaration *declaration, TypeVec variables) {
    TypeDeclaration *record = abstract_declaration(typer, variables.count, declaration->span);
    record->kind = DECL_RECORD;
    record->params = variables;
    record->fields = declaration->fields;
    record->record = inline_repr(constructor);
    record->is_private = constructor->is_private;
    record->is_unboxed = constructor->kind == CONSTRUCTOR_UNBOXED;
    record->is_inline_record = true;

    Name name = constructor->extension ? NULL : constructor->name;
    Entry *entry = ARENA_NEW(typer->arena, Entry);
    entry->path = path_inline(typer, owner->path, name);
    entry->item = (SignatureItem){ITEM_TYPE, .type = record};
    map_put(typer->arena, &owner->details->inline_records, name, entry);

    constructor->inline_record = record;
    constructor->arguments = type_vec_of(typer, generic_constr(typer, entry->path, variables));
}

// `model` has what does not come from the constructor's own declaration.
static const ConstructorDescription *describe(Typer *typer, Entry *owner,
                                              const ConstructorDescription *model,
                                              const ConstructorDeclaration *declaration) {
    ConstructorDescription *constructor = arena_copy(typer->arena, model, sizeof *model);
    constructor->name = declaration->name;
    constructor->arguments = declaration->arguments;
    constructor->span = declaration->span;
    if (!declaration->result && !declaration->fields.count)
        return constructor;

    TypeVec arguments = {0};
    constructor_argument_types(typer, declaration, &arguments);
    TypeVec variables = variables_of_types(typer, arguments);
    if (declaration->fields.count)
        add_inline_record(typer, owner, constructor, declaration, variables);
    if (declaration->result) {
        constructor->result = declaration->result;
        constructor->is_generalized = true;
        TypeVec universal = variables_of_types(typer, type_vec_of(typer, declaration->result));
        VEC_EACH (variable, &variables)
            if (!type_vec_contains(universal, *variable))
                VEC_PUSH(typer->arena, &constructor->existentials, *variable);
    }
    return constructor;
}

static bool is_constant(const ConstructorDeclaration *constructor) {
    return !constructor->arguments.count && !constructor->fields.count;
}

static ConstructorVec describe_variant(Typer *typer, Entry *entry, const TypeDeclaration *type) {
    ConstructorDescription model = {.type_path = entry->path,
                                    .result = generic_constr(typer, entry->path, type->params),
                                    .is_private = type->is_private};
    VEC_ALLOC(typer->arena, &model.all, type->constructors.count);
    VEC_EACH (constructor, &type->constructors)
        model.constant_count += is_constant(constructor);
    model.block_count = model.all.count - model.constant_count;

    uint32_t constants = 0;
    uint32_t blocks = 0;
    for (uint32_t i = 0; i < model.all.count; i++) {
        const ConstructorDeclaration *constructor = &type->constructors.items[i];
        model.kind = type->is_unboxed           ? CONSTRUCTOR_UNBOXED
                     : is_constant(constructor) ? CONSTRUCTOR_CONSTANT
                                                : CONSTRUCTOR_BLOCK;
        model.tag = is_constant(constructor) ? constants++ : blocks++;
        model.all.items[i] = describe(typer, entry, &model, constructor);
    }
    return model.all;
}

static const ConstructorDescription *describe_extension(Typer *typer, Entry *entry,
                                                        const ExtensionDeclaration *extension) {
    ConstructorDescription model = {
        .kind = CONSTRUCTOR_EXTENSION,
        .extension = entry->path,
        .type_path = extension->type_path,
        .result = generic_constr(typer, extension->type_path, extension->type_params),
        .is_private = extension->is_private};
    return describe(typer, entry, &model, &extension->constructor);
}

const TypeDetails *entry_details(Typer *typer, Entry *entry) {
    if (entry->details)
        return entry->details;
    const SignatureItem *item = entry_item(typer, entry);
    TypeDetails *details = entry->details = ARENA_NEW(typer->arena, TypeDetails);
    if (item->kind == ITEM_EXTENSION)
        VEC_PUSH(typer->arena, &details->constructors,
                 describe_extension(typer, entry, item->extension));
    else if (item->type->kind == DECL_VARIANT)
        details->constructors = describe_variant(typer, entry, item->type);
    else if (item->type->kind == DECL_RECORD)
        details->labels = describe_labels(typer, entry->path, item->type);
    return details;
}
