// Modules, module types, structures and signatures.
#include "compiler/ppx/codec.h"

static void map_module_type(Codec *codec, Datum *datum, AstModuleType **slot);

// Module types

static void map_functor_param(Codec *codec, Datum *datum, AstFunctorParam *param) {
    static const Constructor kinds[] = {[false] = CONSTANT(0), [true] = BLOCK(0, 2)};
    bool has_type = param->type != NULL;
    Datum *fields = CODEC_CASE(codec, datum, has_type, kinds);
    if (has_type) {
        codec_module_name(codec, &fields[0], &param->name);
        map_module_type(codec, &fields[1], &param->type);
    } else if (codec->reads) {
        param->name.span = codec->enclosing;
    }
}

static void map_with(Codec *codec, Datum *datum, AstWith *with) {
    // Each kind, and then its substitution.
    static const Constructor kinds[] = {[2 * AST_WITH_TYPE] = BLOCK(0, 2),        BLOCK(4, 2),
                                        [2 * AST_WITH_MODULE] = BLOCK(1, 2),      BLOCK(5, 2),
                                        [2 * AST_WITH_MODULE_TYPE] = BLOCK(2, 2), BLOCK(3, 2)};
    unsigned kind = 2 * with->kind + with->is_substitution;
    Datum *fields = CODEC_CASE(codec, datum, kind, kinds);
    with->kind = kind / 2;
    with->is_substitution = kind % 2;
    codec_simple_path(codec, &fields[0], &with->path);
    switch (with->kind) {
    case AST_WITH_TYPE:
        codec_type_decl(codec, &fields[1], &with->decl);
        codec_require(codec, with->decl->manifest && with->decl->kind == AST_DECL_ABSTRACT,
                      "'with type' needs an equation");
        break;
    case AST_WITH_MODULE:
        codec_path(codec, &fields[1], &with->module);
        break;
    case AST_WITH_MODULE_TYPE:
        map_module_type(codec, &fields[1], &with->module_type);
        break;
    }
}

static void map_module_type(Codec *codec, Datum *datum, AstModuleType **slot) {
    static const Constructor constructors[] = {
        [AST_MTY_IDENT] = BLOCK(0, 1),   [AST_MTY_SIGNATURE] = BLOCK(1, 1),
        [AST_MTY_FUNCTOR] = BLOCK(2, 2), [AST_MTY_WITH] = BLOCK(3, 2),
        [AST_MTY_TYPE_OF] = BLOCK(4, 1), [AST_MTY_EXTENSION] = BLOCK(5, 1),
        [AST_MTY_ALIAS] = BLOCK(6, 1)};
    AstModuleType *type = CODEC_NODE(codec, slot);
    Datum *record = codec_record(codec, datum, 3);
    Span outer = codec_enter_module(codec, &record[1], &type->span);
    Datum *fields = CODEC_CASE(codec, &record[0], type->kind, constructors);
    switch (type->kind) {
    case AST_MTY_IDENT:
        codec_path(codec, &fields[0], &type->path);
        codec_require(codec, type->path.ident->name != NULL, "a module type needs a name");
        break;
    case AST_MTY_ALIAS:
        codec_simple_path(codec, &fields[0], &type->path);
        break;
    case AST_MTY_SIGNATURE:
        codec_signature(codec, &fields[0], &type->signature);
        break;
    case AST_MTY_FUNCTOR:
        map_functor_param(codec, &fields[0], &type->functor.param);
        map_module_type(codec, &fields[1], &type->functor.result);
        break;
    case AST_MTY_WITH:
        map_module_type(codec, &fields[0], &type->with.type);
        CODEC_LIST(codec, &fields[1], &type->with.constraints, map_with);
        break;
    case AST_MTY_TYPE_OF:
        codec_module(codec, &fields[0], &type->module);
        break;
    case AST_MTY_EXTENSION:
        codec_extension(codec, &fields[0], &type->extension);
        break;
    }
    codec_attributes(codec, &record[2], &type->attributes);
    codec_leave_module(codec, outer);
}

// Modules

enum { APPLY_TO_UNIT = AST_MOD_EXTENSION + 1 };

static Datum *map_module_kind(Codec *codec, Datum *datum, AstModuleExpr *module) {
    static const Constructor constructors[] = {
        [AST_MOD_IDENT] = BLOCK(0, 1),   [AST_MOD_STRUCTURE] = BLOCK(1, 1),
        [AST_MOD_FUNCTOR] = BLOCK(2, 2), [AST_MOD_APPLY] = BLOCK(3, 2),
        [APPLY_TO_UNIT] = BLOCK(4, 1),   [AST_MOD_CONSTRAINT] = BLOCK(5, 2),
        [AST_MOD_UNPACK] = BLOCK(6, 1),  [AST_MOD_EXTENSION] = BLOCK(7, 1)};
    bool has_unit = module->kind == AST_MOD_APPLY && !module->apply.argument;
    unsigned kind = has_unit ? APPLY_TO_UNIT : module->kind;
    Datum *fields = CODEC_CASE(codec, datum, kind, constructors);
    module->kind = kind == APPLY_TO_UNIT ? AST_MOD_APPLY : kind;
    return fields;
}

