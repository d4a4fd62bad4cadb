// Comparisons of strings. Most that differ do so in their first word, which every string has, and
// most others are the same block or have no second word. None of those needs a call to C.
#include "compiler/native/passes/expand.h"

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

bool expand_compares_strings(const Inst *call) {
    return call->count == 2 && call->prim->rep == REP_VALUE &&
           question_of(call->prim->prim.external) != ASKS_NOTHING;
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

Inst *expand_string_comparison(Cursor *cursor, const Inst *call) {
    FlowFunction *function = cursor->function;
    Question question = question_of(call->prim->prim.external);
    Inst *a = load_key(cursor, call->operands[0], question);
    Inst *b = load_key(cursor, call->operands[1], question);
    Fork fork = expand_fork(cursor, (Comparison){IF_NE, a, b});
    if (question == ASKS_ORDER) {
        Fork order = expand_fork(cursor, (Comparison){IF_BELOW, a, b});
        order.after = fork.after;
        expand_otherwise(cursor, &order, flow_tagged(function, -1));
    }
    expand_otherwise(cursor, &fork, flow_tagged(function, question != ASKS_EQUAL));
    Cursor equal = {function, flow_new_block(function, cursor->block->handler), cursor->place};
    skip_if_surely_equal(cursor, call, question, equal.block);
    flow_emit_jump(&equal, fork.after, flow_tagged(function, question == ASKS_EQUAL));
    return expand_meet(cursor, &fork, expand_c_call(cursor, call), KIND_WORD);
}
