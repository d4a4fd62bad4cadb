// The native engine's entries and exits on arm64 and arm, in the names that each defines.
// common/abi/mutator.h has their contracts, and amd64.S is their counterpart.
#include "runtime/core/mutator.h"
#include "runtime/stack/entry.h"

#define STATE(slot) [MUTATOR, #WORD * (slot)]
#define AT(base, index) [base, #WORD * (index)]

        .macro function name
        .text
        .globl \name
        .type \name, %function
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

        .macro grow_stack bytes
        sub sp, sp, #\bytes
        .cfi_adjust_cfa_offset \bytes
        .endm

        .macro shrink_stack bytes
        add sp, sp, #\bytes
        .cfi_adjust_cfa_offset -(\bytes)
        .endm

// Makes a frame of `bytes` and a spare word, under the return address. So the return address lies
// just under the caller's frame, where a walk looks for it.
        .macro open_frame bytes
        grow_stack (\bytes + 2 * WORD)
        str LINK, [sp, #\bytes + WORD]
        .cfi_offset LINK, -WORD
        .endm

        .macro close_frame bytes
        ldr LINK, [sp, #\bytes + WORD]
        shrink_stack (\bytes + 2 * WORD)
        .cfi_restore LINK
        .endm

// Moves to C's stack, from a routine that OCaml code has just called. YOUNG, which C preserves, is
// left with the base of the OCaml frame, for unwinders.
        .macro leave_for_c
        open_frame 0
        str YOUNG, STATE(MUTATOR_YOUNG_POINTER)
        add YOUNG, sp, #2 * WORD
        .cfi_def_cfa YOUNG, 0
        str YOUNG, STATE(MUTATOR_EXIT_STACK)
        ldr LINK, STATE(MUTATOR_C_STACK)
        mov sp, LINK
        .endm

        .macro save_on_c_stack
        leave_for_c
        sub sp, sp, #SAVED_BYTES
        each_register str
        .endm

// Returns to the youngest OCaml frame, wherever that now is.
        .macro return_to_ocaml
        ldr YOUNG, STATE(MUTATOR_EXIT_STACK)
        ldr LINK, [YOUNG, #-WORD]
        mov sp, YOUNG
        .cfi_def_cfa sp, 0
        .cfi_restore LINK
        ldr YOUNG, STATE(MUTATOR_YOUNG_POINTER)
        RETURN
        .endm

        .macro pop_handler
        mov SCRATCH, sp
        ldr ADDRESS, AT(sp, 0)
        add SCRATCH, SCRATCH, ADDRESS
        str SCRATCH, STATE(MUTATOR_HANDLER)
        .endm

        .macro jump_to_handler
        ldr SCRATCH, STATE(MUTATOR_HANDLER)
        mov sp, SCRATCH
        pop_handler
        ldr SCRATCH, AT(sp, 1)
        JUMP_TO SCRATCH
        .endm

// Sets the flags for `blo` to branch if `register` is young. Uses A1, and leaves the register less
// the start of the minor heap.
        .macro test_young register
        ldr A1, STATE(MUTATOR_YOUNG_START)
        sub \register, \register, A1
        ldr A1, STATE(MUTATOR_YOUNG_BYTES)
        cmp \register, A1
        .endm

// Adds `register` to a log of the barrier, and sets the flags for `beq` to branch if that is full.
// Uses A1 and SCRATCH.
        .macro add_to_log register, next, limit
        ldr A1, STATE(\next)
        str \register, [A1], #WORD
        str A1, STATE(\next)
        ldr SCRATCH, STATE(\limit)
        cmp A1, SCRATCH
        .endm

        .text
        .globl engine_calls_start, engine_calls_end
engine_calls_start:

crossing cria_call_c
        leave_for_c
        CALL_TO ADDRESS
        return_to_ocaml
end cria_call_c

crossing cria_call_c_with_stack
        leave_for_c
        sub sp, sp, SCRATCH
1:      subs SCRATCH, SCRATCH, #WORD
        ldr LINK, [YOUNG, SCRATCH]
        str LINK, [sp, SCRATCH]
        bne 1b
        CALL_TO ADDRESS
        return_to_ocaml
end cria_call_c_with_stack

engine_calls_end:

crossing cria_slow_path
        save_on_c_stack
        mov SCRATCH, sp
        str SCRATCH, STATE(MUTATOR_SAVED_REGISTERS)
        bl native_slow_path
        each_register ldr
        return_to_ocaml
end cria_slow_path

crossing cria_grow_stack
        save_on_c_stack
        mov A0, SCRATCH
        bl native_grow_stack
        each_register ldr
        return_to_ocaml
end cria_grow_stack

// Calls the C function in SCRATCH, and preserves every register.
crossing call_preserving
        save_on_c_stack
        CALL_TO SCRATCH
        each_register ldr
        return_to_ocaml
end call_preserving

// field_store of gc/barrier.h.
function cria_write_field
        open_frame (2 * WORD)
        str A0, AT(sp, 0)
        str A1, AT(sp, 1)
        str SCRATCH, AT(sp, 2)
        ldr A0, [ADDRESS]
        str SCRATCH, [ADDRESS]
        tst A0, #1
        bne .Lcheck_new
        mov LINK, A0
        test_young A0
        blo .Lstored
        ldr A1, STATE(MUTATOR_OVERWRITTEN_NEXT)
        cmp A1, #0
        beq .Lcheck_new
        add_to_log LINK, MUTATOR_OVERWRITTEN_NEXT, MUTATOR_OVERWRITTEN_END
        bne .Lcheck_new
        load_address SCRATCH, barrier_drain_overwritten
        bl call_preserving
.Lcheck_new:
        ldr A0, AT(sp, 2)
        tst A0, #1
        bne .Lstored
        test_young A0
        bhs .Lstored
        add_to_log ADDRESS, MUTATOR_REMEMBERED_NEXT, MUTATOR_REMEMBERED_END
        bne .Lstored
        load_address SCRATCH, barrier_grow_remembered
        bl call_preserving
.Lstored:
        ldr A0, AT(sp, 0)
        ldr A1, AT(sp, 1)
        close_frame (2 * WORD)
        RETURN
end cria_write_field

function cria_touch
        load_address SCRATCH, access_report_touched
        b call_preserving
end cria_touch

function cria_raise
        mov A1, #0
        b .Lrecord
end cria_raise

crossing cria_reraise
        mov A1, #1
.Lrecord:
        leave_for_c
        mov KEPT, A0
        bl backtrace_record
        mov A0, KEPT
        ldr YOUNG, STATE(MUTATOR_YOUNG_POINTER)
        jump_to_handler
end cria_reraise

crossing cria_bound_error
        leave_for_c
        bl caml_array_bound_error
        nop
end cria_bound_error

function engine_raise
        mov MUTATOR, A1
        ldr YOUNG, STATE(MUTATOR_YOUNG_POINTER)
        jump_to_handler
end engine_raise

// The spare word of its frame keeps C's stack pointer as the last entry left it.
function engine_call
        open_frame C_SAVED_BYTES
        each_c_register str
        mov MUTATOR, A3
        ldr A3, STATE(MUTATOR_C_STACK)
        str A3, [sp, #C_SAVED_BYTES]
        mov A3, sp
        str A3, STATE(MUTATOR_C_STACK)
        ldr YOUNG, STATE(MUTATOR_YOUNG_POINTER)
        mov SCRATCH, A0
        mov CLOSURE, A1
        ldr A0, AT(A2, 0)
        ldr A1, AT(A2, 1)
        ldr A2, AT(A2, 2)
        ldr A3, STATE(MUTATOR_HANDLER)
        .cfi_remember_state
        .cfi_undefined LINK
        mov sp, A3
        CALL_TO SCRATCH
        .globl engine_call_return
engine_call_return:
        ldr A3, STATE(MUTATOR_C_STACK)
        mov sp, A3
        .cfi_restore_state
        str YOUNG, STATE(MUTATOR_YOUNG_POINTER)
        ldr A3, [sp, #C_SAVED_BYTES]
        str A3, STATE(MUTATOR_C_STACK)
        each_c_register ldr
        close_frame C_SAVED_BYTES
        RETURN
        .cfi_undefined LINK
        .globl engine_call_handler
engine_call_handler:
        orr A0, A0, #2
        b engine_call_return
end engine_call

// A function has returned through a bookmark. Notes of younger bookmarks, which raises jumped over, go too.
// The instruction before it is for unwinders, which look up the address before a return address.
function bookmark_stub
        .cfi_undefined LINK
        nop
        .globl engine_bookmark_return
engine_bookmark_return:
        ldr SCRATCH, STATE(MUTATOR_LAST_NOTE)
1:      ldr ADDRESS, AT(SCRATCH, NOTE_SLOT)
        ldr LINK, AT(SCRATCH, NOTE_RETURN_ADDRESS)
        sub SCRATCH, SCRATCH, #WORD * NOTE_WORDS
        add ADDRESS, ADDRESS, #WORD
        cmp sp, ADDRESS
        bne 1b
        str SCRATCH, STATE(MUTATOR_LAST_NOTE)
        JUMP_TO LINK
end bookmark_stub

        .section .note.GNU-stack, "", %progbits
