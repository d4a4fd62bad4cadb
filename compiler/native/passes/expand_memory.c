// Allocation, and access to blocks, arrays and strings.
#include "compiler/native/passes/expand.h"

enum { FLOAT_BYTES = 8, FLOAT_SCALE = 3 };

typedef struct {
    unsigned tag, shape;
    Inst *const *fields; // each takes a word, or 8 bytes if it is a float
    uint32_t count;
} Contents;

static unsigned word_scale(const Cursor *cursor) {
    return cursor->function->word_bytes == 8 ? 3 : 2;
}

static Address at_offset(Inst *block, int64_t offset) {
    return (Address){.base = block, .offset = offset};
}

static Address at_field(const Cursor *cursor, Inst *block, int64_t index) {
    return at_offset(block, index * cursor->function->word_bytes);
}

static CoreCell cell_of(const Inst *value) {
    return value->kind == KIND_FLOAT ? CELL_FLOAT64 : CELL_WORD;
}

static Inst *reserve_young(Cursor *cursor, const Contents *contents, uint32_t words) {
    FlowFunction *function = cursor->function;
    Inst *reserve = flow_emit(cursor, FLOW_RESERVE, KIND_NONE, NULL, 0);
    reserve->blocks = ARENA_NEW(function->arena, AllocationVec);
    VEC_PUSH(function->arena, reserve->blocks,
             (Allocation){words + 1, contents->tag, cursor->place});
    Inst *block = flow_emit(cursor, FLOW_YOUNG, KIND_VALUE, NULL, 0);
    block->number = function->word_bytes;
    uint64_t header =
        abi_header(function->word_bytes, words, contents->shape, COLOUR_YOUNG, contents->tag);
    Symbol *renumbered = program_header_symbol(function->program, &header);
    fold_store(cursor, FLOW_STORE, at_field(cursor, block, -1), CELL_WORD, MEMORY_FIXED,
               renumbered ? fold_offset(cursor, flow_symbol(function, renumbered), (int64_t)header)
                          : flow_constant(function, (int64_t)header));
    return block;
}

static Inst *allocate(Cursor *cursor, Contents contents) {
    FlowFunction *function = cursor->function;
    int64_t bytes = 0;
    for (uint32_t i = 0; i < contents.count; i++)
        bytes += contents.fields[i]->kind == KIND_FLOAT ? FLOAT_BYTES : function->word_bytes;
    uint32_t words = (uint32_t)(bytes / function->word_bytes);
    bool is_young = words <= MAX_YOUNG_FIELDS;
    Inst *block = is_young
                      ? reserve_young(cursor, &contents, words)
                      : expand_runtime_call(cursor, "caml_alloc", flow_constant(function, words),
                                            flow_constant(function, contents.tag));
    int64_t offset = 0;
    for (uint32_t i = 0; i < contents.count; i++) {
        Inst *field = contents.fields[i];
        Op store = !is_young && field->kind == KIND_VALUE ? FLOW_WRITE_FIELD : FLOW_STORE;
        fold_store(cursor, store, at_offset(block, offset), cell_of(field), MEMORY_FIXED, field);
        offset += field->kind == KIND_FLOAT ? FLOAT_BYTES : function->word_bytes;
    }
    return block;
}

Inst *expand_closure(Cursor *cursor, const Inst *inst) {
    return allocate(cursor, (Contents){TAG_CLOSURE, 0, inst->operands, inst->count});
}

static Inst *box(Cursor *cursor, Rep rep, Inst *number) {
    if (rep == REP_FLOAT)
        return allocate(cursor, (Contents){TAG_FLOAT, 0, &number, 1});
    Symbol *symbol = program_box_operations(cursor->function->program, rep);
    Inst *fields[] = {flow_symbol(cursor->function, symbol), number};
    return allocate(cursor, (Contents){TAG_CUSTOM, 0, fields, COUNT_OF(fields)});
}

