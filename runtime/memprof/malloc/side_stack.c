#include "runtime/memprof/malloc/side_stack.h"
#include "common/base/macros.h"
#include <signal.h>
#include <sys/mman.h>

enum { STACKS = 256, STACK_BYTES = 1 << 17 };

static struct {
    bool is_taken;
    char *memory;
} stacks[STACKS];

// The frame is found by its frame pointer, which stays on the caller's stack.
void side_stack_call(void *context, void (*work)(void *context), char *top);

__asm__(".pushsection .text.side_stack_call, \"ax\"\n"
        ".p2align 4\n"
        ".type side_stack_call, %function\n"
#if defined __x86_64__
        "side_stack_call: .cfi_startproc\n"
        "  push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"
        "  mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"
        "  mov %rdx, %rsp\n"
        "  call *%rsi\n"
        "  leave; .cfi_def_cfa %rsp, 8\n"
        "  ret; .cfi_endproc\n"
#elif defined __aarch64__
        "side_stack_call: .cfi_startproc\n"
        "  stp x29, x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset 29, -16; .cfi_offset 30, "
        "-8\n"
        "  mov x29, sp; .cfi_def_cfa_register 29\n"
        "  mov sp, x2\n"
        "  blr x1\n"
        "  mov sp, x29\n"
        "  ldp x29, x30, [sp], 16; .cfi_def_cfa 31, 0; .cfi_restore 29; .cfi_restore 30\n"
        "  ret; .cfi_endproc\n"
#else
        "side_stack_call: .fnstart\n"
        "  push {r7, lr}; .save {r7, lr}\n"
        "  mov r7, sp; .setfp r7, sp\n"
        "  mov sp, r2\n"
        "  blx r1\n"
        "  mov sp, r7\n"
        "  pop {r7, pc}; .fnend\n"
#endif
        ".size side_stack_call, . - side_stack_call\n"
        ".popsection");

static char *map_stack(void) {
    char *memory = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void side_stack_run(void (*work)(void *context), void *context) {
    size_t i = 0;
    while (i < STACKS && __atomic_exchange_n(&stacks[i].is_taken, true, __ATOMIC_ACQUIRE))
        i++;
    if (i < STACKS && !stacks[i].memory)
        stacks[i].memory = map_stack();
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    if (i < STACKS && stacks[i].memory)
        side_stack_call(context, work, stacks[i].memory + STACK_BYTES);
    else
        work(context);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (i < STACKS)
        __atomic_store_n(&stacks[i].is_taken, false, __ATOMIC_RELEASE);
}

void side_stack_reset(void) {
    for (size_t i = 0; i < STACKS; i++)
        stacks[i].is_taken = false;
}
