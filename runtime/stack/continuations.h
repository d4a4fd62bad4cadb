// Continuations, as frames copied to the heap. CamlinternalEffect builds handlers on them.
//
// Frames are a list of chunks, youngest first, that ends in (). A chunk is an ordinary block,
// [next chunk, image, live values...], whose image is an abstract block with the words of a few
// frames. So the collector needs no special case. Resuming copies back one chunk, and the next only
// when that returns, so a switch costs what has run since the last, however deep the stack.
#pragma once
#include "runtime/stack/entry.h"

// Appends their sites, innermost first, until `sites` has `limit` of them.
void continuation_list_sites(value frames, Sites *sites, size_t limit);
