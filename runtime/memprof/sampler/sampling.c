#include "runtime/memprof/sampler/sampling.h"
#include "runtime/core/actions.h"
#include "runtime/core/backtrace.h"
#include "runtime/core/process.h"
#include "runtime/gc/minor.h"
#include "runtime/memprof/sampler/callbacks.h"
#include "runtime/memprof/sampler/tracking.h"
#include <caml/fail.h>
#include <string.h>

typedef struct {
    Sample *first, **end;
} SampleList;

static Consumer *consumers; // all that have ever started

static void append(SampleList *list, Sample *sample) {
    sample->next = NULL;
    *list->end = sample;
    list->end = &sample->next;
}

void sample_keep_stack(Sample *sample, Birthplace birth, size_t limit) {
    Sites *sites = &this_mutator->thread->sampled;
    if (limit == 0)
        return;
    TABLE_RESERVE(*sites, 2);
    sites->count = 1;
    cria_engine->list_sites(sites, MIN(limit, SIZE_MAX - 2) + 2, false);
    size_t first = birthplace_apply(birth, sites->items);
    if (sample->consumer->announced)
        backtrace_make_entries(sites, first, SIZE_MAX);
    sample->depth = (uint32_t)MIN(sites->count - first, limit);
    sample->sites = table_zeroed(sample->depth, sizeof(uint32_t));
    memcpy(sample->sites, sites->items + first, sample->depth * sizeof(uint32_t));
}

#define EACH_DRAW(draw, sampling)                                                                  \
    for (Draw *draw = (sampling)->draws; draw < (sampling)->draws + (sampling)->draw_count; draw++)

static bool is_counting(const DomainSampling *own, const Draw *draw) {
    return draw->consumer && !(own->ocaml_suspended && draw->consumer->announced);
}

// No gap runs out here: the allocation that would have used it up took the slow path.
static inline void settle_to(DomainSampling *own, uint64_t words) {
    EACH_DRAW (draw, own) {
        if (!is_counting(own, draw))
            continue;
        CAMLassert(draw->young.gap >= words - own->settled_words);
        draw->young.gap -= words - own->settled_words;
    }
    own->settled_words = words;
}

static void settle_other_words(Domain *domain) {
    DomainSampling *own = domain->sampling;
    EACH_DRAW (draw, own)
        if (is_counting(own, draw))
            draw->other.gap -= own->settled_unobserved - domain->unobserved_words;
    own->settled_unobserved = domain->unobserved_words;
}

static void limit_other_words(Domain *domain) {
    DomainSampling *own = domain->sampling;
    uint64_t gap = SAMPLER_NEVER;
    EACH_DRAW (draw, own)
        if (is_counting(own, draw))
            gap = MIN(gap, draw->other.gap);
    own->settled_unobserved = domain->unobserved_words = gap;
}

static void settle(void) {
    settle_to(domain_self()->sampling, minor_allocated_words());
    settle_other_words(domain_self());
}

static inline void limit_to(Domain *domain, uint64_t gap) {
    value *pointer = domain->mutator.young_pointer;
    bool in_reach = gap < (uint64_t)(pointer - domain->minor.floor);
    domain->mutator.sampler_limit = in_reach ? (uintptr_t)(pointer - gap) : 0;
}

// The gaps must be settled.
static void limit_to_least_gap(void) {
    Domain *domain = domain_self();
    uint64_t gap = SAMPLER_NEVER;
    EACH_DRAW (draw, domain->sampling)
        if (is_counting(domain->sampling, draw))
            gap = MIN(gap, draw->young.gap);
    limit_to(domain, gap);
}

static void set_limit(void) {
    settle();
    limit_to_least_gap();
}

static void rearm(void) {
    set_limit();
    limit_other_words(domain_self());
    actions_refresh_limits();
}

static void follow_thread(void) {
    settle();
    domain_self()->sampling->ocaml_suspended = this_mutator->thread->in_sampling_callback;
    if (!this_mutator->thread->in_sampling_callback)
        callbacks_remind();
    rearm();
    world_lock();
    for (const Consumer *consumer = consumers; consumer; consumer = consumer->next)
        if (consumer->thread_resumed)
            consumer->thread_resumed();
    world_unlock();
}

void sampling_set_in_callback(bool inside) {
    this_mutator->thread->in_sampling_callback = inside;
    follow_thread();
}

