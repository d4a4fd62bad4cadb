#include "runtime/memprof/locations.h"
#include "runtime/core/process.h"

static bool *site_written, *file_written;

// The code after the last site stands for an allocation with no frame.
void locations_reset(void) {
    free(site_written);
    free(file_written);
    site_written = table_zeroed(cria_process.program->site_count + 1, sizeof(bool));
    file_written = table_zeroed(cria_process.program->file_count, sizeof(bool));
}

static TraceFrame frame_of(TraceWriter *writer, const Site *site) {
    const SiteFile *file = &cria_process.program->files[site->file];
    bool library = site->flags & SITE_IN_LIBRARY;
    if (!library && !file_written[site->file]) {
        file_written[site->file] = true;
        trace_write_file(writer, &(TraceFile){program_text(file->name), program_text(file->path),
                                              file->checksum});
    }
    return (TraceFrame){program_text(site->function),
                        program_text(file->name),
                        site->line,
                        site->start_char,
                        site->end_char,
                        library};
}

static void write_location(TraceWriter *writer, uint32_t code) {
    const Program *program = cria_process.program;
    site_written[code] = true;
    if (code == program->site_count) {
        trace_write_location(writer, code, &(TraceFrame){"??", "<unknown>", 1, 1, 1, true}, 1,
                             NULL);
        return;
    }
    TraceFrame frames[TRACE_MAX_INLINED];
    size_t first = TRACE_MAX_INLINED;
    for (uint32_t site = code; site != 0 && first > 0; site = program->sites[site].caller)
        frames[--first] = frame_of(writer, &program->sites[site]);
    uint32_t type = program->sites[code].type;
    trace_write_location(writer, code, frames + first, TRACE_MAX_INLINED - first,
                         type ? program_text(type) : NULL);
}

Sites locations_of_stack(TraceWriter *writer, Birthplace place) {
    cria_engine->update_call_stack();
    Sites stack = cria_mutator.thread->call_stack;
    stack.count -= place.frame_site != 0;
    if (place.site != 0)
        stack.items[stack.count++] = place.site;
    if (stack.count == 0)
        stack.items[stack.count++] = (uint32_t)cria_process.program->site_count;
    if (stack.count > TRACE_MAX_DEPTH) {
        stack.items += stack.count - TRACE_MAX_DEPTH;
        stack.count = TRACE_MAX_DEPTH;
    }
    for (size_t i = 0; i < stack.count; i++)
        if (UNLIKELY(!site_written[stack.items[i]]))
            write_location(writer, stack.items[i]);
    return stack;
}
