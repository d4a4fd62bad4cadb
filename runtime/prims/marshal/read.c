// Unmarshalling. Every read is checked against the end of the data, and every block is whole
// before the next is made, so damage raises Failure and leaves only garbage behind.
#include "common/abi/values.h"
#include "runtime/core/table.h"
#include "runtime/gc/batch.h"
#include "runtime/prims/bigarray/bigarray.h"
#include "runtime/prims/channel.h"
#include "runtime/prims/marshal/marshal.h"
#include "runtime/prims/strings.h"
#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/signals.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    size_t header_size, data_size;
    uint64_t objects, words;
} Header;

static _Thread_local struct {
    const uint8_t *next, *end;
    BlockBatch batch;
    bool shares, has_identities;
    uint64_t fields_left; // each field takes a byte, so the data's size bounds them all together
    uint64_t words;       // as the header announces
    void *outside;        // of the custom block being read
    uintnat outside_bytes;
    void *owned; // the data, if it is to be freed
    TABLE(value) objects;
    TABLE(Fields) pending;
} in;

// Small tables keep their memory, which would cost more to get again than a small value to read.
static void clean_up(void) {
    batch_end(&in.batch);
    free(in.owned);
    free(in.outside);
    in.owned = in.outside = NULL;
    in.has_identities = false;
    in.objects.count = in.pending.count = 0;
    if (in.objects.capacity > MOST_KEPT_ITEMS)
        TABLE_FREE(in.objects);
    if (in.pending.capacity > MOST_KEPT_ITEMS)
        TABLE_FREE(in.pending);
}

void marshal_end_reading(void) {
    TABLE_FREE(in.objects);
    TABLE_FREE(in.pending);
}

void caml_deserialize_error(const char *message) {
    clean_up();
    caml_failwith(message);
}

static _Noreturn void ill_formed(void) {
    caml_deserialize_error("input_value: ill-formed message");
}

// Bytes

void marshal_require_bytes(uint64_t bytes) {
    if (UNLIKELY(bytes > (uint64_t)(in.end - in.next)))
        ill_formed();
}

static inline const uint8_t *take(uint64_t size) {
    marshal_require_bytes(size);
    in.next += size;
    return in.next - size;
}

static inline uint64_t load_number(const uint8_t *bytes, unsigned size) {
    uint64_t reversed = 0;
    memcpy(&reversed, bytes, size);
    return __builtin_bswap64(reversed) >> (64 - 8 * size);
}

static inline uint64_t take_number(unsigned size) {
    return load_number(take(size), size);
}

static void take_reversed(uint8_t *data, intnat count, size_t size) {
    const uint8_t *bytes = take((uint64_t)count * size);
    for (size_t i = 0; i < (size_t)count * size; i++)
        data[i] = bytes[i ^ (size - 1)];
}

// Values

static _Noreturn void lack_room(void) {
    if (!in.batch.claims)
        ill_formed();
    clean_up();
    caml_raise_out_of_memory();
}

static inline __attribute__((always_inline)) value new_block(uint64_t fields, tag_t tag) {
    if (fields > Max_wosize)
        caml_deserialize_error("input_value: data block too large");
    value block = batch_allocate(&in.batch, (mlsize_t)fields, tag);
    if (UNLIKELY(!block))
        lack_room();
    if (in.shares)
        TABLE_PUSH(in.objects, block);
    return block;
}

// Exceptions and objects get identities that are new in this process.
static void renumber_objects(void) {
    for (size_t i = 0; in.has_identities && i < in.objects.count; i++) {
        value block = in.objects.items[i];
        if (Tag_val(block) == Object_tag && Wosize_val(block) >= 2 && Is_long(Field(block, 1)) &&
            Oid_val(block) >= 0)
            caml_set_oo_id(block);
    }
}

static value take_code_pointer(void) {
    if (take_number(1) != CODE_POINTER)
        ill_formed();
    uint64_t offset = take_number(4);
    const uint8_t *digest = take(MD5_BYTES);
    const CodeRange *code = marshal_code_with(digest);
    if (!code) {
        char message[80] = "input_value: unknown code module ";
        for (int i = 0; i < MD5_BYTES; i++)
            snprintf(message + strlen(message), 3, "%02X", digest[i]);
        caml_deserialize_error(message);
    }
    if (offset >= (uint64_t)(code->end - code->start))
        ill_formed();
    return (value)(code->start + offset);
}

