#include "runtime/core/access.h"

uint8_t cria_access_filter[ACCESS_FILTER_BYTES];
void (*access_hook)(value block, size_t offset, size_t bytes, bool is_write);

value cria_note_access(value block, value offset, value length, value manner) {
    size_t unit = Unsigned_long_val(manner) / ACCESS_UNIT;
    size_t bytes = unit ? unit * Unsigned_long_val(length) : SIZE_MAX;
    access_hook(block, unit * Unsigned_long_val(offset), bytes, Long_val(manner) & ACCESS_WRITES);
    return Val_unit;
}
