#include "runtime/memprof/retainers/steps.h"
#include "common/abi/public_name.h"
#include "common/trace/writer.h"
#include "runtime/core/program.h"
#include "runtime/memprof/host/interned.h"
#include <stdio.h>
#include <string.h>

typedef struct {
    Step step;
    TypeId type;
    Step resolved;
    TypeId type_beyond;
} Resolution;

static TABLE(Resolution) resolutions;
static InternIndex resolution_index;
static WordMap closure_shapes; // their indices, by code; empty until a closure is met
static WordMap namesakes;      // by its name, the one global that stands for all of that name

static uint32_t low_bits(uint32_t number, unsigned count) {
    return number & ((1U << count) - 1);
}

void steps_begin(void) {
    closure_shapes = namesakes = (WordMap){0};
    memset(&resolutions, 0, sizeof resolutions);
    resolution_index = (InternIndex){0};
    type_texts_begin();
}

static FieldSteps steps_of_closure(value closure) {
    const Program *program = cria_process.program;
    if (closure_shapes.count == 0)
        for (size_t i = 0; i < program->closure_shape_count; i++)
            scratch_map_claim(&closure_shapes, (uintptr_t)program->closure_shapes[i].code, i);
    const WordEntry *entry = word_map_find(&closure_shapes, (uintptr_t)Field(closure, 0));
    if (!entry || Wosize_val(closure) > 1U << CAPTURE_FIELD_BITS ||
        entry->content >= 1U << (STEP_KIND_SHIFT - CAPTURE_FIELD_BITS))
        return (FieldSteps){make_step(STEP_FIXED, FIXED_CAPTURE), 0};
    return (FieldSteps){make_step(STEP_CAPTURE, (uint32_t)entry->content << CAPTURE_FIELD_BITS), 1};
}

FieldSteps steps_of(value block, header_t header) {
    uint32_t shape = header_shape(header), tag = Tag_hd(header);
    if (shape != 0 && Wosize_hd(header) <= 1U << STEP_FIELD_BITS)
        return (FieldSteps){make_step(STEP_SHAPE, shape << STEP_FIELD_BITS), 1};
    if (tag == Closure_tag)
        return steps_of_closure(block);
    if (tag == Cont_tag)
        return (FieldSteps){make_step(STEP_FIXED, FIXED_SUSPENDED_LOCAL), 0};
    if (tag == Object_tag)
        return (FieldSteps){make_step(STEP_FIXED, FIXED_INSTANCE_VARIABLE), 0};
    if (Wosize_hd(header) >= 1U << UNSHAPED_SIZE_BITS)
        return (FieldSteps){make_step(STEP_FIXED, FIXED_ELEMENT), 0};
    return steps_of_plain(header);
}

// As Obj can make a block.
static bool is_beyond_shape(Step step) {
    return step >> STEP_KIND_SHIFT == STEP_SHAPE &&
           low_bits(step, STEP_FIELD_BITS) >=
               cria_process.program->shapes[step >> STEP_FIELD_BITS].field_count;
}

static Step resolve_unshaped(uint32_t number, TypeId type) {
    uint32_t index = low_bits(number, UNSHAPED_SIZE_BITS);
    uint32_t size = low_bits(number >> UNSHAPED_SIZE_BITS, UNSHAPED_SIZE_BITS);
    uint32_t shape = type_shape(type, number >> 2 * UNSHAPED_SIZE_BITS, size);
    if (shape != 0)
        return make_step(STEP_SHAPE, shape << STEP_FIELD_BITS | index);
    if (type_is_tuple(type) || (size <= MAX_TUPLE_FIELDS && !type_has_head(type, "array")))
        return make_step(STEP_POSITION, index);
    return make_step(STEP_FIXED, FIXED_ELEMENT);
}

static TypeId type_beyond(Step step, TypeId type) {
    const Program *program = cria_process.program;
    uint32_t number = low_bits(step, STEP_KIND_SHIFT);
    switch ((StepKind)(step >> STEP_KIND_SHIFT)) {
    case STEP_SHAPE:
        return type_of_field(&program->shapes[number >> STEP_FIELD_BITS],
                             low_bits(number, STEP_FIELD_BITS), type);
    case STEP_POSITION:
        return type_component(type, number);
    case STEP_FIXED:
        return number == FIXED_ELEMENT && type_has_head(type, "array") ? type_argument(type) : 0;
    case STEP_GLOBAL:
        return type_of_text(program->global_types[number]);
    case STEP_CAPTURE:
    case STEP_UNSHAPED:
    case STEP_STACK:
        break;
    }
    return 0;
}

