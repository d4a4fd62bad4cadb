// The native engine's entries and exits on amd64. common/abi/mutator.h has their contracts.
#include "runtime/native/amd64.inc"
#include "runtime/stack/entry.h"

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

// Moves to C's stack, from a routine that OCaml code has just called, and changes no register. The
// red zone keeps the return address from signals meanwhile.
        .macro leave_stack
        leaq 8(%rsp), %rsp
        .cfi_def_cfa_offset 0
        movq %rsp, STATE(MUTATOR_EXIT_STACK)
        movq STATE(MUTATOR_C_STACK), %rsp
        .endm

// Lets unwinders find the OCaml frame, through a register that C preserves.
        .macro link_stacks register
        movq STATE(MUTATOR_EXIT_STACK), \register
        .cfi_def_cfa \register, 0
        .endm

// Returns to the youngest OCaml frame, wherever that now is.
        .macro return_to_ocaml
        movq STATE(MUTATOR_EXIT_STACK), %rsp
        .cfi_def_cfa %rsp, 0
        grow_stack 8
        ret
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

        .macro save_on_c_stack
        leave_stack
        subq $SAVED_BYTES, %rsp
        each_register save
        link_stacks %rbx
        .endm

        .macro leave_for_c
        movq %r15, STATE(MUTATOR_YOUNG_POINTER)
        leaq 8(%rsp), %r15
        .cfi_def_cfa %r15, 0
        movq %r15, STATE(MUTATOR_EXIT_STACK)
        movq STATE(MUTATOR_C_STACK), %rsp
        .endm

        .macro call_c_and_return
        call *%r11
        movq STATE(MUTATOR_YOUNG_POINTER), %r15
        return_to_ocaml
        .endm

        .text
        .globl engine_calls_start, engine_calls_end
engine_calls_start:

crossing cria_call_c
        leave_for_c
        call_c_and_return
end cria_call_c

crossing cria_call_c_with_stack
        leave_for_c
1:      pushq -8(%r15,%r10)
        subq $8, %r10
        jnz 1b
        call_c_and_return
end cria_call_c_with_stack

engine_calls_end:

#define WORD(index, block) (8 * (index))(block)
#define FLAG(offset, fiber) (8 * FIBER_WORDS + (offset))(fiber)

// fiber_leave and fiber_enter of stack/fiber.h. The second takes the thread in r8, and returns.
        .macro leave_fiber fiber
        leaq 8(%rsp), %r10
        movq %r10, WORD(FIBER_EXIT_STACK, \fiber)
        movq STATE(MUTATOR_HANDLER), %r10
        movq %r10, WORD(FIBER_HANDLER, \fiber)
        movq STATE(MUTATOR_LAST_NOTE), %r10
        movq %r10, WORD(FIBER_LAST_NOTE, \fiber)
        .endm

        .macro enter_fiber fiber
        movq WORD(FIBER_EXIT_STACK, \fiber), %r10
        leaq -8(%r10), %rsp
        movq \fiber, (%r8)
        movq WORD(FIBER_HANDLER, \fiber), %r10
        movq %r10, STATE(MUTATOR_HANDLER)
        movq WORD(FIBER_LAST_NOTE, \fiber), %r10
        movq %r10, STATE(MUTATOR_LAST_NOTE)
        movb $0, FLAG(FIBER_IS_ALL_OLD, \fiber)
        movq WORD(FIBER_FLOOR, \fiber), %r10
        movq %r10, STATE(MUTATOR_STACK_FLOOR)
        movq %r10, STATE(MUTATOR_STACK_LIMIT)
        cmpq $-1, STATE(MUTATOR_YOUNG_LIMIT)
        je .Lkeep_interrupted
        ret
        .endm

// cria_fiber_switch of stack/continuations.c, where it suspends a warm fiber, or resumes while
// nothing is being marked. The arguments are C's, and rcx has the running fiber.
function cria_switch
        movq STATE(MUTATOR_THREAD), %r8
        movq (%r8), %rcx
        cmpl $TAGGED(REQUEST_RESUME), %edi
        je .Lresume
        ja .Lswitch_in_c
        cmpb $FIBER_WARM, FLAG(FIBER_LISTING, %rcx)
        jne .Lswitch_in_c
        leave_fiber %rcx
        movq %rcx, %rdi // the innermost
        movq WORD(MESSAGE_STATE, %rsi), %rax
        cmpq $TAGGED(STATE_TAKEN), %rax
        je .Lsuspend_fiber
        movq 8*FIBER_PARENT-1(%rax), %rdi
        movq %rcx, 8*FIBER_PARENT-1(%rax)
.Lsuspend_fiber:
        movq WORD(FIBER_PARENT, %rcx), %r9
        movb $FIBER_SUSPENDED, FLAG(FIBER_STATE, %rcx)
        cmpb $FIBER_WARM, FLAG(FIBER_LISTING, %r9)
        je .Ltest_effect
.Lclose_ring:
        movq %rdi, WORD(FIBER_PARENT, %rcx)
        incq %rcx
        movq %rcx, WORD(MESSAGE_STATE, %rsi)
        movb $MESSAGE_CONTINUATION_TAG, -8(%rsi)
        movq %rsi, %rax
        enter_fiber %r9

.Ltest_effect:
        movq WORD(FIBER_JOB, %rcx), %rax
        movq -8(%rax), %r10
        shrq $MESSAGE_SIZE_SHIFT, %r10
        subq $JOB_FIRST_EFFECT, %r10
        jz .Lclose_ring
        movq WORD(MESSAGE_CONTENT, %rsi), %rdx
        cmpb $MESSAGE_CONSTRUCTOR_TAG, -8(%rdx)
        cmovneq (%rdx), %rdx
