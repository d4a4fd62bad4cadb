// The work on strings that needs no call to C.
#include "compiler/native/passes/expand.h"

// A blit of a constant length, of up to two words, moves its first and its last bytes.
static Inst *expand_short_blit(Cursor *cursor, Inst *const *operands) {
    FlowFunction *function = cursor->function;
    int64_t length = fold_is_constant(operands[4]) ? operands[4]->number >> 1 : 0;
    if (length <= 0 || length > 2 * (int64_t)function->word_bytes)
        return NULL;
    int64_t width =
        MIN(INT64_C(1) << (63 - __builtin_clzll((uint64_t)length)), (int64_t)function->word_bytes);
    static const CoreCell narrow[] = {[1] = CELL_UINT8, [2] = CELL_UINT16, [4] = CELL_INT32};
    CoreCell cell = width == function->word_bytes ? CELL_WORD : narrow[width];
    Address from = fold_element(cursor, operands[0], operands[1], 0);
    Address to = fold_element(cursor, operands[2], operands[3], 0);
    Inst *first = fold_load(cursor, from, cell, MEMORY_BYTES, KIND_WORD);
    if (length > width) {
        from.offset = to.offset = length - width;
        fold_store(cursor, FLOW_STORE, to, cell, MEMORY_BYTES,
                   fold_load(cursor, from, cell, MEMORY_BYTES, KIND_WORD));
        to.offset = 0;
    }
    fold_store(cursor, FLOW_STORE, to, cell, MEMORY_BYTES, first);
    return flow_tagged(function, 0);
}

// Most strings that differ do so in their first word, which every string has, and most others are
// the same block or have no second word.
typedef enum { ASKS_NOTHING, ASKS_EQUAL, ASKS_NOT_EQUAL, ASKS_ORDER } Question;

static Question question_of(const CoreExternal *external) {
    static const char *const names[][2] = {
        [ASKS_EQUAL] = {"caml_string_equal", "caml_bytes_equal"},
        [ASKS_NOT_EQUAL] = {"caml_string_notequal", "caml_bytes_notequal"},
        [ASKS_ORDER] = {"caml_string_compare", "caml_bytes_compare"},
    };
    for (Question question = ASKS_EQUAL; question <= ASKS_ORDER; question++)
        if (name_is(external->name, names[question][0]) ||
            name_is(external->name, names[question][1]))
            return question;
    return ASKS_NOTHING;
}

// A short string is padded with zeros, which order it rightly, and then with their count, which
// does not. So a key for ordering leaves out the last byte.
static Inst *load_key(Cursor *cursor, Inst *string, Question question) {
    Inst *word = fold_load(cursor, (Address){.base = string}, CELL_WORD, MEMORY_BYTES, KIND_WORD);
    if (question != ASKS_ORDER)
        return word;
    Inst *shortened = fold_shift_by(cursor, FLOW_SHIFT_LEFT, word, 8);
    return FLOW_EMIT(cursor, FLOW_BYTE_SWAP, KIND_WORD, shortened);
}

// Goes on in a cold block if strings with the same first word may still differ.
static void skip_if_surely_equal(Cursor *cursor, const Inst *call, Question question,
                                 Block *equal) {
    FlowFunction *function = cursor->function;
    Inst *a = call->operands[0], *b = call->operands[1];
    Block *apart = flow_new_block(function, cursor->block->handler);
    fold_branch(cursor, (Comparison){IF_EQ, a, b}, equal, apart);
    cursor->block = apart;
    if (question != ASKS_ORDER) {
        Address header = {a, .offset = -(int64_t)function->word_bytes};
        Inst *first = fold_load(cursor, header, CELL_WORD, MEMORY_FIXED, KIND_WORD);
        header.base = b;
        Inst *both = fold_bitwise(cursor, FLOW_OR, first,
                                  fold_load(cursor, header, CELL_WORD, MEMORY_FIXED, KIND_WORD));
        int64_t two_words = INT64_C(2) << HEADER_SIZE_SHIFT(function->word_bytes);
        Block *longer = flow_new_block(function, apart->handler);
        fold_branch(cursor, (Comparison){IF_BELOW, both, flow_constant(function, two_words)}, equal,
                    longer);
        cursor->block = longer;
    }
    cursor->block->is_cold = true;
}

static Inst *expand_comparison(Cursor *cursor, const Inst *call, Question question) {
    FlowFunction *function = cursor->function;
    Inst *a = load_key(cursor, call->operands[0], question);
    Inst *b = load_key(cursor, call->operands[1], question);
    Fork fork = expand_fork(cursor, (Comparison){IF_NE, a, b});
    if (question == ASKS_ORDER)
        expand_case(cursor, &fork, (Comparison){IF_BELOW, a, b}, flow_tagged(function, -1));
    expand_otherwise(cursor, &fork, flow_tagged(function, question != ASKS_EQUAL));
    Cursor equal = {function, flow_new_block(function, cursor->block->handler), cursor->place};
    skip_if_surely_equal(cursor, call, question, equal.block);
    flow_emit_jump(&equal, fork.after, flow_tagged(function, question == ASKS_EQUAL));
    return expand_meet(cursor, &fork, expand_c_call(cursor, call), KIND_WORD);
}

Inst *expand_string_call(Cursor *cursor, const Inst *call) {
    const CoreExternal *external = call->prim->prim.external;
    if (call->prim->rep != REP_VALUE)
        return NULL;
    if (call->count == 5 &&
        (name_is(external->name, "caml_blit_string") || name_is(external->name, "caml_blit_bytes")))
        return expand_short_blit(cursor, call->operands);
    Question question = call->count == 2 ? question_of(external) : ASKS_NOTHING;
    return question == ASKS_NOTHING ? NULL : expand_comparison(cursor, call, question);
}
