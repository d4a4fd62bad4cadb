// The primitives of Gc: counters, settings, and collections on request.
#include "runtime/core/actions.h"
#include "runtime/core/process.h"
#include "runtime/gc/collector.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/heap.h"
#include "runtime/gc/minor.h"
#include <caml/alloc.h>
#include <caml/minor_gc.h>
#include <caml/signals.h>

// The fields of Gc.stat and Gc.control.
enum {
    STAT_MINOR_WORDS,
    STAT_PROMOTED_WORDS,
    STAT_MAJOR_WORDS,
    STAT_MINOR_COLLECTIONS,
    STAT_MAJOR_COLLECTIONS,
    STAT_HEAP_WORDS,
    STAT_HEAP_CHUNKS,
    STAT_LIVE_WORDS,
    STAT_LIVE_BLOCKS,
    STAT_FREE_WORDS,
    STAT_FREE_BLOCKS,
    STAT_LARGEST_FREE,
    STAT_FRAGMENTS,
    STAT_COMPACTIONS,
    STAT_TOP_HEAP_WORDS,
    STAT_STACK_SIZE,
    STAT_FORCED_COLLECTIONS,
    STAT_FIELD_COUNT,
};

enum {
    CONTROL_MINOR_HEAP_SIZE = 0,
    CONTROL_SPACE_OVERHEAD = 2,
    CONTROL_VERBOSE = 3,
    CONTROL_STACK_LIMIT = 5,
    CONTROL_FIRST_CUSTOM = 8,
    CONTROL_FIELD_COUNT = 11,
};

enum { DEFAULT_SLICE_WORK = 256 << 10 };

// Kept so that a program reads back what it set. Outside memory has one rule here (custom.c).
static intnat custom_settings[CONTROL_FIELD_COUNT - CONTROL_FIRST_CUSTOM] = {44, 100, 70000};

typedef struct {
    uintnat words, blocks, fragments;
} Census;

static Census census;

static void count_block(value block) {
    size_t words = Whsize_val(block);
    census.words += words;
    census.blocks++;
    if (words <= MAX_SLOT_WORDS)
        census.fragments +=
            Wsize_bsize(major_heap.classes[major_heap.class_of[words]].slot_bytes) - words;
}

typedef struct {
    uint64_t minor, promoted, direct;
} Counters;

// A block that starts with the three counters.
static value with_counters(mlsize_t fields, Counters words) {
    CAMLparam0();
    CAMLlocal1(block);
    uint64_t counters[] = {words.minor, words.promoted, words.promoted + words.direct};
    block = caml_alloc_tuple(fields);
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        Store_field(block, i, caml_copy_double((double)counters[i]));
    CAMLreturn(block);
}

static value make_stat(Census live) {
    // What other domains have allocated is known up to the last minor collection.
    value stat =
        with_counters(STAT_FIELD_COUNT,
                      (Counters){minor_heap.earlier_words + minor_used_words(domain_self()),
                                 minor_heap.promoted_words, RACY_LOAD(major_cycle.direct_words)});
    world_lock();
    uintnat words = heap_words();
    Field(stat, STAT_MINOR_COLLECTIONS) = Val_long(minor_heap.collections);
    Field(stat, STAT_MAJOR_COLLECTIONS) = Val_long(major_cycle.completed);
    Field(stat, STAT_HEAP_WORDS) = Val_long(words);
    Field(stat, STAT_LIVE_WORDS) = Val_long(live.words);
    Field(stat, STAT_LIVE_BLOCKS) = Val_long(live.blocks);
    Field(stat, STAT_FREE_WORDS) = Val_long(words - MIN(words, live.words + live.fragments));
    Field(stat, STAT_FRAGMENTS) = Val_long(live.fragments);
    Field(stat, STAT_COMPACTIONS) = Val_long(major_cycle.compactions);
    Field(stat, STAT_TOP_HEAP_WORDS) = Val_long(major_heap.top_words);
    Field(stat, STAT_FORCED_COLLECTIONS) = Val_long(RACY_LOAD(major_cycle.forced));
    world_unlock();
    return stat;
}

