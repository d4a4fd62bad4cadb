// OCaml's format for marshalled values: a header, then the value's blocks in depth-first order.
// Numbers have their highest byte first. Every target of Cria's is little-endian.
#pragma once
#include <caml/intext.h>
#include <caml/md5.h>

#define MAGIC_SMALL UINT32_C(0x8495A6BE) // then 32-bit counts: bytes, objects, words on 32 and 64
#define MAGIC_BIG UINT32_C(0x8495A6BF)   // then 0, and 64-bit counts: bytes, objects, words
#define MAGIC_COMPRESSED UINT32_C(0x8495A6BD)

enum {
    HEADER_PEEK = 16, // enough of any header to know the size of the whole
    HEADER_SMALL = 20,
    HEADER_BIG = 32,
    WIRE_SIZE_SHIFT = 10,  // in a block's header
    MOST_KEPT_ITEMS = 256, // of a table, from one value to the next
};

typedef enum {
    CODE_INT8 = 0x00,
    CODE_INT16 = 0x01,
    CODE_INT32 = 0x02,
    CODE_INT64 = 0x03,
    CODE_SHARED8 = 0x04, // how many objects back
    CODE_SHARED16 = 0x05,
    CODE_SHARED32 = 0x06,
    CODE_FLOATS32 = 0x07,
    CODE_BLOCK32 = 0x08,
    CODE_STRING8 = 0x09,
    CODE_STRING32 = 0x0A,
    CODE_FLOAT_BIG = 0x0B,
    CODE_FLOAT = 0x0C,
    CODE_FLOATS8_BIG = 0x0D,
    CODE_FLOATS8 = 0x0E,
    CODE_FLOATS32_BIG = 0x0F,
    CODE_POINTER = 0x10, // an offset in the code, and the code's digest
    CODE_BLOCK64 = 0x13,
    CODE_SHARED64 = 0x14,
    CODE_STRING64 = 0x15,
    CODE_FLOATS64_BIG = 0x16,
    CODE_FLOATS64 = 0x17,
    CODE_CUSTOM_SIZED = 0x18,
    CODE_CUSTOM_FIXED = 0x19,
    CODE_SHORT_STRING = 0x20, // + length
    CODE_SHORT_INT = 0x40,    // + number
    CODE_SHORT_BLOCK = 0x80,  // + 16 * fields + tag
} MarshalCode;

// The fields of a block that are still to be written or read.
typedef struct {
    value *next, *end;
} Fields;

// What closures point into. Marshalled data names a range by its digest.
typedef struct CodeRange CodeRange;
struct CodeRange {
    const char *start, *end;
    bool has_digest;
    uint8_t digest[MD5_BYTES];
    CodeRange *next;
};

// The executable's text, unless an engine says otherwise. The plugins' follow it.
extern CodeRange marshal_code;

// The bytes of a plugin's code depend on where it lies, so its file's checksum stands for them.
void marshal_add_code(const char *start, const char *end, uint64_t checksum);

// Each gives NULL if there is none.
const CodeRange *marshal_code_at(const char *address);
const CodeRange *marshal_code_with(const uint8_t *digest);

// Frees what the calling thread has kept from one value to the next.
void marshal_end_thread(void);
void marshal_end_reading(void); // the reader's part of that

// For a `deserialize`: the memory that its block owns outside the heap, or NULL. The collector and
// the profiler are told of it, and it is freed if the block turns out to be damaged.
void *marshal_allocate_outside(uintnat bytes);

// For a `deserialize`, before it allocates: fails unless the data has this many bytes left.
void marshal_require_bytes(uint64_t bytes);

// A custom block that holds memory from malloc, and frees it when it dies: a channel may raise
// while marshalled bytes pass through it.
value memory_owner(void);

static inline void **memory_owner_slot(value owner) {
    return Data_custom_val(owner);
}

static inline void memory_owner_take(value owner, void *memory) {
    free(*memory_owner_slot(owner));
    *memory_owner_slot(owner) = memory;
}
