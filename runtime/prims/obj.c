// Obj, and the primitives behind lazy values, objects and recursive definitions.
#include "common/abi/values.h"
#include "runtime/core/table.h"
#include "runtime/gc/allocate.h"
#include "runtime/gc/barrier.h"
#include "runtime/gc/words.h"

#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/signals.h>
#include <string.h>

enum { INT_TAG = 1000, OUT_OF_HEAP_TAG = 1001, UNALIGNED_TAG = 1002 };

value caml_obj_tag(value subject) {
    if (Is_long(subject))
        return Val_int(INT_TAG);
    if (subject == 0)
        return Val_int(OUT_OF_HEAP_TAG);
    if ((uintnat)subject % sizeof(value) != 0)
        return Val_int(UNALIGNED_TAG);
    return Val_int(__atomic_load_n(&Tag_val(subject), __ATOMIC_ACQUIRE)); // before a lazy's field
}

value caml_obj_is_shared(value subject) {
    return Val_bool(!is_young_block(subject));
}

value caml_obj_raw_field(value block, value index) {
    return caml_copy_nativeint(Field(block, Long_val(index)));
}

value caml_obj_set_raw_field(value block, value index, value bits) {
    Field(block, Long_val(index)) = Nativeint_val(bits);
    return Val_unit;
}

value caml_obj_add_offset(value base, value offset) {
    return base + Int32_val(offset);
}

value caml_obj_block(value boxed_tag, value size) {
    uintnat tag = (uintnat)Long_val(boxed_tag), fields = (uintnat)Long_val(size);
    uintnat fewest = tag == Closure_tag ? CLOSURE_FIRST_CAPTURE : tag == String_tag;
    if (tag >= Custom_tag || tag == Infix_tag || fields < fewest || fields > Max_wosize)
        caml_invalid_argument("Obj.new_block");
    value block = caml_alloc(fields, (tag_t)tag);
    if (tag >= No_scan_tag)
        memset(Op_val(block), 0, Bsize_wsize(fields));
    return caml_process_pending_actions_with_root(block);
}

// So that the profiler can name the fields of a copy too, and the collector find its values.
static void copy_shape(value to, value from) {
    header_t mask = (((header_t)1 << HEADER_SHAPE_BITS(sizeof(value))) - 1) << HEADER_SHAPE_SHIFT;
    mask |= header_is_foreign(Hd_val(from)) ? CAML_FOREIGN_COLOUR : 0;
    Hd_val(to) = (Hd_val(to) & ~mask) | (Hd_val(from) & mask);
}

static value copy_block(value block, tag_t tag) {
    mlsize_t fields = Wosize_val(block);
    if (fields == 0)
        return Atom(tag);
    value copy = fields <= Max_young_wosize ? allocate_small_or_zero(fields, tag) : 0;
    if (copy) {
        words_copy(Op_val(copy), Op_val(block), fields);
        copy_shape(copy, block);
        return copy;
    }
    CAMLparam1(block);
    copy = allocate_block(fields, tag);
    if (tag >= No_scan_tag)
        memcpy(Op_val(copy), Op_val(block), Bsize_wsize(fields));
    else
        fields_initialize(Op_val(copy), Op_val(block), fields);
    copy_shape(copy, block);
    CAMLreturn(fields > Max_young_wosize ? caml_process_pending_actions_with_root(copy) : copy);
}

value caml_obj_with_tag(value tag, value block) {
    return copy_block(block, (tag_t)Long_val(tag));
}

value caml_obj_dup(value subject) {
    return Is_long(subject) ? subject : copy_block(subject, Tag_val(subject));
}

// The set has a word of bits for each stretch of memory that it has met, so it costs what is
// visited whatever the size of the heap.
static bool is_first_visit(WordMap *visited, value block) {
    enum { STRETCH_WORDS = 8 * sizeof(uintptr_t) };
    uintptr_t word = Wsize_bsize((uintptr_t)block), bit = (uintptr_t)1 << word % STRETCH_WORDS;
    WordEntry *stretch = word_map_claim(visited, word / STRETCH_WORDS, 0);
    bool is_new = !(stretch->content & bit);
    stretch->content |= bit;
    return is_new;
}

