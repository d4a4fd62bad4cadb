// Comparisons, checks, loads and stores.
#include "compiler/native/passes/fold.h"
#include "compiler/native/passes/range.h"

enum { LARGEST_OFFSET = 1 << 26, LARGEST_SCALE = 3 };

static bool is_near_zero(int64_t number) {
    return number > -LARGEST_OFFSET && number < LARGEST_OFFSET;
}

// Whether `inst` is a constant or 2x + c, which untagging makes no dearer.
static bool is_cheap_to_untag(const Cursor *cursor, const Inst *inst) {
    if (fold_is_constant(inst))
        return inst->number & 1;
    if (!fold_matches(inst, FLOW_ADD) || !(inst->operands[1]->number & 1))
        return false;
    const Inst *shift = inst->operands[0];
    return fold_matches(shift, FLOW_SHIFT_LEFT) && shift->operands[1]->number == 1 &&
           is_near_zero(inst->operands[1]->number) &&
           range_fits(cursor->function, shift->operands[0], 8 * cursor->function->word_bytes - 2);
}

static int verdict(bool always, bool never) {
    if (always || never)
        return always;
    return -1;
}

static int decide(Condition condition, Range a, Range b) {
    bool are_known = a.low == a.high && b.low == b.high;
    bool are_natural = a.low >= 0 && b.low >= 0;
    switch (condition) {
    case IF_EQ:
        return verdict(are_known && a.low == b.low, a.high < b.low || b.high < a.low);
    case IF_LT:
        return verdict(a.high < b.low, a.low >= b.high);
    case IF_LE:
        return verdict(a.high <= b.low, a.low > b.high);
    case IF_BELOW:
        if (are_known)
            return (uint64_t)a.low < (uint64_t)b.low;
        return are_natural ? decide(IF_LT, a, b) : -1;
    case IF_NOT_ABOVE:
        return decide(IF_NOT_BELOW, b, a);
    case IF_ANY_BIT:
        return are_known ? (a.low & b.low) != 0 : -1;
    default: {
        int opposite = decide(flow_opposite(condition), a, b);
        return opposite < 0 ? -1 : !opposite;
    }
    }
}

// (x & mask) against what it gives when x has none of those bits, or has the only one.
static void test_bits(Cursor *cursor, Comparison *comparison, bool is_tagged) {
    int64_t mask = comparison->a->operands[1]->number - is_tagged;
    int64_t wanted = comparison->b->number - is_tagged;
    bool is_one_bit = ((uint64_t)mask & ((uint64_t)mask - 1)) == 0;
    if (mask == 0 || (wanted != 0 && !(is_one_bit && wanted == mask)))
        return;
    bool wants_none = (wanted == 0) == (comparison->condition == IF_EQ);
    *comparison = (Comparison){wants_none ? IF_NO_BIT : IF_ANY_BIT, comparison->a->operands[0],
                               flow_constant(cursor->function, mask)};
}

// A test of the result of a test is that test, or its opposite if it has one.
static void see_through_test(Comparison *comparison) {
    const Inst *test = comparison->a;
    bool is_same = (comparison->b->number == 0) == (comparison->condition == IF_NE);
    if (!is_same && test->operands[0]->kind == KIND_FLOAT && test->condition > IF_NE)
        return;
    *comparison = (Comparison){is_same ? test->condition : flow_opposite(test->condition),
                               test->operands[0], test->operands[1]};
}

// Whether it is (a > b) - (a < b) of two words, as `compare` gives.
static bool is_order(const Inst *inst) {
    if (inst->op != FLOW_SUB)
        return false;
    const Inst *above = inst->operands[0], *below = inst->operands[1];
    return above->op == FLOW_TEST && below->op == FLOW_TEST && above->condition == IF_GT &&
           below->condition == IF_LT && above->operands[0] == below->operands[0] &&
           above->operands[1] == below->operands[1] && above->operands[0]->kind != KIND_FLOAT;
}

bool fold_is_comparison(const Inst *value) {
    const Inst *word = fold_tagged_word(value);
    return word && (word->op == FLOW_TEST || is_order(word));
}