1:      cmpq 8*(JOB_FIRST_EFFECT-1)(%rax,%r10,8), %rdx
        je .Lclose_ring
        decq %r10
        jnz 1b
        movq %r9, %rcx
        jmp .Lsuspend_fiber

.Lresume:
        cmpq $0, STATE(MUTATOR_OVERWRITTEN_NEXT)
        jne .Lswitch_in_c
        movl $TAGGED(STATE_TAKEN), %eax
        cmpb $0, world_is_parallel(%rip)
        jne .Ltake_atomically
        movq WORD(MESSAGE_STATE, %rsi), %r11
        movq %rax, WORD(MESSAGE_STATE, %rsi)
.Ltaken:
        cmpq %rax, %r11
        je .Lswitch_in_c
        leaq continuation_used+8(%rip), %rax
        movq %rax, WORD(MESSAGE_CONTENT, %rsi)
        decq %r11 // the outermost
        movq WORD(FIBER_PARENT, %r11), %r9
        movq %r11, %rax
1:      movq WORD(FIBER_PARENT, %rax), %rax
        movb $FIBER_IN_THREAD, FLAG(FIBER_STATE, %rax)
        cmpq %rax, %r11
        jne 1b
        movq %rcx, WORD(FIBER_PARENT, %r11)
        leave_fiber %rcx
        movq %rdx, %rax
        enter_fiber %r9

.Ltake_atomically:
        movq %rax, %r11
        xchgq %r11, WORD(MESSAGE_STATE, %rsi)
        jmp .Ltaken
.Lkeep_interrupted:
        movq $-1, STATE(MUTATOR_STACK_LIMIT)
        ret
.Lswitch_in_c:
        leaq cria_fiber_switch(%rip), %r11
        jmp cria_call_c
end cria_switch

crossing cria_slow_path
        save_on_c_stack
        movq %rsp, STATE(MUTATOR_SAVED_REGISTERS)
        movq %r15, STATE(MUTATOR_YOUNG_POINTER)
        call native_slow_path
        movq STATE(MUTATOR_YOUNG_POINTER), %r15
        each_register restore
        return_to_ocaml
end cria_slow_path

crossing cria_grow_stack
        save_on_c_stack
        movq %r15, STATE(MUTATOR_YOUNG_POINTER)
        movq %r11, %rdi
        call native_grow_stack
        each_register restore
        return_to_ocaml
end cria_grow_stack

// Calls the C function in r10, and preserves every register.
crossing call_preserving
        save_on_c_stack
        call *%r10
        each_register restore
        return_to_ocaml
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
        push_word %r10
        addq STATE(MUTATOR_YOUNG_START), %rax
        movq STATE(MUTATOR_OVERWRITTEN_NEXT), %r10
        movq %rax, (%r10)
        addq $8, %r10
        movq %r10, STATE(MUTATOR_OVERWRITTEN_NEXT)
        cmpq STATE(MUTATOR_OVERWRITTEN_END), %r10
        jne 1f
        leaq barrier_drain_overwritten(%rip), %r10
        call call_preserving
1:      pop_word %r10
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

crossing cria_reraise
        movl $1, %esi
.Lrecord:
        leave_for_c
        movq %rax, %r12
        movq %rax, %rdi
        call backtrace_record
        movq %r12, %rax
        movq STATE(MUTATOR_YOUNG_POINTER), %r15
        jump_to_handler
end cria_reraise

crossing cria_bound_error
        leave_for_c
        call caml_array_bound_error
        ud2
end cria_bound_error

function engine_raise
        movq %rsi, %r14
        movq STATE(MUTATOR_YOUNG_POINTER), %r15
        movq %rdi, %rax
        jump_to_handler
end engine_raise

function engine_call
        .irp register, rbx, rbp, r12, r13, r14, r15
        push_word %\register
        .cfi_rel_offset %\register, 0
        .endr
        movq %rcx, %r14
        push_word STATE(MUTATOR_C_STACK)
        movq %rsp, STATE(MUTATOR_C_STACK)
        movq STATE(MUTATOR_YOUNG_POINTER), %r15
        movq %rdi, %r11
        movq %rsi, %r10
        movq (%rdx), %rax
        movq 8(%rdx), %rbx
        movq 16(%rdx), %rdi
        .cfi_remember_state
        .cfi_undefined %rip
        movq STATE(MUTATOR_HANDLER), %rsp
        call *%r11
        .globl engine_call_return
engine_call_return:
        movq STATE(MUTATOR_C_STACK), %rsp
        .cfi_restore_state
        movq %r15, STATE(MUTATOR_YOUNG_POINTER)
        pop_word STATE(MUTATOR_C_STACK)
        .irp register, r15, r14, r13, r12, rbp, rbx
        pop_word %\register
        .endr
        ret
        .cfi_undefined %rip
        .globl engine_call_handler
engine_call_handler:
        orq $2, %rax
        jmp engine_call_return
end engine_call

// A function has returned through a bookmark. Notes of younger bookmarks, which raises jumped over, go too.
// The byte before it is for unwinders, which look up the address before a return address.
function bookmark_stub
        .cfi_undefined %rip
        nop
        .globl engine_bookmark_return
engine_bookmark_return:
        leaq -8(%rsp), %r10
        movq STATE(MUTATOR_LAST_NOTE), %r11
1:      subq $8*NOTE_WORDS, %r11
        cmpq %r10, 8*(NOTE_WORDS+NOTE_SLOT)(%r11)
        jne 1b
        movq %r11, STATE(MUTATOR_LAST_NOTE)
        jmp *8*(NOTE_WORDS+NOTE_RETURN_ADDRESS)(%r11)
end bookmark_stub

        .section .note.GNU-stack, "", @progbits