value caml_obj_reachable_words(value root) {
    if (Is_long(root))
        return Val_int(0);
    WordMap visited = {0};
    TABLE(value) waiting = {0};
    uintnat words = 0;
    root = block_containing(root);
    is_first_visit(&visited, root);
    TABLE_PUSH(waiting, root);
    while (waiting.count > 0) {
        value block = waiting.items[--waiting.count];
        words += Whsize_val(block);
        if (Tag_val(block) >= No_scan_tag || Tag_val(block) == Cont_tag)
            continue;
        for (mlsize_t i = Wosize_val(block); i-- > block_first_value(block, Hd_val(block));)
            if (Is_block(Field(block, i)) &&
                is_first_visit(&visited, block_containing(Field(block, i))))
                TABLE_PUSH(waiting, block_containing(Field(block, i)));
    }
    TABLE_FREE(waiting);
    word_map_free(&visited);
    return Val_long(words);
}

// Lazy values

value caml_lazy_make_forward(value content) {
    return caml_alloc_1(Forward_tag, content);
}

// 0 if the value was waiting to be forced, else 1.
value caml_lazy_update_to_forcing(value suspended) {
    unsigned char waiting = Lazy_tag;
    if (Is_long(suspended) || RACY_LOAD(Tag_val(suspended)) != Lazy_tag)
        return Val_int(1);
    if (world_is_parallel)
        return Val_int(!__atomic_compare_exchange_n(&Tag_val(suspended), &waiting, Forcing_tag,
                                                    false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED));
    Tag_val(suspended) = Forcing_tag;
    return Val_int(0);
}

value caml_lazy_update_to_forward(value suspended) {
    __atomic_store_n(&Tag_val(suspended), Forward_tag, __ATOMIC_RELEASE);
    return Val_unit;
}

value caml_lazy_reset_to_lazy(value suspended) {
    __atomic_store_n(&Tag_val(suspended), Lazy_tag, __ATOMIC_RELEASE);
    return Val_unit;
}

// Recursive definitions: a block is allocated before its contents are known, and filled later.

value caml_alloc_dummy(value fields) {
    return caml_alloc((mlsize_t)Long_val(fields), 0);
}

value caml_alloc_dummy_float(value length) {
    return caml_alloc_float_array((mlsize_t)Long_val(length));
}

value caml_update_dummy(value dummy, value model) {
    mlsize_t fields = MIN(Wosize_val(dummy), Wosize_val(model)), first = 0;
    if (fields == 0)
        return Val_unit;
    Tag_val(dummy) = Tag_val(model);
    copy_shape(dummy, model);
    if (Tag_val(model) >= No_scan_tag)
        first = fields;
    else if (Tag_val(model) == Closure_tag)
        first = CLOSURE_FIRST_CAPTURE;
    memcpy(Op_val(dummy), Op_val(model), Bsize_wsize(first));
    fields_move(&Field(dummy, first), &Field(model, first), fields - first);
    return Val_unit;
}

// Objects and extension constructors

value caml_fresh_oo_id(CAMLunused value unit) {
    static intnat next;
    return Val_long(world_is_parallel ? __atomic_fetch_add(&next, 1, __ATOMIC_RELAXED) : next++);
}

value caml_set_oo_id(value object) {
    Field(object, 1) = caml_fresh_oo_id(Val_unit);
    return object;
}

// A class's table is [count, mask, method, label, method, label...], sorted by label. Returns 0
// if the object has no such method.
value caml_get_public_method(value object, value label) {
    const value *pairs = &Field(Class_val(object), 2);
    intnat low = 0, high = Long_val(Field(Class_val(object), 0));
    while (low < high) {
        intnat middle = (low + high) / 2;
        if (pairs[2 * middle + 1] == label)
            return pairs[2 * middle];
        if (pairs[2 * middle + 1] < label)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}
