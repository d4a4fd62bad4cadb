#pragma once
#include "compiler/native/emitter.h"

// The registers that a FLOW_VECTOR_LOOP overwrites.
RegisterSet arm64_vector_clobbers(const Inst *inst);
void arm64_emit_vector_loop(Emitter *emitter, const Inst *inst);
