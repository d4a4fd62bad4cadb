#include "compiler/native/passes/vectorise.h"

enum { MOST_OPERANDS = 10, MOST_STEPS = 60, NO_STEP = UINT8_MAX };

// An operand of the vector loop: the first address of an access, or else a fixed value.
typedef struct {
    Inst *access, *value;
    unsigned shift; // of the value, to the right
} Source;

// Until registers are given out, a step names the steps whose results it takes.
typedef struct {
    CountedLoop *counted;
    VectorLoop *loop;
    VEC(Source) sources;
    InstVec accesses;
    Map steps; // by value and shift: the step, plus one
    bool has_failed;
} Vectoriser;

static uint8_t fail(Vectoriser *vectoriser) {
    vectoriser->has_failed = true;
    return 0;
}

static uint8_t add_step(Vectoriser *vectoriser, VectorStep step) {
    if (vectoriser->loop->steps.count == MOST_STEPS)
        return fail(vectoriser);
    VEC_PUSH(vectoriser->counted->function->arena, &vectoriser->loop->steps, step);
    return (uint8_t)(vectoriser->loop->steps.count - 1);
}

static bool has_same_index(const Inst *a, const Inst *b) {
    return a->has_index && b->has_index && a->operands[1] == b->operands[1] && a->scale == b->scale;
}

static uint8_t add_source(Vectoriser *vectoriser, Source source) {
    for (uint32_t i = 0; source.access && i < vectoriser->sources.count; i++) {
        const Inst *known = vectoriser->sources.items[i].access;
        if (known && known->operands[0] == source.access->operands[0] &&
            has_same_index(known, source.access))
            return (uint8_t)(i + 1);
    }
    VEC_PUSH(vectoriser->counted->function->arena, &vectoriser->sources, source);
    return vectoriser->sources.count < MOST_OPERANDS ? (uint8_t)vectoriser->sources.count
                                                     : fail(vectoriser);
}

static unsigned lane_bytes(const Inst *access) {
    return access->cell == CELL_UINT8                                  ? 1
           : access->cell == CELL_WORD || access->cell == CELL_FLOAT64 ? 8
                                                                       : 0;
}

// It must walk forwards through neighbouring elements of the size of the lanes.
static uint8_t add_access(Vectoriser *vectoriser, Inst *access, uint8_t stored) {
    CountedLoop *counted = vectoriser->counted;
    const Trend *index = access->has_index ? counted_trend(counted, access->operands[1]) : NULL;
    unsigned bytes = vectoriser->loop->has_byte_lanes ? 1 : 8;
    if (!index || index->kind < TREND_LINEAR || index->stride * (1 << access->scale) != bytes ||
        lane_bytes(access) != bytes ||
        counted_trend(counted, access->operands[0])->kind != TREND_FIXED)
        return fail(vectoriser);
    VEC_PUSH(counted->function->arena, &vectoriser->accesses, access);
    uint8_t source = add_source(vectoriser, (Source){access});
    return add_step(vectoriser,
                    (VectorStep){access->op, 0, stored, NO_STEP, source, access->number});
}

static uint64_t key_of(const Inst *inst, unsigned shift) {
    return 2 * (uint64_t)inst->id + shift;
}

static uint8_t lanes_of(Vectoriser *vectoriser, Inst *inst, unsigned shift);

static uint8_t add_binary(Vectoriser *vectoriser, const Inst *inst, unsigned shift) {
    uint8_t a = lanes_of(vectoriser, inst->operands[0], shift);
    uint8_t b = lanes_of(vectoriser, inst->operands[1], shift);
    return add_step(vectoriser, (VectorStep){inst->op, 0, a, b});
}

static bool is_even(const Inst *inst) {
    return fold_is_constant(inst) ? inst->number % 2 == 0 : fold_matches(inst, FLOW_SHIFT_LEFT);
}

// Whether it is even, or a sum of two that are.
static bool is_even_sum(const Inst *inst) {
    bool is_sum = inst->op == FLOW_ADD || inst->op == FLOW_SUB;
    return is_sum ? is_even(inst->operands[0]) && is_even(inst->operands[1]) : is_even(inst);
}

// A lane of a byte holds the 8 bits of a word from bit `shift` up, which sees through tagging.
static uint8_t byte_lanes_of(Vectoriser *vectoriser, Inst *inst, unsigned shift) {
    if (inst->op == FLOW_UNTAG && shift == 0)
        return lanes_of(vectoriser, inst->operands[0], 1);
    if (fold_matches(inst, FLOW_SHIFT_LEFT) && inst->operands[1]->number == shift)
        return lanes_of(vectoriser, inst->operands[0], 0);
    bool has_no_carry = (inst->op == FLOW_ADD || inst->op == FLOW_SUB) &&
                        (shift == 0 || is_even_sum(inst->operands[1]) ||
                         (inst->op == FLOW_ADD && is_even_sum(inst->operands[0])));
    bool is_bitwise = inst->op >= FLOW_AND && inst->op <= FLOW_XOR;
    return has_no_carry || is_bitwise ? add_binary(vectoriser, inst, shift) : fail(vectoriser);
}

