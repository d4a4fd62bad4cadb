#include "compiler/unit/wire.h"

#include "common/abi/seal.h"
#include "config.h"

// Parts

static const char part_magic[] = "CriaUnit", ocaml_magic[] = "Caml1999";

// The first three fields stay where they are in every version.
typedef struct {
    char magic[sizeof part_magic - 1];
    char release[12];
    uint16_t version, kind;
    uint32_t length, root;
    uint64_t checksum; // of the heap, the root and the kind
} PartHeader;

static uint64_t header_sum(const PartHeader *header) {
    return header->root + ((uint64_t)header->kind << 32);
}

static uint64_t part_checksum(const PartHeader *header, const void *heap) {
    return seal_make(heap, header->length) + header_sum(header);
}

Wire wire_writer(UnitStore *store, Arena *scratch) {
    return (Wire){.store = store, .results = scratch, .scratch = scratch};
}

Wire wire_reader(UnitStore *store, Arena *results, Arena *scratch) {
    return (Wire){.store = store, .results = results, .scratch = scratch, .is_reading = true};
}

// A reference is an offset plus one, which leaves 0 for NULL.
static uint32_t write_object(Wire *wire, Coder *coder, const void *object) {
    size_t start = wire->unfinished.length;
    coder(wire, (void *)object);
    size_t length = wire->unfinished.length - start, offset = wire->heap.length;
    ASSERT(length > 0);
    if (offset + length >= UINT32_MAX)
        out_of_memory();
    buffer_add(&wire->heap, wire->unfinished.bytes + start, length);
    buffer_truncate(&wire->unfinished, start);
    return (uint32_t)offset + 1;
}

void wire_write_part(Wire *wire, PartKind kind, Coder *coder, const void *object, Buffer *out) {
    PartHeader header = {.release = PACKAGE_VERSION, .version = UNIT_FORMAT_VERSION, .kind = kind};
    memcpy(header.magic, part_magic, sizeof header.magic);
    header.root = write_object(wire, coder, object);
    header.length = (uint32_t)wire->heap.length;
    header.checksum = part_checksum(&header, wire->heap.bytes);
    buffer_add(out, &header, sizeof header);
    buffer_add(out, wire->heap.bytes, wire->heap.length);
    buffer_free(&wire->heap);
    buffer_free(&wire->unfinished);
}

static _Noreturn void reject_part(UnitStore *store, Part part, const char *fault) {
    diagnostics_error(store->diagnostics, SPAN_NONE,
                      "The file %s %s.\nDelete it and build again with this Cria, or reinstall the "
                      "package that it belongs to.",
                      part.path, fault);
}

void wire_reject(const Wire *wire) {
    ASSERT(wire->is_reading);
    reject_part(wire->store, wire->part, "is damaged");
}

static bool starts_with(Part part, const char *magic) {
    return part.length >= strlen(magic) && memcmp(part.bytes, magic, strlen(magic)) == 0;
}

static PartHeader read_header(UnitStore *store, Part part) {
    static const PartHeader ours = {.release = PACKAGE_VERSION};
    PartHeader header;
    if (starts_with(part, ocaml_magic))
        reject_part(store, part, "was compiled by another OCaml than Cria");
    if (!starts_with(part, part_magic))
        reject_part(store, part, part.length ? "is no compiled OCaml file" : "is empty");
    if (part.length < sizeof header)
        reject_part(store, part, "is cut short");
    memcpy(&header, part.bytes, sizeof header);
    if (header.version != UNIT_FORMAT_VERSION ||
        memcmp(header.release, ours.release, sizeof ours.release) != 0)
        reject_part(store, part, "was compiled by another version of Cria");
    if (header.length > part.length - sizeof header)
        reject_part(store, part, "is cut short");
    if (header.kind > PART_ARCHIVE || header.root == 0 || header.root > header.length)
        reject_part(store, part, "is damaged");
    return header;
}

PartKind part_kind(UnitStore *store, Part part) {
    return read_header(store, part).kind;
}

void wire_read_part(Wire *wire, Part part, PartKind kind, Coder *coder, void *object) {
    static const char *const faults[] = {[PART_INTERFACE] = "is not a compiled interface",
                                         [PART_IMPLEMENTATION] = "is not a compiled module",
                                         [PART_ARCHIVE] = "is not a library"};
    PartHeader header = read_header(wire->store, part);
    wire->part = (Part){part.bytes + sizeof header, header.length, part.path};
    wire_require(
        wire, seal_holds(header.checksum - header_sum(&header), wire->part.bytes, header.length));
    if (header.kind != kind)
        reject_part(wire->store, part, faults[kind]);
    wire_read_later(wire, header.root, coder, object);
}

void part_reseal(uint8_t *bytes, size_t length) {
    // Backwards, since a part may lie inside another.
    for (size_t end = length; end >= sizeof(PartHeader); end--) {
        PartHeader header;
        memcpy(&header, bytes + end - sizeof header, sizeof header);
        if (memcmp(header.magic, part_magic, sizeof header.magic) != 0 ||
            header.length > length - end)
            continue;
        header.checksum = part_checksum(&header, bytes + end);
        memcpy(bytes + end - sizeof header, &header, sizeof header);
    }
}

// Scalars

static size_t bytes_left(const Wire *wire) {
    return (size_t)(wire->part.bytes + wire->part.length - wire->next);
}