value caml_gc_counters(value unit CAMLunused) {
    const MinorSlice *own = &domain_self()->minor;
    return with_counters(
        3, (Counters){minor_allocated_words(), own->promoted_words, own->direct_words});
}

double caml_gc_minor_words_unboxed(value unit CAMLunused) {
    return (double)minor_allocated_words();
}

value caml_gc_minor_words(value unit) {
    return caml_copy_double(caml_gc_minor_words_unboxed(unit));
}

value caml_get_minor_free(value unit CAMLunused) {
    return Val_long(this_mutator->young_pointer - domain_self()->minor.floor);
}

value caml_gc_quick_stat(value unit CAMLunused) {
    return make_stat((Census){.words = major_cycle.live_words});
}

value caml_gc_minor(value unit CAMLunused) {
    caml_minor_collection();
    caml_process_pending_actions();
    return Val_unit;
}

value caml_gc_major_slice(value work) {
    world_stop();
    minor_collect();
    cycle_work(Long_val(work) > 0 ? Long_val(work) : DEFAULT_SLICE_WORK);
    collector_resume();
    caml_process_pending_actions();
    return Val_long(0);
}

value caml_gc_major(value unit CAMLunused) {
    world_count(&major_cycle.forced, 1);
    collector_collect_all();
    caml_process_pending_actions();
    return Val_unit;
}

// What finalisers and profiling callbacks were holding dies only once they have run. Other
// actions free nothing, and a tracer has one waiting after most cycles.
static void collect_to_the_end(void) {
    const unsigned holders = 1U << ACTION_FINALISE | 1U << ACTION_SAMPLES;
    world_count(&major_cycle.forced, 1);
    collector_collect_all();
    for (int again = 0; again < 2 && actions_are_requested(holders); again++) {
        caml_process_pending_actions();
        collector_collect_all();
    }
}

value caml_gc_full_major(value unit CAMLunused) {
    collect_to_the_end();
    caml_process_pending_actions();
    return Val_unit;
}

value caml_gc_compaction(value unit CAMLunused) {
    collect_to_the_end();
    collector_compact();
    caml_process_pending_actions();
    return Val_unit;
}

value caml_gc_stat(value unit CAMLunused) {
    collect_to_the_end();
    world_stop();
    if (domain_count > 1)
        collector_collect_all(); // The others have run since.
    census = (Census){0};
    heap_each_block(count_block);
    Census live = census;
    world_resume();
    return caml_process_pending_actions_with_root(make_stat(live));
}

value caml_gc_get(value unit CAMLunused) {
    const Settings *settings = &cria_process.settings;
    value control = caml_alloc_tuple(CONTROL_FIELD_COUNT);
    Field(control, CONTROL_MINOR_HEAP_SIZE) = Val_long(minor_nominal_size());
    Field(control, CONTROL_SPACE_OVERHEAD) = Val_long(settings->overhead);
    Field(control, CONTROL_VERBOSE) = Val_long(settings->verbosity);
    Field(control, CONTROL_STACK_LIMIT) = Val_long(settings->stack_words);
    for (size_t i = 0; i < COUNT_OF(custom_settings); i++)
        Field(control, CONTROL_FIRST_CUSTOM + i) = Val_long(custom_settings[i]);
    return control;
}

value caml_gc_set(value control) {
    CAMLparam1(control);
    world_stop();
    CAMLdrop;
    Settings *settings = &cria_process.settings;
    settings->overhead = (uintnat)MAX(Long_val(Field(control, CONTROL_SPACE_OVERHEAD)), 1);
    settings->verbosity = Unsigned_long_val(Field(control, CONTROL_VERBOSE));
    settings->stack_words = Unsigned_long_val(Field(control, CONTROL_STACK_LIMIT));
    for (size_t i = 0; i < COUNT_OF(custom_settings); i++)
        custom_settings[i] = Long_val(Field(control, CONTROL_FIRST_CUSTOM + i));
    uintnat minor_words = (uintnat)MAX(Long_val(Field(control, CONTROL_MINOR_HEAP_SIZE)), 1);
    if (minor_words != minor_nominal_size())
        minor_set_size(minor_words);
    collector_resume();
    caml_process_pending_actions();
    return Val_unit;
}
