// The native engine on arm64: the names and macros that risc.inc is written in.
#define WORD 8
#define A0 x0
#define A1 x1
#define A2 x2
#define A3 x3
#define CLOSURE x15
#define SCRATCH x16
#define ADDRESS x17
#define KEPT x19 // one that C preserves
#define YOUNG x27
#define MUTATOR x28
#define LINK x30
#define JUMP_TO br
#define CALL_TO blr
#define RETURN ret

// The saved registers: 32 words by hardware number, then 32 floats.
#define SAVED_BYTES 512
#define C_SAVED_BYTES 144

        .macro load_address register, symbol
        adrp \register, \symbol
        add \register, \register, :lo12:\symbol
        .endm

        .macro each_register access
        .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17
        \access x\number, [sp, #8 * \number]
        .endr
        .irp number, 19, 20, 21, 22, 23, 24, 25, 26
        \access x\number, [sp, #8 * \number]
        .endr
        .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        \access d\number, [sp, #256 + 8 * \number]
        .endr
        .irp number, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
        \access d\number, [sp, #256 + 8 * \number]
        .endr
        .endm

// Those that C expects a function to preserve, and that OCaml code uses.
        .macro each_c_register access
        .irp number, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28
        \access x\number, [sp, #8 * (\number - 19)]
        .cfi_rel_offset x\number, 8 * (\number - 19)
        .endr
        .irp number, 8, 9, 10, 11, 12, 13, 14, 15
        \access d\number, [sp, #80 + 8 * (\number - 8)]
        .endr
        .endm

#include "runtime/native/risc.inc"
