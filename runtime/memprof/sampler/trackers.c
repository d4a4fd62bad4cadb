// Gc.Memprof. A profile is the block [tracker], which holds () once it is discarded. Each sample
// points to its profile, so those of a stopped one go on being tracked beside a new one's.
#include "runtime/memprof/sampler/callbacks.h"
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/fail.h>

// The fields of a tracker.
enum { ALLOC_MINOR, ALLOC_MAJOR, PROMOTE, DEALLOC_MINOR, DEALLOC_MAJOR };

static value current = Val_unit; // the profile that is sampling
static size_t stack_limit;

static void born(Sample *sample, Birthplace place) {
    sample_set_root(&sample->profile, current);
    sample_keep_stack(sample, place, stack_limit);
    if (sample->block)
        callbacks_postpone(sample, DUE_BIRTH);
}

static void promoted(Sample *sample) {
    callbacks_postpone(sample, DUE_PROMOTION);
}

static void died(Sample *sample) {
    callbacks_postpone(sample, DUE_DEATH);
}

static int callback_for(Sample *sample, unsigned event) {
    if (event == DUE_BIRTH)
        return sample->born_young ? ALLOC_MINOR : ALLOC_MAJOR;
    if (event == DUE_DEATH)
        return sample->born_young && !(sample->state & SAMPLE_PROMOTED) ? DEALLOC_MINOR
                                                                        : DEALLOC_MAJOR;
    sample->state |= SAMPLE_PROMOTED;
    return PROMOTE;
}

static value call(Sample *sample, unsigned event) {
    value argument = sample->data, outcome = Val_none;
    if (event == DUE_BIRTH)
        argument = caml_alloc_4(0, Val_long(sample->count), Val_long(sample->size),
                                Val_int(sample->source), callbacks_take_stack(sample));
    value tracker = Field(sample->profile, 0);
    if (tracker != Val_unit)
        outcome = caml_callback_exn(Field(tracker, callback_for(sample, event)), argument);
    if (Is_exception_result(outcome))
        return outcome;
    if (event == DUE_DEATH || Is_none(outcome))
        sample_drop(sample);
    else if (!sample->dropped)
        sample_set_root(&sample->data, Some_val(outcome));
    return Val_unit;
}

static CallbackConsumer trackers = {
    {.born = born, .promoted = promoted, .died = died, .announced = callbacks_announce},
    call,
};

value caml_memprof_start(value rate_value, value depth, value tracker) {
    double rate = Double_val(rate_value);
    if (!(rate >= 0 && rate <= 1) || Long_val(depth) < 0)
        caml_invalid_argument("Gc.Memprof.start");
    if (trackers.consumer.active)
        caml_failwith("Gc.Memprof.start: already started.");
    current = caml_alloc_1(0, tracker);
    caml_register_generational_global_root(&current);
    stack_limit = (size_t)Long_val(depth);
    sampling_start(&trackers.consumer, rate, callbacks_next_seed());
    return current;
}

value caml_memprof_stop(value unit CAMLunused) {
    caml_raise_if_exception(callbacks_run_due());
    if (!trackers.consumer.active)
        caml_failwith("Gc.Memprof.stop: no profile running.");
    sampling_stop(&trackers.consumer);
    caml_remove_generational_global_root(&current);
    current = Val_unit;
    return Val_unit;
}

static void drop_if_discarded(Sample *sample) {
    // One whose callback is due or running is dropped when that finds the tracker gone.
    if (Field(sample->profile, 0) == Val_unit && !(sample->state & SAMPLE_QUEUED))
        sample_drop(sample);
}

value caml_memprof_discard(value profile) {
    if (profile == current)
        caml_failwith("Gc.Memprof.discard: profile not stopped.");
    if (Field(profile, 0) == Val_unit)
        caml_failwith("Gc.Memprof.discard: profile already discarded.");
    Store_field(profile, 0, Val_unit);
    sampling_each(&trackers.consumer, drop_if_discarded);
    return Val_unit;
}