void codec_module(Codec *codec, Datum *datum, AstModuleExpr **slot) {
    AstModuleExpr *module = CODEC_NODE(codec, slot);
    Datum *record = codec_record(codec, datum, 3);
    Span outer = codec_enter_module(codec, &record[1], &module->span);
    Datum *fields = map_module_kind(codec, &record[0], module);
    switch (module->kind) {
    case AST_MOD_IDENT:
        codec_simple_path(codec, &fields[0], &module->path);
        break;
    case AST_MOD_STRUCTURE:
        codec_structure(codec, &fields[0], &module->structure);
        break;
    case AST_MOD_FUNCTOR:
        map_functor_param(codec, &fields[0], &module->functor.param);
        codec_module(codec, &fields[1], &module->functor.body);
        break;
    case AST_MOD_APPLY:
        codec_module(codec, &fields[0], &module->apply.functor);
        if (record[0].size == 2)
            codec_module(codec, &fields[1], &module->apply.argument);
        break;
    case AST_MOD_CONSTRAINT:
        codec_module(codec, &fields[0], &module->constraint.module);
        map_module_type(codec, &fields[1], &module->constraint.type);
        break;
    case AST_MOD_UNPACK:
        codec_expr(codec, &fields[0], &module->unpack);
        break;
    case AST_MOD_EXTENSION:
        codec_extension(codec, &fields[0], &module->extension);
        break;
    }
    codec_attributes(codec, &record[2], &module->attributes);
    codec_leave_module(codec, outer);
}

// Declarations

// Maps all but what is opened, which it gives.
static Datum *map_open_heading(Codec *codec, Datum *datum, AstOpen *open) {
    Datum *fields = codec_record(codec, datum, 4);
    codec_inverse_flag(codec, &fields[1], &open->is_override);
    codec_span(codec, &fields[2], &open->span);
    codec_attributes(codec, &fields[3], &open->attributes);
    return &fields[0];
}

void codec_open(Codec *codec, Datum *datum, AstOpen **slot) {
    AstOpen *open = CODEC_NODE(codec, slot);
    codec_module(codec, map_open_heading(codec, datum, open), &open->module);
}

void codec_open_path(Codec *codec, Datum *datum, AstOpen **slot) {
    AstOpen *open = CODEC_NODE(codec, slot);
    AstModuleExpr *module = CODEC_NODE(codec, &open->module);
    codec_path(codec, map_open_heading(codec, datum, open), &module->path);
    module->kind = AST_MOD_IDENT;
    module->span = module->path.span;
}

// Likewise for what is included.
static Datum *map_include(Codec *codec, Datum *datum, Span span, AstAttributes *attributes) {
    Datum *fields = codec_record(codec, datum, 3);
    codec_span(codec, &fields[1], &span);
    codec_attributes(codec, &fields[2], attributes);
    return &fields[0];
}

static void map_value_decl(Codec *codec, Datum *datum, AstValueDecl **slot) {
    AstValueDecl *value = CODEC_NODE(codec, slot);
    Datum *fields = codec_record(codec, datum, 5);
    codec_name(codec, &fields[0], &value->name);
    codec_type(codec, &fields[1], &value->type);
    CODEC_LIST(codec, &fields[2], &value->primitives, codec_text);
    codec_documented(codec, &fields[3], &value->attributes, value->span, COMMENT_AROUND);
    codec_span(codec, &fields[4], &value->span);
}

static void map_type_decls(Codec *codec, Datum *datum, AstTypeDecls *decls) {
    CODEC_LIST(codec, datum, decls, codec_type_decl);
    codec_require(codec, decls->count > 0, "a definition of types needs a type");
}

static void map_type_group(Codec *codec, Datum *fields, AstTypeGroup *group) {
    codec_flag(codec, &fields[0], &group->is_recursive);
    map_type_decls(codec, &fields[1], &group->decls);
}

static void map_module_binding(Codec *codec, Datum *datum, AstModuleBinding **slot) {
    AstModuleBinding *binding = CODEC_NODE(codec, slot);
    Datum *fields = codec_record(codec, datum, 4);
    codec_module_name(codec, &fields[0], &binding->name);
    codec_module(codec, &fields[1], &binding->module);
    codec_documented(codec, &fields[2], &binding->attributes, binding->span, COMMENT_AROUND);
    codec_span(codec, &fields[3], &binding->span);
}

