// Sites: the places in the source where a program allocates, calls or raises.
//
// A site's number is its index in the program's table, and site 0 is nowhere. An entry of a call
// stack, of a raw backtrace and of a trace is a site number, whatever the engine.
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum {
    SITE_IN_LIBRARY = 1, // in Cria's standard library, so the user's frame is further out
    SITE_ALLOCATES = 2,  // `tag` and `type` describe the block
    SITE_RAISES = 4,
    SITE_TAIL_CALL = 8, // a profile has this frame, but a backtrace does not, as in OCaml
};

// Facts about types, so that no report has to parse one. Traces store these numbers.

typedef enum {
    HEAD_UNKNOWN, // no type, or a variable
    HEAD_OTHER,
    HEAD_FUNCTION,
    HEAD_FLOAT,
    HEAD_STRING,
    HEAD_BYTES,
    HEAD_LIST,
    HEAD_ARRAY,
} TypeHead;

// A type's head constructor and, for a list or an array, that of its elements.
typedef uint8_t TypeForm;

static inline TypeForm type_form(TypeHead head, TypeHead element) {
    return (TypeForm)(head | element << 4);
}

static inline TypeHead form_head(TypeForm form) {
    return (TypeHead)(form & 15);
}

static inline TypeHead form_element(TypeForm form) {
    return (TypeHead)(form >> 4);
}

// Whether a block that the library made at the type `general` is better described by `result`, the
// type of the user's call: "bytes" by "string", or "'a list" by "int list". "int list list" will
// not do, since the block may belong to either level.
static inline bool form_is_refined(TypeForm general, TypeForm result) {
    TypeHead head = form_head(general);
    if (head == HEAD_BYTES)
        return form_head(result) == HEAD_STRING;
    bool is_vague = form_element(general) == HEAD_UNKNOWN ||
                    (form_element(general) == HEAD_BYTES && form_element(result) == HEAD_STRING);
    return (head == HEAD_LIST || head == HEAD_ARRAY) && is_vague && form_head(result) == head &&
           form_element(result) != head;
}

// The library builds its strings as bytes, also those that it returns in a list or an array.
static inline bool form_is_element_string(TypeForm general, TypeForm result) {
    return form_head(general) == HEAD_BYTES && form_element(result) == HEAD_STRING;
}

// What sort of container a block is part of, which decides the advice on a leak under it. The
// library says so of its types with [@@cria.container queue], `table` or `continuation`.
typedef enum {
    HOLDER_PLAIN,
    HOLDER_QUEUE,
    HOLDER_TABLE, // a hash table, a map or a set
    HOLDER_LAZY,
    HOLDER_CONTINUATION,
    // A block that goes by the name of what holds it: a reference, an option, a list, a tuple, an
    // array, or any other that a library made.
    HOLDER_WRAPPER,
} HolderKind;

// A text is the offset of a NUL-terminated string in the program's `texts`; offset 0 is "".
typedef struct {
    uint32_t file;     // index in the program's source files
    uint32_t function; // text: "Pricing.itemise"
    uint32_t line, end_line;
    uint32_t start_char; // from the start of `line`
    uint32_t end_char;   // from the start of `line` too, as backtraces and traces give it
    uint32_t end_column; // from the start of `end_line`
    uint32_t caller;     // the site of the call that this code was inlined into, or 0
    uint32_t type;       // text: the block's type, by its full path; for a call, its result's
    uint8_t tag;
    TypeForm form; // of `type`
    uint16_t flags;
} Site;

typedef struct {
    uint32_t name; // text: as given to the compiler, and as __FILE__ has it
    uint32_t path; // text: absolute, for reports that quote the source
    uint32_t
        checksum; // site_file_checksum of the contents, so that they never quote a changed file
} SiteFile;

// FNV-1a of the file's bytes.
static inline uint32_t site_file_checksum(const char *bytes, uint64_t length) {
    uint32_t hash = 2166136261U;
    for (uint64_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 16777619U;
    return hash;
}
