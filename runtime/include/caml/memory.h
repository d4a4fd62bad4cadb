// Writing to the heap, and telling the collector about values that C holds.
#pragma once
#include "alloc.h"
#include "mlvalues.h"
#include "signals.h"

CAML_BEGIN_DECLARATIONS

// A block of the major heap. Never collects; fill it with caml_initialize before anything does.
value caml_alloc_shr(mlsize_t fields, tag_t tag);
value caml_alloc_shr_noexc(mlsize_t fields, tag_t tag); // 0 in place of Out_of_memory

// Does the collector's work that is due, and returns `root`, which may have moved.
value caml_check_urgent_gc(value root);

// Hurries the major collector by `used / max` of a cycle.
void caml_adjust_gc_speed(mlsize_t used, mlsize_t max);

void caml_modify(volatile value *field, value content);
void caml_initialize(volatile value *field, value content);

// The block is read last, since computing the others may move it.
#define Store_field(block, index, content)                                                         \
    do {                                                                                           \
        mlsize_t caml_stored_field = (mlsize_t)(index);                                            \
        value caml_stored_content = (content);                                                     \
        caml_modify(Op_val(block) + caml_stored_field, caml_stored_content);                       \
    } while (0)

// Stores the content if the field holds what is expected, and says whether it did.
int caml_atomic_cas_field(value block, intnat index, value expected, value content);

// For an interpreter that keeps values in C variables. If the minor heap has no room, the statement
// `enter(state, fields)` must save them where its caml_scan_roots_hook looks, use
// Alloc_small_enter_GC, and load them again.
value caml_alloc_small_if_room(mlsize_t fields, tag_t tag);
#define Alloc_small(result, fields, tag, enter)                                                    \
    do {                                                                                           \
        const tag_t caml_small_tag = (tag_t)(tag);                                                 \
        value caml_small_block = caml_alloc_small_if_room(fields, caml_small_tag);                 \
        if (CAMLunlikely(!caml_small_block)) {                                                     \
            enter(Caml_state, fields);                                                             \
        }                                                                                          \
        if (caml_small_tag == Closure_tag)                                                         \
            Hd_val(caml_small_block) |= CAML_FOREIGN_COLOUR;                                       \
        (result) = caml_small_block;                                                               \
    } while (0)
#define Alloc_small_enter_GC(state, fields)                                                        \
    (caml_small_block = caml_alloc_small(fields, caml_small_tag))

// A generational root costs nothing in minor collections, but changes only through its setter.
void caml_register_global_root(value *root);
void caml_remove_global_root(value *root);
void caml_register_generational_global_root(value *root);
void caml_modify_generational_global_root(value *root, value content);
void caml_remove_generational_global_root(value *root);

// The C heap. Those without _noexc raise Out_of_memory.
typedef void *caml_stat_block;
typedef char *caml_stat_string;
void *caml_stat_alloc(asize_t bytes);
void *caml_stat_resize(void *memory, asize_t bytes);
char *caml_stat_strdup(const char *text);
char *caml_stat_strdup_noexc(const char *text);
char *caml_stat_strconcat(int count, ...);
void *caml_stat_alloc_noexc(asize_t bytes);
void *caml_stat_calloc_noexc(asize_t count, asize_t bytes);
void *caml_stat_resize_noexc(void *memory, asize_t bytes);
void caml_stat_free(void *memory);
#define caml_stat_strdup_to_os caml_stat_strdup
#define caml_stat_strdup_of_os caml_stat_strdup
#define caml_stat_strdup_os caml_stat_strdup
#define caml_stat_strconcat_os caml_stat_strconcat
#define caml_strdup caml_stat_strdup
#define caml_strconcat caml_stat_strconcat

// Hints about memory that blocks own. The collector takes its pace from custom blocks alone.
#define caml_alloc_dependent_memory(bytes) ((void)(bytes))
#define caml_free_dependent_memory(bytes) ((void)(bytes))

// Local roots. Each use of a macro below links a group, on the C stack, into the running thread's
// list. CAMLreturn puts the list back as CAMLparam found it, and so does a raise.

struct caml_root_group {
    struct caml_root_group *older;
    value *const *arrays;
    size_t array_count, array_length;
};