// Maps the attributes and the location, and gives the fields of the name and of the type.
static Datum *map_decl_heading(Codec *codec, Datum *datum, AstModuleDecl **slot) {
    AstModuleDecl *decl = CODEC_NODE(codec, slot);
    Datum *fields = codec_record(codec, datum, 4);
    codec_documented(codec, &fields[2], &decl->attributes, decl->span, COMMENT_AROUND);
    codec_span(codec, &fields[3], &decl->span);
    return fields;
}

static void map_module_decl(Codec *codec, Datum *datum, AstModuleDecl **slot) {
    Datum *fields = map_decl_heading(codec, datum, slot);
    codec_module_name(codec, &fields[0], &(*slot)->name);
    map_module_type(codec, &fields[1], &(*slot)->type);
}

static void map_module_substitution(Codec *codec, Datum *datum, AstModuleDecl **slot) {
    Datum *fields = map_decl_heading(codec, datum, slot);
    codec_name(codec, &fields[0], &(*slot)->name);
    AstModuleType *alias = CODEC_NODE(codec, &(*slot)->type);
    codec_path(codec, &fields[1], &alias->path);
    alias->kind = AST_MTY_ALIAS;
    alias->span = alias->path.span;
}

static void map_module_type_decl(Codec *codec, Datum *datum, AstModuleDecl **slot) {
    Datum *fields = map_decl_heading(codec, datum, slot);
    codec_name(codec, &fields[0], &(*slot)->name);
    Datum *some = codec_option(codec, &fields[1], (*slot)->type != NULL);
    if (some)
        map_module_type(codec, some, &(*slot)->type);
}

// Structures

static void map_structure_parts(Codec *codec, Datum *fields, AstStructureItem *item) {
    switch (item->kind) {
    case AST_STR_EVAL:
        codec_expr(codec, &fields[0], &item->expr);
        codec_attributes(codec, &fields[1], &item->attributes);
        break;
    case AST_STR_LET:
        codec_flag(codec, &fields[0], &item->let.is_recursive);
        codec_item_bindings(codec, &fields[1], &item->let.bindings);
        break;
    case AST_STR_EXTERNAL:
        map_value_decl(codec, &fields[0], &item->value);
        codec_require(codec, item->value->primitives.count > 0, "'val' belongs in a signature");
        break;
    case AST_STR_TYPE:
        map_type_group(codec, fields, &item->types);
        break;
    case AST_STR_TYPE_EXTENSION:
        codec_type_extension(codec, &fields[0], &item->type_extension);
        break;
    case AST_STR_EXCEPTION:
        codec_exception(codec, &fields[0], &item->exception);
        break;
    case AST_STR_MODULE:
        map_module_binding(codec, &fields[0], &item->module);
        break;
    case AST_STR_REC_MODULES:
        CODEC_LIST(codec, &fields[0], &item->rec_modules, map_module_binding);
        break;
    case AST_STR_MODULE_TYPE:
        map_module_type_decl(codec, &fields[0], &item->module_type);
        break;
    case AST_STR_OPEN:
        codec_open(codec, &fields[0], &item->open);
        break;
    case AST_STR_CLASS:
        codec_classes(codec, &fields[0], &item->classes);
        break;
    case AST_STR_CLASS_TYPE:
        codec_class_types(codec, &fields[0], &item->classes);
        break;
    case AST_STR_INCLUDE:
        codec_module(codec, map_include(codec, &fields[0], item->span, &item->attributes),
                     &item->include);
        break;
    case AST_STR_ATTRIBUTE:
        codec_attribute(codec, &fields[0], &item->attribute);
        break;
    case AST_STR_EXTENSION:
        codec_extension(codec, &fields[0], &item->extension);
        codec_attributes(codec, &fields[1], &item->attributes);
        break;
    }
}

static void map_structure_item(Codec *codec, Datum *datum, AstStructureItem **slot) {
    static const Constructor constructors[] = {
        [AST_STR_EVAL] = BLOCK(0, 2),           [AST_STR_LET] = BLOCK(1, 2),
        [AST_STR_EXTERNAL] = BLOCK(2, 1),       [AST_STR_TYPE] = BLOCK(3, 2),
        [AST_STR_TYPE_EXTENSION] = BLOCK(4, 1), [AST_STR_EXCEPTION] = BLOCK(5, 1),
        [AST_STR_MODULE] = BLOCK(6, 1),         [AST_STR_REC_MODULES] = BLOCK(7, 1),
        [AST_STR_MODULE_TYPE] = BLOCK(8, 1),    [AST_STR_OPEN] = BLOCK(9, 1),
        [AST_STR_CLASS] = BLOCK(10, 1),         [AST_STR_CLASS_TYPE] = BLOCK(11, 1),
        [AST_STR_INCLUDE] = BLOCK(12, 1),       [AST_STR_ATTRIBUTE] = BLOCK(13, 1),
        [AST_STR_EXTENSION] = BLOCK(14, 2)};
    AstStructureItem *item = CODEC_NODE(codec, slot);
    Datum *record = codec_record(codec, datum, 2);
    Span outer = codec_enter(codec, &record[1], &item->span);
    map_structure_parts(codec, CODEC_CASE(codec, &record[0], item->kind, constructors), item);
    codec_leave(codec, outer);
}

