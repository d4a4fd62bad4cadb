// The Memprof module: its callback returns an ephemeron, whose key becomes the sampled block. From
// then on the ephemeron does the tracking, so the sample is dropped.
#include "runtime/core/world.h"
#include "runtime/gc/ephemerons.h"
#include "runtime/memprof/sampler/callbacks.h"
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/fail.h>

// The fields of Memprof.ctrl, and the constructors of Memprof.alloc_kind.
enum { CONTROL_RATE, CONTROL_DEPTH, CONTROL_CALLBACK };
enum { KIND_MINOR, KIND_MAJOR, KIND_MAJOR_POSTPONED, KIND_SERIALIZED };

static value current = Val_unit; // the ctrl that is sampling

// Tells apart the calls from OCaml to C, as long as the youngest frame stays at its call.
static uint64_t current_call(void) {
    const value *frame = this_mutator->exit_stack;
    return frame ? (uint64_t)(uintptr_t)frame << 16 ^ (uint64_t)frame[-1] : 0;
}

static void born(Sample *sample, Birthplace place) {
    // Memory outside the heap is no block, so it cannot be a key.
    if (sample->source == SOURCE_CUSTOM) {
        sample_drop(sample);
        return;
    }
    sample_set_root(&sample->profile, current);
    sample_keep_stack(sample, place, (size_t)Long_val(Field(current, CONTROL_DEPTH)));
    if (sample->block) {
        sample->id = current_call();
        callbacks_postpone(sample, DUE_BIRTH);
    }
}

// Of the callback and the address, whichever comes second sets the key.
static void placed(Sample *sample) {
    if (Is_long(sample->data))
        return;
    if (sample->block)
        ephemeron_store(sample->data, EPHEMERON_FIRST_KEY, sample->block);
    sample_drop(sample);
}

static int kind_of(const Sample *sample) {
    if (sample->source == SOURCE_MARSHAL)
        return KIND_SERIALIZED;
    if (sample->born_young)
        return KIND_MINOR;
    return sample->id == current_call() ? KIND_MAJOR : KIND_MAJOR_POSTPONED;
}

static value describe(Sample *sample) {
    CAMLparam0();
    CAMLlocal1(stack);
    stack = callbacks_take_stack(sample);
    value info = caml_alloc_small(5, 0);
    Field(info, 0) = Val_long(sample->count);
    Field(info, 1) = Val_int(kind_of(sample));
    Field(info, 2) = Val_int(sample->tag);
    Field(info, 3) = Val_long(sample->size);
    Field(info, 4) = stack;
    CAMLreturn(info);
}

static value call(Sample *sample, unsigned event CAMLunused) {
    value outcome = Val_none;
    if (sample->profile == current) {
        value info = describe(sample);
        outcome = caml_callback_exn(Field(sample->profile, CONTROL_CALLBACK), info);
    }
    if (Is_exception_result(outcome))
        return outcome;
    if (Is_none(outcome)) {
        sample_drop(sample);
        return Val_unit;
    }
    sample_set_root(&sample->data, Some_val(outcome));
    if (sample->state & SAMPLE_QUEUED)
        placed(sample);
    return Val_unit;
}

static CallbackConsumer keyed = {
    {.born = born, .announced = callbacks_announce, .placed = placed},
    call,
};

value cria_memprof_stop(value unit CAMLunused) {
    caml_raise_if_exception(callbacks_run_due());
    world_stop();
    sampling_stop(&keyed.consumer);
    caml_remove_generational_global_root(&current);
    current = Val_unit;
    world_resume();
    return Val_unit;
}

value cria_memprof_start(value control) {
    CAMLparam1(control);
    double rate = Double_val(Field(control, CONTROL_RATE));
    if (!(rate >= 0 && rate <= 1) || Long_val(Field(control, CONTROL_DEPTH)) < 0)
        caml_invalid_argument("Memprof.start");
    cria_memprof_stop(Val_unit);
    world_stop();
    current = control;
    caml_register_generational_global_root(&current);
    sampling_start(&keyed.consumer, rate, callbacks_next_seed());
    world_resume();
    CAMLreturn(Val_unit);
}
