// Access tracking (common/abi/access.h). The compiler reports for the operands of a primitive; one
// that looks deeper, as compare does, reports the blocks that it reads there.
#pragma once
#include "common/abi/access.h"
#include "common/base/macros.h"
#include <caml/mlvalues.h>

// Each byte counts the watched blocks whose addresses lead to it.
extern uint8_t cria_access_filter[ACCESS_FILTER_BYTES];

// NULL unless accesses are tracked. It never collects, and cuts the bytes down to the block's. For
// a Bigarray, they are those of its data.
extern void (*access_hook)(value block, size_t offset, size_t bytes, unsigned count, bool is_write);

// For a block whose byte of the filter is not 0. Native code reaches the second by cria_touch.
void access_report(value block, value index, uint32_t packed_manner);
void access_report_touched(void);

static inline uint8_t *access_filter_of(value block) {
    return &cria_access_filter[((uintptr_t)block >> ACCESS_FILTER_SHIFT) % ACCESS_FILTER_BYTES];
}

static inline void access_part(value block, size_t offset, size_t bytes, bool is_write) {
    if (UNLIKELY(access_hook) && *access_filter_of(block))
        access_hook(block, offset, bytes, 1, is_write);
}

static inline void access_read(value block) {
    access_part(block, 0, SIZE_MAX, false);
}
