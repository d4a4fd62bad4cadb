// Native code generation: from a program in Core, optimised or not, to object code or assembly.
#pragma once
#include "compiler/core/core.h"

#include <stdio.h>

typedef struct Target Target; // target.h; each back end defines one, as in native/amd64/amd64.h

typedef struct {
    const Target *target;
    const SourceSet *sources;
    unsigned max_shards;       // a small program gets one shard whatever this says
    size_t thread_stack_bytes; // 0 to start no threads
    bool wants_text;           // even if the target can write object code
    bool optimise;             // run the optional passes on Flow
    bool verify;               // check Flow after each pass
    FILE *dump;                // if not NULL, gets each function's Flow after each pass
} NativeOptions;

typedef struct {
    // Each shard is the contents of one file. Link them all with the runtime, without PIE.
    VEC(Buffer) shards;
    bool are_objects;                    // or else they are assembly
    VEC(const CoreExternal *) externals; // those that the code calls, each C name once
} NativeOutput;

// The result's vectors lie in the program's arena. The caller frees each shard with buffer_free.
NativeOutput native_compile(CoreProgram *program, const NativeOptions *options);