static Inst *unbox(Cursor *cursor, Rep rep, Inst *block) {
    if (rep == REP_FLOAT)
        return fold_load(cursor, at_offset(block, 0), CELL_FLOAT64, MEMORY_FIXED, KIND_FLOAT);
    if (flow_is_pair(cursor->function, rep))
        return expand_pair_load(cursor, at_field(cursor, block, CUSTOM_DATA_FIELD), MEMORY_FIXED);
    return fold_load(cursor, at_field(cursor, block, CUSTOM_DATA_FIELD),
                     rep == REP_INT32 ? CELL_INT32 : CELL_WORD, MEMORY_FIXED, KIND_WORD);
}

// Every target is little-endian.
static Inst *load_tag(Cursor *cursor, Inst *block, Memory memory) {
    return fold_load(cursor, at_field(cursor, block, -1), CELL_UINT8, memory, KIND_WORD);
}

static Comparison has_not_tag(Cursor *cursor, Inst *block, unsigned tag) {
    return (Comparison){IF_NE, load_tag(cursor, block, MEMORY_FIXED),
                        flow_constant(cursor->function, tag)};
}

// The size in words shifted left by `shift`, over bits that mean nothing.
static Inst *load_size(Cursor *cursor, Inst *block, int shift) {
    Inst *header =
        fold_load(cursor, at_field(cursor, block, -1), CELL_WORD, MEMORY_FIXED, KIND_WORD);
    return fold_shift_by(cursor, FLOW_SHIFT_RIGHT_LOGICAL, header,
                         (unsigned)(HEADER_SIZE_SHIFT(cursor->function->word_bytes) - shift));
}

static Inst *make_array(Cursor *cursor, const Inst *inst) {
    FlowFunction *function = cursor->function;
    Inst *first = inst->operands[0];
    Fork on_int = expand_fork(cursor, (Comparison){IF_ANY_BIT, first, flow_constant(function, 1)});
    Block *ordinary = cursor->block;
    expand_otherwise(cursor, &on_int,
                     allocate(cursor, (Contents){0, 0, inst->operands, inst->count}));
    Block *flat = flow_new_block(function, ordinary->handler);
    fold_branch(cursor, has_not_tag(cursor, first, TAG_FLOAT), ordinary, flat);
    cursor->block = flat;
    Inst **floats = ARENA_ARRAY(function->arena, Inst *, inst->count);
    for (uint32_t i = 0; i < inst->count; i++)
        floats[i] = unbox(cursor, REP_FLOAT, inst->operands[i]);
    Inst *array = allocate(cursor, (Contents){TAG_FLOAT_ARRAY, 0, floats, inst->count});
    return expand_meet(cursor, &on_int, array, KIND_VALUE);
}

// A float takes two words on a 32-bit target. Only the tag tells whether the array is flat: one
// that Obj.magic made may hold boxed floats.
static Inst *array_length(Cursor *cursor, const CoreType *element, Inst *array) {
    Inst *one = flow_constant(cursor->function, 1);
    if (cursor->function->word_bytes == FLOAT_BYTES || !core_type_may_be_float(element))
        return fold_bitwise(cursor, FLOW_OR, load_size(cursor, array, 1), one);
    Fork fork = expand_fork(cursor, has_not_tag(cursor, array, TAG_FLOAT_ARRAY));
    expand_otherwise(cursor, &fork, load_size(cursor, array, 1));
    return fold_bitwise(cursor, FLOW_OR,
                        expand_meet(cursor, &fork, load_size(cursor, array, 0), KIND_WORD), one);
}

static Memory mutable_memory(const CoreType *type) {
    bool is_pointer = type && (type->kind == CORE_TYPE_ARRAY || type->kind == CORE_TYPE_STRING ||
                               type->kind == CORE_TYPE_TUPLE || type->kind == CORE_TYPE_ARROW);
    return is_pointer && !type->is_presumed ? MEMORY_POINTER : MEMORY_FIELD;
}

// Integers need no barrier, but polymorphic code may park a pointer among them.
static void write_presumed_int(Cursor *cursor, Address address, Inst *value) {
    Inst *old = fold_load(cursor, address, CELL_WORD, MEMORY_FIELD, KIND_WORD);
    Inst *both = FLOW_EMIT(cursor, FLOW_AND, KIND_WORD, old, value);
    Inst *unit = flow_tagged(cursor->function, 0);
    Fork fork = expand_fork(cursor, (Comparison){IF_ANY_BIT, both, unit});
    fork.otherwise->is_cold = true;
    fold_store(cursor, FLOW_STORE, address, CELL_WORD, MEMORY_FIELD, value);
    expand_otherwise(cursor, &fork, unit);
    fold_store(cursor, FLOW_WRITE_FIELD, address, CELL_WORD, MEMORY_FIELD, value);
    expand_meet(cursor, &fork, unit, KIND_WORD);
}

