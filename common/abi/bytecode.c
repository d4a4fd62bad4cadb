#include "common/abi/bytecode.h"

#include <string.h>

// Each step is a bijection of the state, so a change to any one word always shows.
static uint64_t mix(uint64_t state, uint64_t word) {
    state = (state ^ word) * 0x9E3779B97F4A7C15U;
    return state ^ state >> 32;
}

uint64_t bytecode_checksum(const void *bytes, size_t length) {
    enum { LANES = 4, STRIDE = LANES * sizeof(uint64_t) };
    uint64_t lanes[LANES] = {length};
    for (size_t done = 0; done < length; done += STRIDE) {
        uint64_t words[LANES] = {0};
        if (length - done >= STRIDE)
            memcpy(words, (const char *)bytes + done, STRIDE);
        else
            memcpy(words, (const char *)bytes + done, length - done);
        for (int i = 0; i < LANES; i++)
            lanes[i] = mix(lanes[i], words[i]);
    }
    return mix(mix(mix(lanes[0], lanes[1]), lanes[2]), lanes[3]);
}
