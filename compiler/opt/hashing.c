// Hashtbl.hash of an integer or a tuple of integers, spelled out as runtime/prims/hash.c has it.
#include "common/abi/hash.h"
#include "compiler/opt/simplify.h"

static Core *int32_step(Optimiser *opt, CoreOp op, Core *left, Core *right) {
    return fold_binary(opt, (CorePrim){.op = op, .rep = REP_INT32}, left, right);
}

static Core *int32_with(Optimiser *opt, CoreOp op, Core *left, int64_t constant) {
    bool is_shift = op >= PRIM_SHIFT_LEFT;
    return int32_step(opt, op, left,
                      core_number(opt->program, is_shift ? REP_VALUE : REP_INT32, constant));
}

static Core *rotate(Optimiser *opt, Core *word, int count) {
    Core *high = int32_with(opt, PRIM_SHIFT_LEFT, word, count);
    return int32_step(opt, PRIM_OR, high,
                      int32_with(opt, PRIM_SHIFT_RIGHT_LOGICAL, word, 32 - count));
}

static Core *xor_shifted(Optimiser *opt, Core *word, int count) {
    return int32_step(opt, PRIM_XOR, word, int32_with(opt, PRIM_SHIFT_RIGHT_LOGICAL, word, count));
}

static Core *convert(Optimiser *opt, Core *number, Rep rep) {
    Core *expr = opt_unary(opt, (CorePrim){.op = PRIM_CONVERT, .rep = number->rep}, number, NULL);
    expr->rep = rep;
    return fold_prim(opt, expr);
}

// The 32 bits that the hash takes from an integer: its tagged word, with the top half folded in.
static Core *hashed_bits(Optimiser *opt, Core *integer) {
    Core *low = int32_with(opt, PRIM_SHIFT_LEFT, convert(opt, integer, REP_INT32), 1);
    Core *bits = int32_with(opt, PRIM_OR, low, 1);
    if (opt->program->word_bytes == 4)
        return bits;
    for (int count = 31; count <= 62; count += 31) {
        Core *high = fold_binary(opt, (CorePrim){.op = PRIM_SHIFT_RIGHT}, integer,
                                 core_int(opt->program, count));
        bits = int32_step(opt, PRIM_XOR, bits, convert(opt, high, REP_INT32));
    }
    return bits;
}

// One round of MurmurHash3.
static Core *mix(Optimiser *opt, Core *hash, Core *bits) {
    bits = int32_with(opt, PRIM_MUL, bits, HASH_WORD_FACTOR_1);
    bits = int32_with(opt, PRIM_MUL, rotate(opt, bits, HASH_WORD_ROTATION), HASH_WORD_FACTOR_2);
    hash = rotate(opt, int32_step(opt, PRIM_XOR, hash, bits), HASH_STATE_ROTATION);
    return int32_with(opt, PRIM_ADD, int32_with(opt, PRIM_MUL, hash, HASH_STATE_FACTOR),
                      HASH_STATE_ADDEND);
}

static Core *finish(Optimiser *opt, Core *hash) {
    hash = int32_with(opt, PRIM_MUL, xor_shifted(opt, hash, HASH_OUTER_SHIFT), HASH_FINAL_FACTOR_1);
    hash = int32_with(opt, PRIM_MUL, xor_shifted(opt, hash, HASH_INNER_SHIFT), HASH_FINAL_FACTOR_2);
    return convert(
        opt, int32_with(opt, PRIM_AND, xor_shifted(opt, hash, HASH_OUTER_SHIFT), HASH_RESULT_MASK),
        REP_VALUE);
}

static bool is_tuple_of_integers(const CoreType *type) {
    if (!tuples_are_flat(type))
        return false;
    for (uint32_t i = 0; i < type->count; i++)
        if (type->arguments[i]->kind != CORE_TYPE_INT)
            return false;
    return true;
}

static bool is_at_least(const Core *atom, int64_t least) {
    return atom->kind == CORE_INT && atom->integer >= least;
}

Core *hashing_fold(Optimiser *opt, const Core *expr) {
    const CorePrim *prim = &expr->prim;
    const Core *meaningful = prim->operands.items[0], *total = prim->operands.items[1];
    Core *seed = prim->operands.items[2], *subject = prim->operands.items[3];
    const CoreType *type = subject->type;
    bool is_int = type && type->kind == CORE_TYPE_INT && is_at_least(meaningful, 1);
    if (!is_int && !(is_tuple_of_integers(type) && is_at_least(meaningful, type->count) &&
                     is_at_least(total, type->count + 1)))
        return NULL;
    if (prim->guard == GUARD_NONE && !core_type_is_int(type))
        return guard_hash(opt, expr, subject);
    if (is_int)
        return finish(opt, mix(opt, convert(opt, seed, REP_INT32), hashed_bits(opt, subject)));
    Core *header = core_number(opt->program, REP_INT32, type->count << REFERENCE_SIZE_SHIFT);
    Core *hash = mix(opt, convert(opt, seed, REP_INT32), header);
    for (uint32_t i = 0; i < type->count; i++) {
        Core *field = opt_unary(opt, (CorePrim){.op = PRIM_FIELD, .index = i}, subject, NULL);
        hash = mix(opt, hash, hashed_bits(opt, fold_prim(opt, field)));
    }
    return finish(opt, hash);
}
