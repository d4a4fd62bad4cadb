// Making bigarrays, and views that share their data.
#include "runtime/core/world.h"
#include "runtime/gc/observer.h"
#include "runtime/memprof/memprof.h"
#include "runtime/prims/bigarray/bigarray.h"
#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/signals.h>
#include <string.h>
#include <sys/mman.h>

const int caml_ba_element_size[] = {
    [CAML_BA_SINT8] = 1,
    [CAML_BA_UINT8] = 1,
    [CAML_BA_CHAR] = 1,
    [CAML_BA_SINT16] = 2,
    [CAML_BA_UINT16] = 2,
    [CAML_BA_FLOAT16] = 2,
    [CAML_BA_INT32] = 4,
    [CAML_BA_FLOAT32] = 4,
    [CAML_BA_INT64] = 8,
    [CAML_BA_FLOAT64] = 8,
    [CAML_BA_COMPLEX32] = 8,
    [CAML_BA_COMPLEX64] = 16,
    [CAML_BA_CAML_INT] = SIZEOF_PTR,
    [CAML_BA_NATIVE_INT] = SIZEOF_PTR,
};

uintnat caml_ba_num_elts(const Bigarray *array) {
    uintnat count = 1;
    for (intnat i = 0; i < array->num_dims; i++)
        count *= (uintnat)array->dim[i];
    return count;
}

uintnat caml_ba_byte_size(const Bigarray *array) {
    return caml_ba_num_elts(array) * bigarray_element_size(array);
}

bool bigarray_measure(int flags, int rank, const intnat *sizes, uintnat *bytes) {
    *bytes = (uintnat)caml_ba_element_size[flags & CAML_BA_KIND_MASK];
    for (int i = 0; i < rank; i++)
        if (caml_umul_overflow(*bytes, sizes[i], bytes))
            return false;
    return true;
}

int bigarray_read_sizes(value sizes, intnat *copy, intnat least, const char *caller) {
    mlsize_t rank = Wosize_val(sizes);
    if (rank > CAML_BA_MAX_NUM_DIMS)
        caml_invalid_argument_value(caml_alloc_sprintf("%s: bad number of dimensions", caller));
    for (mlsize_t i = 0; i < rank; i++) {
        copy[i] = Long_val(Field(sizes, i));
        if (copy[i] < least)
            caml_invalid_argument_value(caml_alloc_sprintf("%s: negative dimension", caller));
    }
    return (int)rank;
}

// `sizes` must lie outside the heap.
static value describe(int flags, int rank, void *data, const intnat *sizes, uintnat owned_bytes) {
    size_t bytes = sizeof(Bigarray) + Bsize_wsize((size_t)rank);
    value block = caml_alloc_custom_mem(&bigarray_operations, bytes, owned_bytes);
    Bigarray *array = Caml_ba_array_val(block);
    *array = (Bigarray){.data = data, .num_dims = rank, .flags = flags};
    for (int i = 0; i < rank; i++)
        array->dim[i] = sizes[i];
    return block;
}

value caml_ba_alloc(int flags, int rank, void *data, const intnat *sizes) {
    intnat copy[CAML_BA_MAX_NUM_DIMS];
    uintnat bytes;
    for (int i = 0; i < rank; i++)
        copy[i] = sizes[i];
    if (!bigarray_measure(flags, rank, copy, &bytes))
        caml_raise_out_of_memory();
    if (!data) {
        data = caml_stat_alloc(MAX(bytes, 1));
        flags |= CAML_BA_MANAGED;
        memprof_note_own_memory(bytes);
    }
    if (flags & CAML_BA_MANAGED)
        memprof_outside_bytes[OUTSIDE_BIGARRAYS] += (intptr_t)bytes;
    if (!(flags & CAML_BA_MAPPED_FILE))
        return describe(flags, rank, data, copy, flags & CAML_BA_MANAGED ? bytes : 0);
    memprof_note_mapped_file(data, bytes);
    value block = describe(flags, rank, data, copy, bytes);
    memprof_note_mapped_file(NULL, 0);
    return block;
}

value caml_ba_alloc_dims(int flags, int rank, void *data, ...) {
    intnat sizes[CAML_BA_MAX_NUM_DIMS] = {0};
    va_list arguments;
    va_start(arguments, data);
    for (int i = 0; i < rank; i++)
        sizes[i] = va_arg(arguments, intnat);
    va_end(arguments);
    return caml_ba_alloc(flags, rank, data, sizes);
}

value caml_ba_create(value kind, value layout, value dimensions) {
    intnat sizes[CAML_BA_MAX_NUM_DIMS];
    int rank = bigarray_read_sizes(dimensions, sizes, 0, "Bigarray.create");
    value block =
        caml_ba_alloc(Caml_ba_kind_val(kind) | Caml_ba_layout_val(layout), rank, NULL, sizes);
    return caml_process_pending_actions_with_root(block);
}

// The samples of the data belong to the block that it was made with. So while the heap is profiled,
// a root keeps that block alive for as long as it has views. The roots are found by proxy.
static WordMap owner_roots;

static void keep_owner(const struct caml_ba_proxy *proxy, value owner) {
    value *root = table_zeroed(1, sizeof *root);
    *root = owner;
    caml_register_generational_global_root(root);
    word_map_set(&owner_roots, (uintptr_t)proxy, (uintptr_t)root);
}

static void release_owner(const struct caml_ba_proxy *proxy) {
    const WordEntry *entry = word_map_find(&owner_roots, (uintptr_t)proxy);
    if (!entry)
        return;
    caml_remove_generational_global_root((value *)entry->content);
    free((value *)entry->content);
    word_map_remove(&owner_roots, entry->key);
}

