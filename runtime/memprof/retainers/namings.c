#include "runtime/memprof/retainers/namings.h"
#include "runtime/memprof/host/interned.h"

enum {
    // In a recursion of many kinds of step, nearly every block has come by a trail of its own. So
    // only this many trails may go round one loop, and round all of them together.
    TRAILS_PER_LOOP = 32,
    LOOPED_TRAILS = 1024,
};

typedef struct {
    TrailId before;
    PathId last;
    uint32_t length;
    uint32_t filter; // has the filter_bit of each of its paths
} Trail;

typedef struct {
    NamingId from;
    Step step;
    NamingId to;
} Extension;

Namings namings;

static struct {
    TABLE(Trail) trails;
    TABLE(Extension) extensions;
    InternIndex naming_index, trail_index, extension_index;
    WordMap looped_trails; // by trail and start of a loop
    WordMap loop_counts;   // how many of those each start has
} known;

static NamingId intern_naming(Naming naming) {
    naming.root = path_at(naming.path)->root;
    NamingId id = INTERN_NUMBER(&known.naming_index, namings, sizeof naming, &naming);
    if (id == namings.count)
        SCRATCH_PUSH(namings, naming);
    return id;
}

void namings_begin(void) {
    memset(&known, 0, sizeof known);
    namings = (Namings){0};
    paths_begin();
    SCRATCH_PUSH(known.trails, (Trail){0});
    intern_naming((Naming){0});
}

// Trails

static const Trail *trail_at(TrailId id) {
    return &known.trails.items[id];
}

static uint32_t filter_bit(PathId path) {
    return 1U << path % 32;
}

static TrailBits bit_of(const Trail *place) {
    return (TrailBits)1 << (place->length - 1);
}

// The path's bit in a trail, or 0 if it is not there.
static TrailBits bit_in(TrailId trail, PathId path) {
    for (const Trail *place = trail_at(trail); place->filter & filter_bit(path);
         place = trail_at(place->before))
        if (place->last == path)
            return bit_of(place);
    return 0;
}

// Adds a path that the trail lacks, if there is room.
static TrailId lengthen(TrailId trail, PathId path) {
    Trail longer = {trail, path, trail_at(trail)->length + 1,
                    trail_at(trail)->filter | filter_bit(path)};
    if (longer.length > MAX_TRAIL) {
        path_at(path)->is_tangled = true;
        return trail;
    }
    TrailId id = INTERN_NUMBER(&known.trail_index, known.trails, offsetof(Trail, length), &longer);
    if (id == known.trails.count)
        SCRATCH_PUSH(known.trails, longer);
    return id;
}

size_t trail_list(TrailId trail, TrailBits bits, PathId list[MAX_TRAIL]) {
    size_t count = 0;
    for (const Trail *place = trail_at(trail); bits != 0; place = trail_at(place->before)) {
        if (bits & bit_of(place))
            list[count++] = place->last;
        bits &= ~bit_of(place);
    }
    return count;
}

TrailBits trail_intersect(TrailId trail, TrailBits bits, TrailId other, TrailBits other_bits) {
    if (trail == other || other_bits == 0)
        return bits & other_bits;
    TrailBits common = 0;
    for (const Trail *place = trail_at(trail); bits != 0; place = trail_at(place->before)) {
        if (bits & bit_of(place) && other_bits & bit_in(other, place->last))
            common |= bit_of(place);
        bits &= ~bit_of(place);
    }
    return common;
}

static TrailBits all_bits(TrailId trail) {
    return trail == 0 ? 0 : bit_of(trail_at(trail)) * 2 - 1;
}

// Loops

static bool may_go_round(TrailId trail, PathId start) {
    if (word_map_find(&known.looped_trails, pair_key(trail, start)))
        return true;
    if (known.looped_trails.count == LOOPED_TRAILS ||
        scratch_map_claim(&known.loop_counts, start, 0)->content++ >= TRAILS_PER_LOOP)
        return false;
    scratch_map_claim(&known.looped_trails, pair_key(trail, start), 0);
    return true;
}

// Takes the steps of a loop out of the trail. They can no longer be given all that they retain.
static TrailId forget_loop(TrailId trail, PathId start) {
    PathId passed[MAX_TRAIL];
    TrailId shorter = 0;
    for (size_t i = trail_list(trail, all_bits(trail), passed); i-- > 0;) {
        if (path_is_under(passed[i], start))
            path_at(passed[i])->is_tangled = true;
        else
            shorter = lengthen(shorter, passed[i]);
    }
    return shorter;
}

// Namings

static NamingId take_step(Naming naming, Step step) {
    step = step_resolve(step, &naming.type);
    PathId start = path_return(naming.path, step);
    if (start != 0 && start != naming.path && !may_go_round(naming.trail, start))
        naming.trail = forget_loop(naming.trail, start);
    naming.path = start ? start : path_child(naming.path, step);
    if (start == 0 && !bit_in(naming.trail, naming.path))
        naming.trail = lengthen(naming.trail, naming.path);
    return intern_naming(naming);
}

NamingId naming_extend(NamingId from, Step step, TrailBits *bits) {
    Extension extension = {from, step};
    size_t id = INTERN_NUMBER(&known.extension_index, known.extensions, offsetof(Extension, to),
                              &extension);
    if (id == known.extensions.count) {
        extension.to = take_step(*naming_at(from), step);
        SCRATCH_PUSH(known.extensions, extension);
    }
    NamingId to = known.extensions.items[id].to;
    TrailId old = naming_at(from)->trail, trail = naming_at(to)->trail;
    if (trail_at(trail)->length > trail_at(old)->length)
        *bits |= bit_of(trail_at(trail));
    else
        *bits = trail_intersect(trail, all_bits(trail), old, *bits);
    return to;
}

NamingId naming_pass(NamingId from, PathId path, TrailBits *bits) {
    Naming naming = *naming_at(from);
    if (!bit_in(naming.trail, path))
        naming.trail = lengthen(naming.trail, path);
    *bits |= bit_in(naming.trail, path);
    return intern_naming(naming);
}
