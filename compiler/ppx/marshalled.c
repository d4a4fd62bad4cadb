#include "compiler/ppx/marshalled.h"

#include <string.h>

static const uint32_t MAGIC = 0x8495A6BE;

enum {
    HEADER_BYTES = 20, // the magic, then the length, objects, and words on 32 and 64 bits
    CODE_INT8 = 0x00,  // then 16, 32 and 64 bits
    CODE_INT32 = 0x02,
    CODE_INT64 = 0x03,
    CODE_SHARED8 = 0x04, // then 16 and 32 bits
    CODE_SHARED32 = 0x06,
    CODE_BLOCK32 = 0x08,
    CODE_STRING8 = 0x09,
    CODE_STRING32 = 0x0A,
    PREFIX_STRING = 0x20,
    PREFIX_INTEGER = 0x40,
    PREFIX_BLOCK = 0x80,
};

typedef struct {
    Datum *next, *end;
} Unfilled;

typedef struct {
    Arena *arena;
    const char *at, *end;
    Unmarshalled *result;
    VEC(Unfilled) blocks;
    uint64_t unfilled; // fields; each will take a byte, which bounds what a header may claim
    bool is_damaged;
} Reader;

static uint64_t take(Reader *reader, size_t size) {
    uint64_t number = 0;
    reader->is_damaged |= size > (size_t)(reader->end - reader->at);
    while (!reader->is_damaged && size-- > 0)
        number = number << 8 | (uint8_t)*reader->at++;
    return number;
}

static Datum damaged(Reader *reader) {
    reader->is_damaged = true;
    return (Datum){0};
}

static Datum read_integer(Reader *reader, size_t size) {
    unsigned unused = 64 - 8 * (unsigned)size;
    return (Datum){DATUM_INTEGER, .integer = (int64_t)(take(reader, size) << unused) >> unused};
}

static Datum read_string(Reader *reader, uint64_t size) {
    if (size > (size_t)(reader->end - reader->at))
        return damaged(reader);
    Datum string = {DATUM_STRING, .size = (uint32_t)size, .bytes = reader->at};
    reader->at += size;
    VEC_PUSH(reader->arena, &reader->result->objects, string);
    return string;
}

static Datum start_block(Reader *reader, uint8_t tag, uint32_t size) {
    reader->unfilled += size;
    if (size == 0 || reader->unfilled > (size_t)(reader->end - reader->at))
        return damaged(reader);
    Datum block = {DATUM_BLOCK, tag, size, .fields = ARENA_ARRAY(reader->arena, Datum, size)};
    VEC_PUSH(reader->arena, &reader->result->objects, block);
    VEC_PUSH(reader->arena, &reader->blocks, (Unfilled){block.fields, block.fields + size});
    return block;
}

static Datum read_shared(Reader *reader, size_t size) {
    uint64_t distance = take(reader, size), count = reader->result->objects.count;
    if (distance == 0 || distance > count)
        return damaged(reader);
    return reader->result->objects.items[count - distance];
}

static Datum read_item(Reader *reader) {
    unsigned code = (unsigned)take(reader, 1);
    if (code >= PREFIX_BLOCK)
        return start_block(reader, code & 0xF, code >> 4 & 7);
    if (code >= PREFIX_INTEGER)
        return (Datum){DATUM_INTEGER, .integer = code - PREFIX_INTEGER};
    if (code >= PREFIX_STRING)
        return read_string(reader, code - PREFIX_STRING);
    if (code <= CODE_INT64)
        return read_integer(reader, (size_t)1 << (code - CODE_INT8));
    if (code <= CODE_SHARED32)
        return read_shared(reader, (size_t)1 << (code - CODE_SHARED8));
    if (code == CODE_STRING8 || code == CODE_STRING32)
        return read_string(reader, take(reader, code == CODE_STRING8 ? 1 : 4));
    if (code != CODE_BLOCK32)
        return damaged(reader);
    uint32_t header = (uint32_t)take(reader, 4);
    return start_block(reader, header & 0xFF, header >> 10);
}

bool marshalled_read(Arena *arena, const char **at, const char *end, Unmarshalled *result) {
    Reader reader = {.arena = arena, .at = *at, .end = end, .result = result};
    *result = (Unmarshalled){0};
    if (end - *at < HEADER_BYTES || take(&reader, 4) != MAGIC)
        return false;
    uint64_t length = take(&reader, 4);
    reader.at = *at + HEADER_BYTES;
    if (length > (size_t)(end - reader.at))
        return false;
    *at = reader.end = reader.at + length;
    result->root = read_item(&reader);
    while (reader.blocks.count > 0 && !reader.is_damaged) {
        Unfilled *block = &VEC_LAST(&reader.blocks);
        Datum *field = block->next++;
        reader.blocks.count -= block->next == block->end;
        reader.unfilled--;
        *field = read_item(&reader);
    }
    return !reader.is_damaged;
}

typedef struct {
    Buffer body;
    uint32_t words32, words64;
} Writer;

static void put(Buffer *out, uint64_t number, int size) {
    while (size-- > 0)
        buffer_add_char(out, (char)(number >> 8 * size));
}

static void put_coded(Writer *writer, unsigned code, uint64_t number, int size) {
    put(&writer->body, code, 1);
    put(&writer->body, number, size);
}

static void write_leaf(Writer *writer, const Datum *leaf) {
    if (leaf->kind == DATUM_STRING) {
        put_coded(writer, CODE_STRING32, leaf->size, 4);
        buffer_add(&writer->body, leaf->bytes, leaf->size);
        writer->words32 += 2 + leaf->size / 4;
        writer->words64 += 2 + leaf->size / 8;
    } else if (leaf->integer >= 0 && leaf->integer < PREFIX_BLOCK - PREFIX_INTEGER) {
        put(&writer->body, PREFIX_INTEGER + (uint64_t)leaf->integer, 1);
    } else if (leaf->integer == (int32_t)leaf->integer) {
        put_coded(writer, CODE_INT32, (uint64_t)leaf->integer, 4);
    } else {
        put_coded(writer, CODE_INT64, (uint64_t)leaf->integer, 8);
    }
}

// Loops on the last field, so that a list costs no depth.
static void write_item(Writer *writer, const Datum *item) {
    for (; item->kind == DATUM_BLOCK; item = &item->fields[item->size - 1]) {
        if (item->tag < 16 && item->size < 8)
            put(&writer->body, PREFIX_BLOCK | item->size << 4 | item->tag, 1);
        else
            put_coded(writer, CODE_BLOCK32, item->size << 10 | item->tag, 4);
        writer->words32 += 1 + item->size;
        writer->words64 += 1 + item->size;
        for (uint32_t i = 0; i + 1 < item->size; i++)
            write_item(writer, &item->fields[i]);
    }
    write_leaf(writer, item);
}

void marshalled_write(Buffer *out, const Datum *root) {
    Writer writer = {0};
    write_item(&writer, root);
    // A count of no objects says that nothing is shared.
    uint64_t header[] = {MAGIC, writer.body.length, 0, writer.words32, writer.words64};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        put(out, header[i], 4);
    buffer_add(out, writer.body.bytes, writer.body.length);
    buffer_free(&writer.body);
}