// Puts the fields in `run`, whose own go on the stack.
static inline __attribute__((always_inline)) value take_block(uint64_t fields, tag_t tag,
                                                              Fields *run) {
    if (UNLIKELY(fields == 0))
        return Atom(tag);
    if (UNLIKELY(fields > in.fields_left))
        ill_formed();
    in.fields_left -= fields;
    bool is_closure = tag == Closure_tag;
    if (tag >= No_scan_tag || tag == Infix_tag || tag == Cont_tag || (is_closure && fields < 2))
        ill_formed();
    if (tag == Object_tag)
        in.has_identities = true;
    value code = is_closure ? take_code_pointer() : Val_unit;
    value block = new_block(fields, tag);
    if (is_closure)
        Field(block, CLOSURE_CODE_FIELD) = code;
    // The push is undone for a run that is over, which is cheaper than to guess whether it is.
    TABLE_PUSH(in.pending, *run);
    in.pending.count -= run->next == run->end;
    *run = (Fields){Op_val(block) + is_closure, Op_val(block) + fields};
    return block;
}

static value take_string(uint64_t length) {
    const uint8_t *bytes = take(length);
    mlsize_t fields = (mlsize_t)Wsize_bsize(length) + 1, last = Bsize_wsize(fields) - 1;
    value string = new_block(fields, String_tag);
    Field(string, fields - 1) = 0;
    Byte_u(string, last) = (uint8_t)(last - length);
    bytes_move(Bp_val(string), (const char *)bytes, (size_t)length);
    return string;
}

static value take_floats(uint64_t count, tag_t tag, bool big_endian) {
    if (count == 0 || count > (uint64_t)(in.end - in.next) / sizeof(double))
        ill_formed();
    value block = new_block(count * Double_wosize, tag);
    if (big_endian)
        caml_deserialize_block_8(Bp_val(block), (intnat)count);
    else
        caml_deserialize_block_float_8(Bp_val(block), (intnat)count);
    return block;
}

static const struct custom_operations *find_built_in(const char *name) {
    static const struct custom_operations *const built_in[] = {
        &caml_int32_ops, &caml_int64_ops, &caml_nativeint_ops, &bigarray_operations};
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        if (strcmp(built_in[i]->identifier, name) == 0)
            return built_in[i];
    return NULL;
}

static const struct custom_operations *take_operations(void) {
    const char *name = (const char *)in.next;
    take(strnlen(name, (size_t)(in.end - in.next)) + 1);
    const struct custom_operations *operations = find_built_in(name);
    operations = operations ? operations : caml_find_custom_operations(name);
    if (!operations || !operations->deserialize)
        caml_deserialize_error("input_value: unknown custom block identifier");
    return operations;
}

void *marshal_allocate_outside(uintnat bytes) {
    in.outside = malloc(MAX(bytes, 1));
    in.outside_bytes = bytes;
    return in.outside;
}

static _Noreturn void wrong_custom_length(void) {
    caml_deserialize_error("input_value: incorrect length of serialized custom block");
}

// A `deserialize` writes as much as its data says. In case the announced size is damaged, a small
// block is read into scratch space that is enough for any built-in one.
static value take_custom(bool fixed) {
    const struct custom_operations *operations = take_operations();
    const struct custom_fixed_length *length = operations->fixed_length;
    if (fixed && !length)
        caml_deserialize_error("input_value: expected a fixed-size custom block");
    uint64_t sizes[2]; // on 32-bit and on 64-bit targets
    sizes[0] = fixed ? (uint64_t)length->bsize_32 : take_number(4);
    sizes[1] = fixed ? (uint64_t)length->bsize_64 : take_number(8);
    uint64_t bytes = sizes[SIZEOF_PTR == 8];
    value scratch[BIGARRAY_MAX_WORDS];
    bool is_small = bytes <= sizeof scratch;
    if (!is_small && (Wsize_bsize(bytes) > in.words || find_built_in(operations->identifier)))
        wrong_custom_length();
    value block = new_block(1 + Wsize_bsize(bytes) + (bytes % sizeof(value) != 0), Custom_tag);
    Custom_ops_val(block) = operations;
    in.outside_bytes = 0;
    if (operations->deserialize(is_small ? scratch : Data_custom_val(block)) != bytes)
        wrong_custom_length();
    if (is_small)
        memcpy(Data_custom_val(block), scratch, (size_t)bytes);
    if (operations == &caml_int32_ops)
        Nativeint_val(block) = Int32_val(block);
    in.outside = NULL;
    batch_adopt_custom(block, in.outside_bytes);
    return block;
}

static inline value take_shared(uint64_t distance) {
    if (distance == 0 || distance > in.objects.count)
        ill_formed();
    return in.objects.items[in.objects.count - distance];
}

static value take_wide_integer(void) {
    if (SIZEOF_PTR < 8)
        caml_deserialize_error("input_value: integer too large");
    return Val_long(take_number(8));
}

