#include "profiler/c_programs/stubs.h"

#include "profiler/analysis/sources.h"
#include "profiler/c_programs/symbols.h"

void stubs_refine_location(void *context, Profile *profile, TraceLocation *location) {
    TraceFrame frames[TRACE_MAX_INLINED];
    size_t count = symbols_refine(context, location->frames, location->address, frames);
    for (size_t i = 0; i < count; i++) {
        TraceFile file;
        if (symbols_find_source(context, &frames[i], location->frames->file, &file))
            sources_add(profile, &file);
    }
    location->frames = arena_copy(&profile->arena, frames, count * sizeof *frames);
    location->count = (uint32_t)count;
}
