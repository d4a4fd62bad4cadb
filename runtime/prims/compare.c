// Structural comparison. One loop serves `compare`, whose order is total, and `=`, `<` and the
// rest, which are all false once they meet a NaN. Only a signal's handler allocates here.
#include "runtime/core/access.h"
#include "runtime/core/actions.h"
#include "runtime/prims/strings.h"

#include <caml/compare.h>
#include <caml/fail.h>
#include <caml/memory.h>

_Thread_local int caml_compare_unordered;

typedef enum { LESS = -1, SAME = 0, GREATER = 1, UNORDERED = 2, LOOK_INSIDE, INTERRUPTED } Order;

#define ORDER_OF(a, b) ((Order)(((a) > (b)) - ((a) < (b))))

// Fields of two blocks that have yet to be compared: at least one.
typedef struct {
    const value *left, *right, *left_end;
} Run;

enum { LOCAL_RUNS = 16, MAX_RUNS = 1 << 24, BLOCKS_PER_POLL = 1 << 16 };

typedef struct {
    Run *first, *end;
    Run local[LOCAL_RUNS];
} Runs;

static void release(Runs *runs) {
    if (runs->first != runs->local)
        free(runs->first);
}

// Doubles a full stack, and returns its new top. Only cyclic values reach the limit.
static __attribute__((noinline)) Run *grow(Runs *runs) {
    size_t count = (size_t)(runs->end - runs->first);
    Run *larger = count < MAX_RUNS ? malloc(2 * count * sizeof(Run)) : NULL;
    if (larger)
        memcpy(larger, runs->first, count * sizeof(Run));
    release(runs);
    if (!larger)
        caml_raise_out_of_memory();
    runs->first = larger;
    runs->end = larger + 2 * count;
    return larger + count;
}

static _Noreturn void refuse(Runs *runs, const char *message) {
    release(runs);
    caml_invalid_argument(message);
}

// In the total order a NaN equals itself and is below every number.
static Order compare_floats(double left, double right, bool total) {
    if (!__builtin_isunordered(left, right))
        return ORDER_OF(left, right);
    return total ? ORDER_OF(!__builtin_isnan(left), !__builtin_isnan(right)) : UNORDERED;
}

static Order compare_float_arrays(value left, value right, bool total) {
    Order order = ORDER_OF(Wosize_val(left), Wosize_val(right));
    for (mlsize_t i = 0; order == SAME && i < Wosize_val(left) / Double_wosize; i++)
        order = compare_floats(Double_flat_field(left, i), Double_flat_field(right, i), total);
    return order;
}

static Order ask_custom(int (*compare)(value, value), value left, value right, bool total) {
    caml_compare_unordered = 0;
    int answer = compare(left, right);
    return caml_compare_unordered && !total ? UNORDERED : ORDER_OF(answer, 0);
}

static Order compare_customs(Runs *runs, value left, value right, bool total) {
    const struct custom_operations *ours = Custom_ops_val(left), *theirs = Custom_ops_val(right);
    if (ours->compare != theirs->compare)
        return strcmp(ours->identifier, theirs->identifier) < 0 ? LESS : GREATER;
    if (!ours->compare)
        refuse(runs, "compare: abstract value");
    return ask_custom(ours->compare, left, right, total);
}

// An integer is below a block, unless that is a custom block with an opinion.
static Order compare_with_integer(value left, value right, bool total) {
    if (Is_long(left) && Is_long(right))
        return ORDER_OF(left, right);
    value block = Is_long(left) ? right : left;
    if (Tag_val(block) == Custom_tag && Custom_ops_val(block)->compare_ext)
        return ask_custom(Custom_ops_val(block)->compare_ext, left, right, total);
    return Is_long(left) ? LESS : GREATER;
}

static value past_forwards(value content) {
    while (Is_block(content) && Tag_val(content) == Forward_tag)
        content = Forward_val(content);
    return content;
}

