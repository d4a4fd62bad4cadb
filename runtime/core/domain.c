#include "runtime/core/domain.h"
#include "runtime/core/process.h"
#include "runtime/core/world.h"
#include <string.h>

#define UNLOCKED                                                                                   \
    { .mutex = PTHREAD_MUTEX_INITIALIZER, .thread_ended = PTHREAD_COND_INITIALIZER }

Domain first_domain = {
    .values = {Val_unit, Val_unit}, .is_live = true, .status = DOMAIN_RUNNING, .lock = UNLOCKED};
_Thread_local Mutator *this_mutator = &first_domain.mutator;
unsigned domain_count = 1;

Domain *domain_find_unused(void) {
    CAMLassert(world_is_stopped());
    if (domain_count >= cria_process.settings.most_domains)
        return NULL;
    Domain *last = &first_domain;
    for (; last->next; last = last->next)
        if (!last->next->is_live)
            return last->next;
    Domain *domain = aligned_alloc(_Alignof(Domain), sizeof *domain);
    if (!domain)
        return NULL;
    *domain = (Domain){.index = last->index + 1, .lock = UNLOCKED};
    sem_init(&domain->bell, 0, 0);
    last->next = domain;
    return domain;
}

void domain_begin(Domain *domain) {
    static intnat last_id;
    memcpy(domain->values, domain_self()->values, sizeof domain->values);
    domain->mutator.backtrace_active = this_mutator->backtrace_active;
    domain->id = ++last_id;
    domain->is_live = true;
    domain_count++;
}

void domain_end(Domain *domain) {
    CAMLassert(world_is_stopped() && domain != &first_domain);
    domain->is_live = false;
    domain_count--;
}
