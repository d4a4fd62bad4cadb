// What `cria profile` and the malloc interposer agree on. Both come from one build, so none of
// this is a stable format.
//
// Each traced process appends packets to FOLDER/PID, and keeps its writer in the mapped file
// FOLDER/PID.writer. However the process ends, by a crash, _exit or SIGKILL, `cria` finds the last
// events there: the interposer needs no signal handler, thread or exit hook.
#pragma once
#include "common/trace/writer.h"

#define PRELOAD_LIBRARY "cria-preload.so"
#define PRELOAD_WRITER_SUFFIX ".writer"

// Environment variables.
#define PRELOAD_FOLDER "CRIA_PRELOAD_FOLDER"
#define PRELOAD_RATE "CRIA_PRELOAD_RATE"
#define PRELOAD_ONLY_PID "CRIA_PRELOAD_PID" // unset when descendants are traced too

// Until `cria` resolves them, a frame's file is its module, and its function is a hexadecimal
// address in the module's own terms, inside the call instruction.

typedef struct {
    volatile bool busy; // in the middle of an event, so the writer's buffer cannot be used
    TraceWriter writer;
} SharedWriter;
