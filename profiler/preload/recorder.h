// What the other parts of the preloaded library ask of its recorder.
#pragma once
#include "profiler/preload/protocol.h"

// NULL if `cria` could not be reached.
Board *recorder_board(void);
const char *recorder_board_path(void);

// Posts an event and waits for `cria`, unless this is not the traced process, as a child of vfork
// is not. It keeps errno.
void recorder_tell(Event *event, const char *text);
