#include "runtime/core/table.h"
#include "runtime/prims/marshal/marshal.h"
#include <caml/custom.h>
#include <stdbool.h>
#include <string.h>

extern const char __executable_start[], etext[]; // from the linker

CodeRange marshal_code = {__executable_start, etext};

// Two threads may both work it out, and then write the same bytes.
static const CodeRange *with_digest(CodeRange *range) {
    if (!__atomic_load_n(&range->has_digest, __ATOMIC_ACQUIRE)) {
        caml_md5_block(range->digest, range->start, (uintnat)(range->end - range->start));
        __atomic_store_n(&range->has_digest, true, __ATOMIC_RELEASE);
    }
    return range;
}

static CodeRange *next_range(const CodeRange *range) {
    return __atomic_load_n(&range->next, __ATOMIC_ACQUIRE);
}

void marshal_add_code(const char *start, const char *end, uint64_t checksum) {
    CodeRange *range = table_zeroed(1, sizeof *range);
    *range = (CodeRange){start, end, .has_digest = true, .next = marshal_code.next};
    caml_md5_block(range->digest, &checksum, sizeof checksum);
    __atomic_store_n(&marshal_code.next, range, __ATOMIC_RELEASE);
}

const CodeRange *marshal_code_at(const char *address) {
    for (CodeRange *range = &marshal_code; range; range = next_range(range))
        if (address >= range->start && address < range->end)
            return with_digest(range);
    return NULL;
}

const CodeRange *marshal_code_with(const uint8_t *digest) {
    for (CodeRange *range = &marshal_code; range; range = next_range(range))
        if (memcmp(with_digest(range)->digest, digest, MD5_BYTES) == 0)
            return range;
    return NULL;
}

static void release(value owner) {
    memory_owner_take(owner, NULL);
}

value memory_owner(void) {
    static const struct custom_operations operations = {"_marshal", release};
    value owner = caml_alloc_custom(&operations, sizeof(void *), 0, 1);
    *memory_owner_slot(owner) = NULL;
    return owner;
}
