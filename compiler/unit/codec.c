#include "compiler/unit/codec.h"

#include "common/abi/bytecode.h"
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

static uint64_t part_checksum(const PartHeader *header, const void *heap) {
    return bytecode_checksum(heap, header->length) + header->root + ((uint64_t)header->kind << 32);
}

Codec codec_writer(UnitStore *store, Arena *scratch) {
    return (Codec){.store = store, .results = scratch, .scratch = scratch};
}

Codec codec_reader(UnitStore *store, Arena *results, Arena *scratch) {
    return (Codec){.store = store, .results = results, .scratch = scratch, .is_reading = true};
}

// A reference is an offset plus one, which leaves 0 for NULL.
static uint32_t write_object(Codec *codec, Coder *coder, const void *object) {
    size_t start = codec->unfinished.length;
    coder(codec, (void *)object);
    size_t length = codec->unfinished.length - start, offset = codec->heap.length;
    ASSERT(length > 0);
    if (offset + length >= UINT32_MAX)
        out_of_memory();
    buffer_add(&codec->heap, codec->unfinished.bytes + start, length);
    buffer_truncate(&codec->unfinished, start);
    return (uint32_t)offset + 1;
}

void codec_write_part(Codec *codec, PartKind kind, Coder *coder, const void *object, Buffer *out) {
    PartHeader header = {.release = PACKAGE_VERSION, .version = UNIT_FORMAT_VERSION, .kind = kind};
    memcpy(header.magic, part_magic, sizeof header.magic);
    header.root = write_object(codec, coder, object);
    header.length = (uint32_t)codec->heap.length;
    header.checksum = part_checksum(&header, codec->heap.bytes);
    buffer_add(out, &header, sizeof header);
    buffer_add(out, codec->heap.bytes, codec->heap.length);
    buffer_free(&codec->heap);
    buffer_free(&codec->unfinished);
}

static _Noreturn void reject_part(UnitStore *store, Part part, const char *fault) {
    diagnostics_error(store->diagnostics, SPAN_NONE,
                      "The file %s %s.\nDelete it and build again with this Cria, or reinstall the "
                      "package that it belongs to.",
                      part.path, fault);
}