static inline __attribute__((always_inline)) value take_value(Fields *run) {
    unsigned code = (unsigned)take_number(1);
    if (code >= CODE_SHORT_BLOCK)
        return take_block(code / 16 % 8, code % 16, run);
    if (code >= CODE_SHORT_INT)
        return Val_long(code - CODE_SHORT_INT);
    if (code >= CODE_SHORT_STRING)
        return take_string(code - CODE_SHORT_STRING);
    switch (code) {
    case CODE_INT8:
        return Val_long((int8_t)take_number(1));
    case CODE_INT16:
        return Val_long((int16_t)take_number(2));
    case CODE_INT32:
        return Val_long((int32_t)take_number(4));
    case CODE_INT64:
        return take_wide_integer();
    case CODE_SHARED8:
        return take_shared(take_number(1));
    case CODE_SHARED16:
        return take_shared(take_number(2));
    case CODE_SHARED32:
        return take_shared(take_number(4));
    case CODE_SHARED64:
        return take_shared(take_number(8));
    case CODE_BLOCK32:
    case CODE_BLOCK64: {
        uint64_t header = code == CODE_BLOCK32 ? take_number(4) : take_number(8);
        return take_block(header >> WIRE_SIZE_SHIFT, Tag_hd(header), run);
    }
    case CODE_STRING8:
    case CODE_STRING32:
        return take_string(code == CODE_STRING8 ? take_number(1) : take_number(4));
    case CODE_STRING64:
        return take_string(take_number(8));
    case CODE_FLOAT:
    case CODE_FLOAT_BIG:
        return take_floats(1, Double_tag, code == CODE_FLOAT_BIG);
    case CODE_FLOATS8:
    case CODE_FLOATS8_BIG:
        return take_floats(take_number(1), Double_array_tag, code == CODE_FLOATS8_BIG);
    case CODE_FLOATS32:
    case CODE_FLOATS32_BIG:
        return take_floats(take_number(4), Double_array_tag, code == CODE_FLOATS32_BIG);
    case CODE_FLOATS64:
    case CODE_FLOATS64_BIG:
        return take_floats(take_number(8), Double_array_tag, code == CODE_FLOATS64_BIG);
    case CODE_CUSTOM_SIZED:
    case CODE_CUSTOM_FIXED:
        return take_custom(code == CODE_CUSTOM_FIXED);
    default:
        ill_formed();
    }
}

// Whole messages

// Reads HEADER_PEEK bytes, and gives the two sizes.
static Header peek_header(const uint8_t *bytes, const char *caller) {
    uint64_t magic = load_number(bytes, 4);
    bool big = magic == MAGIC_BIG;
    uint64_t size = big ? load_number(bytes + 8, 8) : load_number(bytes + 4, 4);
    const char *fault = magic == MAGIC_COMPRESSED      ? "compressed object, cannot decompress"
                        : magic != MAGIC_SMALL && !big ? "bad object"
                        : size > Max_long - HEADER_BIG ? "object too large to be read back"
                                                       : NULL;
    if (fault)
        caml_failwith_value(caml_alloc_sprintf("%s: %s", caller, fault));
    return (Header){big ? HEADER_BIG : HEADER_SMALL, (size_t)size};
}

static Header read_header(const uint8_t *bytes, size_t available, const char *caller) {
    Header header = available < HEADER_PEEK ? (Header){HEADER_PEEK} : peek_header(bytes, caller);
    if (header.header_size + header.data_size > available)
        caml_failwith_value(caml_alloc_sprintf("%s: bad length", caller));
    bool big = header.header_size == HEADER_BIG;
    header.objects = big ? load_number(bytes + 16, 8) : load_number(bytes + 8, 4);
    header.words = big ? load_number(bytes + 24, 8) : load_number(bytes + 8 + SIZEOF_PTR, 4);
    return header;
}

// May collect, so the caller finds the data afterwards.
static void begin(const Header *header) {
    clean_up();
    in.batch = batch_begin((uintnat)MIN(header->words, (uint64_t)Max_long));
    in.shares = header->objects > 0;
    TABLE_RESERVE(in.objects, (size_t)MIN(header->objects, header->data_size));
    in.fields_left = header->data_size;
    in.words = header->words;
}

static value read_data(const uint8_t *bytes, const Header *header) {
    in.next = bytes + header->header_size;
    in.end = in.next + header->data_size;
    value root = Val_unit;
    for (Fields run = {&root, &root + 1};; run = in.pending.items[--in.pending.count]) {
        do {
            value *field = run.next++;
            *field = take_value(&run);
        } while (run.next != run.end);
        if (in.pending.count == 0)
            break;
    }
    renumber_objects();
    clean_up();
    return root;
}

