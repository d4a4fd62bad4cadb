// Sites: the places in the source where a program allocates, calls or raises.
//
// A site's number is its index in the program's table, and site 0 is nowhere. An entry of a call
// stack, of a raw backtrace and of a trace is a site number, whatever the engine.
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    SITE_IN_LIBRARY = 1, // in Cria's standard library, so the user's frame is further out
    SITE_ALLOCATES = 2,  // `tag` and `type` describe the block
    SITE_RAISES = 4,
};

// A text is the offset of a NUL-terminated string in the program's `texts`; offset 0 is "".
typedef struct {
    uint32_t file;     // index in the program's source files
    uint32_t function; // text: "Pricing.itemise"
    uint32_t line, end_line;
    uint32_t start_char; // from the start of `line`
    uint32_t end_char;   // from the start of `line` too, as backtraces and traces give it
    uint32_t end_column; // from the start of `end_line`
    uint32_t caller;     // the site of the call that this code was inlined into, or 0
    uint32_t type;       // text: the block's type as it is written there; for a call, its result's
    uint16_t tag;
    uint16_t flags;
} Site;

typedef struct {
    uint32_t name; // text: as given to the compiler, and as __FILE__ has it
    uint32_t path; // text: absolute, for reports that quote the source
    uint32_t
        checksum; // site_file_checksum of the contents, so that they never quote a changed file
} SiteFile;

// Whether a block that the library made at the type `general` is better described by `result`, the
// type of the user's call: "bytes" by "string", or "'a list" by "int list". "int list list" will
// not do, since the block may belong to either level.
static inline bool site_type_is_refined(const char *general, const char *result) {
    if (strcmp(general, "bytes") == 0)
        return strcmp(result, "string") == 0;
    const char *constructor = strchr(general, ' ');
    if (general[0] != '\'' || !constructor)
        return false;
    size_t length = strlen(constructor);
    const char *last = strrchr(result, ' ');
    return last && strcmp(last, constructor) == 0 &&
           ((size_t)(last - result) < length || strncmp(last - length, constructor, length) != 0);
}

// FNV-1a of the file's bytes.
static inline uint32_t site_file_checksum(const char *bytes, uint64_t length) {
    uint32_t hash = 2166136261U;
    for (uint64_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 16777619U;
    return hash;
}