// Compares anything but two integers or two ordinary blocks. It may put their contents in place
// of forced lazy values, and answer LOOK_INSIDE to have those compared.
static __attribute__((noinline)) Order compare_special(Runs *runs, value *pair, bool total) {
    value left = past_forwards(pair[0]), right = past_forwards(pair[1]);
    if (left != pair[0] || right != pair[1]) {
        pair[0] = left;
        pair[1] = right;
        return LOOK_INSIDE;
    }
    if (Is_long(left) || Is_long(right))
        return compare_with_integer(left, right, total);
    if (Tag_val(left) != Tag_val(right))
        return ORDER_OF(Tag_val(left), Tag_val(right));
    switch (Tag_val(left)) {
    case String_tag:
        return (Order)strings_compare(left, right);
    case Double_tag:
        return compare_floats(Double_val(left), Double_val(right), total);
    case Double_array_tag:
        return compare_float_arrays(left, right, total);
    case Custom_tag:
        return compare_customs(runs, left, right, total);
    case Object_tag:
        return ORDER_OF(Oid_val(left), Oid_val(right));
    case Abstract_tag:
        refuse(runs, "compare: abstract value");
    case Cont_tag:
        refuse(runs, "compare: continuation value");
    case Lazy_tag:
    case Forcing_tag:
        pair[0] = Field(left, 0);
        pair[1] = Field(right, 0);
        return LOOK_INSIDE;
    default:
        refuse(runs, "compare: functional value");
    }
}

// Whether two headers are of ordinary blocks, with the same tag and size.
static inline bool are_alike(header_t left, header_t right) {
    return Tag_hd(left ^ right) == 0 && Wosize_hd(left ^ right) == 0 && Tag_hd(left) < Forcing_tag;
}

// Compares what needs no look at fields. It answers LOOK_INSIDE for two blocks that are alike,
// which it leaves in `left` and `right`.
static inline Order compare_heads(Runs *runs, value *left, value *right, bool total) {
    for (;;) {
        if (*left & *right & 1)
            return ORDER_OF(*left, *right);
        if (total && *left == *right)
            return SAME;
        if (LIKELY(Is_block(*left | *right))) {
            access_read(*left);
            access_read(*right);
            header_t ours = Hd_val(*left), theirs = Hd_val(*right);
            if (LIKELY(are_alike(ours, theirs)))
                return Wosize_hd(ours) == 0 ? SAME : LOOK_INSIDE;
            tag_t left_tag = Tag_hd(ours), right_tag = Tag_hd(theirs);
            if (left_tag == String_tag && right_tag == String_tag)
                return (Order)strings_compare(*left, *right);
            if (left_tag == Double_tag && right_tag == Double_tag)
                return compare_floats(Double_val(*left), Double_val(*right), total);
            if (left_tag < Forcing_tag && right_tag < Forcing_tag)
                return left_tag != right_tag ? ORDER_OF(left_tag, right_tag)
                                             : ORDER_OF(Wosize_hd(ours), Wosize_hd(theirs));
        }
        value pair[] = {*left, *right};
        Order order = compare_special(runs, pair, total);
        if (order != LOOK_INSIDE)
            return order;
        *left = pair[0];
        *right = pair[1];
    }
}

