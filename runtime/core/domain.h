// Domains. The runtime's state is of three kinds: the process's, which lies in the files that use
// it and is guarded as world.h says; a domain's, which is here; and a thread's (thread.h).
//
// A domain's state belongs to the thread that holds its lock, and to whoever has stopped the world.
#pragma once
#include "runtime/core/mutator.h"
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

// The values that a domain keeps alive. It starts with those of its parent.
enum {
    DOMAIN_STORE,   // of Domain.DLS
    DOMAIN_PROFILE, // of Gc.Memprof, while that samples here
    DOMAIN_VALUE_COUNT,
};

// The runtime lock, under which a domain's threads take turns.
typedef struct {
    pthread_mutex_t mutex; // guards the rest
    Thread *holder, *first_waiter, *last_waiter;
    size_t thread_count;
    pthread_cond_t thread_ended;
} RuntimeLock;

typedef enum {
    DOMAIN_BLOCKED, // no thread holds its lock
    DOMAIN_RUNNING,
    DOMAIN_PAUSED, // at a safe point, because another has stopped the world
} DomainStatus;

// Its slice of the minor heap (gc/minor.h).
typedef struct {
    value *floor, *top; // of the part in use
    bool sizes_itself;
    uint64_t excess_promoted; // since it last grew: what a larger one might have spared
    bool is_requested;        // something other than a full slice calls for a collection
    uint64_t earlier_words, promoted_words, direct_words; // the last lay in the major heap at once
    uint64_t promoted_now;                                // by the collection in hand
} MinorSlice;

typedef struct Domain {
    Mutator mutator; // first, for domain_self
    MinorSlice minor;
    value values[DOMAIN_VALUE_COUNT];
    uint64_t unobserved_words; // see observer_skips

    // One that has ended is kept, for the next to start. So these links never change.
    struct Domain *_Atomic next;
    unsigned index;
    bool is_live;
    intnat id;

    _Alignas(64) atomic_uint actions; // those requested, a bit for each
    _Atomic DomainStatus status;
    void (*_Atomic job)(void); // to be called as it, by whichever paused domain comes first
    atomic_bool is_asleep;     // on `bell`, waiting for other domains
    sem_t bell;
    RuntimeLock lock;

    // Each is private to the files that define it.
    struct DomainStacks *stacks;
    struct SlotClaim *claims;
    struct BarrierLogs *logs;
    struct Crossings *crossings;
    struct DueFinalisers *finalisers;
    struct DomainSampling *sampling;
} Domain;

extern Domain first_domain;
extern unsigned domain_count; // of those that are live

static inline Domain *domain_self(void) {
    return (Domain *)this_mutator;
}

// Needs the world stopped, or one domain.
#define EACH_DOMAIN(domain)                                                                        \
    for (Domain *domain = &first_domain; domain; domain = domain->next)                            \
        if (domain->is_live)

// These need the world stopped. The first gives a domain that is not live, or NULL if there are too
// many or there is no memory; the second makes it live, as a child of the caller's.
Domain *domain_find_unused(void);
void domain_begin(Domain *domain);
void domain_end(Domain *domain);
