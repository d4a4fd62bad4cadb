// Marshalling. Nothing here allocates in the heap or lets another thread run until the bytes are
// complete, so blocks stay put.
#include "common/abi/values.h"
#include "runtime/core/access.h"
#include "runtime/core/mutator.h"
#include "runtime/core/table.h"
#include "runtime/prims/channel.h"
#include "runtime/prims/marshal/marshal.h"
#include "runtime/prims/marshal/numbers.h"
#include <caml/alloc.h>
#include <caml/custom.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/signals.h>
#include <string.h>

enum { NO_SHARING = 1, CLOSURES = 2, COMPAT_32 = 4 };

enum { MAX_FIELDS_32 = (1 << 22) - 1, MOST_KEPT_PENDING = 256, FIRST_ROOM = 512 };

static _Thread_local struct {
    int flags;
    uint8_t *memory;
    size_t used, room; // the first HEADER_SMALL bytes are for the header
    uint64_t objects, words_32, words_64;
    BlockNumbers seen; // counted from 1
    TABLE(Fields) pending;
} out;

// A custom block's `serialize` may raise, so the next call cleans up too.
static void clean_up(void) {
    free(out.memory);
    out.memory = NULL;
    out.used = out.room = 0;
    out.objects = out.words_32 = out.words_64 = 0;
    block_numbers_clear(&out.seen);
    out.pending.count = 0;
    if (out.pending.capacity > MOST_KEPT_PENDING)
        TABLE_FREE(out.pending);
}

void marshal_end_thread(void) {
    clean_up();
    word_map_free(&out.seen.regions);
    TABLE_FREE(out.seen.numbers);
    TABLE_FREE(out.pending);
}

static _Noreturn void refuse(const char *message) {
    clean_up();
    caml_invalid_argument(message);
}

static void check_compatible(bool fits_32, const char *what) {
    if (fits_32 || !(out.flags & COMPAT_32))
        return;
    clean_up();
    caml_failwith_value(
        caml_alloc_sprintf("output_value: %s be read back on 32-bit platform", what));
}

// Bytes

static void grow(size_t extra) {
    size_t room = MAX(2 * out.room, out.used + extra + FIRST_ROOM);
    uint8_t *memory = realloc(out.memory, room);
    if (!memory) {
        clean_up();
        caml_raise_out_of_memory();
    }
    out.memory = memory;
    out.room = room;
}

static inline uint8_t *reserve(size_t size) {
    if (UNLIKELY(size > out.room - out.used))
        grow(size);
    out.used += size;
    return out.memory + out.used - size;
}

static inline uint8_t *store_number(uint8_t *place, uint64_t number, unsigned size) {
    while (size-- > 0)
        *place++ = (uint8_t)(number >> (8 * size));
    return place;
}

static inline void put_number(uint64_t number, unsigned size) {
    store_number(reserve(size), number, size);
}

static inline void put_coded(unsigned code, uint64_t number, unsigned size) {
    store_number(store_number(reserve(1 + size), code, 1), number, size);
}

static void put_bytes(const void *bytes, size_t size) {
    if (size > 0)
        memcpy(reserve(size), bytes, size);
}

static void put_reversed(const uint8_t *data, intnat count, size_t size) {
    uint8_t *place = reserve((size_t)count * size);
    for (size_t i = 0; i < (size_t)count * size; i++)
        place[i] = data[i ^ (size - 1)];
}

// Values

static void count_words(uint64_t fields_32, uint64_t fields_64) {
    out.words_32 += 1 + fields_32;
    out.words_64 += 1 + fields_64;
}

static inline void put_integer(int64_t n) {
    if (n >= 0 && n < 64) {
        put_number(CODE_SHORT_INT + n, 1);
    } else if (n == (int8_t)n) {
        put_coded(CODE_INT8, n, 1);
    } else if (n == (int16_t)n) {
        put_coded(CODE_INT16, n, 2);
    } else if (n >= -(1 << 30) && n < 1 << 30) {
        put_coded(CODE_INT32, n, 4);
    } else {
        check_compatible(false, "integer cannot");
        put_coded(CODE_INT64, n, 8);
    }
}

// Writes a count under the code for 1, 4 or 8 bytes, whichever holds it.
static void put_count(uint64_t count, MarshalCode code_8, MarshalCode code_32,
                      MarshalCode code_64) {
    if (count <= UINT8_MAX)
        put_coded(code_8, count, 1);
    else if (count <= UINT32_MAX)
        put_coded(code_32, count, 4);
    else
        put_coded(code_64, count, 8);
}

