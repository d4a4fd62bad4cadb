// Threads, and the runtime lock under which those of a domain take turns. The lock costs nothing
// until a second thread exists. It is handed over in order of arrival, in blocking sections and at
// safe points.
#pragma once
#include "runtime/core/domain.h"
#include "runtime/core/table.h"
#include <caml/memory.h>
#include <pthread.h>

typedef TABLE(uint32_t) Sites;

// The values that a thread keeps alive.
enum {
    THREAD_LAST_EXCEPTION, // the one that `backtrace` belongs to
    THREAD_DESCRIPTOR,     // its Thread.t
    THREAD_WORK,           // until it starts: its function, and the one that hears if that raises
    THREAD_LATCH,          // of the domain that it was started for
    THREAD_VALUE_COUNT,
};

struct Thread {
    struct Fiber *fiber; // the engine's: the stack of its youngest OCaml frames
    Thread *next;        // in `thread_list`
    uint32_t number;     // 0 for the first
    Domain *domain;

    // Its part of the mutator state, valid while it is parked.
    void *handler, *last_note, *c_stack;
    uintptr_t stack_floor;
    value *exit_stack, *saved_registers;
    struct caml_root_group *local_roots;

    struct caml_root_group *entry_roots; // the local roots when C last called OCaml
    unsigned entry_count;                // of its calls from C to OCaml that are under way
    uintptr_t c_stack_limit;             // 0 until those nest deeply
    void *signal_stack;
    value values[THREAD_VALUE_COUNT];

    Sites backtrace;                // entries, and then the sites of frames
    size_t backtrace_entry_count;   // at most; stubs may empty the table
    Sites listed, sampled, entries; // scratch, for a stack that is being listed
    Sites call_stack;               // outermost first, as of the tracer's last sample
    bool in_sampling_callback;      // so profilers written in OCaml do not see its allocations
    struct Sample *first_birth, *last_birth; // its allocations whose callbacks are due
    void (*before_raise)(void);              // lets go of what the running primitive holds, or NULL

    Thread *next_waiter;
    pthread_cond_t turn;
};

// Every thread that has OCaml frames, of any domain. Reading it needs the world stopped.
extern Thread *thread_list;

// Called with the lock, whenever that has passed to another thread.
extern void (*thread_switch_hook)(void);

void thread_init(Thread *thread);
void thread_destroy(Thread *thread);

// A system thread calls these itself, before it first runs OCaml code and after it last has.
void thread_open_signal_stack(Thread *thread);
void thread_close_signal_stack(Thread *thread);

// Whether the calling thread's own stack has room for another call from C to OCaml.
bool thread_may_enter(Thread *thread);

// These two need the lock.
void thread_enlist(Thread *thread);
void thread_delist(Thread *thread);

// Waits, in a blocking section, until the caller is the only thread of its domain.
void thread_outlive_others(void);

// Makes the calling system thread the first one, which has the lock.
void thread_become_first(Thread *thread);

// The holder calls this before it starts another system thread that will take the lock.
void thread_share_lock(void);
bool thread_lock_is_shared(void);

// An urgent thread goes first, and has the holder yield at its next safe point.
void thread_acquire(Thread *thread, bool urgent);
void thread_release(void);

// Lets the threads that wait have their turn.
void thread_yield(void);

// The calling system thread's, or NULL if it has never had the lock. Needs no lock.
Thread *thread_self(void);
void thread_forget_self(void);
bool thread_has_lock(void);

// The next `number`, also for a thread of C's that is never enlisted. Needs no lock.
uint32_t thread_take_number(void);

// Copies the calling thread's part of the mutator state to it, where stack walks look.
void thread_park(void);