void bigarray_finalise(value block) {
    const Bigarray *array = Caml_ba_array_val(block);
    struct caml_ba_proxy *proxy = array->proxy;
    if (proxy && --proxy->refcount == 1)
        release_owner(proxy);
    if (proxy && proxy->refcount > 0)
        return;
    if (array->flags & CAML_BA_MANAGED) {
        memprof_outside_bytes[OUTSIDE_BIGARRAYS] -=
            (intptr_t)(proxy ? proxy->size : caml_ba_byte_size(array));
        free(proxy ? proxy->data : array->data);
    } else if (proxy && proxy->size > 0) {
        munmap(proxy->data, proxy->size);
    }
    free(proxy);
}

// Views

// The shape of a view, which starts as that of the whole.
typedef struct {
    int flags, rank;
    uintnat first; // in elements
    intnat sizes[CAML_BA_MAX_NUM_DIMS];
} View;

static View whole(value block) {
    const Bigarray *array = Caml_ba_array_val(block);
    View view = {(int)array->flags, (int)array->num_dims};
    memcpy(view.sizes, array->dim, Bsize_wsize((size_t)view.rank));
    return view;
}

static value make_view(value block, const View *view) {
    CAMLparam1(block);
    Bigarray *array = Caml_ba_array_val(block);
    world_lock();
    if (!array->proxy && array->flags & CAML_BA_MANAGED) {
        array->proxy = table_zeroed(1, sizeof *array->proxy);
        *array->proxy = (struct caml_ba_proxy){1, array->data, caml_ba_byte_size(array)};
    }
    struct caml_ba_proxy *proxy = array->proxy;
    world_unlock();
    char *data = (char *)array->data + view->first * bigarray_element_size(array);
    value result = describe(view->flags, view->rank, data, view->sizes, 0);
    Caml_ba_array_val(result)->proxy = proxy;
    world_lock();
    if (proxy && ++proxy->refcount == 2 && heap_observer)
        keep_owner(proxy, block);
    world_unlock();
    CAMLreturn(result);
}

static bool is_fortran(const View *view) {
    return view->flags & CAML_BA_FORTRAN_LAYOUT;
}

static int slowest_axis(const View *view) {
    return is_fortran(view) ? view->rank - 1 : 0;
}

// The number of elements from one index of an axis to the next, if that is the slowest.
static uintnat stride(const View *view, int axis) {
    uintnat count = 1;
    for (int i = 0; i < view->rank; i++)
        count *= i == axis ? 1 : (uintnat)view->sizes[i];
    return count;
}

value caml_ba_sub(value block, value start, value length) {
    View view = whole(block);
    int axis = slowest_axis(&view);
    intnat first = Long_val(start) - is_fortran(&view), count = Long_val(length);
    if (view.rank == 0 || first < 0 || count < 0 || first > view.sizes[axis] - count)
        caml_invalid_argument("Bigarray.sub: bad sub-array");
    view.first = (uintnat)first * stride(&view, axis);
    view.sizes[axis] = count;
    return make_view(block, &view);
}

value caml_ba_slice(value block, value indices) {
    View view = whole(block);
    mlsize_t count = Wosize_val(indices);
    if (count > (mlsize_t)view.rank)
        caml_invalid_argument("Bigarray.slice: too many indices");
    for (mlsize_t i = 0; i < count; i++) {
        int axis = slowest_axis(&view);
        intnat index = Long_val(Field(indices, is_fortran(&view) ? count - 1 - i : i));
        uintnat offset = (uintnat)(index - is_fortran(&view));
        if (offset >= (uintnat)view.sizes[axis])
            caml_array_bound_error();
        view.first += offset * stride(&view, axis);
        view.rank--;
        memmove(view.sizes + axis, view.sizes + axis + 1, Bsize_wsize((size_t)(view.rank - axis)));
    }
    return make_view(block, &view);
}

value caml_ba_change_layout(value block, value layout) {
    View view = whole(block);
    if ((view.flags & CAML_BA_LAYOUT_MASK) == Caml_ba_layout_val(layout))
        return block;
    view.flags ^= CAML_BA_LAYOUT_MASK;
    for (int i = 0; i < view.rank; i++)
        view.sizes[i] = Caml_ba_array_val(block)->dim[view.rank - 1 - i];
    return make_view(block, &view);
}

value caml_ba_reshape(value block, value dimensions) {
    View view = whole(block);
    uintnat bytes;
    view.rank = bigarray_read_sizes(dimensions, view.sizes, 0, "Bigarray.reshape");
    if (!bigarray_measure(view.flags, view.rank, view.sizes, &bytes) ||
        bytes != caml_ba_byte_size(Caml_ba_array_val(block)))
        caml_invalid_argument("Bigarray.reshape: size mismatch");
    return make_view(block, &view);
}

// Shapes

value caml_ba_num_dims(value block) {
    return Val_long(Caml_ba_array_val(block)->num_dims);
}

value caml_ba_dim(value block, value axis) {
    const Bigarray *array = Caml_ba_array_val(block);
    if (Unsigned_long_val(axis) >= (uintnat)array->num_dims)
        caml_invalid_argument("Bigarray.dim");
    return Val_long(array->dim[Long_val(axis)]);
}

value caml_ba_dim_1(value block) {
    return caml_ba_dim(block, Val_long(0));
}

value caml_ba_dim_2(value block) {
    return caml_ba_dim(block, Val_long(1));
}

value caml_ba_dim_3(value block) {
    return caml_ba_dim(block, Val_long(2));
}

value caml_ba_kind(value block) {
    return Val_caml_ba_kind(bigarray_kind(Caml_ba_array_val(block)));
}

value caml_ba_layout(value block) {
    return Val_caml_ba_layout(Caml_ba_array_val(block)->flags & CAML_BA_LAYOUT_MASK);
}
