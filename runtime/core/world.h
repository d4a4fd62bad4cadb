// What keeps domains out of each other's way. Until a second one starts, none of it does anything.
//
// The process's state is changed under the world's lock, or with the world stopped. Nothing that
// holds that lock reaches a safe point, blocks or raises. So while the world is stopped nobody
// holds it, and the domain that stopped the world need not take it.
#pragma once
#include "runtime/core/domain.h"

// Set for good, just before a second domain starts.
extern bool world_is_parallel;
void world_become_parallel(void);

// For the one thread of a copy of the process, which was made with the world stopped.
void world_become_copy(void);

// Those that the process may run on.
unsigned world_count_processors(void);

void world_take_lock(void);
void world_give_lock(void);

// The lock is recursive, and needs the lock of a domain.
static inline void world_lock(void) {
    if (UNLIKELY(world_is_parallel))
        world_take_lock();
}

static inline void world_unlock(void) {
    if (UNLIKELY(world_is_parallel))
        world_give_lock();
}

// Waits until every other domain is at a safe point or in a blocking section, and keeps them there.
// The caller is at a safe point too, since another domain may stop the world first and collect.
// Calls nest. Until the last world_resume, the caller runs no OCaml code and does not raise.
void world_stop(void);
void world_resume(void);

// The same, except that it gives up once it has had to let another domain go first.
bool world_try_stop(void);

// Whether the caller has the whole process to itself.
bool world_is_stopped(void);

// With the world stopped, these call a function once as each domain: that is, with `this_mutator`
// pointing at it. The first makes the calls one after another. The second has paused domains make
// some of them at the same time, so no call may wait for another to start.
void world_as_each(void (*function)(void));
void world_share(void (*function)(void));
void world_as(Domain *domain, void (*function)(void));

// How many processors may join the caller's in world_share.
unsigned world_count_helpers(void);

// For thread.c: the caller's domain starts or stops running. The first waits for the world.
void world_enter(void);
void world_leave(void);

// A counter that any domain may add to, and read at any time.
static inline void world_count(uint64_t *counter, uint64_t amount) {
    if (UNLIKELY(world_is_parallel))
        __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
    else
        *counter += amount;
}

// For a word that another domain may use at the same moment, where either order is right.
#define RACY_LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define RACY_STORE(place, content) __atomic_store_n(&(place), content, __ATOMIC_RELAXED)

// How many times it is worth going round a loop that waits for another domain.
unsigned world_patience(void);

// Tells the processor that this is a loop that waits.
static inline void world_relax(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("yield");
#endif
}