value caml_input_val_from_string(value string, intnat offset) {
    CAMLparam1(string);
    size_t available = caml_string_length(string) - (size_t)offset;
    Header header = read_header(Bytes_val(string) + offset, available, "input_val_from_string");
    begin(&header);
    CAMLreturn(
        caml_process_pending_actions_with_root(read_data(Bytes_val(string) + offset, &header)));
}

value caml_input_value_from_bytes(value bytes, value offset) {
    return caml_input_val_from_string(bytes, Long_val(offset));
}

value caml_input_value_from_block(const char *bytes, intnat length) {
    Header header = read_header((const uint8_t *)bytes, (size_t)length, "input_value_from_block");
    begin(&header);
    return read_data((const uint8_t *)bytes, &header);
}

value caml_input_value_from_malloc(char *bytes, intnat offset) {
    Header header = read_header((uint8_t *)bytes + offset, SIZE_MAX, "input_value_from_malloc");
    begin(&header);
    in.owned = bytes;
    return read_data((uint8_t *)bytes + offset, &header);
}

value caml_marshal_data_size(value bytes, value offset) {
    Header header = peek_header(Bytes_val(bytes) + Long_val(offset), "Marshal.data_size");
    return Val_long(header.header_size - HEADER_PEEK + header.data_size);
}

// Reads the bytes of a message from `known` up to `size`.
static void receive(Channel *channel, uint8_t *bytes, size_t known, size_t size) {
    while (known < size) {
        size_t count = channel_read(channel, bytes + known, size - known);
        if (count == 0 && known == 0)
            caml_raise_end_of_file();
        if (count == 0)
            caml_failwith("input_value: truncated object");
        known += count;
    }
}

// The header may be damaged, so memory is taken only as fast as the data comes.
static uint8_t *receive_rest(Channel *channel, const value *owner, const uint8_t *start,
                             size_t size) {
    enum { FIRST_ROOM = 1 << 20 };
    uint8_t *bytes = NULL;
    for (size_t known = HEADER_SMALL; !bytes || known < size;) {
        size_t room = MIN(size, MAX(2 * known, FIRST_ROOM));
        bytes = *memory_owner_slot(*owner) = caml_stat_resize(bytes, room);
        receive(channel, bytes, known, room);
        known = room;
    }
    return memcpy(bytes, start, HEADER_SMALL);
}

value caml_input_value(value channel) {
    CAMLparam1(channel);
    CAMLlocal1(owner);
    uint8_t start[HEADER_SMALL];
    owner = memory_owner();
    Channel *source = channel_lock(channel);
    receive(source, start, 0, sizeof start);
    Header header = peek_header(start, "input_value");
    size_t size = header.header_size + header.data_size;
    const uint8_t *bytes = receive_rest(source, &owner, start, size);
    channel_unlock();
    value root = caml_input_value_from_block((const char *)bytes, (intnat)size);
    memory_owner_take(owner, NULL);
    CAMLreturn(caml_process_pending_actions_with_root(root));
}

// For custom blocks

int caml_deserialize_uint_1(void) {
    return (int)take_number(1);
}

int caml_deserialize_sint_1(void) {
    return (int8_t)take_number(1);
}

int caml_deserialize_uint_2(void) {
    return (int)take_number(2);
}

int caml_deserialize_sint_2(void) {
    return (int16_t)take_number(2);
}

uint32_t caml_deserialize_uint_4(void) {
    return (uint32_t)take_number(4);
}

int32_t caml_deserialize_sint_4(void) {
    return (int32_t)take_number(4);
}

uint64_t caml_deserialize_uint_8(void) {
    return take_number(8);
}

int64_t caml_deserialize_sint_8(void) {
    return (int64_t)take_number(8);
}

float caml_deserialize_float_4(void) {
    float number;
    caml_deserialize_block_4(&number, 1);
    return number;
}

double caml_deserialize_float_8(void) {
    double number;
    caml_deserialize_block_8(&number, 1);
    return number;
}

void caml_deserialize_block_1(void *data, intnat count) {
    memcpy(data, take((uint64_t)count), (size_t)count);
}

void caml_deserialize_block_2(void *data, intnat count) {
    take_reversed(data, count, 2);
}

void caml_deserialize_block_4(void *data, intnat count) {
    take_reversed(data, count, 4);
}

void caml_deserialize_block_8(void *data, intnat count) {
    take_reversed(data, count, 8);
}

void caml_deserialize_block_float_8(void *data, intnat count) {
    caml_deserialize_block_1(data, count * 8);
}