static Step resolve(Step step, TypeId *type) {
    if (is_beyond_shape(step))
        step = make_step(STEP_FIXED, FIXED_ELEMENT);
    if (step >> STEP_KIND_SHIFT == STEP_UNSHAPED)
        step = resolve_unshaped(low_bits(step, STEP_KIND_SHIFT), *type);
    *type = type_beyond(step, *type);
    if (step >> STEP_KIND_SHIFT == STEP_GLOBAL) {
        uint32_t name = cria_process.program->global_names[low_bits(step, STEP_KIND_SHIFT)];
        return (Step)scratch_map_claim(&namesakes, pair_key(0, name), step)->content;
    }
    if (step >> STEP_KIND_SHIFT != STEP_SHAPE)
        return step;
    const Shape *shape = &cria_process.program->shapes[step >> STEP_FIELD_BITS];
    return type_has_head(*type, program_text(shape->type)) ? STEP_NONE : step;
}

// Reading the texts of types is slow, and many paths take the same step from the same type.
Step step_resolve(Step step, TypeId *type) {
    Resolution fresh = {step, *type, .type_beyond = *type};
    size_t id =
        INTERN_NUMBER(&resolution_index, resolutions, offsetof(Resolution, resolved), &fresh);
    if (id == resolutions.count) {
        fresh.resolved = resolve(step, &fresh.type_beyond);
        SCRATCH_PUSH(resolutions, fresh);
    }
    *type = resolutions.items[id].type_beyond;
    return resolutions.items[id].resolved;
}

bool step_is_generic(Step step) {
    if (step >> STEP_KIND_SHIFT != STEP_SHAPE)
        return step >> STEP_KIND_SHIFT != STEP_CAPTURE;
    const Program *program = cria_process.program;
    const Shape *shape = &program->shapes[step >> STEP_FIELD_BITS];
    const char *declared =
        program_text(program->field_types[shape->first_field + low_bits(step, STEP_FIELD_BITS)]);
    return !*declared || (strchr(declared, '\'') && !strstr(declared, program_text(shape->type)));
}

static TraceStep describe_global(uint32_t index) {
    const char *name = program_text(cria_process.program->global_names[index]);
    return (TraceStep){.kind = TRACE_STEP_GLOBAL, .name = *name ? name : "(unnamed at top level)"};
}

static TraceStep describe_capture(uint32_t number, char *name, size_t room) {
    const Program *program = cria_process.program;
    const ClosureShape *closure = &program->closure_shapes[number >> CAPTURE_FIELD_BITS];
    size_t field =
        closure->first_field + low_bits(number, CAPTURE_FIELD_BITS) - CLOSURE_FIRST_CAPTURE;
    const char *variable = program_text(program->field_names[field]);
    if (closure->site == 0)
        return (TraceStep){.name = variable};
    const Site *site = program_site(closure->site);
    snprintf(name, room, "%s (closure at %s:%u)", *variable ? variable : "a value",
             basename(program_text(program->files[site->file].name)), site->line);
    return (TraceStep){.name = name,
                       .holder = site->flags & SITE_IN_LIBRARY ? HOLDER_WRAPPER : HOLDER_PLAIN};
}

TraceStep step_describe(Step step) {
    static const TraceStep fixed[] = {
        [FIXED_ELEMENT] = {.name = "[_]", .holder = HOLDER_WRAPPER},
        [FIXED_CAPTURE] = {.name = "(in a closure)", .holder = HOLDER_WRAPPER},
        [FIXED_INSTANCE_VARIABLE] = {.name = "(in an object)", .holder = HOLDER_WRAPPER},
        [FIXED_SUSPENDED_LOCAL] = {.name = "(in a continuation)", .holder = HOLDER_CONTINUATION},
        [FIXED_DEEPER] = {.name = "...", .holder = HOLDER_WRAPPER},
        [FIXED_RUNTIME_ROOT] = {.kind = TRACE_STEP_OTHER, .name = "(runtime or C)"},
        [FIXED_EPHEMERON_DATA] = {.name = "(ephemeron data)"},
        [FIXED_OTHER_ROOTS] = {.kind = TRACE_STEP_OTHER, .name = "(other roots)"},
    };
    static char name[TRACE_MAX_NAME];
    const Program *program = cria_process.program;
    uint32_t number = low_bits(step, STEP_KIND_SHIFT);
    switch ((StepKind)(step >> STEP_KIND_SHIFT)) {
    case STEP_SHAPE: {
        const Shape *shape = &program->shapes[number >> STEP_FIELD_BITS];
        uint32_t field = shape->first_field + low_bits(number, STEP_FIELD_BITS);
        return (TraceStep){.name = program_text(program->field_names[field]),
                           .holder = shape->kind};
    }
    case STEP_CAPTURE:
        return describe_capture(number, name, sizeof name);
    case STEP_POSITION:
        snprintf(name, sizeof name, "tuple.%u", number + 1);
        return (TraceStep){.name = name, .holder = HOLDER_WRAPPER};
    case STEP_FIXED:
        return fixed[number];
    case STEP_GLOBAL:
        return describe_global(number);
    case STEP_STACK:
        snprintf(name, sizeof name, "%s",
                 number ? program_text(program_site(number)->function) : "(the library)");
        return (TraceStep){.kind = TRACE_STEP_STACK, .name = public_name(name)};
    case STEP_UNSHAPED:
        break;
    }
    __builtin_unreachable();
}
