// Runs a counted loop on several elements at once, if its trips do not depend on each other. Each
// element goes through the same operations in the same order, so no result changes by a bit.
#pragma once
#include "compiler/native/passes/counted.h"

enum { VECTOR_BYTES = 32, VECTOR_REGISTERS = 15 };

// One operation on all the lanes. The numbers are those of vector registers.
typedef struct {
    Op op; // FLOW_CONSTANT fills `result` with the operand `source`, before the first trip
    uint8_t result, a, b;
    uint8_t source; // for a load or a store, the operand that is its first address
    int64_t number; // what to add to that address, or the count of a shift
} VectorStep;

// What a FLOW_VECTOR_LOOP does. Its first operand is the number of bytes that each load and store
// covers in all: a multiple of VECTOR_BYTES, and not 0.
struct VectorLoop {
    VEC(VectorStep) steps;
    bool has_byte_lanes; // and not lanes of 8 bytes
    uint8_t register_count;
};

// Returns false, and changes nothing, if the loop does not suit.
bool vectorise(CountedLoop *counted);