static void declare(size_t bytes) {
    world_lock();
    for (const Consumer *consumer = consumers; consumer; consumer = consumer->next)
        if (consumer->declared)
            consumer->declared(bytes);
    world_unlock();
}

static void sample_made_block(Consumer *consumer, value block, uintnat words, uintnat count,
                              AllocationSource source) {
    world_lock();
    Sample *sample =
        sample_create(consumer, count, source == SOURCE_CUSTOM ? words : words - 1, source);
    sample->tag = Tag_val(block);
    sample->born_young = is_young_block(block);
    sample->block = block;
    consumer->born(sample, (Birthplace){0});
    sample_place(sample, block);
    world_unlock();
}

static void allocated(value block, uintnat words, AllocationSource source) {
    DomainSampling *own = domain_self()->sampling;
    bool are_young = source != SOURCE_CUSTOM && is_young_block(block);
    if (source == SOURCE_CUSTOM) {
        declare(Bsize_wsize(words));
        if (observer_skips(words))
            return;
    }
    if (are_young) {
        settle_to(own, minor_allocated_words() - words);
        own->settled_words += words;
    }
    settle_other_words(domain_self());
    EACH_DRAW (draw, own) {
        Sampler *sampler = are_young ? &draw->young : &draw->other;
        uintnat count = is_counting(own, draw) ? (uintnat)sampler_count(sampler, words) : 0;
        if (count > 0)
            sample_made_block(draw->consumer, block, words, count, source);
    }
    limit_other_words(domain_self());
}

// The sample of one block of a group, which has no address yet.
static inline __attribute__((always_inline)) Sample *
sample_block(Consumer *consumer, const BlockGroup *group, size_t index, uintnat count) {
    const FrameBlock *block = &group->blocks[index];
    Sample *sample = sample_create(consumer, count, block->words - 1, SOURCE_NORMAL);
    sample->born_young = true;
    if (block->site && consumer->placed)
        sample->tag = (uint8_t)program_site(block->site)->tag;
    consumer->born(sample, (Birthplace){block->site, group->blocks[0].site});
    return sample;
}

// Until it is committed, a sample's id is the index of its block.
static void announce(BlockGroup *group) {
    DomainSampling *own = domain_self()->sampling;
    SampleList announced = {.end = &announced.first};
    EACH_DRAW (draw, own) {
        if (!draw->consumer || !draw->consumer->announced)
            continue;
        unsigned starts = draw->starts; // A profile that a callback starts misses the rest.
        for (size_t i = 0; i < group->count && is_counting(own, draw) && draw->starts == starts;
             i++) {
            settle();
            uintnat count = (uintnat)sampler_count(&draw->young, group->blocks[i].words);
            if (count == 0)
                continue;
            world_lock();
            Sample *sample = sample_block(draw->consumer, group, i, count);
            world_unlock();
            sample->id = i;
            append(&announced, sample);
            value outcome = sample->consumer->announced(sample);
            if (Is_exception_result(outcome)) {
                tracking_bury_unborn(announced.first);
                caml_raise_if_exception(outcome);
            }
        }
    }
    group->samples = announced.first;
}

static value address_in_group(const BlockGroup *group, size_t index) {
    value *header = this_mutator->young_pointer;
    for (size_t i = index + 1; i < group->count; i++)
        header += group->blocks[i].words;
    return Val_hp(header);
}

// Stops as soon as the gap reaches past the group, which is nearly always after one sample.
static inline __attribute__((always_inline)) void draw_group(Draw *draw, const BlockGroup *group) {
    size_t words_left = group->words;
    for (size_t i = 0; draw->young.gap < words_left; i++) {
        words_left -= group->blocks[i].words;
        uintnat count = (uintnat)sampler_count(&draw->young, group->blocks[i].words);
        if (count == 0)
            continue;
        world_lock();
        sample_place(sample_block(draw->consumer, group, i, count),
                     Val_hp(this_mutator->young_pointer + words_left));
        world_unlock();
    }
    draw->young.gap -= words_left;
}

static __attribute__((noinline)) void place_announced(const BlockGroup *group) {
    world_lock();
    for (Sample *next, *sample = group->samples; sample; sample = next) {
        next = sample->next;
        if (sample->dropped)
            sample_let_go(sample);
        else
            sample_place(sample, address_in_group(group, (size_t)sample->id));
    }
    world_unlock();
}

