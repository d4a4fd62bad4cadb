// The source text behind frames. A file is quoted only if it is as the program was built from it.
#pragma once
#include "profiler/analysis/profile.h"

typedef enum {
    SOURCE_UNRECORDED, // the trace has no way to check it
    SOURCE_MISSING,
    SOURCE_CHANGED,
    SOURCE_FOUND,
} SourceState;

typedef struct {
    const char *path;
    uint32_t checksum;
    bool loaded;
    bool ambiguous; // merged traces disagree on it
    SourceState state;
    VEC(const char *) lines; // without their line ends
} SourceFile;

void sources_add(Profile *profile, const TraceFile *file);

// Reads the file on first use: from its recorded path, or else by name from the current folder.
const SourceFile *sources_find(Profile *profile, Name file);

// NULL unless the file was found unchanged.
const char *sources_line(Profile *profile, const Frame *frame);
