#include "runtime/core/access.h"

#include "runtime/core/mutator.h"

uint8_t cria_access_filter[ACCESS_FILTER_BYTES];
void (*access_hook)(value block, size_t offset, size_t bytes, unsigned count, bool is_write);

void access_report(value block, value index, uint32_t packed_manner) {
    AccessManner manner = access_unpack(packed_manner);
    size_t start = manner.start + (manner.has_index ? Unsigned_long_val(index) : 0);
    size_t bytes = manner.unit ? (size_t)manner.unit * manner.length : SIZE_MAX;
    access_hook(block, manner.unit * start, bytes, manner.count, manner.is_write);
}

void access_report_touched(void) {
    const value *touched = this_mutator->touched;
    access_report(touched[TOUCHED_BLOCK], touched[TOUCHED_INDEX],
                  (uint32_t)touched[TOUCHED_MANNER]);
}

value cria_note_access(value block, value offset, value length, value packed_manner) {
    AccessManner manner = access_unpack((uint32_t)Long_val(packed_manner));
    access_part(block, manner.unit * Unsigned_long_val(offset),
                manner.unit * Unsigned_long_val(length), manner.is_write);
    return Val_unit;
}