extern __thread struct caml_root_group *caml_local_roots __attribute__((tls_model("initial-exec")));

#define CAML_LINK_GROUP(name, length, ...)                                                         \
    value *const name##_arrays[] = {__VA_ARGS__};                                                  \
    struct caml_root_group name = {caml_local_roots, name##_arrays,                                \
                                   sizeof name##_arrays / sizeof(value *), (size_t)(length)};      \
    CAMLunused struct caml_root_group *name##_linked = (caml_local_roots = &name)
#define CAML_LINK_NUMBERED(number, ...) CAML_LINK_GROUP(caml_roots_##number, __VA_ARGS__)
#define CAML_LINK_EXPANDED(number, ...) CAML_LINK_NUMBERED(number, __VA_ARGS__)
#define CAML_LINK(...) CAML_LINK_EXPANDED(__COUNTER__, __VA_ARGS__)

#define CAMLxparam1(a) CAML_LINK(1, &(a))
#define CAMLxparam2(a, b) CAML_LINK(1, &(a), &(b))
#define CAMLxparam3(a, b, c) CAML_LINK(1, &(a), &(b), &(c))
#define CAMLxparam4(a, b, c, d) CAML_LINK(1, &(a), &(b), &(c), &(d))
#define CAMLxparam5(a, b, c, d, e) CAML_LINK(1, &(a), &(b), &(c), &(d), &(e))
#define CAMLxparamresult(result) CAML_LINK(1, &(result).data)
#define CAMLxparamN(array, length) CAML_LINK(length, array)

// clang-format off
#define CAMLparam0() CAMLunused struct caml_root_group *caml_roots_at_entry = caml_local_roots
#define CAMLparam1(a) CAMLparam0(); CAMLxparam1(a)
#define CAMLparam2(a, b) CAMLparam0(); CAMLxparam2(a, b)
#define CAMLparam3(a, b, c) CAMLparam0(); CAMLxparam3(a, b, c)
#define CAMLparam4(a, b, c, d) CAMLparam0(); CAMLxparam4(a, b, c, d)
#define CAMLparam5(a, b, c, d, e) CAMLparam0(); CAMLxparam5(a, b, c, d, e)
#define CAMLparamN(array, length) CAMLparam0(); CAMLxparamN(array, length)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared
#define CAMLlocal1(a) value a = 1; CAMLxparam1(a)
#define CAMLlocal2(a, b) value a = 1, b = 1; CAMLxparam2(a, b)
#define CAMLlocal3(a, b, c) value a = 1, b = 1, c = 1; CAMLxparam3(a, b, c)
#define CAMLlocal4(a, b, c, d) value a = 1, b = 1, c = 1, d = 1; CAMLxparam4(a, b, c, d)
#define CAMLlocal5(a, b, c, d, e) value a = 1, b = 1, c = 1, d = 1, e = 1; CAMLxparam5(a, b, c, d, e)
#define CAMLlocalN(array, length) value array[length]; CAMLxparamN(caml_units(array, length), length)
#define CAMLlocalresult(result) caml_result result = Result_unit; CAMLxparam1(result.data)
// NOLINTEND(bugprone-macro-parentheses)

#define CAMLdrop (caml_local_roots = caml_roots_at_entry)
#define CAMLreturnT(type, result) do { type caml_returned = (result); CAMLdrop; return caml_returned; } while (0)
#define CAMLreturn(result) CAMLreturnT(value, result)
#define CAMLreturn0 do { CAMLdrop; return; } while (0)
#define CAMLnoreturn ((void)0)

// The older, bracketed form.
#define Begin_roots1(a) { CAMLparam1(a);
#define Begin_roots2(a, b) { CAMLparam2(a, b);
#define Begin_roots3(a, b, c) { CAMLparam3(a, b, c);
#define Begin_roots4(a, b, c, d) { CAMLparam4(a, b, c, d);
#define Begin_roots5(a, b, c, d, e) { CAMLparam5(a, b, c, d, e);
#define Begin_roots_block(array, length) { CAMLparamN(array, length);
#define Begin_root Begin_roots1
#define End_roots() CAMLdrop; }
// clang-format on

static inline value *caml_units(value *array, size_t length) {
    while (length > 0)
        array[--length] = Val_unit;
    return array;
}

CAML_END_DECLARATIONS
