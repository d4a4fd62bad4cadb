// How a native back end describes itself to flow/.
#pragma once
#include "compiler/flow/assembly.h"

typedef enum { CLASS_INTEGER, CLASS_FLOAT, CLASS_COUNT } RegisterClass;

typedef struct {
    const Location *items;
    uint32_t count;
} RegisterList;

typedef struct {
    RegisterList arguments[CLASS_COUNT];
    Location results[CLASS_COUNT];
} Convention;

// What an instruction asks of the allocator, unless it is a call, a return or a raise. Its result
// may land in any register of its class, that of an operand too.
typedef struct {
    uint8_t immediates;    // a bit for each floating operand that needs no register
    uint8_t in_slots;      // a bit for each operand that may stay in its slot; only one will
    bool overwrites_first; // is shortest when the result takes the first operand's register
    RegisterSet clobbers;  // written once the operands have been read
    Location result_hint, last_operand_hint; // or NOWHERE
} Constraints;

struct Target {
    unsigned word_bytes;
    unsigned stack_alignment; // in bytes, at a call

    RegisterList registers[CLASS_COUNT]; // those to allocate, the least sought after first
    Location scratch;                    // never allocated; can hold either class for a move
    Location closure;
    Convention ocaml, c;
    RegisterSet c_preserved;

    // Merges instructions of machine Flow into those that the target has.
    void (*select)(FlowFunction *function);
    Constraints (*constrain)(const Inst *inst);
    void (*emit_function)(Assembly *assembly, FlowFunction *function);

    // Emits the few pieces of code that all functions share.
    void (*emit_support)(Assembly *assembly);
};

static inline RegisterClass target_class(const Inst *value) {
    return value->kind == KIND_FLOAT ? CLASS_FLOAT : CLASS_INTEGER;
}