// The run being read stays in registers, and is stacked only if fields remain after a nested
// block: so a list, or a record of numbers, uses no stack. After `patience` blocks, it gives up
// if a signal waits, since cyclic values may keep it busy for ever.
static Order compare_until_signal(value left, value right, bool total, uintnat patience) {
    Runs runs;
    runs.first = runs.local;
    runs.end = runs.local + LOCAL_RUNS;
    Run *top = runs.first, run = {0};
    Order order;
    for (;;) {
        order = compare_heads(&runs, &left, &right, total);
        if (order == LOOK_INSIDE) {
            if (UNLIKELY(--patience == 0)) {
                order = INTERRUPTED;
                if (actions_are_requested(1U << ACTION_SIGNALS))
                    break;
                patience = BLOCKS_PER_POLL;
            }
            if (run.left != run.left_end) {
                if (UNLIKELY(top == runs.end))
                    top = grow(&runs);
                *top++ = run;
            }
            run = (Run){Op_val(left), Op_val(right), Op_val(left) + Wosize_val(left)};
        } else if (order != SAME || (run.left == run.left_end && top == runs.first)) {
            break;
        } else if (run.left == run.left_end) {
            run = *--top;
        }
        do {
            left = *run.left++;
            right = *run.right++;
        } while (left == right && Is_long(left) && run.left != run.left_end);
    }
    release(&runs);
    return order;
}

// A handler may move every block, so the comparison starts again. It is more patient each time,
// and so ends under any storm of signals.
static __attribute__((noinline)) Order compare_after_signal(value left, value right, bool total) {
    CAMLparam2(left, right);
    Order order = INTERRUPTED;
    for (uintnat patience = BLOCKS_PER_POLL; order == INTERRUPTED; patience += patience / 4) {
        caml_process_pending_actions();
        order = compare_until_signal(left, right, total, patience);
    }
    CAMLreturnT(Order, order);
}

static __attribute__((noinline)) Order compare_deeply(value left, value right, bool total) {
    Order order = compare_until_signal(left, right, total, BLOCKS_PER_POLL);
    return UNLIKELY(order == INTERRUPTED) ? compare_after_signal(left, right, total) : order;
}

// Most comparisons are settled by the integers that a block starts with, or that the blocks first
// nested in it do. This looks no further, and may answer LOOK_INSIDE.
static inline Order compare_leading_integers(value left, value right) {
    enum { MOST_NESTED = 2 };
    for (int depth = 0; depth <= MOST_NESTED && Is_block(left | right); depth++) {
        if (!are_alike(Hd_val(left), Hd_val(right)))
            break;
        mlsize_t i = 0, size = Wosize_val(left);
        while (i < size && Field(left, i) == Field(right, i) && Is_long(Field(left, i)))
            i++;
        if (i == size)
            return depth == 0 ? SAME : LOOK_INSIDE;
        left = Field(left, i);
        right = Field(right, i);
        if (left & right & 1)
            return ORDER_OF(left, right);
    }
    return LOOK_INSIDE;
}

static inline __attribute__((always_inline)) Order compare_values(value left, value right,
                                                                  bool total) {
    if (left & right & 1)
        return ORDER_OF(left, right);
    if (Is_block(left | right) && Tag_val(left) == String_tag && Tag_val(right) == String_tag)
        return (Order)strings_compare(left, right);
    Order order = LIKELY(!access_hook) ? compare_leading_integers(left, right) : LOOK_INSIDE;
    return order != LOOK_INSIDE ? order : compare_deeply(left, right, total);
}

value caml_compare(value left, value right) {
    return Val_long(compare_values(left, right, true));
}

value caml_equal(value left, value right) {
    return Val_bool(compare_values(left, right, false) == SAME);
}

value caml_notequal(value left, value right) {
    return Val_not(caml_equal(left, right));
}

value caml_lessthan(value left, value right) {
    return Val_bool(compare_values(left, right, false) == LESS);
}

value caml_lessequal(value left, value right) {
    return Val_bool(compare_values(left, right, false) <= SAME);
}

value caml_greaterthan(value left, value right) {
    return Val_bool(compare_values(left, right, false) == GREATER);
}

value caml_greaterequal(value left, value right) {
    Order order = compare_values(left, right, false);
    return Val_bool(order == SAME || order == GREATER);
}

value caml_int_compare(value left, value right) {
    return Val_long(ORDER_OF(left, right));
}

value caml_float_compare(value left, value right) {
    return Val_long(compare_floats(Double_val(left), Double_val(right), true));
}
