// Literals, constructors, records, arrays and lazy values.
#include "compiler/lower/constants.h"
#include "compiler/lower/expressions.h"
#include "compiler/typing/env/predef.h"
#include "compiler/typing/env/value_layout.h"
#include "compiler/typing/types/rows.h"

enum {
    MAX_NESTED_CELLS = 16,    // a longer list is built by a flat sequence of bindings
    MAX_INLINE_CONSTANTS = 8, // a longer constant array is copied from static data
};

// As in OCaml, a literal may also be the unsigned spelling of a negative number.
static Core *integer_literal(Lowerer *lower, Rep rep, int64_t integer, Span span) {
    unsigned bits = core_rep_bits(lower->program, rep);
    if (bits < 63 && (integer >= INT64_C(1) << bits || integer < -(INT64_C(1) << (bits - 1))))
        diagnostics_error(lower->typer->diagnostics, span,
                          "Integer literal exceeds the range of representable integers of type %s",
                          rep == REP_VALUE ? "int" : "nativeint");
    return core_number(lower->program, rep, integer);
}

Core *lower_raw_literal(Lowerer *lower, Literal literal, Span span) {
    switch (literal.kind) {
    case LITERAL_INT:
    case LITERAL_CHAR:
        return integer_literal(lower, REP_VALUE, literal.integer, span);
    case LITERAL_NATIVEINT:
        return integer_literal(lower, REP_WORD, literal.integer, span);
    case LITERAL_INT32:
        return core_number(lower->program, REP_INT32, literal.integer);
    case LITERAL_INT64:
        return core_number(lower->program, REP_INT64, literal.integer);
    case LITERAL_FLOAT:
        return core_float(lower->program, literal.real);
    case LITERAL_STRING:
        return constant_share(lower, core_string(lower->program, literal.string));
    }
    UNREACHABLE();
}

// ---- Records

static uint32_t field_index(const LabelDescription *label) {
    return label->position + (label->repr.kind == RECORD_EXTENSION);
}

Core *lower_field(Lowerer *lower, Core *record, const LabelDescription *label, Span span) {
    if (label->repr.kind == RECORD_UNBOXED)
        return record;
    if (label->repr.kind == RECORD_FLOAT)
        return emit_box(lower, emit_float_field(lower, record, label->position, label->is_mutable),
                        span);
    Core *field = emit_field(lower, record, field_index(label));
    field->prim.is_mutable = label->is_mutable;
    return field;
}

Core *lower_set_field(Lowerer *lower, const TypedExpr *expr) {
    const LabelDescription *label = expr->field.label;
    Core *record = lower_expr(lower, expr->field.record);
    Core *value = lower_expr(lower, expr->field.value);
    CorePrim store = {.op = PRIM_SET_FIELD, .index = field_index(label), .subject = value->type};
    if (label->repr.kind == RECORD_FLOAT) {
        store.op = PRIM_SET_FLOAT_FIELD;
        value = emit_unbox(lower, REP_FLOAT, value);
    }
    store.operands = OPERANDS(lower, record, value);
    return core_prim(lower->program, store, lower_place(lower, expr->span));
}

static Core *record_field(Lowerer *lower, const TypedExpr *expr, const TypedField *field,
                          CoreVar *base) {
    if (field->value)
        return lower_expr(lower, field->value);
    Core *kept = lower_field(lower, emit_var(lower, base), field->label, expr->span);
    kept->type = lower_type(lower, expr->env, field->type);
    return kept;
}

