#pragma once
#include "compiler/native/emitter.h"

// Emits `inst` together with the next instruction, if they make a pair. Returns whether `inst` is
// dealt with, which it also is if it was the second of a pair.
bool arm64_emit_pair(Emitter *emitter, const Inst *inst);
