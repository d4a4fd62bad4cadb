// Counted loops: innermost loops with no safe point but bounds checks, which are left only when a
// counter reaches a limit. fast_loops.c puts a faster loop in front of such a loop, and this is
// what it needs to know: how each value changes from trip to trip, and the tests to make
// beforehand.
#pragma once
#include "compiler/native/passes/fold.h"

typedef enum {
    TREND_VARIES,
    TREND_FIXED,   // for a check: it can be made beforehand
    TREND_LINEAR,  // grows by `stride` on each trip; for a check: its two ends can be
    TREND_UNTAGGED // half of a linear value, so it grows by `stride` unless that overflows
} TrendKind;

typedef struct {
    TrendKind kind;
    int64_t stride;
    uint32_t depth; // of the operations that make it from the counter
    bool is_index;  // of an access on every trip, so it does not overflow
    Inst *ahead;    // a fixed value, once it has been computed in front of the loop
} Trend;

typedef struct {
    FlowFunction *function;
    const Loop *loop;
    BlockVec blocks;
    Edge *entry, *back;
    InstVec initial;    // the arguments of `entry`
    const Edge *onward; // from the test, into the rest of the loop
    Inst *counter, *first, *limit;
    uint32_t position; // of the counter among the parameters
    int64_t step;
    int64_t lead; // the test is of the counter plus this

    // From counted_classify.
    Map trends;
    uint32_t size, spared_checks, kept_checks; // of a trip of the faster loop
    InstVec doubtful_loads; // fixed, if no store of the loop turns out to reach them

    // From counted_enter.
    Cursor cursor;
    Block *give_up; // goes on to the loop as it was
    Inst *reach;    // how far the counter may move on trips that pass the test
} CountedLoop;

// Returns false if it is no counted loop.
bool counted_recognise(CountedLoop *counted, FlowFunction *function, const Loop *loop);

// With `is_hopeful`, a load from a fixed address is fixed even if a store may change it.
void counted_classify(CountedLoop *counted, bool is_hopeful);
Trend *counted_trend(const CountedLoop *counted, const Inst *inst);

// Starts the code in front of the loop. It gives up unless `least_trips` pass the test and every
// spared check would hold on all that do. It computes the fixed values.
void counted_enter(CountedLoop *counted, uint32_t least_trips);
void counted_require(CountedLoop *counted, Condition condition, Inst *a, Inst *b);

// What a value that does not vary freely is when the counter has the value `at`.
Inst *counted_value_at(CountedLoop *counted, Inst *inst, Inst *at);

// Appends a copy of `inst` with other operands, and simplifies it.
Inst *counted_copy(Cursor *cursor, const Inst *inst, Inst **operands);

// A copy of the arguments that the loop starts with.
InstVec counted_initial(const CountedLoop *counted);

// Ends that code: the loop as it was makes the remaining trips, from these arguments on.
void counted_resume(CountedLoop *counted, InstVec arguments);
