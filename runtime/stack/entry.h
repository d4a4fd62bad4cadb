// The native engine: what its C and each target's assembly know of each other. The VM (vm/) has the
// same frames, and takes the place of the assembly.
#pragma once

// The words of a bookmark's note.
#define NOTE_SLOT 0
#define NOTE_RETURN_ADDRESS 1
#define NOTE_WORDS 4

// For a target that switches fibers in assembly: the words of a Fiber (fiber.h), then the offsets
// of its flags after its last word, and their values.
#define FIBER_EXIT_STACK 0
#define FIBER_HANDLER 2
#define FIBER_LAST_NOTE 3
#define FIBER_PARENT 4
#define FIBER_FLOOR 5
#define FIBER_JOB 8
#define FIBER_WORDS 9
#define FIBER_STATE 0
#define FIBER_LISTING 1
#define FIBER_IS_ALL_OLD 2

#define FIBER_UNUSED 0
#define FIBER_IN_THREAD 1
#define FIBER_SUSPENDED 2

#define FIBER_UNLISTED 0
#define FIBER_LISTED 1
#define FIBER_WARM 2

// CamlinternalEffect's first requests, the fields of its messages, and the state of a continuation
// that holds no fibers.
#define REQUEST_SUSPEND 0
#define REQUEST_RESUME 1
#define MESSAGE_STATE 0
#define MESSAGE_CONTENT 1
#define JOB_FIRST_EFFECT 2
#define STATE_TAKEN 3

// From <caml/mlvalues.h>, which assembly cannot include.
#define MESSAGE_CONTINUATION_TAG 245
#define MESSAGE_CONSTRUCTOR_TAG 248
#define MESSAGE_SIZE_SHIFT 26 // on 64 bits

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
