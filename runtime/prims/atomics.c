// Atomic references. With one domain, threads change over only at safe points, so plain accesses
// are atomic.
#include "runtime/gc/barrier.h"
#include <caml/alloc.h>
#include <caml/memory.h>

enum { CONTENDED_FIELDS = 128 / sizeof(value) - 1 }; // with the header, two lines of the cache

// A slot of this size in the major heap starts a line.
value caml_atomic_make_contended(value content) {
    value reference = caml_alloc_shr(CONTENDED_FIELDS, 0);
    caml_units(Op_val(reference), CONTENDED_FIELDS);
    caml_initialize(&Field(reference, 0), content);
    return reference;
}

// An atomic access is also ordered with the plain ones around it. On amd64 that comes for free.
static inline void order_plain_accesses(void) {
#ifndef __x86_64__
    atomic_thread_fence(memory_order_seq_cst);
#endif
}

value caml_atomic_load(value reference) {
    if (!world_is_parallel)
        return Field(reference, 0);
    order_plain_accesses();
    return __atomic_load_n(&Field(reference, 0), __ATOMIC_SEQ_CST);
}

value caml_atomic_exchange(value reference, value content) {
    value *field = &Field(reference, 0), old;
    if (world_is_parallel) {
        old = __atomic_exchange_n(field, content, __ATOMIC_SEQ_CST);
        order_plain_accesses();
    } else {
        old = *field;
        *field = content;
    }
    field_note_store(field, old, content);
    return old;
}

value caml_atomic_cas(value reference, value expected, value content) {
    value *field = &Field(reference, 0);
    bool holds;
    if (world_is_parallel) {
        holds = __atomic_compare_exchange_n(field, &expected, content, false, __ATOMIC_SEQ_CST,
                                            __ATOMIC_SEQ_CST);
        order_plain_accesses();
    } else if ((holds = *field == expected)) {
        *field = content;
    }
    if (holds)
        field_note_store(field, expected, content);
    return Val_bool(holds);
}

value caml_atomic_fetch_add(value reference, value increment) {
    uintnat *field = (uintnat *)&Field(reference, 0), amount = (uintnat)increment - 1, old;
    if (world_is_parallel) {
        old = __atomic_fetch_add(field, amount, __ATOMIC_SEQ_CST);
        order_plain_accesses();
    } else {
        old = *field;
        *field = old + amount;
    }
    return (value)old;
}
