// Packages such as ocaml-compiler-libs list the units of a .cma file by reading it as OCaml would.
// So an archive has OCaml's envelope: a magic number, the offset of a marshalled table, and at that
// offset a table with the right names and nothing else. Cria's own data lies in between.
#include "compiler/unit/archive.h"

#include <endian.h>

static const char envelope_magic[] = "Caml1999A035";
enum { MAGIC_BYTES = sizeof envelope_magic - 1, ENVELOPE_BYTES = MAGIC_BYTES + 4 };

static void *code_index(Wire *wire, void *object) {
    Archive *archive = object;
    WIRE_EACH (member, wire, &archive->members) {
        member->name = wire_name(wire, member->name);
        WIRE_CHOICE(wire, member->kind, PART_IMPLEMENTATION);
        WIRE_FLAGS(wire, &member->link_all);
        WIRE_NUMBER(wire, member->digest);
        WIRE_NUMBER(wire, member->part.length);
    }
    TextVec *lists[] = {&archive->c_options, &archive->c_libraries};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        WIRE_EACH (text, wire, lists[i]) {
            *text = wire_optional_text(wire, *text);
            wire_require(wire, *text);
        }
    }
    return archive;
}

// Just enough of Marshal's format for the table.
typedef struct {
    Buffer bytes;
    uint32_t blocks, words_32, words_64;
} Marshaller;

enum { MARSHAL_ZERO = 0x40, MARSHAL_BLOCK = 0x08, MARSHAL_STRING = 0x0A, MARSHAL_SIZE_SHIFT = 10 };

static void add_big_endian(Buffer *out, uint32_t number) {
    number = htobe32(number);
    buffer_add(out, &number, sizeof number);
}

static void marshal_block(Marshaller *out, uint32_t fields) {
    buffer_add_char(&out->bytes, MARSHAL_BLOCK);
    add_big_endian(&out->bytes, fields << MARSHAL_SIZE_SHIFT);
    out->blocks++;
    out->words_32 += 1 + fields;
    out->words_64 += 1 + fields;
}

static void marshal_string(Marshaller *out, Name text) {
    buffer_add_char(&out->bytes, MARSHAL_STRING);
    add_big_endian(&out->bytes, text->length);
    buffer_add(&out->bytes, text->text, text->length);
    out->blocks++;
    out->words_32 += 2 + text->length / 4;
    out->words_64 += 2 + text->length / 8;
}

// 0, false and [] are all alike.
static void marshal_zeros(Marshaller *out, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        buffer_add_char(&out->bytes, MARSHAL_ZERO);
}

// A Cmo_format.library starts with a list of records, each of which starts with a name.
static void add_ocaml_table(const Archive *archive, Buffer *out) {
    enum { LIBRARY_FIELDS = 5, UNIT_FIELDS = 10 };
    Marshaller table = {0};
    marshal_block(&table, LIBRARY_FIELDS);
    VEC_EACH (member, &archive->members) {
        if (member->kind != PART_IMPLEMENTATION)
            continue;
        marshal_block(&table, 2);
        marshal_block(&table, UNIT_FIELDS);
        marshal_string(&table, member->name);
        marshal_zeros(&table, UNIT_FIELDS - 1);
    }
    marshal_zeros(&table, LIBRARY_FIELDS);
    uint32_t header[] = {0x8495A6BE, (uint32_t)table.bytes.length, table.blocks, table.words_32,
                         table.words_64};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        add_big_endian(out, header[i]);
    buffer_add(out, table.bytes.bytes, table.bytes.length);
    buffer_free(&table.bytes);
}

void archive_write(UnitStore *store, const Archive *archive, Buffer *out) {
    Arena scratch = {0};
    Buffer body = {0};
    Wire wire = wire_writer(store, &scratch);
    wire_write_part(&wire, PART_ARCHIVE, code_index, archive, &body);
    arena_free(&scratch);
    VEC_EACH (member, &archive->members)
        buffer_add(&body, member->part.bytes, member->part.length);
    buffer_add(out, envelope_magic, MAGIC_BYTES);
    add_big_endian(out, (uint32_t)(ENVELOPE_BYTES + body.length));
    buffer_add(out, body.bytes, body.length);
    buffer_free(&body);
    add_ocaml_table(archive, out);
}

bool part_is_archive(Part file) {
    return file.length > ENVELOPE_BYTES + 4 &&
           memcmp(file.bytes, envelope_magic, MAGIC_BYTES) == 0 &&
           memcmp(file.bytes + ENVELOPE_BYTES, "Cria", 4) == 0;
}

Archive archive_read(UnitStore *store, Part file) {
    const uint8_t *end = file.bytes + file.length;
    if (part_is_archive(file))
        file = (Part){file.bytes + ENVELOPE_BYTES, file.length - ENVELOPE_BYTES, file.path};
    Archive archive = {0};
    Wire wire = wire_reader(store, store->arena, store->arena);
    wire_read_part(&wire, file, PART_ARCHIVE, code_index, &archive);
    const uint8_t *next = wire.part.bytes + wire.part.length;
    VEC_EACH (member, &archive.members) {
        wire_require(&wire, member->part.length <= (size_t)(end - next));
        member->part = (Part){next, member->part.length, file.path};
        next += member->part.length;
    }
    return archive;
}
