// Emission of one function, in what the targets have in common: the order of the blocks, the jumps
// between them, slow paths and the state of the frame. The target spells the instructions.
#pragma once
#include "compiler/native/assembly.h"
#include "compiler/native/target.h"

// Out-of-line code for an instruction, emitted after the function's blocks.
struct SlowPath {
    const Inst *inst;
    Label start, resume;
    uint32_t frame_words;
};

struct Emitter {
    const Target *target;
    Assembly *assembly;
    FlowFunction *function;
    Buffer *out;          // NULL in object code
    Label first_label;    // that of block 0
    uint32_t frame_words; // on the stack at the instruction in hand, under the return address
    uint32_t inst_count;  // in the function: a measure of how far a branch may have to reach
    VEC(SlowPath) slow_paths;
    const Inst *emitted_ahead; // with the one before it, by a target that pairs instructions
};

// Code that takes the stack to the innermost handler, and jumps to it.
#define UNWIND_SYMBOL "cria.unwind"

void emitter_emit_function(const Target *target, Assembly *assembly, FlowFunction *function);

// Emits what all functions share.
void emitter_emit_support(const Target *target, Assembly *assembly);

// Emits one instruction. In `format`, @d, @s and @L stand for the next argument: an int64_t, a
// string, a Label. The target gives meaning to other letters.
void emitter_line(Emitter *emitter, const char *format, ...);
void emitter_define_label(Emitter *emitter, Label label);

// Says that the stack pointer has just moved.
void emitter_set_frame(Emitter *emitter, uint32_t frame_words);

// Describes the frame at the safe point `inst`, whose call has just been emitted.
void emitter_describe_frame(Emitter *emitter, const Inst *inst);

SlowPath emitter_add_slow_path(Emitter *emitter, const Inst *inst);

// The handler that a FLOW_PUSH_HANDLER, FLOW_POP_HANDLER or FLOW_CATCH is about: the label of its
// code, and the offset in bytes of its record.
Label emitter_handler_label(const Emitter *emitter, const Inst *inst);
int64_t emitter_handler_offset(const Emitter *emitter, const Inst *inst);

// What a FLOW_RESERVE takes from the minor heap.
int64_t emitter_reserved_bytes(const Emitter *emitter, const Inst *reserve);

// The offset in bytes of an extra argument: from the mutator state, or if `*overflows` from
// ARGUMENT_OVERFLOW_SYMBOL.
int64_t emitter_argument_offset(const Emitter *emitter, const Inst *inst, bool *overflows);

// The bytes of the arguments that a call to C passes on the stack, in whole pairs of words.
static inline int64_t emitter_c_stack_bytes(const Emitter *emitter, const Inst *call) {
    return ((int64_t)call->stack_words + call->stack_words % 2) * emitter->target->word_bytes;
}

// The function of the runtime that a FLOW_RAISE calls while backtraces are active.
static inline const char *emitter_raise_entry(const Inst *raise) {
    return raise->number == RAISE_NEW ? "cria_raise" : "cria_reraise";
}

static inline Position emitter_operand(const Inst *inst, uint32_t index) {
    return (Position){inst->locations[index], inst->operands[index]};
}

static inline Position emitter_register(Location location) {
    return (Position){location, NULL};
}
