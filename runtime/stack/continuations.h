// Effects, as switches from one fiber to another. CamlinternalEffect builds handlers on them.
//
// A continuation is a block of Cont_tag whose first field is its outermost fiber, made to look like
// an integer. The collector treats the frames as the block's contents:
//  - Those that have run since the last minor collection are roots of the next.
//  - Marking shades them when it reaches the block, or else when they are resumed, since they may
//    then drop what the snapshot has to keep.
//  - Those that a whole marking has not seen are freed.
#pragma once
#include "runtime/stack/fiber.h"

// The engine's functions.
void continuation_scan(value continuation, RootVisitor *visit, FrameVisitor *enter);
size_t continuation_mark(value continuation);
void continuations_scan_young(Domain *domain, RootVisitor *visit);
void continuations_scan_all(RootVisitor *visit);
void continuations_free_dropped(void);

// Frees the running fiber, which is a handler's, and goes back to its parent.
void continuation_finish(Mutator *mutator);
