// A profile: what one or more traces say, after one pass over their events.
//
// It has two layers. Totals by origin and site are exact sums over every sample. Questions that
// need the whole life of a sample (timelines, retainers, scores) are put to the *kept* samples: all
// of them, or in a long trace a weighted selection of bounded size (kept.h).
//
// Time comes in two kinds: microseconds, and the *clock*, which counts samples and so bytes
// allocated. Findings use only the clock, so they do not depend on the machine.
#pragma once
#include "common/base/map.h"
#include "common/base/name.h"
#include "common/base/vec.h"
#include "common/trace/reader.h"
#include "profiler/analysis/pairs.h"
#include "profiler/analysis/patterns.h"

typedef enum { METRIC_ALLOCATED, METRIC_PROMOTED, METRIC_PEAK, METRIC_END, METRIC_COUNT } Metric;

// An estimate, and what is needed to say how good it is. Independent amounts add field by field.
typedef struct {
    double bytes, variance, blocks;
    uint64_t samples;
} Amount;

typedef struct SiteProfile SiteProfile;

// A position in the source. Equal frames are one object, across traces.
typedef struct {
    Name function, file;
    uint32_t line, start_char, end_char;
    uint32_t id;
    bool library; // --hide sets it too
    bool hidden, focused;
    SiteProfile *as_site, *as_user_site;
} Frame;

// An entry of a call stack: a frame, and the frames that it is inlined into.
typedef struct {
    Frame **frames; // outermost first
    uint32_t count, id;
    uint32_t stack_entry;   // the place that stands for it in Profile.stacks
    uint32_t user_function; // the id of the name of `user`, plus one; or 0
    Frame *user;            // the innermost outside the library, or NULL
    Name type;
    bool focused;
} Place;

typedef struct {
    uint64_t time;
    TraceHeap heap;
} HeapPoint;

// One trace.
typedef struct {
    const char *path;
    uint32_t index;
    TraceStatus status;
    double sample_bytes;
    uint64_t clock, peak_clock; // at the end, and just after the allocation that set the peak
    uint64_t duration, peak_time;
    uint64_t offset; // where it starts on the profile's timeline
    uint64_t allocs, promotes, collects;
    uint32_t threads;
    bool has_retainers;
    bool end_is_exact; // what is live at the end includes no garbage
    VEC(HeapPoint) heap;
    uint64_t most_heap_bytes, most_resident_bytes;
    TraceResident resident; // of a native program, at its highest
    Amount total[METRIC_COUNT];
} Process;

enum { ORIGIN_CALLERS = 2 };

typedef struct {
    uint64_t samples;
    double blocks;
} Count;

// The samples of one process that came from one call stack; or, unless whole stacks were asked
// for, from stacks that agree in the frames named here.
typedef struct {
    Count counts[METRIC_COUNT]; // during the pass, METRIC_END is what is live so far
    uint64_t peak_seen;         // the peak_clock for which METRIC_PEAK was last brought up to date
    SiteProfile *user_site, *site;
    Process *process;
    Frame *callee;                  // the library function that the user's frame called, or NULL
    Frame *callers[ORIGIN_CALLERS]; // the next user functions outwards; NULL where none
    Name type;
    uint32_t stack;       // in Profile.stacks
    bool has_kept_sample; // only while stacks are pruned
} Origin;

// A path from a root to some blocks. Equal paths are one object, across traces.
typedef struct Retainer {
    const struct Retainer *parent, *root;
    Name name;
    TraceStepKind kind;
    uint32_t id, depth;
} Retainer;

// A kept sample.
typedef struct {
    const Origin *origin;
    const Retainer *retainer; // at the last walk that reached it, or NULL
    double bytes, blocks;     // what it stands for, thinning included
    uint64_t samples, size;   // the size is in bytes, with the header
    uint64_t born_time, died_time, born_clock, died_clock; // a survivor dies at the end
    TraceAccess access;
    uint16_t thread;
    uint8_t source;
    bool promoted, survived;
} Sample;

typedef enum {
    FINDING_GROWING,
    FINDING_CHURN,
    FINDING_PEAK,
    FINDING_NEVER_READ,
    FINDING_OVERSIZED,
    FINDING_KEPT_PAST_LAST_USE,
    FINDING_COUNT
} FindingKind;

// Memoro's marks on a site: hints, with no claim that the site matters.
typedef enum {
    MARK_UNUSED,
    MARK_WRITE_ONLY,
    MARK_READ_ONLY,
    MARK_SHORT_LIFETIME,
    MARK_LOW_COVERAGE,
    MARK_LATE_FREE,
    MARK_EARLY_ALLOCATION,
    MARK_INCREASING_SIZES,
    MARK_MULTI_THREAD,
    MARK_TOP_PERCENTILE,
    MARK_COUNT
} Mark;

