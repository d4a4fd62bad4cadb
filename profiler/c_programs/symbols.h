// From an address in a native module to source frames, through libdw. Separate debug files are
// found in the usual places on this machine, and never fetched.
#pragma once
#include "common/base/arena.h"
#include "common/trace/writer.h"

typedef struct Symbols Symbols;

Symbols *symbols_new(void);
void symbols_free(Symbols *symbols);

// Fills in at least one frame, outermost first, and returns how many. Without debug information
// the file is the module; without a symbol either, the function is "module+0xaddress". The
// strings last as long as `symbols`.
size_t symbols_resolve(Symbols *symbols, const char *module, uint64_t address,
                       TraceFrame frames[TRACE_MAX_INLINED]);

// The same for a C frame as a program of Cria's wrote it. If its module has gone or changed, the
// result is that frame, demangled.
size_t symbols_refine(Symbols *symbols, const TraceFrame *frame, const TraceAddress *address,
                      TraceFrame frames[TRACE_MAX_INLINED]);

// The variable at an offset from the module's first page, or NULL.
const char *symbols_find_variable(Symbols *symbols, const char *module, uint64_t offset);

// The path of the module's separate debug file, or NULL.
const char *symbols_find_debug_file(Symbols *symbols, const char *module);

// Whether a report may quote the source of a frame that was resolved in `module`.
bool symbols_find_source(Symbols *symbols, const TraceFrame *frame, const char *module,
                         TraceFile *file);
