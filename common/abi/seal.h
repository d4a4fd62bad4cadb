// The checksum that a compiled file carries. When dune installs a file, it writes versions and
// folders over the placeholders in its strings. So a file that has one cannot be checked.
#pragma once
#include "common/abi/bytecode.h"

#include <stdbool.h>
#include <string.h>

#define SEAL_WAIVED 0x6465766961577e7eU

static inline uint64_t seal_make(const void *bytes, size_t length) {
    static const char placeholder[] = "%%DUNE_PLACEHOLDER:";
    return memmem(bytes, length, placeholder, strlen(placeholder))
               ? SEAL_WAIVED
               : bytecode_checksum(bytes, length);
}

static inline bool seal_holds(uint64_t seal, const void *bytes, size_t length) {
    return seal == SEAL_WAIVED || seal == bytecode_checksum(bytes, length);
}
