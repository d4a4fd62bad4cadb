// Hashing of words by multiplication. The checksum of compiled files is built on this, so a change
// here needs new versions of their formats.
#pragma once
#include "common/base/macros.h"

// A bijection whose high bits depend on all of the word. The factor is 2^64 over the golden ratio.
static inline uint64_t hash_scramble(uint64_t word) {
    return word * UINT64_C(0x9E3779B97F4A7C15);
}

// Where a key belongs in a table whose capacity is a power of two.
static inline size_t hash_home(uint64_t key, size_t capacity) {
    return (size_t)(hash_scramble(key) >> 32) & (capacity - 1);
}

// One more word of a key. It is a bijection of each argument, so a change to any one word shows.
static inline uint64_t hash_add(uint64_t hash, uint64_t word) {
    hash = hash_scramble(hash ^ word);
    return hash ^ hash >> 32;
}