static uint8_t word_lanes_of(Vectoriser *vectoriser, Inst *inst) {
    Op op = inst->op;
    if (op == FLOW_FLOAT_SQRT || fold_matches(inst, FLOW_SHIFT_LEFT) ||
        fold_matches(inst, FLOW_SHIFT_RIGHT_LOGICAL)) {
        uint8_t a = lanes_of(vectoriser, inst->operands[0], 0);
        return add_step(
            vectoriser,
            (VectorStep){op, 0, a, NO_STEP, .number = inst->operands[inst->count - 1]->number});
    }
    bool is_binary = op == FLOW_ADD || op == FLOW_SUB || (op >= FLOW_AND && op <= FLOW_XOR) ||
                     (op >= FLOW_FLOAT_ADD && op <= FLOW_FLOAT_DIV);
    return is_binary ? add_binary(vectoriser, inst, 0) : fail(vectoriser);
}

static void remember(Vectoriser *vectoriser, const Inst *inst, unsigned shift, uint8_t step) {
    Arena *arena = vectoriser->counted->function->arena;
    map_put_int(arena, &vectoriser->steps, key_of(inst, shift), arena_copy(arena, &step, 1));
}

static uint8_t lanes_of(Vectoriser *vectoriser, Inst *inst, unsigned shift) {
    const uint8_t *known = map_get_int(&vectoriser->steps, key_of(inst, shift));
    if (known || vectoriser->has_failed)
        return known ? *known : 0;
    uint8_t step;
    if (counted_trend(vectoriser->counted, inst)->kind == TREND_FIXED)
        step =
            add_step(vectoriser, (VectorStep){FLOW_CONSTANT, 0, NO_STEP, NO_STEP,
                                              add_source(vectoriser, (Source){NULL, inst, shift})});
    else if (vectoriser->loop->has_byte_lanes)
        step = byte_lanes_of(vectoriser, inst, shift);
    else
        step = word_lanes_of(vectoriser, inst);
    remember(vectoriser, inst, shift, step);
    return step;
}

// Loads and stores keep their order, and each computation comes just before the store that needs
// it.
static void plan_inst(Vectoriser *vectoriser, Inst *inst) {
    CountedLoop *counted = vectoriser->counted;
    if (counted_trend(counted, inst)->kind != TREND_VARIES || inst == counted->onward->from->last)
        return;
    if (vectoriser->accesses.count == 0)
        vectoriser->loop->has_byte_lanes = lane_bytes(inst) == 1;
    if (inst->op == FLOW_LOAD)
        remember(vectoriser, inst, 0, add_access(vectoriser, inst, NO_STEP));
    else if (inst->op == FLOW_STORE)
        add_access(vectoriser, inst, lanes_of(vectoriser, inst->operands[inst->count - 1], 0));
    else if (!flow_is(inst, PURE) && inst->op != FLOW_JUMP)
        fail(vectoriser);
}

// A result never shares a register with its second operand, since SSE overwrites the first.
static bool give_registers(VectorLoop *loop) {
    uint32_t last_use[MOST_STEPS] = {0};
    VectorStep *steps = loop->steps.items;
    for (uint32_t i = 0; i < loop->steps.count; i++) {
        if (steps[i].a != NO_STEP)
            last_use[steps[i].a] = i;
        if (steps[i].b != NO_STEP)
            last_use[steps[i].b] = i;
        if (steps[i].op == FLOW_CONSTANT)
            steps[i].result = loop->register_count++;
    }
    uint32_t fixed = (1U << loop->register_count) - 1, taken = fixed;
    for (uint32_t i = 0; i < loop->steps.count && loop->register_count <= VECTOR_REGISTERS; i++) {
        VectorStep *step = &steps[i];
        uint32_t ends_a = step->a != NO_STEP && last_use[step->a] == i;
        uint32_t ends_b = step->b != NO_STEP && last_use[step->b] == i;
        step->a = step->a == NO_STEP ? 0 : steps[step->a].result;
        step->b = step->b == NO_STEP ? step->a : steps[step->b].result;
        taken = (taken & ~(ends_a << step->a)) | fixed;
        bool has_result = step->op != FLOW_CONSTANT && step->op != FLOW_STORE;
        if (has_result) {
            step->result =
                ends_a && !(fixed >> step->a & 1) ? step->a : (uint8_t)__builtin_ctz(~taken);
            loop->register_count = MAX(loop->register_count, (uint8_t)(step->result + 1));
        }
        taken = (taken & ~(ends_b << step->b)) | fixed | (uint32_t)has_result << step->result;
    }
    return loop->register_count <= VECTOR_REGISTERS;
}

// Two blocks of the heap are the same or apart. The data of two Bigarrays may overlap in any way.
static bool stay_in_step(const Inst *a, const Inst *b) {
    bool are_blocks = a->operands[0]->kind == KIND_VALUE && b->operands[0]->kind == KIND_VALUE;
    return has_same_index(a, b) && a->number == b->number &&
           (are_blocks || a->operands[0] == b->operands[0]);
}

