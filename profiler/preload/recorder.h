// What the other parts of the preloaded library ask of its recorder.
#pragma once
#include "profiler/preload/protocol.h"

// The first call reaches for `cria`.
bool recorder_is_recording(void);

// A sanitizer calls malloc before the C library's functions, which it wraps, can be used.
bool recorder_has_sanitizer(void);

// Once, when the rest of the library is ready.
void recorder_finish_starting(void);

// NULL if `cria` could not be reached.
Board *recorder_board(void);
const char *recorder_board_path(void);

// Posts an event and waits for `cria`, unless this is not the traced process, as a child of vfork
// is not. It keeps errno.
void recorder_tell(Event *event, const char *text);

// For a call of the program's that returns to `caller`, leaving out so many of the innermost
// frames. It keeps errno.
void recorder_post_with_stack(Event *event, void *caller, size_t skipped);
