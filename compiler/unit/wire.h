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
enum { UNIT_FORMAT_VERSION = 4 };

typedef enum { PART_INTERFACE, PART_IMPLEMENTATION, PART_ARCHIVE } PartKind;

typedef struct {
    const uint8_t *bytes;
    size_t length;    // other data may follow the part
    const char *path; // of its file, for messages
} Part;

// What the wires of one build share.
typedef struct {
    Arena *arena;
    NameTable *names;
    Diagnostics *diagnostics;
    const char *library_sources; // saved paths are relative to it, so that Cria can be moved
    Map files;                   // each SourceFile that has been coded, by a hash of its record
} UnitStore;

typedef struct {
    UnitStore *store;
    Arena *results, *scratch; // for what is read, and for the wire's own tables
    bool is_reading;
    bool omits_spans;
    const char *source_folder; // if not NULL, where to look for a source file that has gone
    Map shared;                // from an object to its reference, or the other way

    Buffer heap, unfinished; // writing: objects move to the heap once their children are there

    Part part; // reading: just the heap
    const uint8_t *next;
    uint32_t current; // the reference of the object being read
} Wire;

// Writes `object`, or reads it and returns it.
typedef void *Coder(Wire *wire, void *object);

// Parts

Wire wire_writer(UnitStore *store, Arena *scratch);

// Appends the part whose root is `object`, and frees the wire's buffers.
void wire_write_part(Wire *wire, PartKind kind, Coder *coder, const void *object, Buffer *out);

// Both report a part that is foreign, stale or damaged.
PartKind part_kind(UnitStore *store, Part part);
void wire_read_part(Wire *wire, Part part, PartKind kind, Coder *coder, void *object);
Wire wire_reader(UnitStore *store, Arena *results, Arena *scratch);

// Makes the checksum fit the contents again, so that a fuzzer's changes reach the coders.
void part_reseal(uint8_t *bytes, size_t length);

_Noreturn void wire_reject(const Wire *wire);

static inline void wire_require(const Wire *wire, bool holds) {
    if (UNLIKELY(!holds))
        wire_reject(wire);
}

// Scalars

uint64_t wire_number_slow(Wire *wire, uint64_t number);

static inline uint64_t wire_number(Wire *wire, uint64_t number) {
    if (wire->is_reading && wire->next < wire->part.bytes + wire->part.length && *wire->next < 0x80)
        return *wire->next++;
    return wire_number_slow(wire, number);
}

static inline unsigned wire_choice(Wire *wire, unsigned choice, unsigned last) {
    uint64_t number = wire_number(wire, choice);
    wire_require(wire, number <= last);
    return (unsigned)number;
}

int64_t wire_signed(Wire *wire, int64_t number);
void wire_flags(Wire *wire, bool *const *flags, size_t count);
Part wire_bytes(Wire *wire, Part bytes);
Name wire_name(Wire *wire, Name name);
Name wire_optional_name(Wire *wire, Name name);
const char *wire_optional_text(Wire *wire, const char *text);
Span wire_span(Wire *wire, Span span);

#define WIRE_NUMBER(wire, field) ((field) = wire_number(wire, field))
#define WIRE_CHOICE(wire, field, last) ((field) = wire_choice(wire, field, last))

// Takes addresses. A flag that is added at the end is false in older files.
#define WIRE_FLAGS(wire, ...)                                                                      \
    wire_flags(wire, (bool *const[]){__VA_ARGS__},                                                 \
               sizeof((bool *const[]){__VA_ARGS__}) / sizeof(bool *))

// Objects

// `object` when writing, and a zeroed one when reading.
static inline void *wire_object(Wire *wire, const void *object, size_t size) {
    return wire->is_reading ? arena_alloc(wire->results, size) : (void *)object;
}

#define WIRE_OBJECT(wire, Type, object) ((Type *)wire_object(wire, object, sizeof(Type)))

// Whether an optional thing is there.
static inline bool wire_has(Wire *wire, const void *object) {
    return wire_choice(wire, object != NULL, 1);
}

// The length of a vector, each of whose items takes a byte or more.
uint32_t wire_count(Wire *wire, uint32_t count);

// Codes the length of a vector, then visits its items as VEC_EACH does.
#define WIRE_EACH(item, wire, vec) WIRE_EACH_IN(item, wire, vec, (wire)->results)
#define WIRE_EACH_IN(item, wire, vec, arena)                                                       \
    (vec)->count = wire_count(wire, (vec)->count);                                                 \
    if ((wire)->is_reading)                                                                        \
        VEC_ALLOC(arena, vec, (vec)->count);                                                       \
    VEC_EACH (item, vec)

// An object that is saved once, however often it is named. It may be NULL, but in no cycle.
void *wire_shared(Wire *wire, Coder *coder, const void *object);

// Writes an object of its own. When reading, skips it, and gives what wire_read_later needs.
uint32_t wire_deferred(Wire *wire, Coder *coder, const void *object);
void *wire_read_later(Wire *wire, uint32_t reference, Coder *coder, void *object);

// Objects that may form cycles, or are only known nearby, are spelled out where they are first
// mentioned, and go by number from then on.
typedef struct {
    Map numbers;
    VEC(void *) objects;
} Numbering;

// Returns true for a first mention: the caller then makes the object if it is reading, gives it to
// wire_introduce, and codes its contents. Otherwise `*object`, which may be NULL, is settled.
bool wire_mention(Wire *wire, Numbering *numbering, void **object);
void wire_introduce(Wire *wire, Numbering *numbering, void *object);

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

void wire_unit_name(Wire *wire, UnitName *unit);
void wire_imports(Wire *wire, UnitImportVec *imports);
