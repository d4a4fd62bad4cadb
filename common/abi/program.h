// What a compiled program tells the runtime about itself. Native code defines one Program, under
// the symbol `cria_program`; the runtime has `main`. Each field is one target word.
#pragma once
#include "common/abi/frames.h"
#include "common/abi/sites.h"

#define PROGRAM_SYMBOL "cria_program"

// The type of a global that holds a module, all of whose fields are other globals or constants.
#define STRUCTURE_TYPE "(structure)"

enum { PROGRAM_APPLY_COUNT = 3 };

enum {
    PROGRAM_USES_MEMTRACE = 1,    // it calls Memtrace.trace_if_requested, so tracing waits for that
    PROGRAM_TRACKS_ACCESS = 2,    // its code reports loads and stores (access.h)
    PROGRAM_HAS_NATIVE_STUBS = 4, // native code, with C sources of the user's
    PROGRAM_LOADS_PLUGINS = 8,    // it uses Dynlink, so its tables may grow
};

// Describes the blocks that carry its index in their headers. It names their fields as steps of a
// retainer path: "Hashtbl.t.data", "Cons.next". Shape 0 has no fields.
typedef struct {
    uint32_t field_count;
    uint32_t first_field; // index in `field_names` and `field_types`
    uint32_t type;        // text: the type's constructor, "Hashtbl.t"; or 0
    uint16_t tag;
    uint8_t kind; // a HolderKind
    bool is_mutable;
} Shape;

// Names the values that the closures of one function capture.
typedef struct {
    const void *code;
    uintptr_t function;    // text
    uintptr_t first_field; // index in `field_names`, for the first captured value
    uintptr_t site;        // where the function is written
} ClosureShape;

typedef struct {
    uintptr_t flags;
    // OCaml code of one argument, (), and no closure: runs the top level of every module, then
    // Stdlib's at_exit functions.
    const void *start;
    // Entry n applies any function, passed as the closure, to n + 1 arguments.
    const void *apply[PROGRAM_APPLY_COUNT];

    const FrameTable *const *frame_tables;
    uintptr_t frame_table_count;

    // Top-level values. Each starts as (), and is set once, with the write barrier.
    uintptr_t *globals;
    const uint32_t *global_names; // texts: "Cache.table"
    uintptr_t global_count;

    const char *texts;
    const Site *sites;
    uintptr_t site_count;
    const SiteFile *files;
    uintptr_t file_count;

    const Shape *shapes;
    uintptr_t shape_count;
    const ClosureShape *closure_shapes; // in no order
    uintptr_t closure_shape_count;
    const uint32_t *field_names;  // texts
    const uint32_t *field_types;  // texts, beside `field_names`; 0 where unknown
    const uint32_t *global_types; // likewise, beside `global_names`
    uintptr_t field_count;        // of `field_names`
} Program;