static inline void put_header(uint64_t fields, tag_t tag) {
    uint64_t header = fields << WIRE_SIZE_SHIFT | CAML_STATIC_COLOUR | tag;
    check_compatible(fields <= MAX_FIELDS_32, "array cannot");
    if (fields < 8 && tag < 16)
        put_number(CODE_SHORT_BLOCK + 16 * fields + tag, 1);
    else if (fields <= MAX_FIELDS_32)
        put_coded(CODE_BLOCK32, header, 4);
    else
        put_coded(CODE_BLOCK64, header, 8);
}

static void put_string(value string) {
    size_t length = caml_string_length(string);
    check_compatible(length / 4 < MAX_FIELDS_32, "string cannot");
    if (length < 32)
        put_number(CODE_SHORT_STRING + length, 1);
    else
        put_count(length, CODE_STRING8, CODE_STRING32, CODE_STRING64);
    put_bytes(String_val(string), length);
    count_words(length / 4 + 1, length / 8 + 1);
}

static void put_floats(value block) {
    uint64_t count = Wosize_val(block) / Double_wosize;
    check_compatible(count <= MAX_FIELDS_32 / 2, "float array cannot");
    if (Tag_val(block) == Double_tag)
        put_number(CODE_FLOAT, 1);
    else
        put_count(count, CODE_FLOATS8, CODE_FLOATS32, CODE_FLOATS64);
    put_bytes(Bp_val(block), Bosize_val(block));
    count_words(2 * count, count);
}

static void put_custom(value block) {
    const struct custom_operations *operations = Custom_ops_val(block);
    uintnat bytes_32 = 0, bytes_64 = 0;
    if (!operations->serialize)
        refuse("output_value: abstract value (Custom)");
    put_number(operations->fixed_length ? CODE_CUSTOM_FIXED : CODE_CUSTOM_SIZED, 1);
    put_bytes(operations->identifier, strlen(operations->identifier) + 1);
    size_t sizes = out.used;
    reserve(operations->fixed_length ? 0 : 12);
    operations->serialize(block, &bytes_32, &bytes_64);
    if (!operations->fixed_length)
        store_number(store_number(out.memory + sizes, bytes_32, 4), bytes_64, 8);
    count_words(1 + (bytes_32 + 3) / 4, 1 + (bytes_64 + 7) / 8);
}

static void put_code_pointer(const char *code) {
    const CodeRange *range = marshal_code_at(code);
    if (!range)
        refuse("output_value: abstract value (outside heap)");
    put_coded(CODE_POINTER, (uint64_t)(code - range->start), 4);
    put_bytes(range->digest, MD5_BYTES);
}

// Writes a reference if the block was met before; else gives it the next number.
static bool put_if_shared(value block) {
    if (out.flags & NO_SHARING)
        return false;
    uintptr_t *number = block_number(&out.seen, block);
    if (*number == 0) {
        *number = (uintptr_t)++out.objects;
        return false;
    }
    uint64_t distance = out.objects + 1 - *number;
    if (distance > UINT8_MAX && distance <= UINT16_MAX)
        put_coded(CODE_SHARED16, distance, 2);
    else
        put_count(distance, CODE_SHARED8, CODE_SHARED32, CODE_SHARED64);
    return true;
}

// A forced lazy value is written as its content, unless that could be taken for something else.
static inline value past_forward(value v) {
    if (Is_long(v) || Tag_val(v) != Forward_tag)
        return v;
    value content = Forward_val(v);
    tag_t tag = Is_block(content) ? Tag_val(content) : 0;
    bool ambiguous =
        tag == Forward_tag || tag == Lazy_tag || tag == Forcing_tag || tag == Double_tag;
    return ambiguous ? v : content;
}

// Writes a value, but for its fields, which it leaves pending.
static void put_value(value v) {
    if (Is_long(v)) {
        put_integer(Long_val(v));
        return;
    }
    access_read(v);
    mlsize_t fields = Wosize_val(v);
    tag_t tag = Tag_val(v);
    if (fields == 0) {
        put_header(0, tag);
    } else if (put_if_shared(v)) {
        return;
    } else if (tag == String_tag) {
        put_string(v);
    } else if (tag == Double_tag || tag == Double_array_tag) {
        put_floats(v);
    } else if (tag == Custom_tag) {
        put_custom(v);
    } else if (tag == Abstract_tag) {
        refuse("output_value: abstract value (Abstract)");
    } else if (tag == Cont_tag) {
        refuse("output_value: continuation value");
    } else if (tag == Infix_tag || header_is_foreign(Hd_val(v)) ||
               (tag == Closure_tag && !(out.flags & CLOSURES))) {
        refuse("output_value: functional value");
    } else {
        put_header(fields, tag);
        count_words(fields, fields);
        if (tag == Closure_tag)
            put_code_pointer((const char *)Field(v, CLOSURE_CODE_FIELD));
        TABLE_PUSH(out.pending, (Fields){Op_val(v) + (tag == Closure_tag), Op_val(v) + fields});
    }
}

