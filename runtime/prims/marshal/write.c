// Marshalling. Nothing here allocates in the heap or lets another thread run until the bytes are
// complete, so blocks stay put.
#include "common/abi/values.h"
#include "runtime/core/access.h"
#include "runtime/core/mutator.h"
#include "runtime/core/table.h"
#include "runtime/prims/channel.h"
#include "runtime/prims/marshal/marshal.h"
#include "runtime/prims/marshal/numbers.h"
#include "runtime/prims/strings.h"
#include <caml/alloc.h>
#include <caml/custom.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/signals.h>
#include <string.h>

enum { NO_SHARING = 1, CLOSURES = 2, COMPAT_32 = 4 };

enum { MAX_FIELDS_32 = (1 << 22) - 1, FIRST_ROOM = 512, MOST_CODED_BYTES = 16 };

static _Thread_local struct {
    int flags;
    uint8_t *memory, *end; // the first HEADER_SMALL bytes are for the header
    uint8_t *next;         // while a custom block's `serialize` runs
    uint64_t objects, words_32, words_64;
    BlockNumbers seen; // counted from 1
    TABLE(Fields) pending;
} out;

// A custom block's `serialize` may raise, so the next call cleans up too.
static void clean_up(void) {
    free(out.memory);
    out.memory = out.end = out.next = NULL;
    out.objects = out.words_32 = out.words_64 = 0;
    block_numbers_clear(&out.seen);
    out.pending.count = 0;
    if (out.pending.capacity > MOST_KEPT_ITEMS)
        TABLE_FREE(out.pending);
}

void marshal_end_thread(void) {
    clean_up();
    word_map_free(&out.seen.regions);
    TABLE_FREE(out.seen.numbers);
    TABLE_FREE(out.pending);
    marshal_end_reading();
}

static _Noreturn void refuse(const char *message) {
    clean_up();
    caml_invalid_argument(message);
}

static __attribute__((noinline, cold)) void check_wide(const char *what) {
    if (!(out.flags & COMPAT_32))
        return;
    clean_up();
    caml_failwith_value(
        caml_alloc_sprintf("output_value: %s be read back on 32-bit platform", what));
}

static inline void check_compatible(bool fits_32, const char *what) {
    if (UNLIKELY(!fits_32))
        check_wide(what);
}

// Bytes. A store of a byte might change any variable in memory, so the place to write at is kept
// in a register: each function takes it, and returns the next.

static __attribute__((noinline)) uint8_t *grow(uint8_t *place, size_t extra) {
    size_t used = (size_t)(place - out.memory);
    size_t room = MAX(2 * (size_t)(out.end - out.memory), used + extra + FIRST_ROOM);
    uint8_t *memory = realloc(out.memory, room);
    if (!memory) {
        clean_up();
        caml_raise_out_of_memory();
    }
    out.memory = memory;
    out.end = memory + room;
    return memory + used;
}

// Makes room for so many bytes, and then for a code and its numbers.
static inline uint8_t *reserve(uint8_t *place, size_t size) {
    size += MOST_CODED_BYTES;
    return UNLIKELY(size > (size_t)(out.end - place)) ? grow(place, size) : place;
}

static inline uint8_t *put_number(uint8_t *place, uint64_t number, unsigned size) {
    uint64_t reversed = __builtin_bswap64(number << (64 - 8 * size));
    memcpy(place, &reversed, size);
    return place + size;
}

static inline uint8_t *put_coded(uint8_t *place, unsigned code, uint64_t number, unsigned size) {
    return put_number(put_number(place, code, 1), number, size);
}

static inline uint8_t *put_bytes(uint8_t *place, const void *bytes, size_t size) {
    place = reserve(place, size);
    bytes_move((char *)place, bytes, size);
    return place + size;
}

static uint8_t *put_reversed(uint8_t *place, const uint8_t *data, intnat count, size_t size) {
    place = reserve(place, (size_t)count * size);
    for (size_t i = 0; i < (size_t)count * size; i++)
        *place++ = data[i ^ (size - 1)];
    return place;
}

// Values

static inline void count_words(uint64_t fields_32, uint64_t fields_64) {
    out.words_32 += 1 + fields_32;
    out.words_64 += 1 + fields_64;
}

static inline uint8_t *put_integer(uint8_t *place, int64_t n) {
    if (n >= 0 && n < 64)
        return put_number(place, CODE_SHORT_INT + n, 1);
    if (n == (int8_t)n)
        return put_coded(place, CODE_INT8, n, 1);
    if (n == (int16_t)n)
        return put_coded(place, CODE_INT16, n, 2);
    if (n >= -(1 << 30) && n < 1 << 30)
        return put_coded(place, CODE_INT32, n, 4);
    check_compatible(false, "integer cannot");
    return put_coded(place, CODE_INT64, n, 8);
}

