// Arrays. An array of floats is flat, and the empty array is Atom(0) whatever its type. Bounds
// have been checked in OCaml.
#include "runtime/core/access.h"
#include "runtime/gc/allocate.h"
#include "runtime/gc/barrier.h"
#include "runtime/gc/words.h"
#include "runtime/prims/alias.h"
#include <caml/minor_gc.h>

#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/signals.h>
#include <string.h>

static mlsize_t words_per_element(value array) {
    return caml_is_double_array(array) ? Double_wosize : 1;
}

// Lets the profiler see a large block at once.
static value finish(value array) {
    return Wosize_val(array) <= Max_young_wosize ? array
                                                 : caml_process_pending_actions_with_root(array);
}

static value allocate_floats(value length, const char *caller) {
    mlsize_t count = (mlsize_t)Long_val(length);
    if (count > Max_wosize / Double_wosize)
        caml_invalid_argument(caller);
    return count == 0 ? Atom(0) : allocate_block(count * Double_wosize, Double_array_tag);
}

value caml_floatarray_create(value length) {
    return finish(allocate_floats(length, "Float.Array.create"));
}

static void fill_floats(value array, intnat index, intnat count, double number) {
    for (intnat i = index; i < index + count; i++)
        Double_flat_field(array, i) = number;
}

value caml_floatarray_make(value length, value content) {
    double number = Double_val(content);
    value array = allocate_floats(length, "Array.make");
    fill_floats(array, 0, Long_val(length), number);
    return finish(array);
}

value caml_array_make(value length, value content) {
    if (Is_block(content) && Tag_val(content) == Double_tag)
        return caml_floatarray_make(length, content);
    mlsize_t count = (mlsize_t)Long_val(length);
    value array = count - 1 < Max_young_wosize ? allocate_small_or_zero(count, 0) : 0;
    if (array) {
        words_fill(Op_val(array), content, count);
        return array;
    }
    if (count > Max_wosize)
        caml_invalid_argument("Array.make");
    return count == 0 ? Atom(0) : finish(allocate_filled(count, content));
}

// Fills part of an array that was just allocated. Indexes and counts are in words.
static void initialize(value to, mlsize_t to_index, value from, mlsize_t index, mlsize_t count) {
    if (Tag_val(to) == Double_array_tag)
        memcpy(&Field(to, to_index), &Field(from, index), Bsize_wsize(count));
    else
        fields_initialize(&Field(to, to_index), &Field(from, index), count);
}

static tag_t array_tag(value array) {
    return caml_is_double_array(array) ? Double_array_tag : 0;
}

value caml_array_sub(value array, value index, value length) {
    mlsize_t scale = words_per_element(array);
    mlsize_t first = (mlsize_t)Long_val(index) * scale, words = (mlsize_t)Long_val(length) * scale;
    if (words == 0)
        return Atom(0);
    value part = words <= Max_young_wosize ? allocate_small_or_zero(words, array_tag(array)) : 0;
    if (part) {
        words_copy(Op_val(part), &Field(array, first), words);
        return part;
    }
    CAMLparam1(array);
    part = allocate_block(words, array_tag(array));
    initialize(part, 0, array, first, words);
    CAMLreturn(finish(part));
}

static value allocate_joined(mlsize_t words, tag_t tag) {
    if (words > Max_wosize)
        caml_invalid_argument("Array.concat");
    return allocate_block(words, tag);
}

value caml_array_append(value left, value right) {
    mlsize_t left_words = Wosize_val(left), right_words = Wosize_val(right);
    mlsize_t words = left_words + right_words;
    tag_t tag = array_tag(left) | array_tag(right);
    value whole = words - 1 < Max_young_wosize ? allocate_small_or_zero(words, tag) : 0;
    if (whole) {
        words_copy(Op_val(whole), Op_val(left), left_words);
        words_copy(Op_val(whole) + left_words, Op_val(right), right_words);
        return whole;
    }
    CAMLparam2(left, right);
    whole = allocate_joined(words, tag);
    initialize(whole, 0, left, 0, left_words);
    initialize(whole, left_words, right, 0, right_words);
    CAMLreturn(finish(whole));
}

value caml_array_concat(value arrays) {
    CAMLparam1(arrays);
    mlsize_t words = 0;
    tag_t tag = 0;
    for (value rest = arrays; Is_block(rest) && words <= Max_wosize; rest = Field(rest, 1)) {
        words += Wosize_val(Field(rest, 0));
        tag |= array_tag(Field(rest, 0));
    }
    value whole = allocate_joined(words, tag);
    words = 0;
    for (value rest = arrays; Is_block(rest); rest = Field(rest, 1)) {
        value part = Field(rest, 0);
        access_read(rest);
        access_read(part);
        initialize(whole, words, part, 0, Wosize_val(part));
        words += Wosize_val(part);
    }
    CAMLreturn(finish(whole));
}

value caml_array_blit(value from, value from_index, value to, value to_index, value length) {
    size_t count = (size_t)Long_val(length);
    if (caml_is_double_array(to))
        memmove(&Double_flat_field(to, Long_val(to_index)),
                &Double_flat_field(from, Long_val(from_index)), count * sizeof(double));
    else
        fields_move(&Field(to, Long_val(to_index)), &Field(from, Long_val(from_index)), count);
    return Val_unit;
}

value caml_array_fill(value array, value index, value length, value content) {
    if (Long_val(length) > MAX_REMEMBERED_FILL && is_young_block(content) &&
        !caml_is_double_array(array)) {
        CAMLparam2(array, content);
        caml_minor_collection();
        CAMLdrop;
    }
    if (caml_is_double_array(array))
        fill_floats(array, Long_val(index), Long_val(length), Double_val(content));
    else
        fields_fill(&Field(array, Long_val(index)), content, (size_t)Long_val(length));
    return Val_unit;
}

value caml_array_create_float(value) ALIAS_OF(caml_floatarray_create);
value caml_make_float_vect(value) ALIAS_OF(caml_floatarray_create);
value caml_make_vect(value, value) ALIAS_OF(caml_array_make);
value caml_floatarray_sub(value, value, value) ALIAS_OF(caml_array_sub);
value caml_floatarray_append(value, value) ALIAS_OF(caml_array_append);
value caml_floatarray_blit(value, value, value, value, value) ALIAS_OF(caml_array_blit);
value caml_floatarray_fill(value, value, value, value) ALIAS_OF(caml_array_fill);
