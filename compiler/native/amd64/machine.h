// What the files of the amd64 back end share. common/abi/mutator.h gives the conventions.
#pragma once
#include "compiler/native/emitter.h"
#include "compiler/native/regalloc/registers.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 };
#define XMM(number) (FIRST_FLOAT_REGISTER + (number))

// The allocator leaves these two to the emitter.
enum { SCRATCH = R11, FLOAT_SCRATCH = XMM(15), WORD = 8 };

static inline bool amd64_fits_immediate(int64_t number) {
    return number == (int32_t)number;
}

// select.c

void amd64_select(FlowFunction *function);
Constraints amd64_constrain(const Inst *inst);

// text.c and object.c

// Code is written in AT&T syntax, whichever form it takes. An instruction needs a row in
// instructions.def. Among the operands, @s is a symbol, and these stand for the next argument too:
//   @q @l @w @b  a Position, with 64, 32, 16 or 8 bits if it is an integer register
//   @r @e        a Location that is a register, with 64 or 32 bits
//   @y           a Location that is a float register, with 256 bits
//   @a           the address that a const Inst * accesses
//   @m           a word of the mutator state, by its int index
void amd64_spell(Emitter *emitter, char letter, va_list *arguments);
extern const AssemblyForm amd64_object_form;

// emit_values.c

// Leaves the flags alone.
void amd64_move(Emitter *emitter, Position from, Position to);

void amd64_emit_branch(Emitter *emitter, const Inst *inst, bool if_holds, Label target,
                       Label other);
void amd64_emit_table(Emitter *emitter, const Inst *jump, Label table);

// Emits an instruction that neither transfers control nor has a slow path.
void amd64_emit_value(Emitter *emitter, const Inst *inst);

// emit_vectors.c

void amd64_emit_vector_loop(Emitter *emitter, const Inst *inst);

// emit_runtime.c

void amd64_emit_inst(Emitter *emitter, const Inst *inst);
void amd64_emit_limit_test(Emitter *emitter, const Inst *inst, bool if_passed, Label target);
void amd64_emit_slow_path(Emitter *emitter, const SlowPath *path);
void amd64_emit_support(Emitter *emitter);
