// How a native back end describes itself to the rest of native/.
#pragma once
#include "compiler/flow/liveness.h"

#include <stdarg.h>

typedef struct Target Target;
typedef struct Emitter Emitter;           // emitter.h
typedef struct AssemblyForm AssemblyForm; // assembly.h
typedef struct SlowPath SlowPath;
typedef uint32_t Label; // printed as .L and the number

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
    bool is_weakly_ordered;
    unsigned stack_alignment; // in bytes, at a call
    bool has_vectors;         // it emits FLOW_VECTOR_LOOP

    RegisterList registers[CLASS_COUNT]; // those to allocate, the least sought after first
    Location scratch[CLASS_COUNT];       // never allocated; they break cycles of moves
    Location closure;
    Convention ocaml, c;
    RegisterSet c_preserved;

    // Merges instructions of machine Flow into those that the target has.
    void (*select)(FlowFunction *function);
    Constraints (*constrain)(const Inst *inst);

    const AssemblyForm *object_form; // NULL if it needs an assembler

    const char *preamble;      // of each file, or NULL
    const char *link_register; // NULL if a call pushes its return address
    const char *jump;          // the mnemonic

    // Spells the directive `letter` of emitter_line.
    void (*spell)(Emitter *emitter, char letter, va_list *arguments);

    // Emits any instruction that the next four do not.
    void (*emit_inst)(Emitter *emitter, const Inst *inst);

    // Jumps to `target` if the condition of a branch or a check holds, or else if it does not.
    // Otherwise falls through, or jumps to `other`.
    void (*emit_branch)(Emitter *emitter, const Inst *inst, bool if_holds, Label target,
                        Label other);
    void (*emit_table)(Emitter *emitter, const Inst *jump, Label table);

    // Emits an allocation's bump, a poll or a stack check. Jumps to `target` if that has passed its
    // limit, or else if it has not.
    void (*emit_limit_test)(Emitter *emitter, const Inst *inst, bool if_passed, Label target);
    void (*emit_slow_path)(Emitter *emitter, const SlowPath *path);

    // Emits the body of UNWIND_SYMBOL.
    void (*emit_support)(Emitter *emitter);
};
