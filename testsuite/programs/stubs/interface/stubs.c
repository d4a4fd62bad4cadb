// Stubs as libraries write them, against the interface that OCaml documents.
#include <caml/alloc.h>
#include <caml/bigarray.h>
#include <caml/callback.h>
#include <caml/custom.h>
#include <caml/fail.h>
#include <caml/intext.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/threads.h>

#include <string.h>

static int finalised;

static int32_t number_of(value cell) {
    return *(int32_t *)Data_custom_val(cell);
}

static void cell_finalise(value cell) {
    (void)cell;
    finalised++;
}

static int cell_compare(value a, value b) {
    return number_of(a) - number_of(b);
}

static intnat cell_hash(value cell) {
    return number_of(cell);
}

static void cell_serialise(value cell, uintnat *bytes_32, uintnat *bytes_64) {
    caml_serialize_int_4(number_of(cell));
    *bytes_32 = *bytes_64 = sizeof(int32_t);
}

static uintnat cell_deserialise(void *data) {
    *(int32_t *)data = caml_deserialize_sint_4();
    return sizeof(int32_t);
}

static struct custom_operations cell_operations = {"test.cell",
                                                   cell_finalise,
                                                   cell_compare,
                                                   cell_hash,
                                                   cell_serialise,
                                                   cell_deserialise,
                                                   custom_compare_ext_default,
                                                   custom_fixed_length_default};

CAMLprim value test_register(value unit) {
    caml_register_custom_operations(&cell_operations);
    return unit;
}

CAMLprim value test_cell(value number) {
    value cell = caml_alloc_custom_mem(&cell_operations, sizeof(int32_t), 100);
    *(int32_t *)Data_custom_val(cell) = Int_val(number);
    return cell;
}

CAMLprim value test_finalised(value unit) {
    (void)unit;
    return Val_int(finalised);
}

CAMLprim value test_tabulate(value count, value make) {
    CAMLparam2(count, make);
    CAMLlocal4(list, pair, item, made);
    list = Val_emptylist;
    for (int i = Int_val(count) - 1; i >= 0; i--) {
        item = caml_alloc_sprintf("item %d", i);
        made = caml_callback2(make, Val_int(i), item);
        pair = caml_alloc_tuple(3);
        Store_field(pair, 0, made);
        Store_field(pair, 1, caml_copy_double(i / 2.0));
        Store_field(pair, 2, caml_copy_int64((int64_t)i << 40));
        item = caml_alloc_small(2, Tag_cons);
        Field(item, 0) = pair;
        Field(item, 1) = list;
        list = item;
    }
    CAMLreturn(list);
}

CAMLprim value test_catch(value action) {
    value outcome = caml_callback_exn(action, Val_unit);
    return Is_exception_result(outcome) ? caml_alloc_some(Extract_exception(outcome)) : Val_none;
}

CAMLprim value test_raise(value which) {
    if (Int_val(which) == 0)
        caml_failwith("from C");
    if (Int_val(which) == 1)
        caml_raise_not_found();
    caml_raise_with_arg(*caml_named_value("test.refused"), which);
}

static value kept = Val_unit;

CAMLprim value test_swap(value next) {
    value previous = kept;
    if (previous == Val_unit) {
        kept = next;
        caml_register_generational_global_root(&kept);
        return next;
    }
    caml_modify_generational_global_root(&kept, next);
    return previous;
}

CAMLprim value test_length_unlocked(value text) {
    char *copy = caml_stat_strdup(String_val(text));
    caml_release_runtime_system();
    size_t length = strlen(copy);
    caml_acquire_runtime_system();
    caml_stat_free(copy);
    return Val_long(length);
}

CAMLprim value test_doubled(value vector) {
    CAMLparam1(vector);
    intnat length = Caml_ba_array_val(vector)->dim[0];
    value result = caml_ba_alloc_dims(CAML_BA_FLOAT64 | CAML_BA_C_LAYOUT, 1, NULL, length);
    for (intnat i = 0; i < length; i++)
        ((double *)Caml_ba_data_val(result))[i] = 2 * ((double *)Caml_ba_data_val(vector))[i];
    CAMLreturn(result);
}

CAMLprim value test_describe(value variant, value floats) {
    const char *words[] = {variant == caml_hash_variant("Red") ? "red" : "other",
                           Double_array_field(floats, 1) > 1 ? "large" : "small", NULL};
    return caml_copy_string_array(words);
}
