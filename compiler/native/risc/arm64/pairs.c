// Two loads or stores of neighbouring words, one after the other, are one instruction.
#include "compiler/native/risc/arm64/pairs.h"

enum { WORD = 8, LEAST_OFFSET = -64 * WORD, MOST_OFFSET = 63 * WORD, STACK = 31 };

typedef struct {
    bool loads;
    Location value, base; // NOWHERE for an instruction that is no such transfer
    int64_t offset;
} Transfer;

static Transfer transfer_of(const Inst *inst) {
    bool is_word = !inst->has_index && (inst->cell == CELL_WORD || inst->cell == CELL_FLOAT64);
    if (inst->op == FLOW_LOAD && is_word)
        return (Transfer){true, inst->result, inst->locations[0], inst->number};
    if (inst->op == FLOW_STORE && is_word)
        return (Transfer){false, inst->locations[1], inst->locations[0], inst->number};
    if (inst->op == FLOW_MOVE) {
        bool loads = inst->move->from.location == IN_SLOT;
        Position slot = loads ? inst->move->from : inst->move->to;
        Location value = (loads ? inst->move->to : inst->move->from).location;
        if (slot.location == IN_SLOT && value < REGISTER_COUNT)
            return (Transfer){loads, value, STACK, (int64_t)slot.value->slot * WORD};
    }
    return (Transfer){.value = NOWHERE, .base = NOWHERE};
}

static bool can_pair(Transfer first, Transfer second) {
    int64_t low = MIN(first.offset, second.offset);
    return first.base != NOWHERE && first.base == second.base && first.loads == second.loads &&
           (first.value < FIRST_FLOAT_REGISTER) == (second.value < FIRST_FLOAT_REGISTER) &&
           MAX(first.offset, second.offset) == low + WORD && low % WORD == 0 &&
           low >= LEAST_OFFSET && low <= MOST_OFFSET &&
           !(first.loads && (first.value == first.base || first.value == second.value));
}

bool arm64_emit_pair(Emitter *emitter, const Inst *inst) {
    if (emitter->emitted_ahead == inst) {
        emitter->emitted_ahead = NULL;
        return true;
    }
    if (!inst->next)
        return false;
    Transfer first = transfer_of(inst), second = transfer_of(inst->next);
    if (!can_pair(first, second))
        return false;
    Transfer low = first.offset < second.offset ? first : second;
    Transfer high = first.offset < second.offset ? second : first;
    emitter_line(emitter, "@s @x, @x, [@x, #@d]", low.loads ? "ldp" : "stp", low.value, high.value,
                 low.base, low.offset);
    emitter->emitted_ahead = inst->next;
    return true;
}
