// What `cria profile` and the preloaded library agree on. Both come from one build, so none of this
// is a stable format.
//
// They share one mapped file: a *board*, and then a *channel* for each traced process. A process
// posts events to its channel's ring, and `cria` does the rest: it writes the trace, keeps the
// clock, and looks at the process from outside. So the process holds no descriptor, needs no rights
// once it has started, and loses nothing however it ends.
#pragma once
#include "common/malloc/mapping_calls.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PRELOAD_LIBRARY "cria-preload.so"
#define PRELOAD_BOARD "CRIA_PRELOAD" // the environment variable that has the file's path

// A descendant built with AddressSanitizer would otherwise refuse to start behind another library.
#define PRELOAD_ASAN_OPTION "verify_asan_link_order=0"

enum {
    LARGEST_PAGE = 1 << 16,
    BOARD_BYTES = LARGEST_PAGE,
    RING_BYTES = 1 << 18,
    CHANNEL_BYTES = LARGEST_PAGE + RING_BYTES,
    MOST_CHANNELS = 1 << 15,
    MOST_FRAMES = 256,
    MOST_HOOKS = 256,
    MOST_EVENT_BYTES = PATH_MAX + 256,
};

typedef struct {
    pthread_mutex_t presence; // robust, and held by `cria` for as long as it listens
    uint32_t bell;            // a futex that `cria` sleeps on
    uint32_t channel_count;   // that the file has room for; a futex
    bool cannot_grow;
    bool follows;         // descendants are traced too
    bool has_untraced;    // a descendant was not
    bool has_own_tracers; // one was a program of Cria's
    pid_t first_pid;
    double rate;
    char rate_text[64];
    char folder[PATH_MAX]; // a program of Cria's writes its own trace, to FOLDER/PID
    bool is_taken[MOST_CHANNELS];
} Board;

// An entry point of an allocator that the interposer cannot stand in for.
typedef enum {
    HOOK_ALLOCATE,
    HOOK_REALLOCATE,
    HOOK_RESIZE,    // in place, as xallocx does
    HOOK_STORE,     // the new block, through the first argument
    HOOK_DUPLICATE, // a string
    HOOK_FREE,
    HOOK_FREE_HEAP,  // one of mimalloc's, with all its blocks
    HOOK_VISIT_HEAP, // left as it is, for HOOK_FREE_HEAP to call
} HookVerb;

// Arguments count from 0.
typedef struct {
    uint8_t verb;
    uint8_t size_at;
    bool has_count;   // the argument after the size multiplies it
    uint8_t block_at; // the old block, for HOOK_REALLOCATE
    bool may_throw;
} HookShape;

typedef struct {
    uintptr_t address; // in the module's own terms
    uint32_t length;
    HookShape shape;
} HookRequest;

typedef struct {
    _Alignas(64) uint32_t head; // bytes that threads have claimed, ever
    _Alignas(64) uint32_t tail; // bytes that `cria` has dealt with and zeroed; a futex
    bool is_awaited;
    uint32_t hook_count; // the answer to EVENT_FIND_HOOKS
    HookRequest hooks[MOST_HOOKS];
    _Alignas(64) uint8_t ring[RING_BYTES];
} Channel;

_Static_assert(sizeof(Board) <= BOARD_BYTES && sizeof(Channel) <= CHANNEL_BYTES, "they must fit");

typedef enum {
    EVENT_UNFINISHED, // a thread is writing it
    EVENT_HELLO,      // with the program's name
    EVENT_MODULE,     // with its name, before any stack that goes through it
    EVENT_FORGET_MODULES,
    EVENT_FIND_HOOKS, // in the module that has an address
    EVENT_NO_HOOKS,   // likewise, with the reason
    EVENT_NO_HEAP_VISITOR,
    EVENT_NO_UNWINDER,
    EVENT_OWN_TABLE, // where the library now keeps its live samples, as a module
    EVENT_ALLOCATED, // with a stack: return addresses, innermost first
    EVENT_FREED,
    EVENT_MAPPING, // with a stack, if it makes one
    EVENT_THREAD,  // with the stack that made it, unless the thread speaks for itself
    EVENT_LOADED,  // a module, with the stack of its dlopen
    EVENT_EXEC,    // with the new program's name
    EVENT_EXEC_FAILED,
    EVENT_EXIT,
} EventKind;

typedef struct {
    uint32_t length; // with what follows, which pads it to a multiple of 8
    uint32_t kind;
    uint64_t time; // microseconds of CLOCK_MONOTONIC
    uint32_t thread;
    union {
        struct {
            pid_t pid, parent;
            uintptr_t executable; // an address in it
            bool is_fork, has_sanitizer;
        } hello;
        struct {
            uintptr_t start, end, base;
        } module;
        struct {
            uintptr_t address;
            bool has_malloc; // the one that the interposer passes calls on to
        } allocator;
        struct {
            uintptr_t address;
            size_t size;
            uint64_t samples;
        } block;
        struct {
            pid_t thread_id;
            uintptr_t stack_pointer;      // the registers are saved above it
            uintptr_t own_start, own_end; // of the library, whose data has copies of registers
        } exit;
        MappingCall mapping;
        uintptr_t address; // for EVENT_THREAD, of its control block, at the top of its stack
    };
} Event;

static inline size_t channel_offset(uint32_t index) {
    return BOARD_BYTES + (size_t)index * CHANNEL_BYTES;
}

static inline uint64_t event_time_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

// Sleeps while the word is as it was seen, but for less than a second.
static inline void futex_wait(uint32_t *word, uint32_t seen, long milliseconds) {
    syscall(SYS_futex, word, FUTEX_WAIT, seen, &(struct timespec){0, milliseconds * 1000000});
}

static inline void futex_wake(uint32_t *word) {
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}
