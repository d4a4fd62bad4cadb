// The collector as the engines and the allocator see it: it decides what work is due, and sets the
// limit that brings the mutator back for more.
#pragma once
#include "runtime/gc/observer.h"

void collector_init(void);

// These need the world stopped, and may collect. The first is false if there is no memory.
bool collector_add_domain(Domain *domain);
void collector_remove_domain(Domain *domain);

// world_resume, for a caller that has collected.
void collector_resume(void);

// Does the work that is due, and leaves room for `words` in the minor heap. Runs no OCaml code.
// Call collector_set_limits afterwards, once the words are taken.
void collector_step(size_t words);
void collector_set_limits(void);

// Whether allocation outside the minor heap has made work due.
bool collector_has_work(void);

// Frees every block that is unreachable now.
void collector_collect_all(void);

// The same, then moves blocks together and gives the free memory back.
void collector_compact(void);

// An engine's slow paths. They run pending actions, so they may collect, switch threads and raise.
void collector_poll(void);

// On return, the allocation pointer is bumped for the group.
void collector_allocate_group(const FrameBlock *blocks, size_t count, size_t words);