static void write_field(Cursor *cursor, Address address, const CoreType *type, Inst *value) {
    if (type && type->kind == CORE_TYPE_INT && type->is_presumed)
        write_presumed_int(cursor, address, value);
    else
        fold_store(cursor, core_type_is_int(type) ? FLOW_STORE : FLOW_WRITE_FIELD, address,
                   CELL_WORD, MEMORY_FIELD, value);
}

static Inst *get_float(Cursor *cursor, Inst *array, Inst *index) {
    return fold_load(cursor, fold_element(cursor, array, index, FLOAT_SCALE), CELL_FLOAT64,
                     MEMORY_FLOAT, KIND_FLOAT);
}

static void set_float(Cursor *cursor, Inst *array, Inst *index, Inst *real) {
    fold_store(cursor, FLOW_STORE, fold_element(cursor, array, index, FLOAT_SCALE), CELL_FLOAT64,
               MEMORY_FLOAT, real);
}

// Reads or writes an element, as one of a flat array or as a value.
static Inst *access_element(Cursor *cursor, const Inst *inst, bool is_flat) {
    const CorePrim *prim = &inst->prim->prim;
    Inst *array = inst->operands[0];
    Inst *index = inst->operands[1];
    if (prim->op == PRIM_ARRAY_GET && is_flat)
        return box(cursor, REP_FLOAT, get_float(cursor, array, index));
    Address element = fold_element(cursor, array, index, word_scale(cursor));
    if (prim->op == PRIM_ARRAY_GET)
        return fold_load(cursor, element, CELL_WORD, mutable_memory(prim->subject),
                         core_type_is_int(prim->subject) ? KIND_WORD : inst->kind);
    if (is_flat)
        set_float(cursor, array, index, unbox(cursor, REP_FLOAT, inst->operands[2]));
    else
        write_field(cursor, element, prim->subject, inst->operands[2]);
    return flow_tagged(cursor->function, 0);
}

static Inst *access_array(Cursor *cursor, const Inst *inst) {
    const CoreType *element = inst->prim->prim.subject;
    if (!core_type_may_be_float(element))
        return access_element(cursor, inst, false);
    Fork fork = expand_fork(cursor, has_not_tag(cursor, inst->operands[0], TAG_FLOAT_ARRAY));
    fork.otherwise->is_cold = true;
    expand_otherwise(cursor, &fork, access_element(cursor, inst, false));
    return expand_meet(cursor, &fork, access_element(cursor, inst, true), KIND_VALUE);
}

// The last byte of a string says how many bytes before it are padding.
static Inst *bytes_length(Cursor *cursor, Inst *string) {
    Inst *words = load_size(cursor, string, 0);
    Inst *last =
        fold_offset(cursor, fold_shift_by(cursor, FLOW_SHIFT_LEFT, words, word_scale(cursor)), -1);
    Inst *padding =
        fold_load(cursor, (Address){string, last, 0, 0}, CELL_UINT8, MEMORY_FIXED, KIND_WORD);
    return fold_tag(cursor, fold_sub(cursor, last, padding));
}

