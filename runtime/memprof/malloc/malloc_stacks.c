#include "runtime/memprof/malloc/malloc_stacks.h"
#include "common/malloc/interposer.h"
#include "runtime/core/engine.h"
#include "runtime/core/process.h"
#include "runtime/memprof/malloc/c_frames.h"
#include <dlfcn.h>
#include <link.h>
#include <string.h>

#pragma weak interposer_is_whole
#pragma weak interposer_next_malloc

enum { MOST_STEPS = 4096 };

typedef struct {
    MallocStack *stack;
    uintptr_t caller;
    unsigned steps;
    bool has_caller, has_user_frame;
    bool is_in_runtime; // the frames from here on are not kept
} Search;

bool malloc_stack_is_in_c_heap(uintptr_t address) {
    extern const char start[] __asm__("__start_cria_c_heap"), end[] __asm__("__stop_cria_c_heap");
    return address > (uintptr_t)start && address <= (uintptr_t)end;
}

// The linker lays code out in the order of its files: the program's, the interposer, the runtime.
static bool is_runtime(uintptr_t address) {
    return address > (uintptr_t)interposer_is_whole && c_frames_is_in_executable(address) &&
           !malloc_stack_is_in_c_heap(address);
}

static bool is_in_library(uintptr_t address, const char *name_start) {
    struct dl_find_object found;
    return !c_frames_is_in_executable(address) && c_frames_find_object(address, &found) &&
           strncmp(basename(found.dlfo_link_map->l_name), name_start, strlen(name_start)) == 0;
}

// Code that allocates only for its caller.
static bool is_plumbing(uintptr_t address) {
    return malloc_stack_is_in_c_heap(address) || is_in_library(address, "libc.so") ||
           is_in_library(address, "ld-linux");
}

bool malloc_stack_may_map(void *caller) {
    struct dl_find_object own, allocator;
    return !is_runtime((uintptr_t)caller) &&
           !(c_frames_find_object((uintptr_t)caller, &own) &&
             c_frames_find_object(interposer_next_malloc(), &allocator) &&
             own.dlfo_link_map == allocator.dlfo_link_map);
}

static bool is_bytecode(void) {
    return !c_frames_is_in_executable((uintptr_t)cria_process.program->start);
}

static bool visit_frame(uintptr_t address, uintptr_t stack_pointer, void *context) {
    Search *search = context;
    MallocStack *stack = search->stack;
    search->has_caller |= address == search->caller;
    if (!search->has_caller)
        return true;
    if (c_frames_is_ocaml(address)) {
        stack->call = address;
        stack->frame = (value *)stack_pointer;
        return false;
    }
    search->is_in_runtime |= is_runtime(address);
    if (search->is_in_runtime)
        return search->has_user_frame && !is_bytecode() && ++search->steps < MOST_STEPS;
    search->has_user_frame = search->has_user_frame || !is_plumbing(address);
    if (stack->count < MALLOC_MAX_C_FRAMES)
        stack->addresses[stack->count++] = address;
    return ++search->steps < MOST_STEPS;
}

static bool has_descriptor(uintptr_t address) {
    const Program *program = cria_process.program;
    return frame_tables_find(program->frame_tables, program->frame_table_count,
                             (const void *)address);
}

// Native code does not note its frame for a [@@noalloc] call, so the noted one is walked only if
// the unwinder has met OCaml code. That has no descriptor where a target moves the stack pointer
// for a noted call.
static void find_ocaml_frame(MallocStack *stack) {
    const Thread *thread = thread_self();
    bool has_lock = thread_has_lock();
    if (has_lock && stack->frame && has_descriptor(stack->call))
        return;
    value *noted = has_lock ? this_mutator->exit_stack : thread ? thread->exit_stack : NULL;
    stack->call = noted ? (uintptr_t)noted[-1] : 0;
    stack->frame = stack->frame || !has_lock || is_bytecode() ? noted : NULL;
}

bool malloc_stack_find(MallocStack *stack, void *caller) {
    Search search = {.stack = stack, .caller = (uintptr_t)caller};
#ifdef __arm__
    search.caller &= ~(uintptr_t)1; // the mark of Thumb code
#endif
    // The unwinder allocates with its own lock held.
    if (is_runtime(search.caller) || is_in_library(search.caller, "libgcc_s.so"))
        return false;
    stack->count = 0;
    stack->frame = NULL;
    c_frames_unwind(visit_frame, &search);
    if (!search.has_caller)
        stack->addresses[stack->count++] = search.caller;
    if (search.is_in_runtime && !search.has_user_frame)
        return false;
    find_ocaml_frame(stack);
    return true;
}

// A walk starts from the word under the frame, which on some targets is the C function's.
Sites malloc_stack_sites(const MallocStack *stack) {
    Sites sites = {0};
    value *exit_stack = this_mutator->exit_stack, under = stack->frame[-1];
    this_mutator->exit_stack = stack->frame;
    stack->frame[-1] = (value)stack->call;
    cria_engine->list_sites(&sites, MALLOC_MAX_SITES, false);
    stack->frame[-1] = under;
    this_mutator->exit_stack = exit_stack;
    thread_park();
    return sites;
}

static Sites gathered;

static void pass_over(value *root CAMLunused) {}

static void gather(uint32_t site) {
    if (site != 0 && gathered.count < MALLOC_MAX_SITES)
        TABLE_PUSH(gathered, site);
}

Sites malloc_stack_sites_of(Thread *thread) {
    gathered = (Sites){0};
    if (thread == this_mutator->thread)
        cria_engine->list_sites(&gathered, MALLOC_MAX_SITES, false);
    else
        cria_engine->scan_stack(thread, ROOTS_ALL, pass_over, gather);
    return gathered;
}
