// Atomic references. Threads change over only at safe points, so plain accesses are atomic.
#include <caml/alloc.h>
#include <caml/memory.h>

value caml_atomic_make_contended(value content) {
    return caml_alloc_1(0, content);
}

value caml_atomic_load(value reference) {
    return Field(reference, 0);
}

value caml_atomic_exchange(value reference, value content) {
    value old = Field(reference, 0);
    caml_modify(&Field(reference, 0), content);
    return old;
}

value caml_atomic_cas(value reference, value expected, value content) {
    if (Field(reference, 0) != expected)
        return Val_false;
    caml_modify(&Field(reference, 0), content);
    return Val_true;
}

value caml_atomic_fetch_add(value reference, value increment) {
    value old = Field(reference, 0);
    Field(reference, 0) = Val_long(Long_val(old) + Long_val(increment));
    return old;
}