// Writes a count under the code for 1, 4 or 8 bytes, whichever holds it.
static inline uint8_t *put_count(uint8_t *place, uint64_t count, MarshalCode code_8,
                                 MarshalCode code_32, MarshalCode code_64) {
    if (count <= UINT8_MAX)
        return put_coded(place, code_8, count, 1);
    return count <= UINT32_MAX ? put_coded(place, code_32, count, 4)
                               : put_coded(place, code_64, count, 8);
}

static inline uint8_t *put_header(uint8_t *place, uint64_t fields, tag_t tag) {
    if (fields < 8 && tag < 16)
        return put_number(place, CODE_SHORT_BLOCK + 16 * fields + tag, 1);
    uint64_t header = fields << WIRE_SIZE_SHIFT | CAML_STATIC_COLOUR | tag;
    if (fields <= MAX_FIELDS_32)
        return put_coded(place, CODE_BLOCK32, header, 4);
    check_compatible(false, "array cannot");
    return put_coded(place, CODE_BLOCK64, header, 8);
}

static inline uint8_t *put_string(uint8_t *place, value string) {
    size_t length = caml_string_length(string);
    check_compatible(length / 4 < MAX_FIELDS_32, "string cannot");
    count_words(length / 4 + 1, length / 8 + 1);
    place = length < 32 ? put_number(place, CODE_SHORT_STRING + length, 1)
                        : put_count(place, length, CODE_STRING8, CODE_STRING32, CODE_STRING64);
    return put_bytes(place, String_val(string), length);
}

static uint8_t *put_floats(uint8_t *place, value block) {
    uint64_t count = Wosize_val(block) / Double_wosize;
    check_compatible(count <= MAX_FIELDS_32 / 2, "float array cannot");
    count_words(2 * count, count);
    place = Tag_val(block) == Double_tag
                ? put_number(place, CODE_FLOAT, 1)
                : put_count(place, count, CODE_FLOATS8, CODE_FLOATS32, CODE_FLOATS64);
    return put_bytes(place, Bp_val(block), Bosize_val(block));
}

static uint8_t *put_custom(uint8_t *place, value block) {
    const struct custom_operations *operations = Custom_ops_val(block);
    uintnat bytes_32 = 0, bytes_64 = 0;
    if (!operations->serialize)
        refuse("output_value: abstract value (Custom)");
    place = put_number(place, operations->fixed_length ? CODE_CUSTOM_FIXED : CODE_CUSTOM_SIZED, 1);
    place = put_bytes(place, operations->identifier, strlen(operations->identifier) + 1);
    ptrdiff_t sizes = place - out.memory;
    out.next = place + (operations->fixed_length ? 0 : 4 + 8);
    operations->serialize(block, &bytes_32, &bytes_64);
    if (!operations->fixed_length)
        put_number(put_number(out.memory + sizes, bytes_32, 4), bytes_64, 8);
    count_words(1 + (bytes_32 + 3) / 4, 1 + (bytes_64 + 7) / 8);
    return out.next;
}

static uint8_t *put_code_pointer(uint8_t *place, const char *code) {
    const CodeRange *range = marshal_code_at(code);
    if (!range)
        refuse("output_value: abstract value (outside heap)");
    place = put_coded(place, CODE_POINTER, (uint64_t)(code - range->start), 4);
    return put_bytes(place, range->digest, MD5_BYTES);
}

// How many blocks ago this one was met; or 0, and it gets the next number.
static inline uint64_t distance_back(value block) {
    if (out.flags & NO_SHARING)
        return 0;
    uintptr_t *number = block_number(&out.seen, block);
    if (*number != 0)
        return out.objects + 1 - *number;
    *number = (uintptr_t)++out.objects;
    return 0;
}

static inline uint8_t *put_shared(uint8_t *place, uint64_t distance) {
    return distance > UINT8_MAX && distance <= UINT16_MAX
               ? put_coded(place, CODE_SHARED16, distance, 2)
               : put_count(place, distance, CODE_SHARED8, CODE_SHARED32, CODE_SHARED64);
}

// A forced lazy value is written as its content, unless that could be taken for something else.
static inline value past_forward(value v) {
    if (Is_long(v) || LIKELY(Tag_val(v) != Forward_tag))
        return v;
    value content = Forward_val(v);
    tag_t tag = Is_block(content) ? Tag_val(content) : 0;
    bool ambiguous =
        tag == Forward_tag || tag == Lazy_tag || tag == Forcing_tag || tag == Double_tag;
    return ambiguous ? v : content;
}