int fold_comparison(Cursor *cursor, Comparison *comparison) {
    if (comparison->a->kind == KIND_FLOAT)
        return -1;
    if (fold_is_constant(comparison->a) && !fold_is_constant(comparison->b))
        *comparison =
            (Comparison){flow_mirror(comparison->condition), comparison->b, comparison->a};
    if (comparison->condition < IF_ANY_BIT && is_cheap_to_untag(cursor, comparison->a) &&
        is_cheap_to_untag(cursor, comparison->b)) {
        comparison->a = fold_untag(cursor, comparison->a);
        comparison->b = fold_untag(cursor, comparison->b);
    }
    int known = decide(comparison->condition, range_of(cursor->function, comparison->a),
                       range_of(cursor->function, comparison->b));
    if (known >= 0 || comparison->condition > IF_GT || !fold_is_constant(comparison->b))
        return known;
    const Inst *a = comparison->a;
    bool is_equality = comparison->condition <= IF_NE;
    if (is_order(a) && comparison->b->number == 0)
        *comparison = (Comparison){comparison->condition, a->operands[0]->operands[0],
                                   a->operands[0]->operands[1]};
    else if (is_equality && a->op == FLOW_TEST)
        see_through_test(comparison);
    else if (is_equality && fold_matches(a, FLOW_AND))
        test_bits(cursor, comparison, a->is_tagged);
    return -1;
}

Inst *fold_test(Cursor *cursor, Comparison comparison) {
    int known = fold_comparison(cursor, &comparison);
    if (known >= 0)
        return flow_constant(cursor->function, known);
    Inst *test = FLOW_EMIT(cursor, FLOW_TEST, KIND_WORD, comparison.a, comparison.b);
    test->condition = comparison.condition;
    return test;
}

void fold_branch(Cursor *cursor, Comparison comparison, Block *if_true, Block *if_false) {
    int known = fold_comparison(cursor, &comparison);
    if (known >= 0)
        flow_emit_jump(cursor, known ? if_true : if_false, NULL);
    else
        flow_emit_branch(cursor, comparison.condition, comparison.a, comparison.b, if_true,
                         if_false);
}

void fold_check(Cursor *cursor, Inst *tagged_index, Inst *tagged_length) {
    Inst *index = tagged_index;
    Inst *length = tagged_length;
    if (fold_matches(length, FLOW_OR) && length->operands[1]->number == 1) {
        length = length->operands[0]; // the index is odd, so the length's last bit cannot matter
    } else if (!fold_is_constant(length) && is_cheap_to_untag(cursor, length)) {
        index = fold_untag(cursor, index); // as the access to a string will need it
        length = fold_untag(cursor, length);
    }
    if (decide(IF_BELOW, range_of(cursor->function, index), range_of(cursor->function, length)) < 1)
        FLOW_EMIT(cursor, FLOW_CHECK, KIND_NONE, index, length)->condition = IF_BELOW;
}

static Address simplify_address(Address address) {
    while (address.index) {
        const Inst *index = address.index;
        const Inst *constant = fold_matches(index, FLOW_ADD) ? index->operands[1] : index;
        if (fold_is_constant(constant) && is_near_zero(constant->number) &&
            is_near_zero(address.offset)) {
            address.offset += constant->number * (1 << address.scale);
            address.index = constant == index ? NULL : index->operands[0];
        } else if (fold_matches(index, FLOW_SHIFT_LEFT) &&
                   address.scale + index->operands[1]->number <= LARGEST_SCALE) {
            address.scale += (unsigned)index->operands[1]->number;
            address.index = index->operands[0];
        } else {
            break;
        }
    }
    return address;
}

Address fold_element(Cursor *cursor, Inst *base, Inst *tagged_index, unsigned scale) {
    if (scale == 0)
        return (Address){base, fold_untag(cursor, tagged_index), 0, 0};
    return (Address){base, tagged_index, scale - 1, -(1 << (scale - 1))};
}

static Inst *emit_access(Cursor *cursor, Op op, Kind kind, Address address, Inst *value) {
    address = simplify_address(address);
    Inst *operands[3] = {address.base, address.index};
    size_t count = address.index ? 2 : 1;
    if (value)
        operands[count++] = value;
    Inst *inst = flow_emit(cursor, op, kind, operands, count);
    inst->has_index = address.index != NULL;
    inst->scale = address.index ? (uint8_t)address.scale : 0;
    inst->number = address.offset;
    return inst;
}

Inst *fold_load(Cursor *cursor, Address address, CoreCell cell, Memory memory, Kind kind) {
    Inst *load = emit_access(cursor, FLOW_LOAD, kind, address, NULL);
    load->cell = cell;
    load->memory = memory;
    return load;
}

void fold_store(Cursor *cursor, Op op, Address address, CoreCell cell, Memory memory, Inst *value) {
    Inst *store = emit_access(cursor, op, KIND_NONE, address, value);
    store->cell = cell;
    store->memory = memory;
}
