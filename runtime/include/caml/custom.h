// Custom blocks: C data in the heap, with its own finaliser, order, hash and marshalled form.
#pragma once
#include "compare.h"
#include "mlvalues.h"

CAML_BEGIN_DECLARATIONS

struct custom_fixed_length {
    intnat bsize_32, bsize_64;
};

// Any member but the first may be NULL. A finaliser must not allocate or call OCaml.
struct custom_operations {
    const char *identifier;
    void (*finalize)(value block);
    int (*compare)(value left, value right);
    intnat (*hash)(value block);
    void (*serialize)(value block, uintnat *bytes_on_32, uintnat *bytes_on_64);
    uintnat (*deserialize)(void *data);
    int (*compare_ext)(value left, value right);
    const struct custom_fixed_length *fixed_length;
};

#define custom_compare_default NULL
#define custom_compare_ext_default NULL
#define custom_deserialize_default NULL
#define custom_finalize_default NULL
#define custom_fixed_length_default NULL
#define custom_hash_default NULL
#define custom_serialize_default NULL

#define Custom_ops_val(v) (*(const struct custom_operations **)(v))

// The block holds `used` of some resource, of which dead blocks should hold no more than `max`.
value caml_alloc_custom(const struct custom_operations *operations, uintnat bytes, mlsize_t used,
                        mlsize_t max);

// The block owns `outside_bytes` outside the heap. They hurry the collector, and are sampled.
value caml_alloc_custom_mem(const struct custom_operations *operations, uintnat bytes,
                            mlsize_t outside_bytes);

// Lets Marshal read blocks that have this identifier.
void caml_register_custom_operations(const struct custom_operations *operations);
const struct custom_operations *caml_find_custom_operations(const char *identifier);

extern const struct custom_operations caml_int32_ops, caml_int64_ops, caml_nativeint_ops;

CAML_END_DECLARATIONS
