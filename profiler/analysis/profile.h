// A profile: what one or more traces say, after one pass over their events.
//
// It has two layers. Totals by origin and site are exact sums over every sample. Questions that
// need the whole life of a sample (timelines, retainers, scores) are put to the *kept* samples: all
// of them, or in a long trace a weighted selection of bounded size (kept.h).
//
// Time comes in two kinds: microseconds, and the *clock*, which counts samples and so bytes
// allocated. Findings use only the clock, so they do not depend on the machine.
#pragma once
#include "common/abi/sites.h"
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
typedef struct ResidentCause ResidentCause;

// A position in the source. Equal frames are one object, across traces.
typedef struct {
    Name function, file; // "Stdlib.List.map"
    Name name;           // the function as users write it: "List.map"
    uint32_t line, start_char, end_char;
    uint32_t id;
    bool library; // --hide sets it too, and --show clears it
    bool hidden, focused;
    bool is_own; // outside the library, whatever those options say
    SiteProfile *as_site, *as_user_site;
} Frame;

// An entry of a call stack: a frame, and the frames that it is inlined into.
typedef struct {
    Frame **frames; // outermost first
    uint32_t count, id;
    uint32_t stack_entry;   // the place that stands for it in Profile.stacks
    uint32_t user_function; // the id of the name of `user`, plus one; or 0
    Frame *user;            // the innermost outside the library, or NULL
    Frame *own;             // the innermost that `is_own`, or NULL
    Name type;
    TypeForm form;
    bool focused;
} Place;

typedef struct {
    uint64_t clock, time;
} Moment;

// What resident memory is made of.
typedef enum {
    PART_LIVE,
    PART_GARBAGE,
    PART_FREE_HEAP,
    PART_MINOR_HEAP,
    PART_STACKS,
    PART_CHANNELS,
    PART_BIGARRAYS,
    PART_MALLOC,
    PART_FILES,
    PART_PROFILER,
    PART_OTHER,
    PART_COUNT
} MemoryPart;

// A process's memory at one time, in bytes.
typedef struct {
    uint64_t time;
    double heap, resident;
    double parts[PART_COUNT]; // they add up to `resident`
    uint64_t longest_pause;   // microseconds, since the point before
    bool has_parts;
} MemoryPoint;

typedef struct {
    uint64_t samples;
    double blocks;
} Count;

enum { UNKNOWN_WORKER = UINT32_MAX };

// A thread of a process, in its domain.
typedef struct {
    uint32_t thread, domain;   // either may be UNKNOWN_WORKER
    Count counts[METRIC_PEAK]; // what is live comes from the kept samples
} Worker;

// One trace, or the rotated files of one. Its times count from its own start.
typedef struct {
    const char *path;
    uint32_t index;
    TraceStatus status;
    double sample_bytes;
    uint64_t clock, peak_clock; // at the end, and just after the allocation that set the peak
    uint64_t duration, peak_time;
    uint64_t work_time; // the duration, less what the last walk took
    uint64_t offset;    // where it starts on the profile's timeline
    uint64_t end;       // and where what it still holds leaves that timeline
    Moment read;        // the end of the trace, which --to may put past `clock` and `duration`
    uint64_t window_clock;
    uint64_t allocs, promotes, collects;
    uint32_t threads;
    VEC(Worker) workers;
    uint32_t files;
    uint64_t missing_files; // rotated ones, from before the last that was read
    uint32_t followed_children, unseen_children;
    TraceEnding ending;
    bool has_retainers, walked_at_exit, was_attached, is_dump;
    bool end_is_exact;    // what is live at the end includes no garbage
    bool tells_garbage;   // its markings are known (reachable.h)
    VEC(Moment) markings; // when each completed one began
    VEC(Moment) walks;    // what each saw

    VEC(MemoryPoint) memory;
    uint64_t point_interval; // the least time between those, once there are many
    bool has_parts;          // some of them do
    TraceHeap last_heap;
    TraceCollector collector; // the last, with the longest pause of all
    uint64_t most_heap_bytes, most_resident_bytes;
    TraceResident resident;    // of a native program, at its highest
    VEC(ResidentCause) causes; // of that (native.h)
    Amount total[METRIC_COUNT];
} Process;

