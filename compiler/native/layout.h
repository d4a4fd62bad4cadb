// The order in which a target emits the blocks of a function, once it has its registers.
#pragma once
#include "compiler/flow/flow.h"

// The hot blocks, then the cold ones, without those that only jump on.
BlockVec layout_blocks(const FlowFunction *function);

// The block that is emitted for the successor of `block` at `index`.
Block *layout_target(const Block *block, uint32_t index);

// Whether a jump back to `header` had better be a copy of it: it is a short test or dispatch, so
// the copy saves a jump on each trip.
bool layout_copies_header(const Block *from, const Block *header);
