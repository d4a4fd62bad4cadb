// Detours functions that start in each awkward way. Each takes a number, and adds 1 to it.
#include "profiler/preload/detours.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef long Function(long number);

typedef struct {
    const char *name;
    uint8_t *start, *end;
    long is_movable;
} Case;

#define CASE(name, is_movable, code)                                                               \
    __asm__(".text; .p2align 4; " #name ": " code "; 9:\n"                                         \
            ".section .rodata; 8: .asciz \"" #name "\"\n"                                          \
            ".section cases, \"aw\"; .p2align 3; .quad 8b, " #name ", 9b, " #is_movable "; .text")

__asm__(".data; .p2align 3; one: .quad 1; .text");

#ifdef __x86_64__
CASE(plain, 1, "push %rbx; push %r12; lea 1(%rdi), %rax; pop %r12; pop %rbx; ret");
CASE(padded, 1, "endbr64; mov %rdi, %rax; add $1, %rax; ret");
CASE(relative, 1, "mov one(%rip), %rax; add %rdi, %rax; ret");
CASE(compared, 1, "cmpq $1, one(%rip); sete %al; movzbl %al, %eax; add %rdi, %rax; ret");
CASE(branching, 1, "test %rdi, %rdi; je 1f; lea 1(%rdi), %rax; ret; 1: mov $1, %eax; ret");
CASE(calling, 1, "push %rbx; call plain; pop %rbx; ret");
CASE(jumping, 1, "{disp32} jmp plain");
CASE(vectored, 1,
     "lea 1(%rdi), %rax; nop; ret; vpshufd $1, 8(%rax,%rbx), %ymm0; pextrq $1, %xmm0, %rax");
CASE(looping, 0, "xor %eax, %eax; 1: inc %rax; cmp %rdi, %rax; jle 1b; ret");
#else
CASE(plain, 1, "add x0, x0, 1; ret");
CASE(padded, 1, "hint 34; add x0, x0, 1; ret");
CASE(relative, 1, "adrp x1, one; ldr x1, [x1, :lo12:one]; add x0, x0, x1; ret");
CASE(near, 1, "adr x1, plain; br x1");
CASE(branching, 1, "cbz x0, 1f; add x0, x0, 1; ret; 1: mov x0, 1; ret");
CASE(testing, 1, "tbz x0, 0, 1f; add x0, x0, 1; ret; 1: orr x0, x0, 1; ret");
CASE(jumping, 1, "b plain");
CASE(literal, 0, "ldr x1, 1f; add x0, x0, x1; ret; 1: .quad 1");
#endif

extern const Case first_case[] __asm__("__start_cases"), last_case[] __asm__("__stop_cases");

static Detour detours[16];
static const Detour *outermost;

static long wrapper(long number, long b, long c, long d, long e, const Detour *detour) {
    (void)b, (void)c, (void)d, (void)e;
    outermost = outermost ? outermost : detour;
    return ((Function *)(uintptr_t)detour->original)(number);
}

static void unprotect(void *start, size_t length) {
    size_t offset = (uintptr_t)start % (size_t)getpagesize();
    mprotect((char *)start - offset, offset + length, PROT_READ | PROT_WRITE | PROT_EXEC);
}

static bool passes(const Case *each, Detour *detour) {
    if (!detour_prepare(detour, each->start, (size_t)(each->end - each->start), wrapper, detour))
        return !each->is_movable;
    unprotect(detour->place, detour->jump_length);
    memcpy(detour->place, detour->jump, detour->jump_length);
    __builtin___clear_cache((char *)each->start, (char *)each->end);
    __builtin___clear_cache((char *)detour, (char *)(detour + 1));
    outermost = NULL;
    Function *function = (Function *)(uintptr_t)each->start;
    return each->is_movable && function(0) == 1 && function(41) == 42 && outermost == detour;
}

int main(void) {
    int failures = 0;
    unprotect(detours, sizeof detours);
    for (const Case *each = first_case; each < last_case; each++)
        if (!passes(each, &detours[each - first_case]))
            failures += printf("%s fails\n", each->name) > 0;
    return failures > 0 || last_case - first_case < 8;
}