static Inst *access_cell(Cursor *cursor, const Inst *inst) {
    const CorePrim *prim = &inst->prim->prim;
    Inst *base = inst->operands[0];
    if (prim->in_bigarray)
        base = fold_load(cursor, at_field(cursor, base, BIGARRAY_DATA_FIELD), CELL_WORD,
                         MEMORY_STABLE, KIND_WORD);
    Inst *index = inst->operands[1];
    unsigned scale = (unsigned)__builtin_ctz(MAX(prim->scale, 1U));
    Address address =
        scale <= FLOAT_SCALE + 1
            ? fold_element(cursor, base, index, scale)
            : (Address){base,
                        fold_shift_by(cursor, FLOW_SHIFT_LEFT, fold_untag(cursor, index), scale), 0,
                        0};
    bool is_tagged = prim->cell <= CELL_INT16;
    bool is_pair = prim->cell == CELL_INT64 && flow_is_pair(cursor->function, REP_INT64);
    if (prim->op == PRIM_STORE) {
        Inst *number = is_tagged ? fold_untag_low(cursor, inst->operands[2]) : inst->operands[2];
        if (is_pair)
            expand_pair_store(cursor, address, MEMORY_BYTES, number);
        else
            fold_store(cursor, FLOW_STORE, address, prim->cell, MEMORY_BYTES, number);
        return flow_tagged(cursor->function, 0);
    }
    if (is_pair)
        return expand_pair_load(cursor, address, MEMORY_BYTES);
    // Even a string may be bytes that are still being filled.
    Inst *number = fold_load(cursor, address, prim->cell, MEMORY_BYTES,
                             prim->cell >= CELL_FLOAT32 ? KIND_FLOAT : KIND_WORD);
    return is_tagged ? fold_tag(cursor, number) : number;
}

static Inst *expand_write(Cursor *cursor, const Inst *inst) {
    const CorePrim *prim = &inst->prim->prim;
    Inst *const *operands = inst->operands;
    if (prim->op == PRIM_SET_FIELD)
        write_field(cursor, at_field(cursor, operands[0], prim->index), prim->subject, operands[1]);
    else if (prim->op == PRIM_SET_FLOAT_FIELD)
        set_float(cursor, operands[0], flow_tagged(cursor->function, prim->index), operands[1]);
    else if (prim->op == PRIM_FLOAT_ARRAY_SET)
        set_float(cursor, operands[0], operands[1], operands[2]);
    else
        fold_check(cursor, operands[0], operands[1]);
    return flow_tagged(cursor->function, 0);
}

Inst *expand_memory(Cursor *cursor, const Inst *inst) {
    const CorePrim *prim = &inst->prim->prim;
    Inst *first = inst->operands[0];
    switch (prim->op) {
    case PRIM_BOX:
        return box(cursor, prim->rep, first);
    case PRIM_UNBOX:
        return unbox(cursor, prim->rep, first);
    case PRIM_MAKE_BLOCK:
        return allocate(cursor, (Contents){prim->tag, prim->shape, inst->operands, inst->count});
    case PRIM_MAKE_FLOATS:
        return allocate(cursor,
                        (Contents){TAG_FLOAT_ARRAY, prim->shape, inst->operands, inst->count});
    case PRIM_MAKE_ARRAY:
        return make_array(cursor, inst);
    case PRIM_FIELD:
        return fold_load(cursor, at_field(cursor, first, prim->index), cell_of(inst),
                         prim->is_mutable ? mutable_memory(inst->prim->type) : MEMORY_HELD,
                         inst->kind);
    case PRIM_FLOAT_FIELD:
        return fold_load(cursor, at_offset(first, (int64_t)prim->index * FLOAT_BYTES), CELL_FLOAT64,
                         prim->is_mutable ? MEMORY_FLOAT : MEMORY_FIXED, KIND_FLOAT);
    case PRIM_IS_INT:
        return fold_tag(
            cursor,
            fold_test(cursor, (Comparison){IF_ANY_BIT, first, flow_constant(cursor->function, 1)}));
    case PRIM_TAG:
        return fold_tag(cursor,
                        load_tag(cursor, first, prim->is_mutable ? MEMORY_STABLE : MEMORY_FIXED));
    case PRIM_ARRAY_LENGTH:
        return array_length(cursor, prim->subject, first);
    case PRIM_ARRAY_GET:
    case PRIM_ARRAY_SET:
        return access_array(cursor, inst);
    case PRIM_FLOAT_ARRAY_GET:
        return get_float(cursor, first, inst->operands[1]);
    case PRIM_BYTES_LENGTH:
        return bytes_length(cursor, first);
    case PRIM_LOAD:
    case PRIM_STORE:
        return access_cell(cursor, inst);
    case PRIM_SET_FIELD:
    case PRIM_SET_FLOAT_FIELD:
    case PRIM_FLOAT_ARRAY_SET:
    case PRIM_CHECK_BOUND:
        return expand_write(cursor, inst);
    default:
        UNREACHABLE();
    }
}
