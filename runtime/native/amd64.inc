// What the assembly files for amd64 share.
#include "runtime/core/mutator.h"

#define STATE(slot) (8 * (slot))(%r14)
#define TAGGED(number) (2 * (number) + 1)

        .macro function name
        .text
        .globl \name
        .type \name, @function
        .p2align 4
\name:
        .cfi_startproc
        .endm

// One that changes stacks. Debuggers allow that only of a signal's frame.
        .macro crossing name
        function \name
        .cfi_signal_frame
        .endm

        .macro end name
        .cfi_endproc
        .size \name, . - \name
        .endm
