#include "profiler/analysis/holders.h"

#include "common/abi/public_name.h"

#include <stdlib.h>

enum { MANY_BLOCKS = 32, FEW_BLOCKS = 8 };
#define TELLING_SHARE 0.2 // of a site's or a finding's bytes

Retainer *holders_extend(Profile *profile, const Retainer *parent, const TraceStep *step) {
    char *text = strdup(step->name);
    if (!text)
        out_of_memory();
    Name name = name_of(&profile->names, public_name(text));
    free(text);
    // A top-level value, and the locals of the code that computes it, have one name.
    uint32_t key = name->id * 2 + (step->kind == TRACE_STEP_STACK);
    uint32_t id = pairs_number(&profile->retainer_index, parent ? parent->id + 1 : 0, key);
    if (id == profile->retainers.count) {
        Retainer *retainer = ARENA_NEW(&profile->arena, Retainer);
        *retainer = (Retainer){.parent = parent,
                               .root = parent ? parent->root : retainer,
                               .name = name,
                               .kind = step->kind,
                               .holder = (HolderKind)step->holder,
                               .id = id,
                               .depth = parent ? parent->depth + 1 : 1};
        VEC_PUSH(&profile->arena, &profile->retainers, retainer);
    }
    return profile->retainers.items[id];
}

// Several of the trace's paths may have one name, such as the locals of one function.
void holders_note_extent(Retainer *path, uint32_t walk, const TraceExtent *extent) {
    if (path->walk != walk) {
        path->first_blocks = path->first_blocks ? path->first_blocks : path->blocks;
        path->blocks = path->retained_bytes = 0;
        path->walk = walk;
    }
    path->blocks += extent->blocks;
    path->retained_bytes += extent->retained_bytes;
}

uint32_t holders_add_root(Profile *profile, uint32_t set, const Retainer *root) {
    return pairs_number(&profile->root_sets, set, root ? root->id + 1 : 0);
}

// If most of a site's blocks came and went between two walks, the few seen do not speak for it.
// Nor do short-lived blocks have a holder, but by the luck of the walk's moment.
static bool has_telling_holder(const SiteProfile *site) {
    double seen = 0;
    for (uint32_t i = 0; i < site->sample_count; i++)
        seen += site->samples[i].retainer ? site->samples[i].bytes : 0;
    bool is_fleeting = site->most_live <= site->amounts[METRIC_ALLOCATED].bytes * TELLING_SHARE &&
                       site->amounts[METRIC_END].bytes <= site->most_live / 2 &&
                       site->amounts[METRIC_PEAK].samples < MANY_BLOCKS;
    return seen >= site->most_live * TELLING_SHARE && !is_fleeting;
}

// The root that holds the most comes first, and then the commonest path from it: a tree has many
// paths, each with few bytes. `tally` has a zero for each retainer, and is left so.
static const Retainer *main_retainer(const SiteProfile *site, double *tally) {
    const Sample *end = site->samples + site->sample_count;
    const Retainer *root = NULL;
    const Retainer *best = NULL;
    for (int round = 0; round < 2; round++) {
        root = best;
        best = NULL;
        for (const Sample *sample = site->samples; sample != end; sample++) {
            if (!sample->retainer || (root && sample->retainer->root != root))
                continue;
            const Retainer *path = root ? sample->retainer : sample->retainer->root;
            tally[path->id] += sample->bytes;
            if (!best || tally[path->id] > tally[best->id])
                best = path;
        }
        for (const Sample *sample = site->samples; sample != end; sample++)
            if (sample->retainer)
                tally[sample->retainer->id] = tally[sample->retainer->root->id] = 0;
    }
    return best;
}

void holders_choose(Profile *profile) {
    double *tally = ARENA_ARRAY(&profile->arena, double, profile->retainers.count);
    VEC_EACH (site, &profile->user_sites)
        (*site)->retainer = has_telling_holder(*site) ? main_retainer(*site, tally) : NULL;
}