// `whole` is the expression whose value the block is: the record, or its constructor.
static Core *build_record(Lowerer *lower, const TypedExpr *expr, const TypedExpr *whole) {
    const LabelDescription *first = expr->record.fields.items[0].label;
    RecordRepr repr = first->repr;
    Block block = {0};
    CoreVar *base = NULL;
    if (expr->record.base)
        base = block_name(lower, &block, lower_expr(lower, expr->record.base));
    if (repr.kind == RECORD_UNBOXED)
        return block_finish(lower, &block,
                            record_field(lower, expr, expr->record.fields.items, base));

    bool is_flat = repr.kind == RECORD_FLOAT;
    CorePrim make = {.op = is_flat ? PRIM_MAKE_FLOATS : PRIM_MAKE_BLOCK,
                     .tag = repr.kind == RECORD_INLINE ? repr.tag : 0,
                     .shape = lower_record_shape(lower, first)};
    if (repr.kind == RECORD_EXTENSION) {
        Path *slot = whole == expr ? repr.extension : whole->construct.constructor->extension;
        VEC_PUSH(lower->arena, &make.operands,
                 base ? emit_field(lower, emit_var(lower, base), 0)
                      : lower_extension_slot(lower, expr->env, slot, expr->span));
    }
    VEC_EACH (field, &expr->record.fields) {
        Core *value = record_field(lower, expr, field, base);
        VEC_PUSH(lower->arena, &make.operands,
                 is_flat ? emit_unbox(lower, REP_FLOAT, value) : value);
        make.is_mutable |= field->label->is_mutable;
    }
    return block_finish(lower, &block, emit_allocation(lower, make, expr->span, whole->type));
}

Core *lower_record(Lowerer *lower, const TypedExpr *expr) {
    return build_record(lower, expr, expr);
}

// ---- Constructors

// Libraries re-export the type of Marshal's flags, so this goes by the constructor alone. Taking
// another for it only costs speed.
static bool is_closures_flag(const ConstructorDescription *constructor) {
    return constructor->tag == 1 && name_is(constructor->name, "Closures");
}

Core *lower_construct(Lowerer *lower, const TypedExpr *expr) {
    const ConstructorDescription *constructor = expr->construct.constructor;
    TypedExprVec arguments = expr->construct.arguments;
    if (constructor->kind == CONSTRUCTOR_CONSTANT) {
        lower->program->marshals_closures |= is_closures_flag(constructor);
        return emit_int(lower, constructor->tag);
    }
    if (constructor->inline_record && arguments.items[0]->kind == TEXP_RECORD)
        return build_record(lower, arguments.items[0], expr);
    if (constructor->inline_record || constructor->kind == CONSTRUCTOR_UNBOXED)
        return lower_expr(lower, arguments.items[0]);

    CorePrim make = {.op = PRIM_MAKE_BLOCK};
    if (constructor->kind == CONSTRUCTOR_EXTENSION) {
        Core *slot = lower_extension_slot(lower, expr->env, constructor->extension, expr->span);
        if (arguments.count == 0)
            return slot;
        VEC_PUSH(lower->arena, &make.operands, slot);
    } else {
        make.tag = constructor->tag;
    }
    VEC_EACH (argument, &arguments)
        VEC_PUSH(lower->arena, &make.operands, lower_expr(lower, *argument));
    make.shape = lower_constructor_shape(lower, constructor);
    return emit_allocation(lower, make, expr->span, expr->type);
}

Core *lower_list(Lowerer *lower, const TypedExpr *expr) {
    Typer *typer = lower->typer;
    ConstructorVec all = env_find_constructors(typer, expr->env, predef_path(typer, PREDEF_LIST));
    CorePrim cell = {.op = PRIM_MAKE_BLOCK, .shape = lower_constructor_shape(lower, all.items[1])};
    const CoreType *type = lower_type(lower, expr->env, expr->type);
    CoreVec items = lower_exprs(lower, expr->list.items);
    Core *list = lower_expr(lower, expr->list.tail);
    Block block = {0};
    for (uint32_t i = items.count; i-- > 0;) {
        if (items.count > MAX_NESTED_CELLS)
            list = block_atom(lower, &block, list);
        Span rest = span_join(expr->list.items.items[i]->span, expr->list.tail->span);
        cell.operands = OPERANDS(lower, items.items[i], list);
        list = emit_allocation(lower, cell, i == 0 ? expr->span : rest, expr->type);
        list->type = type;
    }
    return block_finish(lower, &block, list);
}

Core *lower_variant(Lowerer *lower, const TypedExpr *expr) {
    Core *hash = emit_int(lower, tag_hash(expr->variant.tag));
    if (!expr->variant.argument)
        return hash;
    Name tag = name_printf(lower->program->names, "`%s", expr->variant.tag->text);
    CorePrim make = {.op = PRIM_MAKE_BLOCK,
                     .shape = lower_shape(lower, (Name[]){tag, tag}, 2),
                     .operands = OPERANDS(lower, hash, lower_expr(lower, expr->variant.argument))};
    return emit_allocation(lower, make, expr->span, expr->type);
}

