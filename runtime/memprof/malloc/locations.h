// The program's sites as a trace's locations. A site's number is its code.
#pragma once
#include "common/trace/writer.h"
#include "runtime/memprof/sampler/sampling.h"

// Forgets which have been written, for a new trace.
void locations_reset(void);

// Writes the location of a site, unless the trace has it.
void locations_define(TraceWriter *writer, uint32_t site);

// The depth of a stack without its C frames, whose codes last only as long as one file. Never 0.
size_t locations_lasting_depth(const TraceStack *stack);

// The call stack of a sample that is being born, outermost first, and never empty. Its locations
// are in the trace. It lasts until the next call. `tag` matters only for a block that C makes.
TraceStack locations_of_stack(TraceWriter *writer, Birthplace place, unsigned tag);
