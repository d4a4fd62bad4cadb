// The encoding of compiled files. One function describes an object for both directions: each call
// below writes the value that it is given, or else reads one, and returns it either way. So the
// writer and the reader cannot drift apart, and saving a new field takes one line.
//
// A *part* is a header and a heap of objects. An object names another by its offset in the heap,
// and may only name earlier ones. So a reader decodes only what it reaches, and cannot loop.
#pragma once
#include "common/base/map.h"
#include "common/base/name.h"
#include "compiler/source/diagnostics.h"

// Raise it with any change to what a coder writes, or to the meaning of a saved number.
enum { UNIT_FORMAT_VERSION = 1 };

typedef enum { PART_INTERFACE, PART_IMPLEMENTATION, PART_ARCHIVE } PartKind;

typedef struct {
    const uint8_t *bytes;
    size_t length;    // other data may follow the part
    const char *path; // of its file, for messages
} Part;

// What the codecs of one build share.
typedef struct {
    Arena *arena;
    NameTable *names;
    Diagnostics *diagnostics;
    const char *library_sources; // saved paths are relative to it, so that Cria can be moved
    Map files;                   // each SourceFile that has been coded, by a hash of its record
} UnitStore;

typedef struct {
    UnitStore *store;
    Arena *results, *scratch; // for what is read, and for the codec's own tables
    bool is_reading;
    bool omits_spans;
    const char *source_folder; // if not NULL, where to look for a source file that has gone
    Map shared;                // from an object to its reference, or the other way

    Buffer heap, unfinished; // writing: objects move to the heap once their children are there

    Part part; // reading: just the heap
    const uint8_t *next;
    uint32_t current; // the reference of the object being read
} Codec;

// Writes `object`, or reads it and returns it.
typedef void *Coder(Codec *codec, void *object);

// Parts

Codec codec_writer(UnitStore *store, Arena *scratch);

// Appends the part whose root is `object`, and frees the codec's buffers.
void codec_write_part(Codec *codec, PartKind kind, Coder *coder, const void *object, Buffer *out);

// Both report a part that is foreign, stale or damaged.
PartKind part_kind(UnitStore *store, Part part);
void codec_read_part(Codec *codec, Part part, PartKind kind, Coder *coder, void *object);
Codec codec_reader(UnitStore *store, Arena *results, Arena *scratch);

// Makes the checksum fit the contents again, so that a fuzzer's changes reach the coders.
void part_reseal(uint8_t *bytes, size_t length);

_Noreturn void codec_reject(const Codec *codec);

static inline void codec_require(const Codec *codec, bool holds) {
    if (UNLIKELY(!holds))
        codec_reject(codec);
}

// Scalars

uint64_t codec_number_slow(Codec *codec, uint64_t number);

static inline uint64_t codec_number(Codec *codec, uint64_t number) {
    if (codec->is_reading && codec->next < codec->part.bytes + codec->part.length &&
        *codec->next < 0x80)
        return *codec->next++;
    return codec_number_slow(codec, number);
}

static inline unsigned codec_choice(Codec *codec, unsigned choice, unsigned last) {
    uint64_t number = codec_number(codec, choice);
    codec_require(codec, number <= last);
    return (unsigned)number;
}

int64_t codec_signed(Codec *codec, int64_t number);
void codec_flags(Codec *codec, bool *const *flags, size_t count);
Part codec_bytes(Codec *codec, Part bytes);
Name codec_name(Codec *codec, Name name);
Name codec_optional_name(Codec *codec, Name name);
const char *codec_optional_text(Codec *codec, const char *text);
Span codec_span(Codec *codec, Span span);

#define CODEC_NUMBER(codec, field) ((field) = codec_number(codec, field))
#define CODEC_CHOICE(codec, field, last) ((field) = codec_choice(codec, field, last))

// Takes addresses. A flag that is added at the end is false in older files.
#define CODEC_FLAGS(codec, ...)                                                                    \
    codec_flags(codec, (bool *const[]){__VA_ARGS__},                                               \
                sizeof((bool *const[]){__VA_ARGS__}) / sizeof(bool *))

// Objects

// `object` when writing, and a zeroed one when reading.
static inline void *codec_object(Codec *codec, const void *object, size_t size) {
    return codec->is_reading ? arena_alloc(codec->results, size) : (void *)object;
}

#define CODEC_OBJECT(codec, Type, object) ((Type *)codec_object(codec, object, sizeof(Type)))

// Whether an optional thing is there.
static inline bool codec_has(Codec *codec, const void *object) {
    return codec_choice(codec, object != NULL, 1);
}

// The length of a vector, each of whose items takes a byte or more.
uint32_t codec_count(Codec *codec, uint32_t count);

// Codes the length of a vector, then visits its items as VEC_EACH does.
#define CODEC_EACH(item, codec, vec)                                                               \
    (vec)->count = codec_count(codec, (vec)->count);                                               \
    if ((codec)->is_reading)                                                                       \
        VEC_ALLOC((codec)->results, vec, (vec)->count);                                            \
    VEC_EACH (item, vec)

// An object that is saved once, however often it is named. It may be NULL, but in no cycle.
void *codec_shared(Codec *codec, Coder *coder, const void *object);

// Writes an object of its own. When reading, skips it, and gives what codec_read_later needs.
uint32_t codec_deferred(Codec *codec, Coder *coder, const void *object);
void *codec_read_later(Codec *codec, uint32_t reference, Coder *coder, void *object);

// Objects that may form cycles, or are only known nearby, are spelled out where they are first
// mentioned, and go by number from then on.
typedef struct {
    Map numbers;
    VEC(void *) objects;
} Numbering;

// Returns true for a first mention: the caller then makes the object if it is reading, gives it to
// codec_introduce, and codes its contents. Otherwise `*object`, which may be NULL, is settled.
bool codec_mention(Codec *codec, Numbering *numbering, void **object);
void codec_introduce(Codec *codec, Numbering *numbering, void *object);

static inline void numbering_restart(Numbering *numbering) {
    numbering->numbers = (Map){0};
    numbering->objects.count = 0;
}

// Units

// The user may have a Str too, so the name alone does not tell.
typedef struct {
    Name name;
    bool is_standard; // part of Cria's own library
} UnitName;

// An interface that something was compiled against.
typedef struct {
    UnitName unit;
    uint64_t digest;
} UnitImport;

typedef VEC(UnitImport) UnitImportVec;

void codec_unit_name(Codec *codec, UnitName *unit);
void codec_imports(Codec *codec, UnitImportVec *imports);
