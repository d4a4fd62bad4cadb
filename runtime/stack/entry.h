// The native engine: what its C and each target's assembly know of each other. The VM (vm/) has the
// same frames, and takes the place of the assembly.
#pragma once

// The words of a bookmark's note.
#define NOTE_SLOT 0
#define NOTE_RETURN_ADDRESS 1
#define NOTE_WORDS 4

#ifndef __ASSEMBLER__
#include "common/abi/program.h"
#include "runtime/core/engine.h"

// In assembly.

// Calls OCaml code with a closure and three arguments, on the stack whose only content is the
// mutator's handler record. The code of that record is engine_call_handler.
value engine_call(const void *code, value closure, const value *arguments, Mutator *mutator);
extern const char engine_call_handler[];

// The return address of the oldest frame of every stack.
extern const char engine_call_return[];

// What a bookmarked return address is swapped for.
extern const char engine_bookmark_return[];

__attribute__((noreturn)) void engine_raise(value exception, Mutator *mutator);

// In C, for the assembly. Both may move the stack, and then change the mutator's `exit_stack`.

void native_slow_path(void);
void native_grow_stack(uintptr_t wanted_floor);

// Runs code as engine_call does, on a stack that is new.
value native_enter(const void *code, value closure, const value *arguments);

// Starts the runtime and runs the program. The result is as for caml_callback_exn.
value native_run(char **arguments, const Program *program);

// Likewise, and then exits.
_Noreturn void native_start(char **arguments, const Program *program);

extern const Engine native_engine;
#endif