// ---- Arrays

Core *lower_array(Lowerer *lower, const TypedExpr *expr) {
    CorePrim make = {
        .op = PRIM_MAKE_BLOCK, .is_mutable = true, .operands = lower_exprs(lower, expr->items)};
    const CoreType *element = lower_element_type(lower_type(lower, expr->env, expr->type));
    if (core_type_unboxed_rep(element) == REP_FLOAT) {
        make.op = PRIM_MAKE_FLOATS;
        VEC_EACH (item, &make.operands)
            *item = emit_unbox(lower, REP_FLOAT, *item);
    } else if (core_type_may_be_float(element)) {
        make.op = PRIM_MAKE_ARRAY;
        make.subject = element;
    }
    if (make.op == PRIM_MAKE_ARRAY || make.operands.count <= MAX_INLINE_CONSTANTS ||
        !emit_are_constants(make.operands))
        return emit_allocation(lower, make, expr->span, expr->type);
    make.is_mutable = false;
    Core *model = emit_allocation(lower, make, expr->span, expr->type);
    return emit_c_call(lower, "caml_obj_dup", OPERANDS(lower, model),
                       lower_site(lower, expr->span, expr->type));
}

// ---- Lazy values

static Core *lazy_block(Lowerer *lower, unsigned tag, Core *content, const TypedExpr *expr) {
    CorePrim make = {.op = PRIM_MAKE_BLOCK,
                     .tag = tag,
                     .shape = lower_cell_shape(lower, "lazy_t", "lazy", HOLDER_LAZY),
                     .is_mutable = true,
                     .operands = OPERANDS(lower, content)};
    return emit_allocation(lower, make, expr->span, expr->type);
}

Core *lower_lazy(Lowerer *lower, const TypedExpr *expr) {
    const TypedExpr *operand = expr->operand;
    Core *value = lower_expr(lower, operand);
    if (!lazy_is_ready(operand)) {
        Core *thunk = emit_unary_function(lower, emit_temporary(lower, NULL), value,
                                          lower_site(lower, expr->span, expr->type));
        return lazy_block(lower, TAG_LAZY, thunk, expr);
    }
    // A value stands for itself, unless it could pass for a lazy value or flatten an array.
    Type *head = NULL;
    Holding holding = type_holding(lower->typer, operand->env, operand->type, &head);
    bool is_plain = holding == HELD_IMMEDIATE || holding == HELD_OTHER;
    return is_plain ? value : lazy_block(lower, TAG_FORWARD, value, expr);
}

static Core *has_tag(Lowerer *lower, CoreVar *tag, unsigned expected) {
    return emit_test(lower, COND_EQ, emit_var(lower, tag), emit_int(lower, expected));
}

Core *lower_force(Lowerer *lower, Core *lazy, Span span) {
    CoreProgram *program = lower->program;
    Block block = {0};
    // The collector may have replaced it by its content since it was last looked at.
    CoreVar *var = block_name(lower, &block, emit_unary(lower, PRIM_RELOAD, REP_VALUE, lazy));
    CoreVar *tag = emit_temporary(lower, core_simple_type(CORE_TYPE_INT));
    Core *read_tag = emit_unary(lower, PRIM_TAG, REP_VALUE, emit_var(lower, var));
    read_tag->prim.is_mutable = true;

    // The lazy value's type must not pass for that of its content.
    Core *itself = emit_var(lower, var);
    itself->type = NULL;
    Core *pending = core_if(program, has_tag(lower, tag, TAG_LAZY), emit_int(lower, 1),
                            has_tag(lower, tag, TAG_FORCING));
    Core *force = lower_library_call(lower, "CamlinternalLazy", "force_lazy_block",
                                     OPERANDS(lower, emit_var(lower, var)), span);
    Core *by_tag = core_if(program, has_tag(lower, tag, TAG_FORWARD),
                           emit_mutable_field(lower, emit_var(lower, var), 0),
                           core_if(program, pending, force, emit_copy(lower, itself)));
    Core *is_int = emit_unary(lower, PRIM_IS_INT, REP_VALUE, emit_var(lower, var));
    return block_finish(
        lower, &block,
        core_if(program, is_int, itself, core_let_one(program, tag, read_tag, by_tag)));
}
