// Blocks, references, arrays and strings.
#include "compiler/lower/builtins.h"

// For `how`.
enum { UNCHECKED = 0, CHECKED = 1, FLAT = 2, UNTYPED = 4, IMMUTABLE = 8 };

// ---- Blocks and references

static Core *make_cell(Call *call) {
    Lowerer *lower = call->lower;
    bool is_mutable = call->builtin->how != IMMUTABLE;
    CorePrim make = {
        .op = PRIM_MAKE_BLOCK,
        .is_mutable = is_mutable,
        .shape = is_mutable ? lower_cell_shape(lower, "ref", "ref.contents", HOLDER_WRAPPER) : 0,
        .operands = call->operands};
    return emit_allocation(lower, make, call->span, call_source_type(call, 1));
}

// `what` is the index, here and below.
static Core *get_field(Call *call) {
    const CoreType *type = call_type(call, 0);
    Core *field = emit_field(call->lower, call_operand(call, 0), call->builtin->what);
    field->prim.is_mutable = !type || type->kind != CORE_TYPE_TUPLE;
    return field;
}

static Core *store_field(Call *call, uint32_t index, Core *value, const CoreType *type) {
    Core *store = emit_set_field(call->lower, call_operand(call, 0), index, value);
    store->prim.subject = type;
    store->place = lower_place(call->lower, call->span);
    return store;
}

static Core *set_field(Call *call) {
    return store_field(call, call->builtin->what, call_operand(call, 1), call_type(call, 1));
}

static Core *read_cell(Call *call) {
    return emit_mutable_field(call->lower, call_operand(call, 0), 0);
}

static Core *add_to_cell(Call *call, Core *old, Core *amount) {
    old->type = core_simple_type(CORE_TYPE_INT);
    return store_field(call, 0, emit_binary(call->lower, PRIM_ADD, REP_VALUE, old, amount),
                       old->type);
}

static Core *step_cell(Call *call) {
    call_evaluate(call);
    return add_to_cell(call, read_cell(call), emit_int(call->lower, call->builtin->what));
}

// Only the link knows whether domains may run in parallel, so the back ends choose the code.
static Core *atomic_operation(Call *call) {
    static const char *const functions[] = {"caml_atomic_load", "caml_atomic_exchange",
                                            "caml_atomic_cas", "caml_atomic_fetch_add"};
    return emit_noalloc_call(call->lower, functions[call->builtin->what], call->operands,
                             lower_place(call->lower, call->span));
}

// `what` is the operation.
static Core *inspect(Call *call) {
    return emit_unary(call->lower, call->builtin->what, REP_VALUE, call_operand(call, 0));
}

// ---- Arrays

static const CoreType *element_type(const Call *call) {
    if (call->builtin->how & FLAT)
        return core_simple_type(CORE_TYPE_FLOAT);
    return call->builtin->how & UNTYPED ? NULL : lower_element_type(call_type(call, 0));
}

static Core *array_length(Call *call) {
    return emit_array_length(call->lower, call_operand(call, 0), element_type(call));
}

static void check_index(Call *call) {
    if (call->builtin->how & CHECKED) {
        call_evaluate(call);
        call_check_bound(call, call_operand(call, 1), array_length(call));
    }
}

static Core *array_get(Call *call) {
    check_index(call);
    return emit_array_get(call->lower, call_operand(call, 0), call_operand(call, 1),
                          element_type(call), call->span);
}

static Core *array_set(Call *call) {
    Lowerer *lower = call->lower;
    check_index(call);
    CorePrim set = {.op = PRIM_ARRAY_SET, .subject = element_type(call)};
    Core *value = call_operand(call, 2);
    if (core_type_unboxed_rep(set.subject) == REP_FLOAT) {
        set.op = PRIM_FLOAT_ARRAY_SET;
        value = emit_unbox(lower, REP_FLOAT, value);
    }
    set.operands = OPERANDS(lower, call_operand(call, 0), call_operand(call, 1), value);
    return core_prim(lower->program, set, lower_place(lower, call->span));
}

// ---- Strings

Core *call_load(Call *call, CorePrim access, Core *index) {
    Lowerer *lower = call->lower;
    access.op = PRIM_LOAD;
    access.operands = OPERANDS(lower, call_operand(call, 0), index);
    return emit_box(lower, core_prim(lower->program, access, lower_place(lower, call->span)),
                    call->span);
}

Core *call_store(Call *call, CorePrim access, Core *index) {
    static const Rep reps[] = {[CELL_INT32] = REP_INT32,
                               [CELL_INT64] = REP_INT64,
                               [CELL_WORD] = REP_WORD,
                               [CELL_FLOAT32] = REP_FLOAT,
                               [CELL_FLOAT64] = REP_FLOAT};
    Lowerer *lower = call->lower;
    Core *value = call_operand(call, call->operands.count - 1);
    Rep rep = reps[access.cell];
    // A Bigarray of OCaml's integers holds words.
    bool is_int = rep == REP_WORD && core_type_is_int(call_type(call, call->operands.count - 1));
    value = is_int ? emit_convert(lower, value, rep) : emit_unbox(lower, rep, value);
    access.op = PRIM_STORE;
    access.operands = OPERANDS(lower, call_operand(call, 0), index, value);
    return core_prim(lower->program, access, lower_place(lower, call->span));
}

