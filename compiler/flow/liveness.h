// Which values are live at the ends of each block, and how far off their next uses are. Parked
// cells do not count.
#pragma once
#include "compiler/flow/flow.h"

typedef enum { CLASS_INTEGER, CLASS_FLOAT, CLASS_COUNT } RegisterClass;

static inline RegisterClass register_class(const Inst *value) {
    return value->kind == KIND_FLOAT ? CLASS_FLOAT : CLASS_INTEGER;
}

// What a call adds to the distance of a use. So does an edge that is seldom taken.
#define FAR ((int64_t)1 << 24)
#define NEVER INT64_MAX

// A value that is live at one end of a block, and where it is there.
typedef struct {
    Inst *value;
    int64_t distance;  // to its next use
    Location location; // a register, or NOWHERE
    bool in_slot;
} Live;
typedef VEC(Live) LiveVec;

typedef struct {
    LiveVec in;  // with the parameters
    LiveVec out; // with the arguments of the jump
} BlockLiveness;

// Cold blocks do not count.
typedef struct {
    bool has_call, always_calls;
    uint32_t pressure[CLASS_COUNT]; // the most values that are live at once
} LoopUsage;

typedef struct {
    BlockLiveness *blocks; // by order
    LoopUsage *loops;      // by id
} Liveness;

// A parameter's `number` is left as its index.
Liveness liveness_analyse(FlowFunction *function);

// The argument for `value` if it is a parameter of the edge's target, and otherwise itself.
static inline Inst *liveness_source(const Edge *edge, Inst *value) {
    return value->op == FLOW_PARAM && value->block == edge->to
               ? edge->arguments.items[value->number]
               : value;
}

// A loop with few exits, so that it is likely to go round, unlike that of a function which matches
// on a tree and calls itself last in a few cases.
static inline bool flow_loop_is_tight(const Loop *loop) {
    return loop->exit_count <= 2;
}