// A step inside a container of the library's, an array or a tuple is not one that the user named.
static bool is_inner_step(const Retainer *step) {
    return step->parent && step->holder != HOLDER_PLAIN;
}

// The step nearest the root at which blocks multiplied between walks; or failing that, are many.
static const Retainer *swelling_step(const Retainer *path) {
    const Retainer *grown = NULL;
    const Retainer *crowded = NULL;
    for (const Retainer *step = path; step; step = step->parent) {
        uint64_t before = step->first_blocks;
        grown = before && step->blocks > before + before / 4 + FEW_BLOCKS ? step : grown;
        crowded = step->blocks >= MANY_BLOCKS ? step : crowded;
    }
    return grown ? grown : crowded ? crowded : path->blocks ? path : path->root;
}

const Retainer *holders_structure(const Retainer *path) {
    const Retainer *step = swelling_step(path);
    while (is_inner_step(step))
        step = step->parent;
    return step;
}

HolderKind holders_kind(const Retainer *path, const Retainer *structure) {
    HolderKind outermost = HOLDER_PLAIN;
    for (const Retainer *step = path; step; step = step->parent) {
        if (step->holder == HOLDER_CONTINUATION)
            return step->holder;
        // A forced lazy value is one block on the way. Those that pile up are not yet forced.
        if (step->holder == HOLDER_LAZY && step->blocks >= MANY_BLOCKS && step != path)
            return step->holder;
        if (step->depth > structure->depth && !is_inner_step(step))
            outermost = HOLDER_PLAIN;
        else if (step->depth > structure->depth &&
                 (step->holder == HOLDER_QUEUE || step->holder == HOLDER_TABLE))
            outermost = step->holder;
    }
    return outermost;
}

static int by_falling_tally(const void *left, const void *right, void *tally) {
    const Retainer *a = *(const Retainer *const *)left;
    const Retainer *b = *(const Retainer *const *)right;
    double difference = ((double *)tally)[b->id + 1] - ((double *)tally)[a->id + 1];
    return difference != 0 ? (difference > 0) - (difference < 0) : name_compare(a->name, b->name);
}

// What emptying the finding's structure would free, at the last walk that saw it.
static double freed_by_emptying(const Profile *profile, const Finding *finding) {
    double bytes = 0;
    VEC_EACH (step, &profile->retainers)
        if (finding->structure && (*step)->parent == finding->structure &&
            (*step)->walk == finding->structure->walk)
            bytes += (double)(*step)->retained_bytes;
    return bytes;
}

// Other roots do not matter if they only lead to the same structure, as a function's argument does.
void holders_list_roots(Profile *profile, Finding *finding) {
    // By a root's id plus one; the first is for those that the walk did not name.
    double *tally = ARENA_ARRAY(&profile->arena, double, (size_t)profile->retainers.count + 1);
    double seen = 0;
    VEC_EACH (site, &finding->sites) {
        for (uint32_t i = 0; (*site)->retainer && i < (*site)->sample_count; i++) {
            const Sample *sample = &(*site)->samples[i];
            if (!sample->retainer || !sample_counts_in(sample, finding->metric))
                continue;
            seen += sample->bytes;
            tally[sample->retainer->root->id + 1] += sample->bytes;
            for (uint32_t set = sample->other_roots; set; set = profile->root_sets.items[set].first)
                tally[profile->root_sets.items[set].second] += sample->bytes;
        }
    }
    if (freed_by_emptying(profile, finding) >= seen * (1 - TELLING_SHARE))
        seen = 0;
    const Retainer *main = finding->site->retainer ? finding->site->retainer->root : NULL;
    VEC_EACH (root, &profile->retainers)
        if (*root == main || (seen > 0 && tally[(*root)->id + 1] >= seen * TELLING_SHARE))
            VEC_PUSH(&profile->arena, &finding->roots, *root);
    finding->has_more_roots = seen > 0 && tally[0] >= seen * TELLING_SHARE;
    if (finding->roots.count)
        qsort_r(finding->roots.items, finding->roots.count, sizeof(Retainer *), by_falling_tally,
                tally);
}
