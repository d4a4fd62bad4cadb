// Emission for the load-and-store targets, arm64 and arm. They follow the same conventions with
// much the same mnemonics, so each gives only what differs, and takes these for its Target.
//
// The target spells these directives of emitter_line, for the next argument:
//   @x @w  a Location that is a register: whole, or its low 32 bits
//   @o     a Position that is a register or a constant
#pragma once
#include "compiler/native/emitter.h"

typedef struct {
    const char *load, *store; // the mnemonic, and the directive for the register
    uint16_t index_scales;    // a bit for each shift that an index register may have
} RiscAccess;

// No function here changes the flags.
typedef struct {
    Target target; // first, for risc_of

    // The allocator leaves these to the emitter: one for values, one for addresses, one for floats.
    Location scratch, address_scratch, float_scratch;
    Location young, state, stack, link;
    uint32_t branch_reach; // of a conditional one, in instructions of Flow

    // Formats for emitter_line.
    const char *jump_register, *call_register, *return_to_link, *trap;
    const char *compare_floats, *widen_float, *narrow_float;
    const char *const *operations; // by Op: given the result, the first operand and the last
    const RiscAccess *accesses;    // by CoreCell

    bool (*fits_offset)(CoreCell cell, int64_t offset);
    void (*add_offset)(Emitter *emitter, Location to, Location from, int64_t offset);
    void (*copy)(Emitter *emitter, Location to, Location from);
    void (*load_constant)(Emitter *emitter, Location to, int64_t number);
    void (*load_address)(Emitter *emitter, Location to, const char *symbol);

    // Emits what is neither in `operations` nor common to these targets.
    void (*emit_special)(Emitter *emitter, const Inst *inst);
} Risc;

static inline const Risc *risc_of(const Emitter *emitter) {
    return (const Risc *)emitter->target;
}

// risc_values.c

// Loads or stores a word, or a float if `value` is a float register.
void risc_load(Emitter *emitter, Location value, Location base, int64_t offset);
void risc_store(Emitter *emitter, Location value, Location base, int64_t offset);
void risc_compute_address(Emitter *emitter, Location to, const Inst *access);
void risc_load_label(Emitter *emitter, Location to, Label label);

// The suffixes of the instructions that act if a condition holds, and if it does not.
typedef struct {
    const char *holds, *fails;
} RiscSuffixes;

// Sets the flags for the condition of `inst`.
RiscSuffixes risc_compare(Emitter *emitter, const Inst *inst);
void risc_jump_if(Emitter *emitter, RiscSuffixes suffixes, bool if_holds, Label target);
void risc_emit_branch(Emitter *emitter, const Inst *inst, bool if_holds, Label target, Label other);
void risc_emit_table(Emitter *emitter, const Inst *jump, Label table);

// Emits an instruction that neither transfers control nor has a slow path.
void risc_emit_value(Emitter *emitter, const Inst *inst);

// risc_runtime.c

void risc_emit_inst(Emitter *emitter, const Inst *inst);
void risc_emit_limit_test(Emitter *emitter, const Inst *inst, bool if_passed, Label target);
void risc_emit_slow_path(Emitter *emitter, const SlowPath *path);
void risc_emit_support(Emitter *emitter);

// risc_select.c

// Makes a + (b << k) one FLOW_SUM.
void risc_merge_shifts(FlowFunction *function);

// The constraints of a target on which only a second operand can be immediate, if it passes the
// test for an addition or a comparison, or the one for bitwise operations.
Constraints risc_constrain(const Inst *inst, bool (*fits_arithmetic)(int64_t number),
                           bool (*fits_logical)(int64_t number));
