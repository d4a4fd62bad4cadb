// Native code generation: from a program in Core, optimised or not, to assembly text.
#pragma once
#include "compiler/core/core.h"

#include <stdio.h>

typedef struct Target Target; // target.h; each back end defines one, as in native/amd64/amd64.h

typedef struct {
    const Target *target;
    const SourceSet *sources;
    unsigned max_shards; // a small program gets one shard whatever this says
    bool optimise;       // run the optional passes on Flow
    bool verify;         // check Flow after each pass
    FILE *dump;          // if not NULL, gets each function's Flow after each pass
} NativeOptions;

typedef struct {
    // Each shard is the text of one assembly file. Link them all with the runtime, without PIE.
    VEC(Buffer) shards;
    VEC(const CoreExternal *) externals; // those that the code calls, each C name once
} NativeOutput;

// The result's vectors lie in the program's arena. The caller frees each shard with buffer_free.
NativeOutput native_compile(CoreProgram *program, const NativeOptions *options);