// Seven bits a byte, the lowest first.
uint64_t wire_number_slow(Wire *wire, uint64_t number) {
    if (!wire->is_reading) {
        uint64_t rest = number;
        for (; rest >= 0x80; rest >>= 7)
            buffer_add_char(&wire->unfinished, (char)(rest | 0x80));
        buffer_add_char(&wire->unfinished, (char)rest);
        return number;
    }
    number = 0;
    for (unsigned shift = 0;; shift += 7) {
        wire_require(wire, shift < 64 && bytes_left(wire) > 0);
        uint8_t byte = *wire->next++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
}

int64_t wire_signed(Wire *wire, int64_t number) {
    uint64_t folded = wire_number(wire, (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0));
    return (int64_t)(folded >> 1 ^ (folded & 1 ? UINT64_MAX : 0));
}

void wire_flags(Wire *wire, bool *const *flags, size_t count) {
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= (uint64_t)*flags[i] << i;
    bits = wire_number(wire, bits);
    wire_require(wire, bits >> count == 0);
    for (size_t i = 0; i < count; i++)
        *flags[i] = bits >> i & 1;
}

uint32_t wire_count(Wire *wire, uint32_t count) {
    uint64_t number = wire_number(wire, count);
    wire_require(wire, !wire->is_reading || number <= bytes_left(wire));
    return (uint32_t)number;
}

Part wire_bytes(Wire *wire, Part bytes) {
    uint32_t length = wire_count(wire, (uint32_t)bytes.length);
    if (!wire->is_reading) {
        buffer_add(&wire->unfinished, bytes.bytes, length);
        return bytes;
    }
    wire->next += length;
    return (Part){wire->next - length, length, wire->part.path};
}

static void *code_name(Wire *wire, void *object) {
    Name name = object;
    Part text =
        wire_bytes(wire, name ? (Part){(const uint8_t *)name->text, name->length} : (Part){0});
    return name ? object
                : (void *)name_intern(wire->store->names, (const char *)text.bytes, text.length);
}

Name wire_optional_name(Wire *wire, Name name) {
    return wire_shared(wire, code_name, name);
}

Name wire_name(Wire *wire, Name name) {
    name = wire_optional_name(wire, name);
    wire_require(wire, name);
    return name;
}

const char *wire_optional_text(Wire *wire, const char *text) {
    Name name = wire_optional_name(wire, text ? name_of(wire->store->names, text) : NULL);
    return name ? name->text : NULL;
}

// Objects

static uint32_t read_reference(Wire *wire) {
    uint64_t reference = wire_number(wire, 0);
    wire_require(wire, reference < wire->current);
    return (uint32_t)reference;
}

void *wire_read_later(Wire *wire, uint32_t reference, Coder *coder, void *object) {
    const uint8_t *next = wire->next;
    uint32_t current = wire->current;
    wire->next = wire->part.bytes + reference - 1;
    wire->current = reference;
    object = coder(wire, object);
    wire->next = next;
    wire->current = current;
    return object;
}

uint32_t wire_deferred(Wire *wire, Coder *coder, const void *object) {
    if (!wire->is_reading)
        return (uint32_t)wire_number(wire, write_object(wire, coder, object));
    uint32_t reference = read_reference(wire);
    wire_require(wire, reference > 0);
    return reference;
}

// The key has the coder too, so a damaged file cannot pass one kind of object for another.
static void *read_shared(Wire *wire, Coder *coder) {
    uint32_t reference = read_reference(wire);
    if (reference == 0)
        return NULL;
    uint64_t key = (uint64_t)(uintptr_t)coder << 32 | reference;
    void *object = map_get_int(&wire->shared, key);
    if (!object) {
        object = wire_read_later(wire, reference, coder, NULL);
        map_put_int(wire->scratch, &wire->shared, key, object);
    }
    return object;
}

// A Map holds pointers.
static const void *as_pointer(uintptr_t number) {
    return (const void *)number; // NOLINT(performance-no-int-to-ptr)
}

void *wire_shared(Wire *wire, Coder *coder, const void *object) {
    if (wire->is_reading)
        return read_shared(wire, coder);
    uint64_t key = (uintptr_t)object ^ (uint64_t)(uintptr_t)coder << 44;
    uintptr_t reference = object ? (uintptr_t)map_get_int(&wire->shared, key) : 0;
    if (object && !reference) {
        reference = write_object(wire, coder, object);
        map_put_int(wire->scratch, &wire->shared, key, as_pointer(reference));
    }
    wire_number(wire, reference);
    return (void *)object;
}

enum { MENTION_NULL, MENTION_FIRST, MENTION_KNOWN };

bool wire_mention(Wire *wire, Numbering *numbering, void **object) {
    uint64_t mention = MENTION_NULL;
    if (!wire->is_reading && *object)
        mention = MAX((uintptr_t)map_get(&numbering->numbers, *object), MENTION_FIRST);
    mention = wire_number(wire, mention);
    if (wire->is_reading && mention >= MENTION_KNOWN) {
        wire_require(wire, mention - MENTION_KNOWN < numbering->objects.count);
        *object = numbering->objects.items[mention - MENTION_KNOWN];
    }
    return mention == MENTION_FIRST;
}

void wire_introduce(Wire *wire, Numbering *numbering, void *object) {
    if (!wire->is_reading)
        map_put(wire->scratch, &numbering->numbers, object,
                as_pointer(MENTION_KNOWN + numbering->objects.count));
    VEC_PUSH(wire->scratch, &numbering->objects, object);
}

// Units

void wire_unit_name(Wire *wire, UnitName *unit) {
    unit->name = wire_name(wire, unit->name);
    WIRE_FLAGS(wire, &unit->is_standard);
}

void wire_imports(Wire *wire, UnitImportVec *imports) {
    WIRE_EACH (import, wire, imports) {
        wire_unit_name(wire, &import->unit);
        WIRE_NUMBER(wire, import->digest);
    }
}
