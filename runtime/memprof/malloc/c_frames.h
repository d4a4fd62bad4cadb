// The C frames of a stack: finding them, and naming their functions.
#pragma once
#include "common/trace/format.h"
#include <dlfcn.h>

enum { MAX_C_FRAMES = 32 };

// Not from inside malloc: it may load a library. False if there is none.
bool c_frames_load_unwinder(void);

// Visits the frames from the innermost until `visit` returns false, each with its return address
// and its stack pointer at that call. It visits none unless the unwinder is loaded.
typedef bool CFrameVisitor(uintptr_t address, uintptr_t stack_pointer, void *context);
void c_frames_unwind(CFrameVisitor *visit, void *context);

// The loaded file that has an address. It takes no lock, and fails unless the unwinder is loaded.
bool c_frames_find_object(uintptr_t address, struct dl_find_object *found);

// Whether a return address is in the program's OCaml code, and whether in any of its native code.
bool c_frames_is_ocaml(uintptr_t address);
bool c_frames_is_in_executable(uintptr_t address);

// Maps a whole file, or returns NULL.
const char *c_frames_map_file(const char *path, size_t *length);

// The function of an ELF file that has an address, in the file's own terms; or NULL.
const char *c_frames_function_in(const char *image, size_t length, uintptr_t address);

// The rest is for what a stub allocates in the OCaml heap, in a native program.

// Lists the return addresses up to the OCaml code that called C, outermost first, and returns how
// many there are.
size_t c_frames_list(uintptr_t addresses[MAX_C_FRAMES]);

// Names the function, and the executable or library that it is in. The line is not known.
TraceFrame c_frames_describe(uintptr_t address);

// Whether the function is one of the runtime's allocators, where a stack is best ended.
bool c_frames_is_allocator(const char *function);
