#include "runtime/memprof/retainers/paths.h"
#include "runtime/core/program.h"
#include <stdio.h>

// Past either of these a path ends in "...", which bounds memory on the richest of heaps.
enum { MAX_LENGTH = 12, MAX_PATHS = 1 << 16 };

typedef struct {
    Path parent;
    Step step;
    uint32_t length, number_in_trace;
} PathInfo;

WordMap path_extensions;

static TABLE(PathInfo) paths; // path n is item n - 1
static uint32_t written_count;

static PathInfo *info_of(Path path) {
    return &paths.items[path - 1];
}

// A step that the path has taken already closes a loop, which is cut out.
static Path extension(Path parent, Step step) {
    Step deeper = make_step(STEP_DEEPER, 0);
    for (Path earlier = parent; earlier; earlier = info_of(earlier)->parent)
        if (info_of(earlier)->step == step || info_of(earlier)->step == deeper)
            return earlier;
    uint32_t length = parent ? info_of(parent)->length + 1 : 1;
    if (parent && step != deeper && (length > MAX_LENGTH || paths.count >= MAX_PATHS))
        return path_extend(parent, deeper);
    TABLE_PUSH(paths, (PathInfo){parent, step, length, 0});
    return (Path)paths.count;
}

Path path_add(Path parent, Step step) {
    Path path = extension(parent, step);
    word_map_set(&path_extensions, (uint64_t)(parent + 1) << 32 | step, path);
    return path;
}

static TraceStep describe(Step step) {
    static char position[16];
    const Program *program = cria_process.program;
    uint32_t number = step & ((1U << STEP_KIND_SHIFT) - 1);
    switch ((StepKind)(step >> STEP_KIND_SHIFT)) {
    case STEP_SHAPE: {
        uint32_t field = number & ((1U << STEP_FIELD_BITS) - 1);
        field += program->shapes[number >> STEP_FIELD_BITS].first_field;
        return (TraceStep){.name = program_text(program->field_names[field])};
    }
    case STEP_CAPTURE:
        return (TraceStep){.name = program_text(program->field_names[number])};
    case STEP_POSITION:
        snprintf(position, sizeof position, "#%u", number + 1);
        return (TraceStep){.name = position};
    case STEP_ELEMENT:
        return (TraceStep){.name = "[_]"};
    case STEP_DEEPER:
        return (TraceStep){.name = "..."};
    case STEP_GLOBAL:
        return (TraceStep){.kind = TRACE_STEP_GLOBAL,
                           .name = program_text(program->global_names[number])};
    case STEP_STACK:
        return (TraceStep){.kind = TRACE_STEP_STACK,
                           .name = number ? program_text(program_site(number)->function) : "??"};
    case STEP_RUNTIME:
        break;
    }
    return (TraceStep){.kind = TRACE_STEP_OTHER,
                       .name = number == RUNTIME_ROOT_C ? "(runtime or C)" : "(ephemeron data)"};
}

uint32_t path_write(Path path, TraceWriter *writer) {
    PathInfo *info = info_of(path);
    if (info->number_in_trace == 0) {
        uint32_t parent = info->parent ? path_write(info->parent, writer) : 0;
        TraceStep step = describe(info->step);
        step.parent = parent;
        step.path = info->number_in_trace = ++written_count;
        trace_write_step(writer, &step);
    }
    return info->number_in_trace;
}

void paths_reset(void) {
    word_map_free(&path_extensions);
    TABLE_FREE(paths);
    written_count = 0;
}