void codec_reject(const Codec *codec) {
    ASSERT(codec->is_reading);
    reject_part(codec->store, codec->part, "is damaged");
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

void codec_read_part(Codec *codec, Part part, PartKind kind, Coder *coder, void *object) {
    static const char *const faults[] = {[PART_INTERFACE] = "is not a compiled interface",
                                         [PART_IMPLEMENTATION] = "is not a compiled module",
                                         [PART_ARCHIVE] = "is not a library"};
    PartHeader header = read_header(codec->store, part);
    codec->part = (Part){part.bytes + sizeof header, header.length, part.path};
    codec_require(codec, header.checksum == part_checksum(&header, codec->part.bytes));
    if (header.kind != kind)
        reject_part(codec->store, part, faults[kind]);
    codec_read_later(codec, header.root, coder, object);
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

static size_t bytes_left(const Codec *codec) {
    return (size_t)(codec->part.bytes + codec->part.length - codec->next);
}

// Seven bits a byte, the lowest first.
uint64_t codec_number_slow(Codec *codec, uint64_t number) {
    if (!codec->is_reading) {
        uint64_t rest = number;
        for (; rest >= 0x80; rest >>= 7)
            buffer_add_char(&codec->unfinished, (char)(rest | 0x80));
        buffer_add_char(&codec->unfinished, (char)rest);
        return number;
    }
    number = 0;
    for (unsigned shift = 0;; shift += 7) {
        codec_require(codec, shift < 64 && bytes_left(codec) > 0);
        uint8_t byte = *codec->next++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
}

int64_t codec_signed(Codec *codec, int64_t number) {
    uint64_t folded = codec_number(codec, (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0));
    return (int64_t)(folded >> 1 ^ (folded & 1 ? UINT64_MAX : 0));
}

void codec_flags(Codec *codec, bool *const *flags, size_t count) {
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= (uint64_t)*flags[i] << i;
    bits = codec_number(codec, bits);
    codec_require(codec, bits >> count == 0);
    for (size_t i = 0; i < count; i++)
        *flags[i] = bits >> i & 1;
}

uint32_t codec_count(Codec *codec, uint32_t count) {
    uint64_t number = codec_number(codec, count);
    codec_require(codec, !codec->is_reading || number <= bytes_left(codec));
    return (uint32_t)number;
}

Part codec_bytes(Codec *codec, Part bytes) {
    uint32_t length = codec_count(codec, (uint32_t)bytes.length);
    if (!codec->is_reading) {
        buffer_add(&codec->unfinished, bytes.bytes, length);
        return bytes;
    }
    codec->next += length;
    return (Part){codec->next - length, length, codec->part.path};
}

static void *code_name(Codec *codec, void *object) {
    Name name = object;
    Part text =
        codec_bytes(codec, name ? (Part){(const uint8_t *)name->text, name->length} : (Part){0});
    return name ? object
                : (void *)name_intern(codec->store->names, (const char *)text.bytes, text.length);
}

Name codec_optional_name(Codec *codec, Name name) {
    return codec_shared(codec, code_name, name);
}

Name codec_name(Codec *codec, Name name) {
    name = codec_optional_name(codec, name);
    codec_require(codec, name);
    return name;
}

const char *codec_optional_text(Codec *codec, const char *text) {
    Name name = codec_optional_name(codec, text ? name_of(codec->store->names, text) : NULL);
    return name ? name->text : NULL;
}

// Objects

static uint32_t read_reference(Codec *codec) {
    uint64_t reference = codec_number(codec, 0);
    codec_require(codec, reference < codec->current);
    return (uint32_t)reference;
}

void *codec_read_later(Codec *codec, uint32_t reference, Coder *coder, void *object) {
    const uint8_t *next = codec->next;
    uint32_t current = codec->current;
    codec->next = codec->part.bytes + reference - 1;
    codec->current = reference;
    object = coder(codec, object);
    codec->next = next;
    codec->current = current;
    return object;
}

uint32_t codec_deferred(Codec *codec, Coder *coder, const void *object) {
    if (!codec->is_reading)
        return (uint32_t)codec_number(codec, write_object(codec, coder, object));
    uint32_t reference = read_reference(codec);
    codec_require(codec, reference > 0);
    return reference;
}

// The key has the coder too, so a damaged file cannot pass one kind of object for another.
static void *read_shared(Codec *codec, Coder *coder) {
    uint32_t reference = read_reference(codec);
    if (reference == 0)
        return NULL;
    uint64_t key = (uint64_t)(uintptr_t)coder << 32 | reference;
    void *object = map_get_int(&codec->shared, key);
    if (!object) {
        object = codec_read_later(codec, reference, coder, NULL);
        map_put_int(codec->scratch, &codec->shared, key, object);
    }
    return object;
}

// A Map holds pointers.
static const void *as_pointer(uintptr_t number) {
    return (const void *)number; // NOLINT(performance-no-int-to-ptr)
}

void *codec_shared(Codec *codec, Coder *coder, const void *object) {
    if (codec->is_reading)
        return read_shared(codec, coder);
    uint64_t key = (uintptr_t)object ^ (uint64_t)(uintptr_t)coder << 44;
    uintptr_t reference = object ? (uintptr_t)map_get_int(&codec->shared, key) : 0;
    if (object && !reference) {
        reference = write_object(codec, coder, object);
        map_put_int(codec->scratch, &codec->shared, key, as_pointer(reference));
    }
    codec_number(codec, reference);
    return (void *)object;
}

enum { MENTION_NULL, MENTION_FIRST, MENTION_KNOWN };

bool codec_mention(Codec *codec, Numbering *numbering, void **object) {
    uint64_t mention = MENTION_NULL;
    if (!codec->is_reading && *object)
        mention = MAX((uintptr_t)map_get(&numbering->numbers, *object), MENTION_FIRST);
    mention = codec_number(codec, mention);
    if (codec->is_reading && mention >= MENTION_KNOWN) {
        codec_require(codec, mention - MENTION_KNOWN < numbering->objects.count);
        *object = numbering->objects.items[mention - MENTION_KNOWN];
    }
    return mention == MENTION_FIRST;
}

void codec_introduce(Codec *codec, Numbering *numbering, void *object) {
    if (!codec->is_reading)
        map_put(codec->scratch, &numbering->numbers, object,
                as_pointer(MENTION_KNOWN + numbering->objects.count));
    VEC_PUSH(codec->scratch, &numbering->objects, object);
}

// Units

void codec_unit_name(Codec *codec, UnitName *unit) {
    unit->name = codec_name(codec, unit->name);
    CODEC_FLAGS(codec, &unit->is_standard);
}

void codec_imports(Codec *codec, UnitImportVec *imports) {
    CODEC_EACH (import, codec, imports) {
        codec_unit_name(codec, &import->unit);
        CODEC_NUMBER(codec, import->digest);
    }
}
