#include "runtime/memprof/retainers/nearness.h"
#include <string.h>

// A stretch fits in the cache, and so does the place in `sorted` of each bin.
enum { STRETCH_BYTES = 256 << 10, BINS = 8192 };

static size_t bin_of(value block) {
    return (uintptr_t)block / STRETCH_BYTES % BINS;
}

size_t nearness_sort(const value *fields, size_t count, value *sorted) {
    static size_t places[BINS];
    memset(places, 0, sizeof places);
    for (size_t i = 0; i < count; i++)
        places[bin_of(fields[i])] += Is_block(fields[i]);
    size_t total = 0;
    for (size_t bin = 0; bin < BINS; bin++) {
        total += places[bin];
        places[bin] = total - places[bin];
    }
    for (size_t i = 0; i < count; i++)
        if (Is_block(fields[i]))
            sorted[places[bin_of(fields[i])]++] = fields[i];
    return total;
}
