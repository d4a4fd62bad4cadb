// The native engine's entries and exits on amd64. common/abi/mutator.h has their contracts.
#include "runtime/core/mutator.h"
#include "runtime/stack/entry.h"

#define STATE(slot) (8 * (slot))(%r14)

        .macro function name
        .text
        .globl \name
        .type \name, @function
        .p2align 4
\name:
        .cfi_startproc
        .endm

        .macro end name
        .cfi_endproc
        .size \name, . - \name
        .endm

        .macro push_word operand
        pushq \operand
        .cfi_adjust_cfa_offset 8
        .endm

        .macro pop_word operand
        popq \operand
        .cfi_adjust_cfa_offset -8
        .endm

        .macro grow_stack bytes
        leaq -(\bytes)(%rsp), %rsp
        .cfi_adjust_cfa_offset \bytes
        .endm

// Hands the state over to C, from a routine that OCaml code has just called.
        .macro leave_ocaml scratch
        movq %r15, STATE(MUTATOR_YOUNG_POINTER)
        leaq 8(%rsp), \scratch
        movq \scratch, STATE(MUTATOR_EXIT_STACK)
        .endm

        .macro jump_to_handler
        movq STATE(MUTATOR_HANDLER), %rsp
        movq (%rsp), %r11
        addq %r11, STATE(MUTATOR_HANDLER)
        jmp *8(%rsp)
        .endm

// The saved registers: 16 words by hardware number, then 16 floats.
#define SAVED_BYTES 256

        .macro each_register action
        .set .Lnumber, 0
        .irp register, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13
        .if .Lnumber != 4
        \action movq, %\register, 8*.Lnumber
        .endif
        .set .Lnumber, .Lnumber + 1
        .endr
        .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        \action movsd, %xmm\number, 128+8*\number
        .endr
        .endm

        .macro save move, register, offset
        \move \register, \offset(%rsp)
        .endm

        .macro restore move, register, offset
        \move \offset(%rsp), \register
        .endm

// Calls C from a stack of any alignment.
        .macro call_aligned target
        movq %rsp, %rbx
        .cfi_def_cfa_register %rbx
        andq $-16, %rsp
        call \target
        movq %rbx, %rsp
        .cfi_def_cfa_register %rsp
        .endm

function cria_slow_path
        grow_stack SAVED_BYTES
        each_register save
        movq %rsp, STATE(MUTATOR_SAVED_REGISTERS)
        movq %r15, STATE(MUTATOR_YOUNG_POINTER)
        leaq SAVED_BYTES+8(%rsp), %rax
        movq %rax, STATE(MUTATOR_EXIT_STACK)
        call_aligned native_slow_path
        movq STATE(MUTATOR_YOUNG_POINTER), %r15
        each_register restore
        grow_stack -SAVED_BYTES
        ret
end cria_slow_path

// Calls the C function in r10, and preserves every register.
function call_preserving
        grow_stack SAVED_BYTES
        each_register save
        call_aligned *%r10
        each_register restore
        grow_stack -SAVED_BYTES
        ret
end call_preserving

// field_store of gc/barrier.h.
function cria_write_field
        push_word %rax
        movq (%r11), %rax
        movq %r10, (%r11)
        testb $1, %al
        jnz .Lcheck_new
        subq STATE(MUTATOR_YOUNG_START), %rax
        cmpq STATE(MUTATOR_YOUNG_BYTES), %rax
        jb .Lstored
        cmpq $0, STATE(MUTATOR_OVERWRITTEN_NEXT)
        jne .Llog_old
.Lcheck_new:
        testb $1, %r10b
        jnz .Lstored
        subq STATE(MUTATOR_YOUNG_START), %r10
        cmpq STATE(MUTATOR_YOUNG_BYTES), %r10
        jae .Lstored
        movq STATE(MUTATOR_REMEMBERED_NEXT), %rax
        movq %r11, (%rax)
        addq $8, %rax
        movq %rax, STATE(MUTATOR_REMEMBERED_NEXT)
        cmpq STATE(MUTATOR_REMEMBERED_END), %rax
        je .Lgrow_remembered
.Lstored:
        .cfi_remember_state
        pop_word %rax
        ret
        .cfi_restore_state
.Lgrow_remembered:
        leaq barrier_grow_remembered(%rip), %r10
        call call_preserving
        jmp .Lstored
