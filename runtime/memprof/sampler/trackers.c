// Gc.Memprof. A profile is the block [tracker, depth], whose tracker is () once it is discarded. It
// samples in the domain that started it, and in those that start from there. Each sample points to
// its profile, so those of a stopped one go on being tracked beside a new one's.
#include "runtime/core/world.h"
#include "runtime/memprof/sampler/callbacks.h"
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/fail.h>

// The fields of a tracker.
enum { ALLOC_MINOR, ALLOC_MAJOR, PROMOTE, DEALLOC_MINOR, DEALLOC_MAJOR };

enum { PROFILE_TRACKER, PROFILE_DEPTH };

static void born(Sample *sample, Birthplace place) {
    value profile = domain_self()->values[DOMAIN_PROFILE];
    sample_set_root(&sample->profile, profile);
    sample_keep_stack(sample, place, Unsigned_long_val(Field(profile, PROFILE_DEPTH)));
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
    value tracker = Field(sample->profile, PROFILE_TRACKER);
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
    value *current = &domain_self()->values[DOMAIN_PROFILE];
    if (*current != Val_unit)
        caml_failwith("Gc.Memprof.start: already started.");
    value profile = caml_alloc_2(0, tracker, depth);
    CAMLparam1(profile);
    world_stop();
    *current = profile;
    sampling_start_here(&trackers.consumer, rate, callbacks_next_seed());
    world_resume();
    CAMLreturn(profile);
}

value caml_memprof_stop(value unit CAMLunused) {
    caml_raise_if_exception(callbacks_run_due());
    world_stop();
    value profile = domain_self()->values[DOMAIN_PROFILE];
    EACH_DOMAIN (domain) {
        if (profile != Val_unit && domain->values[DOMAIN_PROFILE] == profile) {
            sampling_stop_in(domain, &trackers.consumer);
            domain->values[DOMAIN_PROFILE] = Val_unit;
        }
    }
    world_resume();
    if (profile == Val_unit)
        caml_failwith("Gc.Memprof.stop: no profile running.");
    return Val_unit;
}

static void drop_if_discarded(Sample *sample) {
    // One whose callback is due or running is dropped when that finds the tracker gone.
    if (Field(sample->profile, PROFILE_TRACKER) == Val_unit && !(sample->state & SAMPLE_QUEUED))
        sample_drop(sample);
}

// Gives NULL, or the reason that it cannot.
static const char *discard(value profile) {
    EACH_DOMAIN (domain)
        if (domain->values[DOMAIN_PROFILE] == profile)
            return "Gc.Memprof.discard: profile not stopped.";
    if (Field(profile, PROFILE_TRACKER) == Val_unit)
        return "Gc.Memprof.discard: profile already discarded.";
    Store_field(profile, PROFILE_TRACKER, Val_unit);
    sampling_each(&trackers.consumer, drop_if_discarded);
    return NULL;
}

value caml_memprof_discard(value profile) {
    CAMLparam1(profile);
    world_stop();
    const char *refusal = discard(profile);
    world_resume();
    if (refusal)
        caml_failwith(refusal);
    CAMLreturn(Val_unit);
}
