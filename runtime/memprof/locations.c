#include "runtime/memprof/locations.h"
#include "runtime/core/process.h"
#include "runtime/memprof/c_frames.h"

static bool *site_written, *file_written;
static WordMap c_codes; // by return address; 0 for one in an allocator

// The code after the last site stands for an allocation with no frame. C frames come after it.
void locations_reset(void) {
    word_map_free(&c_codes);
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

static __attribute__((noinline)) void write_location(TraceWriter *writer, uint32_t code) {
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

void locations_define(TraceWriter *writer, uint32_t site) {
    if (!site_written[site])
        write_location(writer, site);
}

static uint32_t c_code_of(TraceWriter *writer, uintptr_t address) {
    const WordEntry *known = word_map_find(&c_codes, address);
    if (known)
        return (uint32_t)known->content;
    TraceFrame frame = c_frames_describe(address);
    uint32_t code = (uint32_t)(cria_process.program->site_count + 1 + c_codes.count);
    if (c_frames_is_allocator(frame.function))
        code = 0;
    else
        trace_write_location(writer, code, &frame, 1, NULL);
    word_map_set(&c_codes, address, code);
    return code;
}

// Adds those that lead to an allocator. If none is recognised, the profiler's own would follow, so
// nothing is added.
static __attribute__((noinline)) void add_c_frames(TraceWriter *writer, Sites *stack) {
    uintptr_t addresses[MAX_C_FRAMES];
    size_t count = c_frames_list(addresses);
    for (size_t i = 0; i < count; i++) {
        stack->items[stack->count + i] = c_code_of(writer, addresses[i]);
        if (stack->items[stack->count + i] == 0) {
            stack->count += i;
            return;
        }
    }
}

TraceStack locations_of_stack(TraceWriter *writer, Birthplace place) {
    Sites *frames = &cria_mutator.thread->call_stack;
    cria_engine->update_call_stack();
    TABLE_RESERVE(*frames, frames->count + 1 + MAX_C_FRAMES);
    Sites stack = *frames;
    stack.count -= place.frame_site != 0;
    if (place.site != 0)
        stack.items[stack.count++] = place.site;
    if (stack.count == 0)
        stack.items[stack.count++] = (uint32_t)cria_process.program->site_count;
    size_t site_count = stack.count;
    if (place.site == 0 && (cria_process.program->flags & PROGRAM_HAS_NATIVE_STUBS))
        add_c_frames(writer, &stack);

    size_t first = stack.count - MIN(stack.count, (size_t)TRACE_MAX_DEPTH);
    size_t common = trace_common_depth(writer, stack.items + first, stack.count - first);
    for (size_t i = first + common; i < site_count; i++)
        if (UNLIKELY(!site_written[stack.items[i]]))
            write_location(writer, stack.items[i]);
    return (TraceStack){stack.items + first, stack.count - first, common};
}
