// Sampling, and the tracking of sampled blocks. Each consumer draws its own samples, at its own
// rate, and hears of their births, promotions and deaths. The nearest sample of any of them is
// folded into the minor limit, so allocations in between cost nothing.
//
// Each domain has its own gaps, which have no memory, so the estimates are those of one sampler. A
// domain takes the world's lock only when it has drawn a sample.
//
// A sample that is tracked has a block, and is in the young table exactly if that is young.
#pragma once
#include "common/trace/sampler.h"
#include "runtime/gc/observer.h"

typedef struct Consumer Consumer;

typedef struct Sample {
    struct Sample *next; // in the list of announced samples, or of free ones
    Consumer *consumer;
    Domain *domain; // that allocated it
    value block;    // 0 before it is allocated, and once it is dead
    uintnat size;   // in words, without the header
    uintnat count;  // how many of its words were drawn
    AllocationSource source : 8;
    uint8_t tag;   // only for a consumer that has `placed`
    uint8_t holds; // it is freed when the last is let go; tracking is one
    bool born_young, dropped;
    bool outlives_block; // set as it dies: the outside memory that it stands for stays

    // For its consumer. The values are roots.
    uint8_t state;
    union {
        uint32_t depth;
        uint32_t origin; // the tracer's (peaks.c)
    };
    union {
        uint32_t *sites;     // innermost first
        struct Watch *watch; // the tracer's (accesses.h)
    };
    uint64_t id;
    value profile, data;
    struct Sample *next_due;
} Sample;

// How a sample's call stack differs from that of the frames, in a group of blocks: its site stands
// for the youngest frame's. Both are 0 for a block that C makes.
typedef struct {
    uint32_t site, frame_site;
} Birthplace;

// Takes the sites of the frames, innermost first, after one spare item. Puts in the block's own
// site, and returns where its stack starts.
static inline size_t birthplace_apply(Birthplace place, uint32_t *items) {
    size_t first = place.frame_site ? 2 : 1;
    if (place.site)
        items[--first] = place.site;
    return first;
}

// The collector calls all but `announced`, with the world locked or stopped, so they must not
// allocate in the heap. Any but `born`
// may be NULL.
struct Consumer {
    void (*born)(Sample *sample, Birthplace place);
    void (*placed)(Sample *sample); // it has its address, though perhaps no header yet
    void (*moved)(Sample *sample);  // by promotion or compaction
    void (*promoted)(Sample *sample);
    void (*died)(Sample *sample);
    void (*marking_ended)(void);    // before the deaths that it has found
    void (*declared)(size_t bytes); // by a custom block, before that is drawn for
    void (*thread_resumed)(void);

    // Only for consumers that run OCaml code. When OCaml code allocates, they hear of it first, in
    // `born` and `announced`, which returns as the _exn functions do; then comes `placed`.
    value (*announced)(Sample *sample);

    // The rest is the sampler's.
    bool active; // in every domain
    unsigned index;
    Consumer *next;
};

enum { MOST_CONSUMERS = 4 };

// A consumer's gaps in one domain. Words that are not young have their own, so that allocating them
// never moves the minor limit.
typedef struct {
    Consumer *consumer; // NULL unless it samples there
    unsigned starts;
    Sampler young, other;
} Draw;

typedef struct DomainSampling {
    // The gaps are right as of this many young words, and as of when the domain had this many
    // `unobserved_words` left. Those that are counting owe the rest.
    uint64_t settled_words, settled_unobserved;
    bool ocaml_suspended;
    unsigned draw_count;
    Sample *first_due, *last_due; // see callbacks.h
    Draw draws[MOST_CONSUMERS];   // by the consumer's index
} DomainSampling;

// These functions need the world stopped, as far as sampling_adopt. A consumer samples in every
// domain, or else in the caller's and those that it goes on to start.
void sampling_start_here(Consumer *consumer, double rate, uint64_t seed);
void sampling_stop_in(Domain *domain, const Consumer *consumer);
void sampling_start(Consumer *consumer, double rate, uint64_t seed);

// Takes no more samples, but goes on tracking those that it has.
void sampling_stop(Consumer *consumer);

// Drops all its samples.
void sampling_forget(const Consumer *consumer);

// Visits the samples that are tracked, of one consumer or with NULL of all.
void sampling_each(const Consumer *consumer, void (*visit)(Sample *sample));

// Tracks a block that is there already, as a sample of `count` words. Its consumer is not told.
Sample *sampling_adopt(Consumer *consumer, value block, uintnat count);

// The memory that samples take.
size_t sampling_bytes(void);

bool sample_would_outlive_block(const Sample *sample);

// Says whether the running thread is in a profiling callback, where only consumers in C sample.
void sampling_set_in_callback(bool inside);

// Records up to `limit` sites of the call stack in a sample that is being born. For a consumer
// that runs OCaml code, they are the entries of a raw backtrace.
void sample_keep_stack(Sample *sample, Birthplace birth, size_t limit);

// Stores in `profile` or `data`.
void sample_set_root(value *root, value content);

// Its consumer hears no more of it.
static inline void sample_drop(Sample *sample) {
    sample->dropped = true;
    sample->profile = sample->data = Val_unit;
}

void sample_let_go(Sample *sample);