// Of the samples whose accesses were tracked. Scores run from 0 (bad) to 1.
typedef struct {
    double bytes, never_read_bytes;
    uint64_t reads, writes; // of the sampled blocks only
    double usage, useful_lifetime;
} SiteAccess;

// What came from one frame: as the innermost, or as the innermost of the user's.
struct SiteProfile {
    const Frame *frame;
    uint32_t index; // in its sorted list
    Amount amounts[METRIC_COUNT];
    Name type; // that of most of its bytes, or NULL
    VEC(const Origin *) origins;

    // For user sites only:
    uint64_t live, most_live_samples; // in the trace being read
    double most_live;                 // bytes
    const Sample *samples;            // its kept samples, by process and then in order of birth
    uint32_t sample_count;
    const Retainer *retainer; // that of most of its bytes, or NULL
    SiteAccess access;
    double lifetime_score, mean_lifetime; // the latter in seconds
    unsigned findings, marks;             // bit sets
};

typedef struct {
    FindingKind kind;
    const SiteProfile *site;
    Metric metric; // the measure that shows it best
    double bytes;  // at stake
    double rank;
    union {
        struct {
            double per_quarter, freed;
            double block_size; // in place of those, if it is one block that grows
        } growing;
        struct {
            double size, used; // bytes of the typical block
        } oversized;
        double idle_share; // of the run, for the typical block kept past its last use
    };
} Finding;

// Memory follows the number of distinct stacks, so a report asks for no more than it shows.
typedef enum {
    STACKS_NONE,
    STACKS_OF_FUNCTIONS, // stacks with the same names are one origin, so sites are not told apart
    STACKS_OF_LINES,
} StackDetail;

typedef struct Profile Profile;

// May replace the frames of a location that has an address with better ones.
typedef void LocationRefiner(void *context, Profile *profile, TraceLocation *location);

typedef struct {
    Patterns focus, hide;
    double from, to; // seconds; a `to` of 0 is the end of the trace
    StackDetail stacks;
    bool show_progress;
    LocationRefiner *refine; // or NULL
    void *refine_context;
} ProfileOptions;

typedef VEC(SiteProfile *) SiteVec;

struct Profile {
    Arena arena;
    NameTable names;
    ProfileOptions *options;
    VEC(Process *) processes;
    VEC(Frame *) frames;
    VEC(Place *) places;
    VEC(Origin *) origins, spare_origins;
    uint32_t origins_after_pruning; // 0 unless stacks have been merged (pruning.h)
    VEC(Retainer *) retainers;
    VEC(Name) trace_notes;     // without repeats
    SiteVec sites, user_sites; // by falling allocation, once finished
    Pairs stacks;              // (shorter stack, place); stack 0 is the empty one
    Map files;                 // a frame's file to its SourceFile (sources.h)
    Map frame_index;
    Pairs retainer_index;
    struct Kept *kept;

    // From profile_finish:
    Amount total[METRIC_COUNT];       // the peak is the sum of the processes' peaks
    Amount from_malloc[METRIC_COUNT]; // the part that the C code of a program of Cria's allocated
    uint64_t duration;
    Sample *samples; // grouped by user site
    uint32_t sample_count;
    bool thinned, truncated, has_types, has_retainers, tracks_access, end_is_exact, malloc_only;
    VEC(Finding) findings; // the most important first
};

Profile *profile_new(ProfileOptions *options);
void profile_free(Profile *profile);

// Adds a trace, gzipped or not; "-" is standard input. Returns NULL, or one line on what is wrong.
const char *profile_add_trace(Profile *profile, const char *path);

// Sums up and draws conclusions. No trace may be added afterwards.
void profile_finish(Profile *profile);

extern const char *const metric_names[METRIC_COUNT];  // as in --metric
extern const char *const metric_fields[METRIC_COUNT]; // as in JSON, before "_bytes"
extern const char *const finding_names[FINDING_COUNT];
extern const char *const mark_names[MARK_COUNT];

void amount_add(Amount *sum, Amount amount);
double amount_error(Amount amount); // half the width of the 95% interval, in bytes
Amount origin_amount(const Origin *origin, Metric metric);
Amount sample_amount(const Sample *sample, Metric metric);

// A reading of the sample's process's clock, as a share of the run from 0 to 1.
static inline double sample_share(const Sample *sample, uint64_t clock) {
    return (double)clock / (double)MAX(sample->origin->process->clock, 1U);
}

static inline bool type_is_malloc(Name type) {
    return name_is(type, TRACE_MALLOC_TYPE);
}

// External memory has no header, and its reads and writes are not seen.
static inline bool sample_is_tracked(const Sample *sample) {
    return sample->source != TRACE_EXTERNAL &&
           (sample->origin->process->status.info.flags & TRACE_TRACKS_ACCESS);
}
