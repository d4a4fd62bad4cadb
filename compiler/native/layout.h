// The order in which a target emits the blocks of a function, once it has its registers.
#pragma once
#include "compiler/flow/flow.h"

// The hot blocks, then the cold ones, without those that only jump on. A block is followed by a
// successor where it can be. Those of a loop that go round again only by a cold path follow the
// rest of it.
BlockVec layout_blocks(const FlowFunction *function);

// The block that is emitted for the successor of `block` at `index`.
Block *layout_target(const Block *block, uint32_t index);

// Whether a jump to `target` had better be a copy of it: a short return, or the short test or
// dispatch at the head of a loop.
bool layout_copies(const Block *from, const Block *target);