void codec_structure(Codec *codec, Datum *datum, AstStructure *structure) {
    CODEC_LIST(codec, datum, structure, map_structure_item);
}

// Signatures

static void map_signature_parts(Codec *codec, Datum *fields, AstSignatureItem *item) {
    switch (item->kind) {
    case AST_SIG_VALUE:
        map_value_decl(codec, &fields[0], &item->value);
        break;
    case AST_SIG_TYPE:
        map_type_group(codec, fields, &item->types);
        break;
    case AST_SIG_TYPE_SUBST:
        map_type_decls(codec, &fields[0], &item->types.decls);
        item->types.is_recursive = true; // only `nonrec` clears it
        break;
    case AST_SIG_TYPE_EXTENSION:
        codec_type_extension(codec, &fields[0], &item->type_extension);
        VEC_EACH (constructor, &item->type_extension->constructors)
            codec_require(codec, !constructor->rebind.ident, "a signature cannot rebind");
        break;
    case AST_SIG_EXCEPTION:
        codec_exception(codec, &fields[0], &item->exception);
        codec_require(codec, !item->exception->rebind.ident, "a signature cannot rebind");
        break;
    case AST_SIG_MODULE:
        map_module_decl(codec, &fields[0], &item->module);
        break;
    case AST_SIG_MODULE_SUBST:
        map_module_substitution(codec, &fields[0], &item->module);
        break;
    case AST_SIG_REC_MODULES:
        CODEC_LIST(codec, &fields[0], &item->rec_modules, map_module_decl);
        break;
    case AST_SIG_MODULE_TYPE:
    case AST_SIG_MODULE_TYPE_SUBST:
        map_module_type_decl(codec, &fields[0], &item->module_type);
        codec_require(codec, item->kind == AST_SIG_MODULE_TYPE || item->module_type->type,
                      "a substitution needs a module type");
        break;
    case AST_SIG_OPEN:
        codec_open_path(codec, &fields[0], &item->open);
        break;
    case AST_SIG_INCLUDE:
        map_module_type(codec, map_include(codec, &fields[0], item->span, &item->attributes),
                        &item->include);
        break;
    case AST_SIG_CLASS:
    case AST_SIG_CLASS_TYPE:
        codec_class_types(codec, &fields[0], &item->classes);
        break;
    case AST_SIG_ATTRIBUTE:
        codec_attribute(codec, &fields[0], &item->attribute);
        break;
    case AST_SIG_EXTENSION:
        codec_extension(codec, &fields[0], &item->extension);
        codec_attributes(codec, &fields[1], &item->attributes);
        break;
    }
}

static void map_signature_item(Codec *codec, Datum *datum, AstSignatureItem **slot) {
    static const Constructor constructors[] = {
        [AST_SIG_VALUE] = BLOCK(0, 1),        [AST_SIG_TYPE] = BLOCK(1, 2),
        [AST_SIG_TYPE_SUBST] = BLOCK(2, 1),   [AST_SIG_TYPE_EXTENSION] = BLOCK(3, 1),
        [AST_SIG_EXCEPTION] = BLOCK(4, 1),    [AST_SIG_MODULE] = BLOCK(5, 1),
        [AST_SIG_MODULE_SUBST] = BLOCK(6, 1), [AST_SIG_REC_MODULES] = BLOCK(7, 1),
        [AST_SIG_MODULE_TYPE] = BLOCK(8, 1),  [AST_SIG_MODULE_TYPE_SUBST] = BLOCK(9, 1),
        [AST_SIG_OPEN] = BLOCK(10, 1),        [AST_SIG_INCLUDE] = BLOCK(11, 1),
        [AST_SIG_CLASS] = BLOCK(12, 1),       [AST_SIG_CLASS_TYPE] = BLOCK(13, 1),
        [AST_SIG_ATTRIBUTE] = BLOCK(14, 1),   [AST_SIG_EXTENSION] = BLOCK(15, 2)};
    AstSignatureItem *item = CODEC_NODE(codec, slot);
    Datum *record = codec_record(codec, datum, 2);
    Span outer = codec_enter(codec, &record[1], &item->span);
    map_signature_parts(codec, CODEC_CASE(codec, &record[0], item->kind, constructors), item);
    codec_leave(codec, outer);
}

void codec_signature(Codec *codec, Datum *datum, AstSignature *signature) {
    CODEC_LIST(codec, datum, signature, map_signature_item);
}
