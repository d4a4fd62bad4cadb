// The native engine: what its C and each target's assembly know of each other. The VM (vm/) has the
// same frames, and takes the place of the assembly.
#pragma once

// A mark's note is these words, and the words of an entry record that follow its handler record.
#define NOTE_SLOT 0
#define NOTE_RETURN_ADDRESS 1
#define NOTE_WORDS 4
#define ENTRY_EXIT_STACK 2
#define ENTRY_SAVED_REGISTERS 3
#define ENTRY_PROMPT 4
#define PROMPT_NEXT_BYTES 0

#ifndef __ASSEMBLER__
#include "common/abi/program.h"
#include "runtime/core/engine.h"

// A call into OCaml that delimits effects. The frames above it may be only the youngest of a
// continuation, with the rest still in the heap (continuations.h).
typedef struct {
    size_t next_bytes; // of the first chunk of `pending`
    value pending;     // a root
    value *exception;  // if not NULL, what to raise in the next frames fetched
    bool raises_again, suspended;
} Prompt;

// In assembly.

// Calls OCaml code with a closure and three arguments, under a handler. Its frame starts with an
// entry record, which leads a walk over the C frames to the OCaml frames beyond them.
value engine_call(const void *code, value closure, const value *arguments, Prompt *prompt);
extern const char engine_call_return[], engine_call_handler[];

// Stands in for engine_call_return while frames are pending: it fetches the next, and returns the
// result to them. engine_resume is code for engine_call that does the same with its argument.
extern const char engine_fetch_return[], engine_resume[];

// What a marked return address is swapped for.
extern const char engine_mark_return[];

__attribute__((noreturn)) void engine_raise(value exception);

// Runs `body` with the stack pointer at `top`.
void engine_switch_stack(Thread *thread, void (*body)(Thread *thread), void *top);

// In C, for the assembly.

void native_slow_path(void);

// Copies the prompt's next chunk under this entry record, with its return address under that.
void native_fetch_frames(value *entry);

// Runs the program, and exits.
_Noreturn void native_start(char **arguments, const Program *program);

// Set by the VM, whose C runs on the system's stack and not under the OCaml frames.
extern bool native_stack_is_apart;

extern const Engine native_engine;
#endif
