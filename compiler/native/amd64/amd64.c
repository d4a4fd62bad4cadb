#include "compiler/native/amd64/amd64.h"

#include "compiler/native/amd64/machine.h"

static const Location integers[] = {R13, R12, RBP, R9, R8, R10, RCX, RDX, RSI, RDI, RBX, RAX};
static const Location floats[] = {XMM(7),  XMM(6),  XMM(5),  XMM(4),  XMM(3),
                                  XMM(2),  XMM(1),  XMM(0),  XMM(8),  XMM(9),
                                  XMM(10), XMM(11), XMM(12), XMM(13), XMM(14)};
static const Location ocaml_arguments[] = {RAX, RBX, RDI, RSI, RDX, RCX, R8, R9, R12, R13};
static const Location c_arguments[] = {RDI, RSI, RDX, RCX, R8, R9};
static const Location float_arguments[] = {XMM(0), XMM(1), XMM(2), XMM(3), XMM(4),
                                           XMM(5), XMM(6), XMM(7), XMM(8), XMM(9)};

const Target amd64_target = {
    .word_bytes = WORD,
    .stack_alignment = 16,
    .has_vectors = true,
    .registers = {{integers, COUNT_OF(integers)}, {floats, COUNT_OF(floats)}},
    .scratch = {SCRATCH, SCRATCH},
    .closure = R10,
    .ocaml = {.arguments = {{ocaml_arguments, COUNT_OF(ocaml_arguments)},
                            {float_arguments, COUNT_OF(float_arguments)}},
              .results = {RAX, XMM(0)}},
    .c = {.arguments = {{c_arguments, COUNT_OF(c_arguments)}, {float_arguments, 8}},
          .results = {RAX, XMM(0)}},
    .c_preserved = REGISTER_BIT(RBX) | REGISTER_BIT(RBP) | REGISTER_BIT(R12) | REGISTER_BIT(R13),
    .select = amd64_select,
    .constrain = amd64_constrain,
    .object_form = &amd64_object_form,
    .jump = "jmp",
    .spell = amd64_spell,
    .emit_inst = amd64_emit_inst,
    .emit_branch = amd64_emit_branch,
    .emit_table = amd64_emit_table,
    .emit_limit_test = amd64_emit_limit_test,
    .emit_slow_path = amd64_emit_slow_path,
    .emit_support = amd64_emit_support,
};
