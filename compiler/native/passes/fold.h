// Constructors of machine Flow that simplify as they build. They move added constants outward,
// where they merge with each other and with addresses: that is how most tag arithmetic goes away.
#pragma once
#include "compiler/flow/flow.h"

typedef struct {
    Condition condition;
    Inst *a, *b;
} Comparison;

// base + (index << scale) + offset; the index may be NULL.
typedef struct {
    Inst *base, *index;
    unsigned scale;
    int64_t offset;
} Address;

static inline bool fold_is_constant(const Inst *inst) {
    return inst->op == FLOW_CONSTANT;
}

// Whether `inst` is `op` with a constant as its second operand.
static inline bool fold_matches(const Inst *inst, Op op) {
    return inst->op == op && fold_is_constant(inst->operands[1]);
}

// The x of 2x + 1, or NULL.
Inst *fold_tagged_word(const Inst *inst);

// Whether it is the tagged result of a test or of `compare`, which a test of it can do without.
bool fold_is_comparison(const Inst *value);

Inst *fold_add(Cursor *cursor, Inst *a, Inst *b);
Inst *fold_offset(Cursor *cursor, Inst *a, int64_t offset);
Inst *fold_sub(Cursor *cursor, Inst *a, Inst *b);
Inst *fold_mul(Cursor *cursor, Inst *a, Inst *b);
Inst *fold_bitwise(Cursor *cursor, Op op, Inst *a, Inst *b);
Inst *fold_shift(Cursor *cursor, Op op, Inst *a, Inst *count);
Inst *fold_shift_by(Cursor *cursor, Op op, Inst *a, unsigned count);
Inst *fold_extend(Cursor *cursor, CoreCell cell, Inst *a);
Inst *fold_tag(Cursor *cursor, Inst *a);
Inst *fold_untag(Cursor *cursor, Inst *a);

// Like fold_untag, for a user that ignores the highest bit.
Inst *fold_untag_low(Cursor *cursor, Inst *a);

// FLOW_DIV or FLOW_MOD, by a divisor that is not 0.
Inst *fold_divide(Cursor *cursor, Op op, Inst *a, Inst *b);

Inst *fold_test(Cursor *cursor, Comparison comparison);
void fold_branch(Cursor *cursor, Comparison comparison, Block *if_true, Block *if_false);
void fold_check(Cursor *cursor, Inst *tagged_index, Inst *tagged_length);

// Simplifies the comparison. Gives 1 if it always holds, 0 if it never does, and otherwise -1.
int fold_comparison(Cursor *cursor, Comparison *comparison);

// The element of `1 << scale` bytes at a tagged index.
Address fold_element(Cursor *cursor, Inst *base, Inst *tagged_index, unsigned scale);
Inst *fold_load(Cursor *cursor, Address address, CoreCell cell, Memory memory, Kind kind);

// `op` is FLOW_STORE or FLOW_WRITE_FIELD.
void fold_store(Cursor *cursor, Op op, Address address, CoreCell cell, Memory memory, Inst *value);
