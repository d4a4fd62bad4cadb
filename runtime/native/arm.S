// The native engine on 32-bit arm: the names and macros that risc.inc is written in.
#define WORD 4
#define A0 r0
#define A1 r1
#define A2 r2
#define A3 r3
#define KEPT r4 // one that C preserves
#define CLOSURE r8
#define SCRATCH r9
#define YOUNG r10
#define MUTATOR r11
#define ADDRESS r12
#define LINK lr
#define JUMP_TO bx
#define CALL_TO blx
#define RETURN bx lr

// The saved registers: 16 words by hardware number, then 16 floats.
#define SAVED_BYTES 192
#define C_SAVED_BYTES 96

        .syntax unified
        .arm
        .cfi_sections .debug_frame

        .macro load_address register, symbol
        movw \register, #:lower16:\symbol
        movt \register, #:upper16:\symbol
        .endm

        .macro each_register access
        .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12
        \access r\number, [sp, #4 * \number]
        .endr
        .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13
        v\access d\number, [sp, #64 + 8 * \number]
        .endr
        .endm

// Those that C expects a function to preserve.
        .macro each_c_register access
        .irp number, 4, 5, 6, 7, 8, 9, 10, 11
        \access r\number, [sp, #4 * (\number - 4)]
        .cfi_rel_offset r\number, 4 * (\number - 4)
        .endr
        .irp number, 8, 9, 10, 11, 12, 13, 14, 15
        v\access d\number, [sp, #32 + 8 * (\number - 8)]
        .endr
        .endm

#include "runtime/native/risc.inc"
