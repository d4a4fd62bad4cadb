// What the files of the bytecode back end share. It works on high Flow, a function at a time.
#pragma once
#include "common/abi/bytecode.h"
#include "common/abi/frames.h"
#include "compiler/flow/image/image.h"
#include "compiler/source/diagnostics.h"

// The whole program's code.
typedef struct {
    Image image;
    const Symbol *start;
    SiteTable sites;
    Diagnostics *diagnostics;
    FILE *dump;
    Buffer frame_entries, descriptors;
    Map c_slots; // for each C function's symbol, that of the word that holds its address
    VEC(const Symbol *) c_functions;
} Code;

// An operand that will be the address of a block, or of the moves on an edge.
typedef struct {
    uint32_t offset;
    const Edge *edge;
    bool is_direct; // its moves have been made
} Patch;

// One function. A value's register is its `slot`.
typedef struct {
    Code *code;
    FlowFunction *function;
    uint32_t register_count; // those of values; then comes a spare one, then the handler records
    uint32_t frame_words;
    Roots *live_before;      // by id, for safe points: the values that must survive
    Roots *live_at_start;    // likewise, by the order of the block
    uint32_t *block_offsets; // by order
    VEC(Patch) patches;
    const Block *next_block; // in the layout
    size_t last_start;       // of the last instruction, if the next may join it; otherwise 0
} Encoder;

// prepare.c

// Merges tests into branches and lengths into checks, and gives a register to each constant that
// cannot be an operand.
void prepare_function(FlowFunction *function);

// What prepare_function leaves in `scale`: of a CHECK_BOUND, what its second operand is; of a
// SWITCH, that its operand is a block.
enum { OPERAND_AS_IN_FLOW, OPERAND_IS_ARRAY, OPERAND_IS_BYTES, OPERAND_IS_BLOCK };

static inline bool is_prim(const Inst *inst, CoreOp op) {
    return inst->op == FLOW_PRIM && inst->prim->prim.op == op;
}

// registers.c: sets each value's `slot`, and the encoder's sizes and live values.
void assign_registers(Encoder *encoder);

// encode.c

void encode_op(Encoder *encoder, Opcode opcode);
void encode_number(Encoder *encoder, int64_t number);
void encode_address(Encoder *encoder, const Symbol *symbol, int64_t offset);
void encode_register(Encoder *encoder, uint32_t slot);
void encode_operand(Encoder *encoder, const Inst *value); // a register or a literal
void encode_operands(Encoder *encoder, const Inst *inst);
void encode_move(Encoder *encoder, uint32_t to, const Inst *value);

// The opcode, the result if there is one, and the operands.
void encode_plain(Encoder *encoder, Opcode opcode, const Inst *inst);

// Like encode_op, but turns a `single` that has just been encoded into the `pair` instead.
void encode_paired_op(Encoder *encoder, Opcode single, Opcode pair);

// Describes the frame under the address of the next word. `block` may be NULL.
void encode_safe_point(Encoder *encoder, const Roots *live, uint32_t site, const FrameBlock *block);

// An opcode, and the descriptor for its slow path.
void encode_safe_op(Encoder *encoder, Opcode opcode, const Inst *inst, unsigned site_flags);

// prims.c. Gives the last instruction that it has dealt with, which may be the next one.
const Inst *encode_prim(Encoder *encoder, const Inst *inst);
void encode_closure(Encoder *encoder, const Inst *inst);

// calls.c
void encode_call(Encoder *encoder, const Inst *inst);
void encode_c_call(Encoder *encoder, const Inst *inst, const Symbol *callee);

// control.c
void encode_function(Encoder *encoder);