// A block that holds no values.
static inline uint8_t *put_opaque(uint8_t *place, value block) {
    switch (Tag_val(block)) {
    case String_tag:
        return put_string(place, block);
    case Double_tag:
    case Double_array_tag:
        return put_floats(place, block);
    case Custom_tag:
        return put_custom(place, block);
    default:
        refuse("output_value: abstract value (Abstract)");
    }
}

static void check_writable(value block) {
    tag_t tag = Tag_val(block);
    if (tag == Cont_tag)
        refuse("output_value: continuation value");
    if (tag == Infix_tag || header_is_foreign(Hd_val(block)) ||
        (tag == Closure_tag && !(out.flags & CLOSURES)))
        refuse("output_value: functional value");
}

// Writes a value, but for its fields. Those it puts in `run`, whose own go on the stack.
static inline uint8_t *put_value(uint8_t *place, value v, Fields *run) {
    if (Is_long(v))
        return put_integer(place, Long_val(v));
    access_read(v);
    mlsize_t fields = Wosize_val(v);
    tag_t tag = Tag_val(v);
    if (fields == 0)
        return put_header(place, 0, tag);
    uint64_t distance = distance_back(v);
    if (distance > 0)
        return put_shared(place, distance);
    if (tag >= No_scan_tag)
        return put_opaque(place, v);
    if (UNLIKELY(tag >= Forcing_tag))
        check_writable(v);
    count_words(fields, fields);
    TABLE_PUSH(out.pending, *run);
    out.pending.count -= run->next == run->end;
    *run = (Fields){Op_val(v), Op_val(v) + fields};
    place = put_header(place, fields, tag);
    return UNLIKELY(tag == Closure_tag) ? put_code_pointer(place, (const char *)*run->next++)
                                        : place;
}

static uint8_t *put_all(uint8_t *place, value root) {
    for (Fields run = {&root, &root + 1};; run = out.pending.items[--out.pending.count]) {
        while (run.next != run.end) {
            value v = past_forward(*run.next++);
            place = put_value(reserve(place, 0), v, &run);
        }
        if (out.pending.count == 0)
            return place;
    }
}

// Returns the length of the whole message, whose data runs up to `end`.
static size_t put_message_header(uint8_t *end) {
    size_t size = (size_t)(end - out.memory) - HEADER_SMALL;
    bool big = (size | out.words_32 | out.words_64) > UINT32_MAX;
    check_compatible(!big, "object too big to");
    if (!big) {
        uint8_t *place = put_number(put_number(out.memory, MAGIC_SMALL, 4), size, 4);
        place = put_number(put_number(place, out.objects, 4), out.words_32, 4);
        put_number(place, out.words_64, 4);
        return HEADER_SMALL + size;
    }
    reserve(end, HEADER_BIG - HEADER_SMALL);
    memmove(out.memory + HEADER_BIG, out.memory + HEADER_SMALL, size);
    uint8_t *place = put_number(put_number(out.memory, (uint64_t)MAGIC_BIG << 32, 8), size, 8);
    put_number(put_number(place, out.objects, 8), out.words_64, 8);
    return HEADER_BIG + size;
}

// Gives memory from malloc.
static uint8_t *marshal(value v, value flags, size_t *length) {
    static const int flag_bits[] = {NO_SHARING, CLOSURES, COMPAT_32};
    clean_up();
    out.flags = caml_convert_flag_list(flags, flag_bits);
    *length = put_message_header(put_all(grow(NULL, HEADER_SMALL) + HEADER_SMALL, v));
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
    out.next = put_number(reserve(out.next, 0), (uint64_t)number, 1);
}

void caml_serialize_int_2(int number) {
    out.next = put_number(reserve(out.next, 0), (uint64_t)number, 2);
}

void caml_serialize_int_4(int32_t number) {
    out.next = put_number(reserve(out.next, 0), (uint64_t)number, 4);
}

void caml_serialize_int_8(int64_t number) {
    out.next = put_number(reserve(out.next, 0), (uint64_t)number, 8);
}

void caml_serialize_float_4(float number) {
    caml_serialize_block_4(&number, 1);
}

void caml_serialize_float_8(double number) {
    caml_serialize_block_8(&number, 1);
}

void caml_serialize_block_1(const void *data, intnat count) {
    out.next = put_bytes(out.next, data, (size_t)count);
}

void caml_serialize_block_2(const void *data, intnat count) {
    out.next = put_reversed(out.next, data, count, 2);
}

void caml_serialize_block_4(const void *data, intnat count) {
    out.next = put_reversed(out.next, data, count, 4);
}

void caml_serialize_block_8(const void *data, intnat count) {
    out.next = put_reversed(out.next, data, count, 8);
}

// Unlike other numbers, these keep their lowest byte first.
void caml_serialize_block_float_8(const void *data, intnat count) {
    out.next = put_bytes(out.next, data, (size_t)count * 8);
}