void call_check_bytes(Call *call, CoreCell cell, Core *length) {
    static const int sizes[] = {
        [CELL_UINT8] = 1, [CELL_UINT16] = 2, [CELL_INT32] = 4, [CELL_INT64] = 8};
    Lowerer *lower = call->lower;
    length = block_atom(lower, &call->block, length);
    call_check_bound(call, call_operand(call, 1), length);
    if (sizes[cell] == 1)
        return;
    Core *last = emit_binary(lower, PRIM_ADD, REP_VALUE, call_operand(call, 1),
                             emit_int(lower, sizes[cell] - 1));
    call_check_bound(call, last, emit_copy(lower, length));
}

// `what` is the cell.
static CorePrim string_access(Call *call) {
    if (call->builtin->how & CHECKED) {
        call_evaluate(call);
        call_check_bytes(
            call, call->builtin->what,
            emit_unary(call->lower, PRIM_BYTES_LENGTH, REP_VALUE, call_operand(call, 0)));
    }
    return (CorePrim){
        .cell = call->builtin->what, .scale = 1, .is_mutable = !(call->builtin->how & IMMUTABLE)};
}

static Core *string_get(Call *call) {
    CorePrim access = string_access(call);
    return call_load(call, access, call_operand(call, 1));
}

static Core *string_set(Call *call) {
    CorePrim access = string_access(call);
    return call_store(call, access, call_operand(call, 1));
}

// clang-format off
#define WIDE_ACCESS(bits, cell)                                                                    \
    {"%caml_string_get" bits, 2, string_get, cell, CHECKED | IMMUTABLE},                           \
    {"%caml_string_get" bits "u", 2, string_get, cell, IMMUTABLE},                                 \
    {"%caml_bytes_get" bits, 2, string_get, cell, CHECKED},                                        \
    {"%caml_bytes_get" bits "u", 2, string_get, cell, UNCHECKED},                                  \
    {"%caml_string_set" bits, 3, string_set, cell, CHECKED},                                       \
    {"%caml_string_set" bits "u", 3, string_set, cell, UNCHECKED},                                 \
    {"%caml_bytes_set" bits, 3, string_set, cell, CHECKED},                                        \
    {"%caml_bytes_set" bits "u", 3, string_set, cell, UNCHECKED}
// clang-format on

const Builtin memory_builtins[] = {
    {"%makeblock", 1, make_cell, 0, IMMUTABLE},
    {"%makemutable", 1, make_cell, 0, 0},
    {"%field0", 1, get_field, 0, 0},
    {"%field1", 1, get_field, 1, 0},
    {"%setfield0", 2, set_field, 0, 0},
    {"%setfield1", 2, set_field, 1, 0},
    {"%incr", 1, step_cell, 1, 0},
    {"%decr", 1, step_cell, -1, 0},
    {"%atomic_load", 1, atomic_operation, 0, 0},
    {"%atomic_exchange", 2, atomic_operation, 1, 0},
    {"%atomic_cas", 3, atomic_operation, 2, 0},
    {"%atomic_fetch_add", 2, atomic_operation, 3, 0},

    {"%obj_is_int", 1, inspect, PRIM_IS_INT, 0},
    {"%obj_size", 1, array_length, 0, UNTYPED},
    {"%obj_field", 2, array_get, 0, UNTYPED},
    {"%obj_set_field", 3, array_set, 0, UNTYPED},
    {"%array_length", 1, array_length, 0, 0},
    {"%array_safe_get", 2, array_get, 0, CHECKED},
    {"%array_safe_set", 3, array_set, 0, CHECKED},
    {"%array_unsafe_get", 2, array_get, 0, UNCHECKED},
    {"%array_unsafe_set", 3, array_set, 0, UNCHECKED},
    {"%floatarray_length", 1, array_length, 0, FLAT},
    {"%floatarray_safe_get", 2, array_get, 0, FLAT | CHECKED},
    {"%floatarray_safe_set", 3, array_set, 0, FLAT | CHECKED},
    {"%floatarray_unsafe_get", 2, array_get, 0, FLAT},
    {"%floatarray_unsafe_set", 3, array_set, 0, FLAT},

    {"%string_length", 1, inspect, PRIM_BYTES_LENGTH, 0},
    {"%string_safe_get", 2, string_get, CELL_UINT8, CHECKED | IMMUTABLE},
    {"%string_unsafe_get", 2, string_get, CELL_UINT8, IMMUTABLE},
    {"%string_safe_set", 3, string_set, CELL_UINT8, CHECKED},
    {"%string_unsafe_set", 3, string_set, CELL_UINT8, UNCHECKED},
    {"%bytes_length", 1, inspect, PRIM_BYTES_LENGTH, 0},
    {"%bytes_safe_get", 2, string_get, CELL_UINT8, CHECKED},
    {"%bytes_unsafe_get", 2, string_get, CELL_UINT8, UNCHECKED},
    {"%bytes_safe_set", 3, string_set, CELL_UINT8, CHECKED},
    {"%bytes_unsafe_set", 3, string_set, CELL_UINT8, UNCHECKED},
    WIDE_ACCESS("16", CELL_UINT16),
    WIDE_ACCESS("32", CELL_INT32),
    WIDE_ACCESS("64", CELL_INT64),
    {0},
};
