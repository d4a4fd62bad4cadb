#include "runtime/core/access.h"

uint8_t cria_access_filter[ACCESS_FILTER_BYTES];
void (*access_hook)(value block, size_t offset, size_t bytes, bool is_write);

void access_note(value block, uintnat access) {
    size_t width = access % (1U << ACCESS_OFFSET_SHIFT) >> ACCESS_WIDTH_SHIFT;
    access_hook(block, access >> ACCESS_OFFSET_SHIFT, width, access & 1);
}
