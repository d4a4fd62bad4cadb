// Hashtbl.hash: MurmurHash3 over a breadth-first prefix of a value. The results are OCaml's, bit
// for bit, since they decide the order in which programs see the keys of a table.
#include "common/abi/hash.h"
#include "common/abi/values.h"
#include "runtime/core/access.h"
#include "runtime/core/mutator.h"

#include <caml/custom.h>
#include <caml/hash.h>
#include <string.h>

enum {
    QUEUE_SIZE = 256,
    MAX_FORWARDS = 1000, // a lazy value may lead to itself
};

static inline uint32_t rotate(uint32_t bits, int count) {
    return bits << count | bits >> (32 - count);
}

static inline uint32_t mix(uint32_t state, uint32_t word) {
    word = rotate(word * HASH_WORD_FACTOR_1, HASH_WORD_ROTATION) * HASH_WORD_FACTOR_2;
    return rotate(state ^ word, HASH_STATE_ROTATION) * HASH_STATE_FACTOR + HASH_STATE_ADDEND;
}

static inline value finish(uint32_t state) {
    state = (state ^ state >> HASH_OUTER_SHIFT) * HASH_FINAL_FACTOR_1;
    state = (state ^ state >> HASH_INNER_SHIFT) * HASH_FINAL_FACTOR_2;
    return Val_long((state ^ state >> HASH_OUTER_SHIFT) & HASH_RESULT_MASK);
}

// A number that fits 32 bits mixes as itself, so targets agree.
static inline uint32_t mix_word(uint32_t state, int64_t number) {
    return mix(state, (uint32_t)(number ^ number >> 32 ^ number >> 63));
}

static inline uint32_t mix_string(uint32_t state, value string) {
    mlsize_t length = caml_string_length(string);
    const uint32_t *chunks = (const uint32_t *)string;
    for (mlsize_t i = 0; i < length / 4; i++)
        state = mix(state, chunks[i]);
    if (length % 4 != 0) // The padding is zero, but for a count that can only be in the top byte.
        state = mix(state, chunks[length / 4] & 0xFFFFFF);
    return state ^ (uint32_t)length;
}

uint32_t caml_hash_mix_uint32(uint32_t state, uint32_t number) {
    return mix(state, number);
}

uint32_t caml_hash_mix_intnat(uint32_t state, intnat number) {
    return mix_word(state, number);
}

uint32_t caml_hash_mix_int64(uint32_t state, int64_t number) {
    return mix(mix(state, (uint32_t)number), (uint32_t)(number >> 32));
}

uint32_t caml_hash_mix_string(uint32_t state, value string) {
    return mix_string(state, string);
}

uint32_t caml_hash_mix_float(uint32_t state, float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return mix(state, __builtin_isnan(number) ? 0x7F800001 : number == 0 ? 0 : bits);
}

uint32_t caml_hash_mix_double(uint32_t state, double number) {
    int64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return caml_hash_mix_int64(state, __builtin_isnan(number) ? 0x7FF0000000000001
                                      : number == 0           ? 0
                                                              : bits);
}

typedef struct {
    uint32_t state;
    intnat wanted; // how many more meaningful parts to mix
} Hasher;

static inline uint32_t mix_header(uint32_t state, value block) {
    return mix(state, (uint32_t)(Wosize_val(block) << REFERENCE_SIZE_SHIFT | Tag_val(block)));
}

static Hasher mix_floats(Hasher hasher, value floats) {
    for (mlsize_t i = 0; i < Wosize_val(floats) / Double_wosize && hasher.wanted > 0; i++) {
        hasher.state = caml_hash_mix_double(hasher.state, Double_flat_field(floats, i));
        hasher.wanted--;
    }
    return hasher;
}

// Mixes a block that is not ordinary, but for a closure's values.
static Hasher mix_special(Hasher hasher, value block) {
    switch (Tag_val(block)) {
    case String_tag:
        return (Hasher){mix_string(hasher.state, block), hasher.wanted - 1};
    case Closure_tag:
        return (Hasher){mix_word(mix_header(hasher.state, block), Field(block, 0)), hasher.wanted};
    case Double_tag:
    case Double_array_tag:
        return mix_floats(hasher, block);
    case Object_tag:
        return (Hasher){mix_word(hasher.state, Oid_val(block)), hasher.wanted - 1};
    case Custom_tag:
        if (!Custom_ops_val(block)->hash)
            return hasher;
        return (Hasher){mix(hasher.state, (uint32_t)Custom_ops_val(block)->hash(block)),
                        hasher.wanted - 1};
    default:
        return hasher;
    }
}

