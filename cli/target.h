// Reaches a running program, by its process id or its CRIA_CONTROL socket
// (common/trace/control.h).
#pragma once
#include "cli/options.h"

#include <sys/types.h>

typedef struct {
    const char *name;
    const char *verb; // for errors: "attach to"
    int socket;
    pid_t pid;
} Target;

// Connects to the one program that the operands name. A failure exits.
Target target_connect(const char *command, const char *verb, TextVec operands);

// Sends a request with a file, and waits for the answer: for as long as the program lives if it is
// `patient`. Returns NULL if that is `wanted`, or else why not.
const char *target_ask(const Target *target, const char *request, int file, const char *wanted,
                       bool patient);

_Noreturn void target_refuse(const Target *target, const char *reason);