static bool has_dependent_trips(const InstVec *accesses) {
    VEC_EACH (store, accesses)
        VEC_EACH (other, accesses)
            if ((*store)->op == FLOW_STORE && (*store)->operands[0] == (*other)->operands[0] &&
                has_same_index(*store, *other) && !stay_in_step(*store, *other))
                return true;
    return false;
}

// The address on the first trip, without its offset. No safe point comes while it is in use, and
// the opaque copy keeps it from being taken for one that was computed before the block last moved.
static Inst *first_address(CountedLoop *counted, Inst *access) {
    Cursor *cursor = &counted->cursor;
    Inst *base = counted_value_at(counted, access->operands[0], NULL);
    base = FLOW_EMIT(cursor, FLOW_OPAQUE, KIND_WORD, base);
    base->number = HIDES_OPERAND;
    if (!access->has_index)
        return base;
    Inst *index = counted_value_at(counted, access->operands[1], counted->first);
    return fold_add(cursor, base, fold_shift_by(cursor, FLOW_SHIFT_LEFT, index, access->scale));
}

// Gives up unless `other` starts at least `bytes` away from `store`.
static void require_apart(CountedLoop *counted, Inst *store, Inst *other, Inst *bytes) {
    Cursor *cursor = &counted->cursor;
    Inst *distance = fold_sub(cursor, first_address(counted, other), first_address(counted, store));
    distance = fold_offset(cursor, distance, other->number - store->number - 1);
    counted_require(counted, IF_NOT_BELOW, fold_add(cursor, distance, bytes),
                    fold_offset(cursor, fold_add(cursor, bytes, bytes), -1));
}

static void require_independent_trips(const Vectoriser *vectoriser, Inst *bytes) {
    CountedLoop *counted = vectoriser->counted;
    VEC_EACH (store, &vectoriser->accesses) {
        if ((*store)->op != FLOW_STORE)
            continue;
        VEC_EACH (other, &vectoriser->accesses)
            if (!stay_in_step(*store, *other))
                require_apart(counted, *store, *other, bytes);
        VEC_EACH (load, &counted->doubtful_loads)
            require_apart(counted, *store, *load, bytes);
    }
}

// A word whose lanes all hold the value.
static Inst *fill_word(const Vectoriser *vectoriser, const Source *source) {
    Cursor *cursor = &vectoriser->counted->cursor;
    Inst *value = counted_value_at(vectoriser->counted, source->value, NULL);
    if (value->kind == KIND_FLOAT)
        return FLOW_EMIT(cursor, FLOW_BITS_OF_FLOAT, KIND_WORD, value);
    if (!vectoriser->loop->has_byte_lanes)
        return value;
    value = fold_shift_by(cursor, FLOW_SHIFT_RIGHT, value, source->shift);
    value = fold_bitwise(cursor, FLOW_AND, value, flow_constant(cursor->function, UINT8_MAX));
    return fold_mul(cursor, value, flow_constant(cursor->function, 0x0101010101010101));
}

static void emit_loop(const Vectoriser *vectoriser) {
    CountedLoop *counted = vectoriser->counted;
    FlowFunction *function = counted->function;
    Cursor *cursor = &counted->cursor;
    unsigned scale = vectoriser->loop->has_byte_lanes ? 0 : 3, lanes = VECTOR_BYTES >> scale;
    counted_enter(counted, MAX(lanes, 8U));
    Inst *moved = fold_bitwise(cursor, FLOW_AND, counted->reach,
                               flow_constant(function, -counted->step * lanes));
    Inst *bytes = scale ? fold_shift_by(cursor, FLOW_SHIFT_LEFT, moved, scale - 1)
                        : fold_shift_by(cursor, FLOW_SHIFT_RIGHT, moved, 1);
    require_independent_trips(vectoriser, bytes);
    Inst *operands[MOST_OPERANDS] = {bytes};
    uint32_t count = 1;
    VEC_EACH (source, &vectoriser->sources)
        operands[count++] =
            source->access ? first_address(counted, source->access) : fill_word(vectoriser, source);
    cursor->place = VEC_LAST(&vectoriser->accesses)->place;
    flow_emit(cursor, FLOW_VECTOR_LOOP, KIND_NONE, operands, count)->vector = vectoriser->loop;
    InstVec arguments = counted_initial(counted);
    arguments.items[0] = fold_add(cursor, counted->first, moved);
    counted_resume(counted, arguments);
}

bool vectorise(CountedLoop *counted) {
    if (counted->loop->header->params.count > 1 || counted->step != 2)
        return false;
    counted_classify(counted, true);
    Vectoriser vectoriser = {counted, ARENA_NEW(counted->function->arena, VectorLoop)};
    VEC_EACH (block, &counted->blocks)
        EACH_INST (inst, *block)
            plan_inst(&vectoriser, inst);
    if (vectoriser.has_failed || vectoriser.accesses.count == 0 ||
        has_dependent_trips(&vectoriser.accesses) || !give_registers(vectoriser.loop))
        return false;
    emit_loop(&vectoriser);
    return true;
}
