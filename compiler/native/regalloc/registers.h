// Register allocation, from machine Flow to code that a target can emit as it stands.
//
// The allocator walks the blocks once, in order. A value is in one register, in its slot, or in
// both; it is stored at most once on a path, when it first has to be, and the value to lose its
// register is the one whose next use is farthest. Moves on the jumps reconcile the paths.
#pragma once
#include "compiler/native/target.h"

typedef struct {
    Location location; // a register, or NOWHERE
    bool in_slot;
    int64_t next_use; // in the block in hand

    Location hint;     // where its first call wants it
    Location assigned; // for a parameter: the register that it has, or is likely to get
    Inst *feeds;       // the value that it should share a register with

    uint32_t slot_index; // in `Allocator.in_slots`
    // The slot is needed between these two moments of the walk, at most. 0 if it never is.
    uint32_t first_moment, last_moment;
    const Live *at_end; // of the predecessor in hand
} ValueState;

typedef struct {
    FlowFunction *function;
    const Target *target;
    Liveness liveness;
    const SlotRunVec *parked_roots; // from parking_find_roots
    ValueState *values;             // by id
    InstVec slot_users;             // in order of their first moments
    uint32_t *readers;              // for moves.c: a zero for each register, then for each slot

    // The state at the instruction in hand.
    Inst *holders[REGISTER_COUNT];
    RegisterSet taken;
    RegisterSet loop_registers; // of the parameters of the loop around it
    InstVec in_slots;
    InstVec slot_roots; // of the last safe point, while `slots_changed` is false
    bool slots_changed;
    uint32_t moment;
    int64_t position;
    VEC(int64_t) next_uses; // a stack: for each instruction, those of its operands, then its own
} Allocator;

static inline ValueState *registers_state(const Allocator *allocator, const Inst *value) {
    return &allocator->values[value->id];
}

// Runs all the steps below.
void registers_allocate(FlowFunction *function, const Target *target);

// convention.c: fixes the locations of parameters and of the operands of calls, returns and raises.
void convention_apply(FlowFunction *function, const Target *target);

// hints.c

void hints_collect(Allocator *allocator);

// The register that `value` would best be in, or NOWHERE.
Location hints_for(const Allocator *allocator, const Inst *value);

// A register of the value's class outside `excluded`, or NOWHERE.
Location hints_pick(const Allocator *allocator, const Inst *value, RegisterSet excluded);

// edges.c

// Decides where the live values are at the start of a block that is entered by jumps.
void edges_choose_entry(Allocator *allocator, const Block *block);

// Adds the moves that take each jump from the state before it to the state after.
void edges_add_moves(Allocator *allocator);

// moves.c

typedef VEC(Move) MoveVec;

void moves_insert(FlowFunction *function, Inst *before, Position from, Position to);

// Inserts moves that act as if all were made at once. Their slots must be numbered, if any
// move writes to one.
void moves_insert_parallel(Allocator *allocator, Inst *before, MoveVec *moves);

// frame.c

// Numbers the slots, and so fixes the size of the frame.
void frame_assign_slots(Allocator *allocator);

// Opens the frame on the paths that need it, and closes it where they end.
void frame_place(Allocator *allocator);

// In words from the frame's base. Inner records lie lower, so that a signal which comes while the
// stack pointer is at a record overwrites nothing live.
static inline uint32_t frame_handler_offset(const FlowFunction *function, const Handler *handler) {
    return function->c_argument_words + 2 * (function->handler_count - 1 - handler->depth);
}
