// The steps of a retainer path: a root, and then fields. A step is one number, which means the same
// in a snapshot and in the program, and is put into words only when it is written.
#pragma once
#include "common/abi/values.h"
#include "common/trace/format.h"
#include "runtime/core/process.h"
#include "runtime/memprof/retainers/type_texts.h"

// A kind, and under it a number that depends on the kind.
typedef uint32_t Step;

enum { STEP_NONE = 0 }; // from one node of a list or tree to the next

typedef enum {
    STEP_SHAPE,    // the block's shape, then STEP_FIELD_BITS of the field's index
    STEP_CAPTURE,  // the index of a closure's shape, then CAPTURE_FIELD_BITS of the field's index
    STEP_UNSHAPED, // a block's tag, its size and the field's index, until step_resolve
    STEP_POSITION, // the index of a tuple's component
    STEP_FIXED,    // a FixedStep
    STEP_GLOBAL,   // the index of a top-level value
    STEP_STACK,    // a site of the function, or 0
} StepKind;

typedef enum {
    FIXED_ELEMENT,
    FIXED_CAPTURE, // of a closure that has no names for them
    FIXED_INSTANCE_VARIABLE,
    FIXED_SUSPENDED_LOCAL, // in a frame of a continuation
    FIXED_EPHEMERON_DATA,
    FIXED_DEEPER, // stands for the rest of a path that grew too long
    FIXED_RUNTIME_ROOT,
    FIXED_OTHER_ROOTS, // stands for the roots that there is no room to name
} FixedStep;

enum {
    STEP_KIND_SHIFT = 29,
    STEP_FIELD_BITS = 13,
    CAPTURE_FIELD_BITS = 8,
    UNSHAPED_SIZE_BITS = 7,
};

static inline Step make_step(StepKind kind, uint32_t number) {
    return (Step)kind << STEP_KIND_SHIFT | number;
}

static inline uint32_t header_shape(header_t header) {
    return (uint32_t)(header >> HEADER_SHAPE_SHIFT) &
           ((1U << HEADER_SHAPE_BITS(sizeof(value))) - 1);
}

// The step to a block's field i is `first + i * stride`.
typedef struct {
    Step first;
    uint32_t stride;
} FieldSteps;

// For a walk: the functions down to step_resolve need this first.
void steps_begin(void);

// Most blocks are small, and all their fields are values that only the header describes.
enum { MAX_PLAIN_FIELDS = 32 };

static inline bool header_is_plain(header_t header) {
    return Tag_hd(header) < Cont_tag && Wosize_hd(header) <= MAX_PLAIN_FIELDS;
}

// This also serves a block with no shape whose size fits in a step.
static inline FieldSteps steps_of_plain(header_t header) {
    uint32_t shape = header_shape(header);
    uint32_t block_part = Tag_hd(header) << UNSHAPED_SIZE_BITS | (uint32_t)Wosize_hd(header);
    return (FieldSteps){shape != 0 ? make_step(STEP_SHAPE, shape << STEP_FIELD_BITS)
                                   : make_step(STEP_UNSHAPED, block_part << UNSHAPED_SIZE_BITS),
                        1};
}

FieldSteps steps_of(value block, header_t header);

// A block with no shape and no known type is taken for an array if it is longer than this.
enum { MAX_TUPLE_FIELDS = 8 };

// Gives the step as a path has it, or STEP_NONE within one recursive type. `type` comes in as
// that of the block that the step leaves, and goes out as that of the block that it reaches.
Step step_resolve(Step step, TypeId *type);

// Of a resolved step: whether blocks of unrelated types take it, as they do the element of a list.
// Any other step that is taken twice shows a recursive type.
bool step_is_generic(Step step);

// Its kind, name and holder. The name lasts until the next call.
TraceStep step_describe(Step step);
