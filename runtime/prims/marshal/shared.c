#include "runtime/prims/marshal/marshal.h"
#include <caml/custom.h>
#include <stdbool.h>

extern const char __executable_start[], etext[]; // from the linker

CodeRange marshal_code = {__executable_start, etext};

const uint8_t *marshal_code_digest(void) {
    static uint8_t digest[MD5_BYTES];
    static bool known;
    if (!known)
        caml_md5_block(digest, marshal_code.start,
                       (uintnat)(marshal_code.end - marshal_code.start));
    known = true;
    return digest;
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
