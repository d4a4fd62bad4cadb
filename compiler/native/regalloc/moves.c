#include "compiler/native/regalloc/registers.h"

void moves_insert(FlowFunction *function, Inst *before, Position from, Position to) {
    Inst *inst = flow_new_inst(function, FLOW_MOVE, KIND_NONE, NULL, 0);
    inst->move = arena_copy(function->arena, &(Move){from, to}, sizeof(Move));
    flow_insert_before(before, inst);
}

// How many moves still have to read this register or slot.
static uint32_t *readers_of(const Allocator *allocator, Position position) {
    return &allocator->readers[position.location == IN_SLOT ? REGISTER_COUNT + position.value->slot
                                                            : position.location];
}

// Makes each move whose destination nothing has to read. Gives whether there was one.
static bool make_free_moves(Allocator *allocator, Inst *before, MoveVec *moves) {
    uint32_t count = moves->count;
    moves->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        Move move = moves->items[i];
        if (*readers_of(allocator, move.to) > 0) {
            moves->items[moves->count++] = move;
        } else {
            moves_insert(allocator->function, before, move.from, move.to);
            --*readers_of(allocator, move.from);
        }
    }
    return moves->count < count;
}

static void break_cycle(Allocator *allocator, Inst *before, Move *move) {
    Position scratch = {allocator->target->scratch[register_class(move->from.value)],
                        move->from.value};
    moves_insert(allocator->function, before, move->from, scratch);
    --*readers_of(allocator, move->from);
    move->from = scratch;
    ++*readers_of(allocator, move->from);
}

void moves_insert_parallel(Allocator *allocator, Inst *before, MoveVec *moves) {
    MoveVec constants = {0}; // last, as storing one may take the scratch register
    uint32_t count = moves->count;
    moves->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        Move move = moves->items[i];
        if (move.from.location == IMMEDIATE) {
            VEC_PUSH(allocator->function->arena, &constants, move);
        } else if (readers_of(allocator, move.from) != readers_of(allocator, move.to)) {
            moves->items[moves->count++] = move;
            ++*readers_of(allocator, move.from);
        }
    }
    while (moves->count > 0)
        if (!make_free_moves(allocator, before, moves))
            break_cycle(allocator, before, &moves->items[0]);
    VEC_EACH (move, &constants)
        moves_insert(allocator->function, before, move->from, move->to);
}
