#include "common/abi/bytecode.h"

#include "common/base/hash.h"

#include <string.h>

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
            lanes[i] = hash_add(lanes[i], words[i]);
    }
    return hash_add(hash_add(hash_add(lanes[0], lanes[1]), lanes[2]), lanes[3]);
}
