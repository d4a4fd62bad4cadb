// Domains. The runtime's state is of three kinds: the process's, which lies in the files that use
// it; a domain's, which is here; and a thread's (thread.h).
#pragma once
#include "runtime/core/mutator.h"

typedef struct Domain {
    Mutator mutator;             // first, for domain_self
    struct DomainStacks *stacks; // the engine's
} Domain;

extern Domain first_domain;

static inline Domain *domain_self(void) {
    return (Domain *)this_mutator;
}
