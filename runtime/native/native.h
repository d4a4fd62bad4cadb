// The native engine: what its C and each target's assembly know of each other.
#pragma once

// A mark's note is these words, and the words of an entry record that follow its handler record.
#define NOTE_SLOT 0
#define NOTE_RETURN_ADDRESS 1
#define NOTE_WORDS 4
#define ENTRY_EXIT_STACK 2
#define ENTRY_SAVED_REGISTERS 3

#ifndef __ASSEMBLER__
#include "runtime/core/engine.h"

// In assembly.

// Calls OCaml code with a closure and three arguments, under a handler. Its frame starts with an
// entry record, which leads a walk over the C frames to the OCaml frames beyond them.
value native_call(const void *code, value closure, const value *arguments);
extern const char native_call_return[];

// What a marked return address is swapped for.
extern const char native_mark_return[];

__attribute__((noreturn)) void native_raise(value exception);

// Runs `body` with the stack pointer at `top`.
void native_switch_stack(Thread *thread, void (*body)(Thread *thread), void *top);

// In C, for cria_slow_path.
void native_slow_path(void);

extern const Engine native_engine;
#endif