.Llog_old:
        addq STATE(MUTATOR_YOUNG_START), %rax
        movq STATE(MUTATOR_OVERWRITTEN_NEXT), %r10
        movq %rax, (%r10)
        addq $8, %r10
        movq %r10, STATE(MUTATOR_OVERWRITTEN_NEXT)
        cmpq STATE(MUTATOR_OVERWRITTEN_END), %r10
        jne 1f
        leaq barrier_drain_overwritten(%rip), %r10
        call call_preserving
1:      movq (%r11), %r10
        jmp .Lcheck_new
end cria_write_field

function cria_touch
        push_word %r10
        leaq access_report_touched(%rip), %r10
        call call_preserving
        pop_word %r10
        ret
end cria_touch

function cria_raise
        xorl %esi, %esi
        jmp .Lrecord
end cria_raise

function cria_reraise
        movl $1, %esi
.Lrecord:
        leave_ocaml %rdi
        movq %rax, %r12
        movq %rax, %rdi
        call_aligned backtrace_record
        movq %r12, %rax
        jump_to_handler
end cria_reraise

function cria_bound_error
        leave_ocaml %rdi
        call_aligned caml_array_bound_error
end cria_bound_error

function engine_raise
        leaq first_domain(%rip), %r14
        movq STATE(MUTATOR_YOUNG_POINTER), %r15
        movq %rdi, %rax
        jump_to_handler
end engine_raise

function engine_call
        .irp register, rbx, rbp, r12, r13, r14, r15
        push_word %\register
        .cfi_rel_offset %\register, 0
        .endr
        push_word %rcx
        leaq first_domain(%rip), %r14
        push_word STATE(MUTATOR_SAVED_REGISTERS)
        push_word STATE(MUTATOR_EXIT_STACK)
        leaq engine_call_handler(%rip), %rax
        push_word %rax
        grow_stack 8
        movq STATE(MUTATOR_HANDLER), %rax
        subq %rsp, %rax
        movq %rax, (%rsp)
        movq %rsp, STATE(MUTATOR_HANDLER)
        movq STATE(MUTATOR_YOUNG_POINTER), %r15
        movq %rdi, %r11
        movq %rsi, %r10
        movq (%rdx), %rax
        movq 8(%rdx), %rbx
        movq 16(%rdx), %rdi
        call *%r11
        .globl engine_call_return
engine_call_return:
        movq (%rsp), %r11
        addq %r11, STATE(MUTATOR_HANDLER)
.Lleave:
        .cfi_remember_state
        movq %r15, STATE(MUTATOR_YOUNG_POINTER)
        grow_stack -16
        pop_word STATE(MUTATOR_EXIT_STACK)
        pop_word STATE(MUTATOR_SAVED_REGISTERS)
        grow_stack -8
        .irp register, r15, r14, r13, r12, rbp, rbx
        pop_word %\register
        .endr
        ret
        .cfi_restore_state
        .globl engine_call_handler
engine_call_handler:
        orq $2, %rax
        jmp .Lleave
end engine_call

// A function has returned through a mark. Notes of younger marks, which raises jumped over, go too.
// The byte before it is for unwinders, which look up the address before a return address.
function mark_stub
        .cfi_undefined %rip
        nop
        .globl engine_mark_return
engine_mark_return:
        leaq -8(%rsp), %r10
        movq STATE(MUTATOR_MARK_TOP), %r11
1:      subq $8*NOTE_WORDS, %r11
        cmpq %r10, 8*(NOTE_WORDS+NOTE_SLOT)(%r11)
        jne 1b
        movq %r11, STATE(MUTATOR_MARK_TOP)
        jmp *8*(NOTE_WORDS+NOTE_RETURN_ADDRESS)(%r11)
end mark_stub

function engine_resume
        .cfi_undefined %rip
        addq $8, %rsp
        .globl engine_fetch_return
engine_fetch_return:
        movq %rsp, %r11
        movq 8*ENTRY_PROMPT(%r11), %r10
        subq 8*PROMPT_NEXT_BYTES(%r10), %rsp
        subq $SAVED_BYTES+16, %rsp
        each_register save
        movq %r15, STATE(MUTATOR_YOUNG_POINTER)
        movq %r11, %rdi
        call native_fetch_frames
        each_register restore
        addq $SAVED_BYTES+16, %rsp
        jmp *-8(%rsp)
end engine_resume

function engine_switch_stack
        push_word %rbp
        .cfi_rel_offset %rbp, 0
        movq %rsp, %rbp
        .cfi_def_cfa_register %rbp
        movq %rdx, %rsp
        call *%rsi
        movq %rbp, %rsp
        .cfi_def_cfa_register %rsp
        pop_word %rbp
        ret
end engine_switch_stack

        .section .note.GNU-stack, "", @progbits