enum { ORIGIN_CALLERS = 2 };

// The samples of one process that came from one call stack; or, unless whole stacks were asked
// for, from stacks that agree in the frames named here.
typedef struct {
    Count counts[METRIC_COUNT];  // during the pass, METRIC_END is what is live so far
    uint64_t peak_seen;          // the peak_clock for which METRIC_PEAK was last brought up to date
    double thinning_variance[2]; // of the peak and the end, where they come from kept samples
    SiteProfile *user_site, *site;
    const Frame *maker; // that of `user_site` if there were no --hide or --show
    Process *process;
    Frame *callee;                  // the library function that the user's frame called, or NULL
    Frame *callers[ORIGIN_CALLERS]; // the next user functions outwards; NULL where none
    Name type;
    TypeForm form;
    uint32_t stack;        // in Profile.stacks
    uint32_t live_outside; // samples outside the selection, which `counts` leaves out
    bool has_kept_sample;  // only while stacks are pruned
} Origin;

// A path from a root to some blocks. Equal paths are one object, across traces.
typedef struct Retainer {
    const struct Retainer *parent, *root;
    Name name;
    TraceStepKind kind;
    HolderKind holder; // of the block that this step leaves
    uint32_t id, depth;
    // Exact, as of the last walk that took this path. 0 in traces of the first release.
    uint32_t walk;
    uint64_t blocks, retained_bytes;
    uint64_t first_blocks; // at the first such walk, if there was an earlier one
} Retainer;

// A kept sample. It is born, then *lost* when the program drops it, and dies when the collector
// finds that out. A survivor is lost and dies at the end.
typedef struct {
    const Origin *origin;
    const Retainer *retainer; // at the last walk that reached it, or NULL
    double bytes, blocks;     // what it stands for, thinning included
    uint64_t samples, size;   // the size is in bytes, with the header
    uint64_t born_time, died_time, born_clock, died_clock;
    uint64_t lost_time, lost_clock; // until reachable_settle, when a walk last saw it
    TraceAccess access;
    uint32_t other_roots; // in Profile.root_sets: those that reach it too
    uint32_t found_by;    // the number of the marking that found it dead; past the last if none did
    uint16_t worker;      // in its process
    uint8_t source;
    bool promoted : 1, survived : 1;
    bool is_old : 1;       // it left the minor heap, or was never there
    bool is_fleeting : 1;  // it counts as garbage from its birth
    bool was_replaced : 1; // it was lost when its site made another
    bool died_exactly : 1; // it was freed, so no collector's delay is in its death
    bool is_carried : 1;   // it was allocated before the trace began
    bool is_outside : 1;   // what --from, --to and --focus select; reachable_settle drops these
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
    TypeForm form;
    VEC(const Origin *) origins;

    // For user sites only:
    double live, most_live_here; // in the process being read
    double most_live;            // bytes
    const Sample *samples;       // its kept samples, by process and then in order of birth
    uint32_t sample_count;
    const Retainer *retainer; // that of most of its bytes, or NULL
    SiteAccess access;
    double lifetime_score, mean_lifetime; // the latter in seconds
    unsigned findings, marks;             // bit sets
};

typedef VEC(SiteProfile *) SiteVec;

// One cause: the sites that show one kind of fault under one holder.
typedef struct {
    FindingKind kind;
    SiteVec sites;           // by falling `metric`
    const SiteProfile *site; // the first
    Metric metric;           // the measure that shows it best
    double bytes;            // at stake
    double rank;
    Amount amounts[METRIC_COUNT]; // of its sites together, like `most_live`
    double most_live;
    const Retainer *structure;   // the path of what grows, or else the root; NULL if unknown
    double retained_bytes;       // what dropping that would free at the end, exactly; or 0
    VEC(const Retainer *) roots; // all that hold a good part of it, the largest first
    bool has_more_roots;         // than the trace names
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
    STACKS_OF_FUNCTIONS, // stacks with the same names are one, so most sites are not told apart
    STACKS_OF_LINES,
} StackDetail;

typedef struct Profile Profile;

// May replace the frames of a location that has an address with better ones.
typedef void LocationRefiner(void *context, Profile *profile, TraceLocation *location);

