// What the files of the amd64 back end share. common/abi/mutator.h gives the conventions.
#pragma once
#include "compiler/flow/registers.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 };
#define XMM(number) (FIRST_FLOAT_REGISTER + (number))

// The allocator leaves these two to the emitter.
enum { SCRATCH = R11, FLOAT_SCRATCH = XMM(15), WORD = 8 };

// Out-of-line code for an instruction, emitted after the function's blocks.
typedef struct {
    const Inst *inst;
    Label start, resume;
    bool has_frame;
} SlowPath;

typedef struct {
    Assembly *assembly;
    FlowFunction *function;
    Buffer *out;
    Label first_label;     // that of block 0
    bool has_frame;        // at the instruction in hand
    int64_t unwind_offset; // from the stack pointer to the caller's, as the CFI last said
    VEC(SlowPath) slow_paths;
} Emitter;

static inline bool amd64_fits_immediate(int64_t number) {
    return number == (int32_t)number;
}

static inline Position amd64_operand(const Inst *inst, uint32_t index) {
    return (Position){inst->locations[index], inst->operands[index]};
}

static inline Position amd64_register(Location location) {
    return (Position){location, NULL};
}

// select.c

void amd64_select(FlowFunction *function);
Constraints amd64_constrain(const Inst *inst);

// text.c

// Emits one instruction. In `format`, these stand for the next argument:
//   @q @l @w @b  a Position, with 64, 32, 16 or 8 bits if it is an integer register
//   @r @e        a Location that is a register, with 64 or 32 bits
//   @a           the address that a const Inst * accesses
//   @m           a word of the mutator state, by its int index
//   @d @s @L     an int64_t, a string, a Label
void amd64_line(Emitter *emitter, const char *format, ...);

// emit_values.c

// Leaves the flags alone.
void amd64_move(Emitter *emitter, Position from, Position to);

// Sets the flags for the condition of `inst`, and gives the suffix of an instruction that acts if
// it holds, or else if it does not. Equality of floats also depends on the parity flag.
const char *amd64_compare(Emitter *emitter, const Inst *inst, bool if_holds);

// Emits an instruction that neither transfers control nor has a slow path.
void amd64_emit_value(Emitter *emitter, const Inst *inst);

// emit_runtime.c

// Emits a call, a raise, an allocation or the like. Gives false if `inst` is none of those.
bool amd64_emit_runtime(Emitter *emitter, const Inst *inst);

// A poll that goes on at `target`.
void amd64_emit_poll_and_jump(Emitter *emitter, const Inst *poll, Label target);
void amd64_emit_slow_paths(Emitter *emitter);
void amd64_set_frame(Emitter *emitter, bool has_frame);
void amd64_emit_support(Assembly *assembly);

// emit.c

void amd64_emit_function(Assembly *assembly, FlowFunction *function);