static void put_message_header(void) {
    size_t size = out.used - HEADER_SMALL;
    bool big = (size | out.words_32 | out.words_64) > UINT32_MAX;
    unsigned width = big ? 8 : 4;
    check_compatible(!big, "object too big to");
    if (big) {
        reserve(HEADER_BIG - HEADER_SMALL);
        memmove(out.memory + HEADER_BIG, out.memory + HEADER_SMALL, size);
    }
    uint8_t *place = store_number(out.memory, big ? (uint64_t)MAGIC_BIG << 32 : MAGIC_SMALL, width);
    place = store_number(place, size, width);
    place = store_number(place, out.objects, width);
    place = store_number(place, out.words_32, big ? 0 : 4);
    store_number(place, out.words_64, width);
}

// Gives memory from malloc.
static uint8_t *marshal(value v, value flags, size_t *length) {
    static const int flag_bits[] = {NO_SHARING, CLOSURES, COMPAT_32};
    clean_up();
    out.flags = caml_convert_flag_list(flags, flag_bits);
    reserve(HEADER_SMALL);
    put_value(past_forward(v));
    while (out.pending.count > 0) {
        Fields *top = &out.pending.items[out.pending.count - 1];
        value field = *top->next++;
        out.pending.count -= top->next == top->end;
        put_value(past_forward(field));
    }
    put_message_header();
    *length = out.used;
    uint8_t *memory = out.memory;
    out.memory = NULL;
    clean_up();
    return memory;
}

value caml_output_value(value channel, value v, value flags) {
    CAMLparam3(channel, v, flags);
    CAMLlocal1(owner);
    owner = memory_owner();
    size_t length;
    uint8_t *memory = marshal(v, flags, &length);
    memory_owner_take(owner, memory);
    channel_write(channel_lock(channel), memory, length);
    channel_unlock();
    memory_owner_take(owner, NULL);
    CAMLreturn(Val_unit);
}

value caml_output_value_to_bytes(value v, value flags) {
    size_t length;
    out.memory = marshal(v, flags, &length); // where it is found again if there is no room
    value bytes = caml_alloc_initialized_string(length, (char *)out.memory);
    clean_up();
    return caml_process_pending_actions_with_root(bytes);
}

value caml_output_value_to_string(value v, value flags) {
    return caml_output_value_to_bytes(v, flags);
}

intnat caml_output_value_to_block(value v, value flags, char *bytes, intnat room) {
    size_t length;
    uint8_t *memory = marshal(v, flags, &length);
    bool fits = room >= 0 && length <= (size_t)room;
    if (fits)
        memcpy(bytes, memory, length);
    free(memory);
    if (!fits)
        caml_failwith("Marshal.to_buffer: buffer overflow");
    return (intnat)length;
}

value caml_output_value_to_buffer(value buffer, value offset, value room, value v, value flags) {
    char *bytes = Bp_val(buffer) + Long_val(offset);
    return Val_long(caml_output_value_to_block(v, flags, bytes, Long_val(room)));
}

void caml_output_value_to_malloc(value v, value flags, char **bytes, intnat *length) {
    size_t size;
    *bytes = (char *)marshal(v, flags, &size);
    *length = (intnat)size;
}

// For custom blocks

void caml_serialize_int_1(int number) {
    put_number((uint64_t)number, 1);
}

void caml_serialize_int_2(int number) {
    put_number((uint64_t)number, 2);
}

void caml_serialize_int_4(int32_t number) {
    put_number((uint64_t)number, 4);
}

void caml_serialize_int_8(int64_t number) {
    put_number((uint64_t)number, 8);
}

void caml_serialize_float_4(float number) {
    caml_serialize_block_4(&number, 1);
}

void caml_serialize_float_8(double number) {
    caml_serialize_block_8(&number, 1);
}

void caml_serialize_block_1(const void *data, intnat count) {
    put_bytes(data, (size_t)count);
}

void caml_serialize_block_2(const void *data, intnat count) {
    put_reversed(data, count, 2);
}

void caml_serialize_block_4(const void *data, intnat count) {
    put_reversed(data, count, 4);
}

void caml_serialize_block_8(const void *data, intnat count) {
    put_reversed(data, count, 8);
}

// Unlike other numbers, these keep their lowest byte first.
void caml_serialize_block_float_8(const void *data, intnat count) {
    put_bytes(data, (size_t)count * 8);
}