typedef struct {
    Patterns focus, hide, show;
    double from, to;      // seconds on the profile's timeline; a `to` of 0 is its end
    double dump_rate;     // of SIGUSR1's dumps, which do not say it; 0 if the user has not either
    bool keeps_arguments; // in each process's command
    StackDetail stacks;
    bool show_progress;
    LocationRefiner *refine; // or NULL
    void *refine_context;
} ProfileOptions;

static inline bool options_select(const ProfileOptions *options) {
    return options->focus.count || options->from > 0 || options->to > 0;
}

typedef struct Scan Scan;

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
    Pairs root_sets;     // (smaller set, a root's id plus one, or 0 for unnamed ones)
    uint32_t walks;      // so far
    uint32_t final_walk; // the one at exit, if there is one process
    struct Kept *kept;
    struct Kept *outside;       // the selection; thinned apart, so as to take nothing from `kept`
    Scan *scan;                 // of the last process, until it is known to be complete
    uint64_t epoch, latest_end; // the time of day at 0 on the timeline; the last end since

    // From profile_finish:
    Amount total[METRIC_COUNT];       // the peak is the sum of the processes' peaks
    Amount from_malloc[METRIC_COUNT]; // the part that the C code of a program of Cria's allocated
    Amount garbage_at_peak;           // what waited for the collector then
    MemoryPoint memory;               // each process at its most resident, added up
    uint64_t duration;
    Sample *samples; // grouped by user site
    uint32_t sample_count;
    bool thinned, truncated, has_types, has_retainers, tracks_access, end_is_exact, malloc_only;
    bool tells_garbage;    // no peak includes any
    bool is_other_ocaml;   // a native trace of a program that ocamlopt built
    bool is_dump;          // nothing is known but what was live at some moments
    VEC(Finding) findings; // the most important first
};

// files.h adds traces to it.
Profile *profile_new(ProfileOptions *options);
void profile_free(Profile *profile);

// Sums up and draws conclusions. No trace may be added afterwards.
void profile_finish(Profile *profile);

extern const char *const metric_names[METRIC_COUNT];  // as in --metric
extern const char *const metric_fields[METRIC_COUNT]; // as in JSON, before "_bytes"
extern const char *const finding_names[FINDING_COUNT];
extern const char *const mark_names[MARK_COUNT];

void amount_add(Amount *sum, Amount amount);
double amount_error(Amount amount); // half the width of the 95% interval, in bytes
Amount count_amount(const Process *process, Count count);
Amount origin_amount(const Origin *origin, Metric metric);
bool sample_counts_in(const Sample *sample, Metric metric);
Amount sample_whole(const Sample *sample);
Amount sample_amount(const Sample *sample, Metric metric); // the whole, or nothing

// Adds the most that the site had live in one process, in units of `scale` bytes, to its total.
static inline void site_close_process(SiteProfile *site, double scale) {
    site->most_live += site->most_live_here * scale;
    site->live = site->most_live_here = 0;
}

// A reading of the sample's process's clock, as a share of the run from 0 to 1.
static inline double sample_share(const Sample *sample, uint64_t clock) {
    return (double)clock / (double)MAX(sample->origin->process->clock, 1U);
}

static inline bool type_is_malloc(Name type) {
    return name_is(type, TRACE_MALLOC_TYPE);
}

// As a wrapper script does, or a daemon that forks into the background.
static inline bool process_left_work_to_children(const Process *process) {
    enum { FEW_SAMPLES = 100 };
    return process->unseen_children && process->clock < FEW_SAMPLES;
}

// Its blocks were there when `cria attach` came, so where they were made is unknown.
static inline bool site_predates_trace(const SiteProfile *site) {
    return site->amounts[METRIC_ALLOCATED].samples == 0 &&
           site->origins.items[0]->process->was_attached;
}

bool origin_is_native(const Origin *origin); // its blocks are from malloc or a mapping

static inline bool sample_was_freed(const Sample *sample) {
    return !sample->survived && origin_is_native(sample->origin);
}

// External memory has no header, and its reads and writes are not seen.
static inline bool sample_is_tracked(const Sample *sample) {
    return sample->source != TRACE_EXTERNAL &&
           (sample->origin->process->status.info.flags & TRACE_TRACKS_ACCESS);
}
