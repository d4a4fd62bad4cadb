// Functions with more arguments than any target has registers for.
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

int64_t test_mixed(intnat a, int64_t b, double c, int32_t d, int64_t e, intnat f, int64_t g,
                   intnat h, intnat i, intnat j, int64_t k) {
    return a + 2 * b + (int64_t)c + d + 3 * e + f + 5 * g + h + i + 7 * j + 11 * k;
}

value test_mixed_bytecode(value *v, int count) {
    (void)count;
    return caml_copy_int64(test_mixed(Long_val(v[0]), Int64_val(v[1]), Double_val(v[2]),
                                      Int32_val(v[3]), Int64_val(v[4]), Long_val(v[5]),
                                      Int64_val(v[6]), Long_val(v[7]), Long_val(v[8]),
                                      Long_val(v[9]), Int64_val(v[10])));
}

value test_last_two(value a, value b, value c, value d, value e, value f, value g, value h, value i,
                    value j) {
    CAMLparam2(i, j);
    value first = Val_long(Long_val(a) + Long_val(b) + Long_val(c) + Long_val(d) + Long_val(e) +
                           Long_val(f) + Long_val(g) + Long_val(h));
    value triple = caml_alloc_tuple(3);
    Store_field(triple, 0, first);
    Store_field(triple, 1, i);
    Store_field(triple, 2, j);
    CAMLreturn(triple);
}

value test_last_two_bytecode(value *v, int count) {
    (void)count;
    return test_last_two(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9]);
}
