// Primitives on strings, whose work mostly costs less than the way to C's stack. Each has the
// arguments and the result of its C function, to which it leaves any other cases.
#include "common/abi/values.h"
#include "runtime/native/amd64.inc"

// HEADER_SIZE_SHIFT(8) and TAG_STRING, in forms that the assembler can read.
#define SIZE_SHIFT (HEADER_SHAPE_SHIFT + 16)
#define STRING_TAG 252

        .macro leave_to_c name
        leaq \name(%rip), %r11
        jmp cria_call_c
        .endm

// string_allocate of prims/strings.h.
function cria_create_bytes
        cmpq $TAGGED(8 * MAX_YOUNG_FIELDS), %rdi
        jae 1f
        movl %edi, %ecx
        shrl $4, %ecx // the index of the last field
        leal 16(,%rcx,8), %edx
        movq %r15, %rax
        subq %rdx, %rax
        cmpq STATE(MUTATOR_YOUNG_LIMIT), %rax
        jb 1f
        movq %rax, %r15
        leal 1(%rcx), %edx
        shlq $SIZE_SHIFT, %rdx
        orq $STRING_TAG, %rdx
        movq %rdx, (%rax)
        addq $8, %rax
        notl %edi
        andl $14, %edi // twice the count of padding, which goes in the last byte
        shlq $55, %rdi
        movq %rdi, (%rax,%rcx,8)
        ret
1:      leave_to_c caml_create_bytes
end cria_create_bytes

// Pieces overlap, so that one path serves many lengths. All are read before any is written.
function cria_blit_bytes
        cmpq $TAGGED(32), %r8
        ja 3f
        sarq %rsi
        sarq %rcx
        shrl %r8d
        addq %rsi, %rdi
        addq %rcx, %rdx
        movl $TAGGED(0), %eax
        leal -4(%r8), %r9d
        cmpl $16 - 4, %r9d
        ja 1f
        shrl $3, %r8d
        shll $2, %r8d // the offsets of four pieces: 0, r8, r9 - r8, r9
        movl (%rdi), %ecx
        movl (%rdi,%r8), %esi
        movl (%rdi,%r9), %r10d
        subq %r8, %rdi
        movl (%rdi,%r9), %edi
        movl %ecx, (%rdx)
        movl %esi, (%rdx,%r8)
        movl %r10d, (%rdx,%r9)
        subq %r8, %rdx
        movl %edi, (%rdx,%r9)
        ret
1:      leal -1(%r8), %r9d
        cmpl $3, %r9d
        jae 2f
        shrl %r8d // those of three bytes: 0, r8, r9
        movzbl (%rdi), %ecx
        movzbl (%rdi,%r8), %esi
        movzbl (%rdi,%r9), %edi
        movb %cl, (%rdx)
        movb %sil, (%rdx,%r8)
        movb %dil, (%rdx,%r9)
        ret
2:      testl %r8d, %r8d
        jz 4f
        movups (%rdi), %xmm0
        movups -16(%rdi,%r8), %xmm1
        movups %xmm0, (%rdx)
        movups %xmm1, -16(%rdx,%r8)
4:      ret
3:      leave_to_c caml_blit_bytes
end cria_blit_bytes

// strings_compare of prims/strings.h.
function cria_compare_strings
        movq -8(%rdi), %rcx
        movq -8(%rsi), %rdx
        shrq $SIZE_SHIFT, %rcx
        shrq $SIZE_SHIFT, %rdx
        movq %rcx, %r8
        cmpq %rdx, %r8
        cmovaq %rdx, %r8 // the words that both have
        xorl %eax, %eax
1:      movq (%rdi,%rax,8), %r9
        movq (%rsi,%rax,8), %r10
        incq %rax
        cmpq %r8, %rax
        je 3f
        cmpq %r9, %r10
        je 1b
2:      bswapq %r9
        bswapq %r10
4:      cmpq %r10, %r9
        seta %al
        sbbb $0, %al
        movsbq %al, %rax
        leaq 1(%rax,%rax), %rax
        ret
3:      shlq $8, %r9 // without what may be a count of padding
        shlq $8, %r10
        cmpq %r9, %r10
        jne 2b
        movzbl -1(%rdi,%rcx,8), %r9d
        movzbl -1(%rsi,%rdx,8), %r10d
        negq %r9
        negq %r10
        leaq (%r9,%rcx,8), %r9 // the lengths, plus one
        leaq (%r10,%rdx,8), %r10
        jmp 4b
end cria_compare_strings

        .section .note.GNU-stack, "", @progbits
