// Access to Bigarrays: inline if the type gives the kind and the layout, else by the runtime.
#include "compiler/lower/builtins.h"
#include "compiler/typing/env/type_expand.h"
#include "compiler/typing/units.h"

// For `how`.
enum { UNCHECKED, CHECKED };

typedef struct {
    const char *name;
    CoreCell cell;
    uint8_t size; // in bytes; 0 for a word
    bool is_tagged;
} ElementKind;

static const ElementKind element_kinds[] = {
    {"float32_elt", CELL_FLOAT32, 4, false},
    {"float64_elt", CELL_FLOAT64, 8, false},
    {"int8_signed_elt", CELL_INT8, 1, false},
    {"int8_unsigned_elt", CELL_UINT8, 1, false},
    {"int16_signed_elt", CELL_INT16, 2, false},
    {"int16_unsigned_elt", CELL_UINT16, 2, false},
    {"int32_elt", CELL_INT32, 4, false},
    {"int64_elt", CELL_INT64, 8, false},
    {"int_elt", CELL_WORD, 0, true},
    {"nativeint_elt", CELL_WORD, 0, false},
};

// The name of the type of Bigarray's that is the array type's argument at `index`, or NULL.
static Name type_argument(const Call *call, uint32_t index) {
    Typer *typer = call->lower->typer;
    Type *array = call_source_type(call, 0);
    if (!array)
        return NULL;
    array = type_expand_head(typer, call->use->env, array);
    if (array->kind != TYPE_CONSTR || array->constr.arguments.count != 3)
        return NULL;
    Type *argument = type_expand_head(typer, call->use->env, array->constr.arguments.items[index]);
    if (argument->kind != TYPE_CONSTR)
        return NULL;
    Path *path = env_normalize_type(typer, call->use->env, argument->constr.path);
    const Unit *home = path->kind == PATH_IDENT ? call->lower->unit : path->ident->unit;
    return home && home->is_library && name_is(home->name, "Stdlib__Bigarray") ? path->name : NULL;
}

static const ElementKind *element_kind(const Call *call) {
    Name name = type_argument(call, 1);
    for (size_t i = 0; i < COUNT_OF(element_kinds); i++)
        if (name_is(name, element_kinds[i].name))
            return &element_kinds[i];
    return NULL;
}

static Core *dimension(const Call *call, uint32_t index) {
    Core *size =
        emit_field(call->lower, call_operand(call, 0), BIGARRAY_FIRST_DIMENSION_FIELD + index);
    size->rep = REP_WORD;
    return emit_convert(call->lower, size, REP_VALUE);
}

static Core *get_dimension(Call *call) {
    return dimension(call, call->builtin->what);
}

// The position of the element among all. Fortran counts from 1, and its first index varies fastest.
static Core *flat_index(Call *call, bool is_fortran) {
    Lowerer *lower = call->lower;
    uint32_t rank = call->builtin->what;
    Core *position = NULL;
    for (uint32_t i = 0; i < rank; i++) {
        uint32_t axis = is_fortran ? rank - 1 - i : i;
        Core *index = call_operand(call, 1 + axis);
        if (is_fortran)
            index = block_atom(lower, &call->block,
                               emit_binary(lower, PRIM_SUB, REP_VALUE, index, emit_int(lower, 1)));
        if (call->builtin->how == CHECKED)
            call_check_bound(call, emit_copy(lower, index), dimension(call, axis));
        if (position) {
            Core *start = emit_binary(lower, PRIM_MUL, REP_VALUE, position, dimension(call, axis));
            index = emit_binary(lower, PRIM_ADD, REP_VALUE, start, index);
        }
        position = index;
    }
    return position;
}

// As in ocamlopt: the array, any new element, and then the indices from the fastest to the slowest.
static void evaluate_access(Call *call, bool is_fortran) {
    uint32_t rank = call->builtin->what;
    Core **operands = call->operands.items;
    operands[0] = block_atom(call->lower, &call->block, operands[0]);
    if (call->operands.count == rank + 2)
        operands[rank + 1] = block_atom(call->lower, &call->block, operands[rank + 1]);
    for (uint32_t i = 0; i < rank; i++) {
        Core **index = &operands[is_fortran ? 1 + i : rank - i];
        *index = block_atom(call->lower, &call->block, *index);
    }
}

// `what` is the number of dimensions.
static Core *access_element(Call *call) {
    Lowerer *lower = call->lower;
    uint32_t rank = call->builtin->what;
    bool is_store = call->operands.count == rank + 2;
    const ElementKind *kind = element_kind(call);
    Name layout = type_argument(call, 2);
    bool is_fortran = name_is(layout, "fortran_layout");
    if (!kind || !(is_fortran || name_is(layout, "c_layout"))) {
        const char *name =
            arena_printf(lower->scratch, "caml_ba_%s_%u", is_store ? "set" : "get", rank);
        return emit_c_call(lower, name, call->operands, lower_place(lower, call->span));
    }
    evaluate_access(call, is_fortran);
    Core *index = flat_index(call, is_fortran);
    CorePrim access = {.cell = kind->cell,
                       .scale = kind->size ? kind->size : lower->program->word_bytes,
                       .in_bigarray = true,
                       .is_mutable = true};
    if (is_store)
        return call_store(call, access, index);
    Core *element = call_load(call, access, index);
    return kind->is_tagged ? emit_convert(lower, emit_unbox(lower, REP_WORD, element), REP_VALUE)
                           : element;
}

// `what` is the cell.
static Core *access_bytes(Call *call) {
    call_evaluate(call);
    if (call->builtin->how == CHECKED)
        call_check_bytes(call, call->builtin->what, dimension(call, 0));
    CorePrim access = {
        .cell = call->builtin->what, .scale = 1, .in_bigarray = true, .is_mutable = true};
    return call->operands.count == 3 ? call_store(call, access, call_operand(call, 1))
                                     : call_load(call, access, call_operand(call, 1));
}

// clang-format off
#define RANK(rank)                                                                                 \
    {"%caml_ba_dim_" #rank, 1, get_dimension, (rank) - 1, 0},                                      \
    {"%caml_ba_ref_" #rank, (rank) + 1, access_element, rank, CHECKED},                            \
    {"%caml_ba_set_" #rank, (rank) + 2, access_element, rank, CHECKED},                            \
    {"%caml_ba_unsafe_ref_" #rank, (rank) + 1, access_element, rank, UNCHECKED},                   \
    {"%caml_ba_unsafe_set_" #rank, (rank) + 2, access_element, rank, UNCHECKED}

#define BIGSTRING(bits, cell)                                                                      \
    {"%caml_bigstring_get" bits, 2, access_bytes, cell, CHECKED},                                  \
    {"%caml_bigstring_get" bits "u", 2, access_bytes, cell, UNCHECKED},                            \
    {"%caml_bigstring_set" bits, 3, access_bytes, cell, CHECKED},                                  \
    {"%caml_bigstring_set" bits "u", 3, access_bytes, cell, UNCHECKED}
// clang-format on

const Builtin bigarray_builtins[] = {
    RANK(1),
    RANK(2),
    RANK(3),
    BIGSTRING("16", CELL_UINT16),
    BIGSTRING("32", CELL_INT32),
    BIGSTRING("64", CELL_INT64),
    {0},
};
