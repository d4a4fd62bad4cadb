// The native engine's entries and exits on arm64 and arm, in the names that each defines.
// common/abi/mutator.h has their contracts, and amd64.S is their counterpart.
#include "runtime/core/mutator.h"
#include "runtime/stack/entry.h"

#define STATE(slot) [MUTATOR, #WORD * (slot)]
#define AT(base, index) [base, #WORD * (index)]

// An entry record, with a word to keep the stack aligned.
#define ENTRY_BYTES (6 * WORD)

        .macro function name
        .text
        .globl \name
        .type \name, %function
        .p2align 4
\name:
        .cfi_startproc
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

// Hands the state over to C, from a routine that OCaml code has called and that has such a frame.
        .macro leave_ocaml bytes
        str YOUNG, STATE(MUTATOR_YOUNG_POINTER)
        add SCRATCH, sp, #\bytes + 2 * WORD
        str SCRATCH, STATE(MUTATOR_EXIT_STACK)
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

function cria_slow_path
        open_frame SAVED_BYTES
        each_register str
        mov SCRATCH, sp
        str SCRATCH, STATE(MUTATOR_SAVED_REGISTERS)
        leave_ocaml SAVED_BYTES
        bl native_slow_path
        ldr YOUNG, STATE(MUTATOR_YOUNG_POINTER)
        each_register ldr
        close_frame SAVED_BYTES
        RETURN
end cria_slow_path

// Calls the C function in SCRATCH, and preserves every register.
function call_preserving
        open_frame SAVED_BYTES
        each_register str
        CALL_TO SCRATCH
        each_register ldr
        close_frame SAVED_BYTES
        RETURN
end call_preserving

// field_store of gc/barrier.h.
function cria_write_field
        open_frame (2 * WORD)
        str A0, AT(sp, 0)
        str A1, AT(sp, 1)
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
        ldr A0, [ADDRESS]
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

function cria_reraise
        mov A1, #1
.Lrecord:
        open_frame 0
        leave_ocaml 0
        mov KEPT, A0
        bl backtrace_record
        mov A0, KEPT
        jump_to_handler
end cria_reraise

function cria_bound_error
        open_frame 0
        leave_ocaml 0
        bl caml_array_bound_error
end cria_bound_error

function engine_raise
        load_address MUTATOR, first_domain
        ldr YOUNG, STATE(MUTATOR_YOUNG_POINTER)
        jump_to_handler
end engine_raise

function engine_call
        open_frame C_SAVED_BYTES
        each_c_register str
        grow_stack ENTRY_BYTES
        load_address MUTATOR, first_domain
        str A3, AT(sp, ENTRY_PROMPT)
        ldr A3, STATE(MUTATOR_SAVED_REGISTERS)
        str A3, AT(sp, ENTRY_SAVED_REGISTERS)
        ldr A3, STATE(MUTATOR_EXIT_STACK)
        str A3, AT(sp, ENTRY_EXIT_STACK)
        load_address A3, engine_call_handler
        str A3, AT(sp, 1)
        mov SCRATCH, sp
        ldr A3, STATE(MUTATOR_HANDLER)
        sub A3, A3, SCRATCH
        str A3, AT(sp, 0)
        str SCRATCH, STATE(MUTATOR_HANDLER)
        ldr YOUNG, STATE(MUTATOR_YOUNG_POINTER)
        mov SCRATCH, A0
        mov CLOSURE, A1
        ldr A0, AT(A2, 0)
        ldr A1, AT(A2, 1)
        ldr A2, AT(A2, 2)
        CALL_TO SCRATCH
        .globl engine_call_return
engine_call_return:
        pop_handler
.Lleave:
        .cfi_remember_state
        str YOUNG, STATE(MUTATOR_YOUNG_POINTER)
        ldr A3, AT(sp, ENTRY_EXIT_STACK)
        str A3, STATE(MUTATOR_EXIT_STACK)
        ldr A3, AT(sp, ENTRY_SAVED_REGISTERS)
        str A3, STATE(MUTATOR_SAVED_REGISTERS)
        shrink_stack ENTRY_BYTES
        each_c_register ldr
        close_frame C_SAVED_BYTES
        RETURN
        .cfi_restore_state
        .globl engine_call_handler
engine_call_handler:
        orr A0, A0, #2
        b .Lleave
end engine_call

// A function has returned through a mark. Notes of younger marks, which raises jumped over, go too.
// The instruction before it is for unwinders, which look up the address before a return address.
function mark_stub
        .cfi_undefined LINK
        nop
        .globl engine_mark_return
engine_mark_return:
        ldr SCRATCH, STATE(MUTATOR_MARK_TOP)
1:      ldr ADDRESS, AT(SCRATCH, NOTE_SLOT)
        ldr LINK, AT(SCRATCH, NOTE_RETURN_ADDRESS)
        sub SCRATCH, SCRATCH, #WORD * NOTE_WORDS
        add ADDRESS, ADDRESS, #WORD
        cmp sp, ADDRESS
        bne 1b
        str SCRATCH, STATE(MUTATOR_MARK_TOP)
        JUMP_TO LINK
end mark_stub

function engine_resume
        .cfi_undefined LINK
        nop
        .globl engine_fetch_return
engine_fetch_return:
        mov ADDRESS, sp
        ldr SCRATCH, AT(sp, ENTRY_PROMPT)
        ldr SCRATCH, AT(SCRATCH, PROMPT_NEXT_BYTES)
        sub sp, sp, SCRATCH
        sub sp, sp, #SAVED_BYTES + 2 * WORD
        each_register str
        str YOUNG, STATE(MUTATOR_YOUNG_POINTER)
        mov A0, ADDRESS
        bl native_fetch_frames
        each_register ldr
        close_frame SAVED_BYTES
        JUMP_TO LINK
end engine_resume

function engine_switch_stack
        open_frame 0
        str KEPT, AT(sp, 0)
        .cfi_rel_offset KEPT, 0
        mov KEPT, sp
        .cfi_def_cfa_register KEPT
        mov sp, A2
        CALL_TO A1
        mov sp, KEPT
        .cfi_def_cfa_register sp
        ldr KEPT, AT(sp, 0)
        close_frame 0
        RETURN
end engine_switch_stack

        .section .note.GNU-stack, "", %progbits