static value past_forwards(value item) {
    for (int i = 0; i < MAX_FORWARDS && Is_block(item) && Tag_val(item) == Forward_tag; i++)
        item = Forward_val(item);
    return item;
}

// Whether its header and then all its fields are mixed.
static bool is_ordinary(tag_t tag) {
    return tag < Closure_tag && tag != Cont_tag;
}

// Fields that wait their turn. They are read where they lie.
typedef struct {
    const value *next, *end;
} Run;

typedef struct {
    Run *end;
    mlsize_t room; // for more fields
} Queue;

static inline void enqueue(Queue *queue, const value *fields, mlsize_t count) {
    if (UNLIKELY(count - 1 >= queue->room) && (count = MIN(count, queue->room)) == 0)
        return;
    *queue->end++ = (Run){fields, fields + count};
    queue->room -= count;
}

// Mixes any block. It is apart from the loop below, so that what that keeps stays in registers.
static __attribute__((noinline)) void mix_any(Hasher *hasher, Queue *queue, value item) {
    access_read(item);
    item = past_forwards(item);
    if (Is_long(item)) {
        *hasher = (Hasher){mix_word(hasher->state, item), hasher->wanted - 1};
    } else if (is_ordinary(Tag_val(item))) {
        enqueue(queue, Op_val(item), Wosize_val(item));
        hasher->state = mix_header(hasher->state, item);
    } else {
        if (Tag_val(item) == Closure_tag) {
            mlsize_t first = block_first_value(item, Hd_val(item));
            enqueue(queue, &Field(item, first), Wosize_val(item) - first);
        }
        *hasher = mix_special(*hasher, item);
    }
}

// Mixes items in turn. Each block adds its fields, until there have been `limit` items.
static __attribute__((noinline)) value hash_block(uint32_t state, intnat wanted, mlsize_t limit,
                                                  value item) {
    Run runs[QUEUE_SIZE], run = {NULL, NULL};
    const Run *waiting = runs;
    Queue queue = {runs, MAX(limit, 1U) - 1};
    const tag_t first_unusual_tag = access_hook ? 0 : Forcing_tag;
    for (;; item = *run.next++) {
        if (Is_long(item)) {
            state = mix_word(state, item);
            if (--wanted == 0)
                break;
        } else if (LIKELY(Tag_val(item) < first_unusual_tag)) {
            state = mix_header(state, item);
            enqueue(&queue, Op_val(item), Wosize_val(item));
        } else if (Tag_val(item) == String_tag && !access_hook) {
            state = mix_string(state, item);
            if (--wanted == 0)
                break;
        } else {
            Hasher hasher = {state, wanted};
            Queue longer = queue;
            mix_any(&hasher, &longer, item);
            state = hasher.state;
            queue = longer;
            if ((wanted = hasher.wanted) == 0)
                break;
        }
        if (run.next == run.end) {
            if (waiting == queue.end)
                break;
            run = *waiting++;
        }
    }
    return finish(state);
}

value caml_string_hash(value seed, value string) {
    return finish(mix_string((uint32_t)Long_val(seed), string));
}

value caml_hash(value meaningful, value total, value seed, value subject) {
    uint32_t state = (uint32_t)Long_val(seed);
    if (Long_val(meaningful) <= 0)
        return finish(state);
    if (Is_long(subject))
        return finish(mix_word(state, subject));
    if (Tag_val(subject) == String_tag)
        return finish(mix_string(state, subject));
    return hash_block(state, Long_val(meaningful), MIN((mlsize_t)Long_val(total), QUEUE_SIZE),
                      subject);
}

// The value of the polymorphic variant `name: 31 bits, with their sign.
value caml_hash_variant(const char *name) {
    uint32_t hash = 0;
    for (; *name; name++)
        hash = hash * 223 + (unsigned char)*name;
    return (int32_t)(hash << 1 | 1);
}