static __attribute__((noinline)) void commit_for_all(DomainSampling *own, const BlockGroup *group) {
    settle_to(own, minor_allocated_words() - group->words);
    own->settled_words += group->words;
    if (group->samples)
        place_announced(group);
    EACH_DRAW (draw, own)
        if (draw->consumer && !draw->consumer->announced)
            draw_group(draw, group);
    limit_to_least_gap();
}

// Usually there is one consumer, written in C.
static void commit(BlockGroup *group) {
    Domain *domain = domain_self();
    DomainSampling *own = domain->sampling;
    Draw *draw = own->draws;
    if (UNLIKELY(own->draw_count != 1 || !draw->consumer || draw->consumer->announced ||
                 group->samples)) {
        commit_for_all(own, group);
        return;
    }
    uint64_t words = minor_allocated_words();
    CAMLassert(draw->young.gap >= words - group->words - own->settled_words);
    draw->young.gap -= words - group->words - own->settled_words;
    own->settled_words = words;
    draw_group(draw, group);
    limit_to(domain, draw->young.gap);
}

static void after_minor(void) {
    callbacks_adopt();
    tracking_after_minor();
}

static void after_marking(void) {
    callbacks_adopt();
    for (const Consumer *consumer = consumers; consumer; consumer = consumer->next)
        if (consumer->active && consumer->marking_ended)
            consumer->marking_ended();
    tracking_after_marking();
}

// Only the samples of consumers that run OCaml code have roots.
static void scan_roots(RootVisitor *visit) {
    if (heap_observer->announce)
        tracking_scan_roots(visit);
}

// Starting and stopping

static void prepare_domain(Domain *domain) {
    if (!domain->sampling)
        domain->sampling = table_zeroed(1, sizeof(DomainSampling));
}

// The first domain has the consumer's own seed.
static void start_drawing(Domain *domain, Consumer *consumer, double rate, uint64_t seed) {
    DomainSampling *sampling = domain->sampling;
    world_as(domain, settle);
    sampling->draw_count = MAX(sampling->draw_count, consumer->index + 1);
    Draw *draw = &sampling->draws[consumer->index];
    draw->consumer = consumer;
    draw->starts++;
    sampler_init(&draw->young, rate, seed ^ (uint64_t)domain->id * UINT64_C(0xD6E8FEB86659FD93));
    sampler_init(&draw->other, rate, ~draw->young.state);
    world_as(domain, rearm);
}

static void domain_added(Domain *domain) {
    prepare_domain(domain);
    *domain->sampling = (DomainSampling){0};
    domain->unobserved_words = 0;
    EACH_DRAW (draw, domain_self()->sampling)
        if (draw->consumer)
            start_drawing(domain, draw->consumer, draw->young.rate, draw->young.state);
}

static HeapObserver observer = {
    NULL,          commit,     allocated,          set_limit,    after_minor,
    after_marking, scan_roots, tracking_scan_weak, domain_added, callbacks_bequeath};

static void enlist(Consumer *consumer) {
    CAMLassert(world_is_stopped());
    Consumer **link = &consumers;
    for (consumer->index = 0; *link && *link != consumer; link = &(*link)->next)
        consumer->index++;
    CAMLassert(consumer->index < MOST_CONSUMERS);
    *link = consumer;
    if (consumer->announced)
        observer.announce = announce;
    EACH_DOMAIN (domain)
        prepare_domain(domain);
    heap_observer = &observer;
    thread_switch_hook = follow_thread;
}

void sampling_start_here(Consumer *consumer, double rate, uint64_t seed) {
    enlist(consumer);
    start_drawing(domain_self(), consumer, rate, seed);
}

void sampling_start(Consumer *consumer, double rate, uint64_t seed) {
    enlist(consumer);
    consumer->active = true;
    EACH_DOMAIN (domain)
        start_drawing(domain, consumer, rate, seed);
}

void sampling_stop_in(Domain *domain, const Consumer *consumer) {
    world_as(domain, settle);
    domain->sampling->draws[consumer->index].consumer = NULL;
    world_as(domain, rearm);
}

void sampling_stop(Consumer *consumer) {
    if (!consumer->active)
        return;
    consumer->active = false;
    EACH_DOMAIN (domain)
        sampling_stop_in(domain, consumer);
}
