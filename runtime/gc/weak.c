// The primitives of Weak and Obj.Ephemeron. The library checks the indices.
#include "runtime/gc/allocate.h"
#include "runtime/gc/barrier.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/ephemerons.h"
#include "runtime/gc/mark.h"
#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/signals.h>
#include <string.h>

static mlsize_t key_field(value index) {
    return EPHEMERON_FIRST_KEY + (mlsize_t)Long_val(index);
}

// The snapshot did not reach this value, if only weak pointers led to it.
static void revive(value v) {
    if (major_cycle.phase != PHASE_MARK)
        return;
    world_lock();
    mark_shade(v);
    world_unlock();
}

static value get(value ephemeron, mlsize_t field) {
    value content = ephemeron_peek(ephemeron, field);
    if (content == EPHEMERON_EMPTY)
        return Val_none;
    revive(content);
    return caml_alloc_some(content);
}

static void copy_fields(value copy, value original) {
    header_t header = Hd_val(original);
    if (Tag_hd(header) >= No_scan_tag) {
        memcpy(Op_val(copy), Op_val(original), Bosize_hd(header));
        return;
    }
    fields_initialize(Op_val(copy), Op_val(original), Wosize_hd(header));
    for (mlsize_t i = block_first_value(original, header); i < Wosize_hd(header); i++)
        revive(Field(copy, i));
}

// The original is not held across the allocation, which would keep it alive for the cycle.
static value get_copy(value ephemeron, mlsize_t field) {
    value original = ephemeron_peek(ephemeron, field);
    if (Is_long(original) || Wosize_val(original) == 0 || Tag_val(original) == Custom_tag ||
        header_is_foreign(Hd_val(block_containing(original))))
        return get(ephemeron, field);
    CAMLparam1(ephemeron);
    header_t header = Hd_val(original);
    value copy = caml_alloc(Wosize_hd(header), Tag_hd(header));
    CAMLdrop;
    original = ephemeron_peek(ephemeron, field);
    if (Is_long(original) || Wosize_val(original) != Wosize_hd(header) ||
        Tag_val(original) != Tag_hd(header))
        return get(ephemeron, field);
    copy_fields(copy, original);
    return caml_alloc_some(copy);
}

value caml_ephe_create(value length) {
    if (Unsigned_long_val(length) > Max_wosize - EPHEMERON_FIRST_KEY)
        caml_invalid_argument("Weak.create");
    return caml_process_pending_actions_with_root(ephemeron_create(Unsigned_long_val(length)));
}

value caml_ephe_get_key(value ephemeron, value index) {
    return get(ephemeron, key_field(index));
}

value caml_ephe_get_key_copy(value ephemeron, value index) {
    return get_copy(ephemeron, key_field(index));
}

value caml_ephe_check_key(value ephemeron, value index) {
    return Val_bool(ephemeron_peek(ephemeron, key_field(index)) != EPHEMERON_EMPTY);
}

value caml_ephe_set_key(value ephemeron, value index, value key) {
    ephemeron_store(ephemeron, key_field(index), key);
    return Val_unit;
}

value caml_ephe_unset_key(value ephemeron, value index) {
    return caml_ephe_set_key(ephemeron, index, EPHEMERON_EMPTY);
}

value caml_ephe_blit_key(value from, value from_index, value to, value to_index, value length) {
    mlsize_t count = Unsigned_long_val(length);
    for (mlsize_t done = 0; done < count; done++) {
        mlsize_t i = to_index <= from_index ? done : count - 1 - done;
        ephemeron_store(to, key_field(to_index) + i,
                        ephemeron_peek(from, key_field(from_index) + i));
    }
    return Val_unit;
}

value caml_ephe_get_data(value ephemeron) {
    return get(ephemeron, EPHEMERON_DATA);
}

value caml_ephe_get_data_copy(value ephemeron) {
    return get_copy(ephemeron, EPHEMERON_DATA);
}

value caml_ephe_check_data(value ephemeron) {
    return Val_bool(ephemeron_peek(ephemeron, EPHEMERON_DATA) != EPHEMERON_EMPTY);
}

value caml_ephe_set_data(value ephemeron, value data) {
    ephemeron_store(ephemeron, EPHEMERON_DATA, data);
    return Val_unit;
}

value caml_ephe_unset_data(value ephemeron) {
    return caml_ephe_set_data(ephemeron, EPHEMERON_EMPTY);
}

value caml_ephe_blit_data(value from, value to) {
    return caml_ephe_set_data(to, ephemeron_peek(from, EPHEMERON_DATA));
}

value caml_weak_set(value array, value index, value option) {
    return caml_ephe_set_key(array, index, Is_some(option) ? Some_val(option) : EPHEMERON_EMPTY);
}

#define SAME_AS(name) __attribute__((alias(#name)))
value caml_weak_create(value length) SAME_AS(caml_ephe_create);
value caml_weak_get(value array, value index) SAME_AS(caml_ephe_get_key);
value caml_weak_get_copy(value array, value index) SAME_AS(caml_ephe_get_key_copy);
value caml_weak_check(value array, value index) SAME_AS(caml_ephe_check_key);
value caml_weak_blit(value from, value from_index, value to, value to_index, value length)
    SAME_AS(caml_ephe_blit_key);
