// Runs of words, with no barrier. Most are a few words long, where a call to the C library, or a
// loop that the processor must guess the length of, costs more than the work.
#pragma once
#include "runtime/core/world.h"
#include <caml/mlvalues.h>
#include <string.h>

typedef value WordPair __attribute__((vector_size(2 * sizeof(value)), aligned(sizeof(value))));

static inline void words_fill(value *to, value content, size_t count) {
    WordPair pair = {content, content};
    if (UNLIKELY(count == 0))
        return;
    value *end = to + count;
    for (; end - to > 4; to += 4)
        *(WordPair *)to = *(WordPair *)(to + 2) = pair;
    // One to four are left. These stores cover them, and may overlap.
    size_t left = (size_t)(end - to);
    to[0] = to[(left - 1) / 2] = to[left / 2] = to[left - 1] = content;
}

// The two runs may overlap.
static inline void words_move(value *to, const value *from, size_t count) {
    if (count - 1 >= 4) {
        size_t bytes = Bsize_wsize(count);
        __asm__("" : "+r"(bytes)); // Knowing a bound, gcc would use the slow `rep movs`.
        memmove(to, from, bytes);
        return;
    }
    size_t second = (count - 1) / 2, third = count / 2, last = count - 1;
    value a = from[0], b = from[second], c = from[third], d = from[last];
    to[0] = a;
    to[second] = b;
    to[third] = c;
    to[last] = d;
}

// To a new block, from one that another domain may be storing in. The C library may copy by bytes,
// and so give half of a pointer.
static inline void words_copy(value *to, const value *from, size_t count) {
    if (LIKELY(!world_is_parallel)) {
        words_move(to, from, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        to[i] = RACY_LOAD(from[i]);
}
