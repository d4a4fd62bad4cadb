#include "profiler/preload/unwind.h"

#include "profiler/preload/channel.h"
#include "profiler/preload/rule_cache.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <ucontext.h>

enum {
    PAGE_SLOTS = 1024,
    SMALLEST_PAGE = 4096,
    LARGEST_GUESSED_FRAME = 1 << 20,
    MOST_STEPS = 2 * MOST_FRAMES,
    LENT_STACKS = 128,
};

typedef struct {
    uintptr_t ip, sp, fp;
    uintptr_t readable_page;
    bool has_guessed; // so the registers may be anything
    unsigned steps;
    Stack *stack;
} Walk;

static RuleCache rules; // only the holder of the learner's lock changes it
static uintptr_t readable_pages[PAGE_SLOTS];
static uintptr_t own_start, own_end;
static bool is_loaded;

static struct {
    bool is_lent[LENT_STACKS];
    Stack stacks[LENT_STACKS];
} pool;

// For learning rules. Its holder has its signals blocked, and waits for nothing but `cria`.
static struct {
    pthread_mutex_t lock;
    ucontext_t program, own;
    Walk *walk;
    _Alignas(16) char stack[FRAME_RULES_STACK_BYTES];
} learner; // zeros are an unlocked mutex, and keep the stack out of the file

// A module is announced when a rule in it is learnt, so the two are forgotten together.
static void forget_rules(void) {
    rule_cache_clear(&rules);
    modules_forget();
}

// Walking

static bool load(Walk *walk, uintptr_t address, uintptr_t *word) {
    uintptr_t page = address / SMALLEST_PAGE, *slot = &readable_pages[page % PAGE_SLOTS];
    if (address % sizeof *word || page == 0)
        return false;
    if (UNLIKELY(page != walk->readable_page)) {
        bool is_known = !walk->has_guessed && __atomic_load_n(slot, __ATOMIC_RELAXED) == page;
        if (!is_known && !address_is_readable(address))
            return false;
        if (!is_known && !walk->has_guessed)
            __atomic_store_n(slot, page, __ATOMIC_RELAXED);
        walk->readable_page = page;
    }
    *word = *(const uintptr_t *)address;
    return true;
}

static uintptr_t without_signature(uintptr_t return_address) {
#ifdef __aarch64__
    return_address &= ((uintptr_t)1 << 48) - 1;
#endif
    return return_address;
}

static inline bool step(Walk *walk, FrameRule rule) {
    if (rule.sp_base == BASE_NONE || (rule.is_guess && walk->fp - walk->sp > LARGEST_GUESSED_FRAME))
        return false;
    walk->has_guessed |= rule.is_guess;
    uintptr_t sp = (rule.sp_base == BASE_SP ? walk->sp : walk->fp) + (uintptr_t)rule.sp_offset;
    // Only a signal's frame, which loads it, may lead to another stack.
    if (rule.sp_is_loaded ? !load(walk, sp, &sp) : sp <= walk->sp)
        return false;
    const uintptr_t bases[] = {[BASE_SP] = walk->sp, [BASE_FP] = walk->fp, [BASE_CALLER_SP] = sp};
    if (!load(walk, bases[rule.ip_base] + (uintptr_t)rule.ip_offset, &walk->ip) ||
        (rule.fp_base && !load(walk, bases[rule.fp_base] + (uintptr_t)rule.fp_offset, &walk->fp)))
        return false;
    walk->ip = without_signature(walk->ip);
    walk->sp = sp;
    return walk->ip >= SMALLEST_PAGE;
}

// False if it stops at a frame whose rule is not in the cache.
static bool walk_on(Walk *shared) {
    Walk walk = *shared;
    Stack *stack = walk.stack;
    FrameRule rule;
    do {
        if (!rule_cache_find(&rules, walk.ip, &rule)) {
            *shared = walk;
            return false;
        }
        if (walk.ip - own_start >= own_end - own_start)
            stack->addresses[stack->depth++] = walk.ip;
    } while (stack->depth < MOST_FRAMES && ++walk.steps < MOST_STEPS && step(&walk, rule));
    return true;
}

// Learning

static void learn_and_walk(void) {
    Walk *walk = learner.walk;
    while (!walk_on(walk)) {
        Module module;
        bool is_in_module = module_find(walk->ip - 1, &module);
        if (is_in_module)
            module_announce(&module);
        rule_cache_add(&rules, walk->ip, frame_rule_of(walk->ip, is_in_module ? &module : NULL));
    }
}

static void announce_caller(void) {
    Module module;
    if (module_find(learner.walk->stack->addresses[0] - 1, &module))
        module_announce(&module);
}

static void forget_if_changed(void) {
    if (!modules_have_changed())
        return;
    forget_rules();
    channel_post(&(Event){.kind = EVENT_FORGET_MODULES}, NULL, 0);
}

// The thread may be on a coroutine's small stack. No handler may run on the other, nor stop the
// thread there for a collector that then maps memory.
__attribute__((noinline)) static void run_as_learner(void (*work)(void), Walk *walk) {
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    pthread_mutex_lock(&learner.lock);
    if (!learner.own.uc_link)
        getcontext(&learner.own);
    learner.walk = walk;
    learner.own.uc_stack = (stack_t){.ss_sp = learner.stack, .ss_size = sizeof learner.stack};
    learner.own.uc_link = &learner.program;
    makecontext(&learner.own, work, 0);
    swapcontext(&learner.program, &learner.own);
    pthread_mutex_unlock(&learner.lock);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

bool unwind_load(void) {
    Module own;
    if (!module_find((uintptr_t)unwind_load, &own) || !frame_rules_load())
        return false;
    own_start = own.start;
    own_end = own.end;
    __atomic_store_n(&is_loaded, true, __ATOMIC_RELEASE);
    return true;
}

void unwind_check_modules(void) {
    run_as_learner(forget_if_changed, NULL);
}

void unwind_restart(void) {
    if (pthread_mutex_trylock(&learner.lock) != 0)
        frame_rules_recover();
    pthread_mutex_init(&learner.lock, NULL);
    memset(pool.is_lent, 0, sizeof pool.is_lent);
    forget_rules();
}

// Stacks

static Stack *borrow_stack(void) {
    for (;; sched_yield())
        for (size_t i = 0; i < LENT_STACKS; i++)
            if (!__atomic_exchange_n(&pool.is_lent[i], true, __ATOMIC_ACQUIRE))
                return &pool.stacks[i];
}

void unwind_release(Stack *stack) {
    __atomic_store_n(&pool.is_lent[stack - pool.stacks], false, __ATOMIC_RELEASE);
}

// The walk starts from the frame of this function's caller.
__attribute__((noinline)) Stack *unwind_stack(void *caller) {
    Walk walk = {.ip = without_signature((uintptr_t)__builtin_return_address(0)),
                 .sp = (uintptr_t)__builtin_dwarf_cfa(),
                 .fp = *(const uintptr_t *)__builtin_frame_address(0),
                 .stack = borrow_stack()};
    walk.stack->depth = 0;
    if (__atomic_load_n(&is_loaded, __ATOMIC_ACQUIRE) && !walk_on(&walk))
        run_as_learner(learn_and_walk, &walk);
    if (walk.stack->depth == 0) {
        walk.stack->addresses[walk.stack->depth++] = without_signature((uintptr_t)caller);
        run_as_learner(announce_caller, &walk);
    }
    return walk.stack;
}
