// Access tracking, for primitives: one that reads or writes the contents of a block says so.
// Filling a block that it has just made is no access.
#pragma once
#include "common/abi/access.h"
#include "common/base/macros.h"
#include <caml/mlvalues.h>

// Each byte counts the watched blocks whose addresses lead to it.
extern uint8_t cria_access_filter[ACCESS_FILTER_BYTES];

// NULL unless accesses are tracked. It never collects.
extern void (*access_hook)(value block, size_t offset, size_t bytes, bool is_write);

static inline uint8_t *access_filter_of(value block) {
    return &cria_access_filter[((uintptr_t)block >> ACCESS_FILTER_SHIFT) % ACCESS_FILTER_BYTES];
}

// For a Bigarray, the offset is in its data.
static inline void access_read(value block, size_t offset, size_t bytes) {
    if (UNLIKELY(access_hook) && *access_filter_of(block))
        access_hook(block, offset, bytes, false);
}

static inline void access_write(value block, size_t offset, size_t bytes) {
    if (UNLIKELY(access_hook) && *access_filter_of(block))
        access_hook(block, offset, bytes, true);
}

static inline void access_read_whole(value block) {
    if (UNLIKELY(access_hook))
        access_read(block, 0, Bosize_val(block));
}

// For an engine, with the word that common/abi/access.h describes.
void access_note(value block, uintnat access);
