#include "profiler/analysis/diff.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_ALIGNMENT_CELLS = 1 << 24 };

typedef struct {
    const SummarySite **items;
    uint32_t count;
} Run;

// Folders are ignored, since two builds are often in different ones.
static int compare_functions(const SummarySite *a, const SummarySite *b) {
    int order = strcmp(basename(a->file), basename(b->file));
    return order ? order : strcmp(a->name, b->name);
}

static int compare_positions(const SummarySite *a, const SummarySite *b) {
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    if (a->start_char != b->start_char)
        return a->start_char < b->start_char ? -1 : 1;
    return (a->end_char > b->end_char) - (a->end_char < b->end_char);
}

static int in_source_order(const void *left, const void *right) {
    const SummarySite *a = *(const SummarySite *const *)left;
    const SummarySite *b = *(const SummarySite *const *)right;
    int order = compare_functions(a, b);
    return order ? order : compare_positions(a, b);
}

static Run sorted_sites(Arena *arena, const Summary *summary) {
    Run run = {ARENA_ARRAY(arena, const SummarySite *, summary->sites.count), summary->sites.count};
    for (uint32_t i = 0; i < run.count; i++)
        run.items[i] = &summary->sites.items[i];
    qsort(run.items, run.count, sizeof(SummarySite *), in_source_order);
    return run;
}

// Takes from the front of `rest` the sites in the same function as `first`.
static Run take_function(Run *rest, const SummarySite *first) {
    Run run = {rest->items, 0};
    while (run.count < rest->count && compare_functions(run.items[run.count], first) == 0)
        run.count++;
    rest->items += run.count;
    rest->count -= run.count;
    return run;
}

// How likely two sites of one function are to be the same expression. An edit elsewhere keeps its
// columns; an edit to it tends to keep where it starts, its type, or about how much it allocates.
static float likeness(const SummarySite *a, const SummarySite *b) {
    double x = a->amounts[METRIC_ALLOCATED].bytes;
    double y = b->amounts[METRIC_ALLOCATED].bytes;
    double types = !*a->type || !*b->type ? 0 : strcmp(a->type, b->type) == 0 ? 1 : -2;
    double score = 2 * MIN(x, y) / MAX(MAX(x, y), 1) + (a->start_char == b->start_char) +
                   (a->end_char - a->start_char == b->end_char - b->start_char) +
                   (a->line == b->line) / 2.0 + types;
    return (float)(score - 1);
}

static void add_pair(Diff *diff, const SummarySite *before, const SummarySite *after) {
    VEC_PUSH(&diff->after->profile->arena, &diff->pairs,
             (SitePair){before, after, diff->before, diff->after});
}

static void pair_by_position(Diff *diff, Run before, Run after) {
    for (uint32_t i = 0, j = 0; i < before.count || j < after.count;) {
        int order = i == before.count  ? 1
                    : j == after.count ? -1
                                       : compare_positions(before.items[i], after.items[j]);
        add_pair(diff, order <= 0 ? before.items[i] : NULL, order >= 0 ? after.items[j] : NULL);
        i += order <= 0;
        j += order >= 0;
    }
}

// Lines move, but rarely past each other: this finds the order-keeping pairing of most likeness.
static void align(Diff *diff, Run before, Run after) {
    size_t width = (size_t)after.count + 1;
    if ((uint64_t)(before.count + 1) * width > MAX_ALIGNMENT_CELLS) {
        pair_by_position(diff, before, after);
        return;
    }
    float *best = array_resize(NULL, (before.count + 1) * width, sizeof *best);
    memset(best, 0, (before.count + 1) * width * sizeof *best);
    for (uint32_t i = before.count; i-- > 0;) {
        for (uint32_t j = after.count; j-- > 0;) {
            float *cell = &best[i * width + j];
            float paired = cell[width + 1] + likeness(before.items[i], after.items[j]);
            *cell = MAX(paired, MAX(cell[1], cell[width]));
        }
    }
    for (uint32_t i = 0, j = 0; i < before.count || j < after.count;) {
        const float *cell = &best[i * width + j];
        if (i < before.count && (j == after.count || *cell == cell[width]))
            add_pair(diff, before.items[i++], NULL);
        else if (i == before.count || *cell == cell[1])
            add_pair(diff, NULL, after.items[j++]);
        else
            add_pair(diff, before.items[i++], after.items[j++]);
    }
    free(best);
}

Diff diff_new(const Summary *before, const Summary *after) {
    Diff diff = {before, after};
    Run old = sorted_sites(&after->profile->arena, before);
    Run new = sorted_sites(&after->profile->arena, after);
    while (old.count || new.count) {
        bool old_first = !new.count || (old.count && compare_functions(*old.items, *new.items) < 0);
        const SummarySite *first = old_first ? *old.items : *new.items;
        Run old_sites = take_function(&old, first);
        align(&diff, old_sites, take_function(&new, first));
    }
    return diff;
}

// The variance that each byte of an estimate brings, which follows from the rate.
static double noise_per_byte(const Summary *run) {
    Amount all = run->total[METRIC_ALLOCATED];
    return all.variance / MAX(all.bytes, 1);
}

// A run at a low rate may have no sample of what the other saw, and so no error of its own. If
// nothing changed, its error is that of the other's bytes at its rate.
static Change change_between(const Summary *old_run, Amount before, const Summary *new_run,
                             Amount after) {
    double crossed = before.bytes * noise_per_byte(new_run) + after.bytes * noise_per_byte(old_run);
    return (Change){before, after, MAX(before.variance + after.variance, crossed)};
}

Change diff_total(const Diff *diff, Metric metric) {
    return change_between(diff->before, diff->before->total[metric], diff->after,
                          diff->after->total[metric]);
}

Change pair_change(const SitePair *pair, Metric metric) {
    return change_between(pair->old_run, pair->before ? pair->before->amounts[metric] : (Amount){0},
                          pair->new_run, pair->after ? pair->after->amounts[metric] : (Amount){0});
}

Amount change_amount(Change change) {
    return (Amount){.bytes = change.after.bytes - change.before.bytes, .variance = change.variance};
}

bool change_is_real(Change change) {
    Amount amount = change_amount(change);
    return fabs(amount.bytes) > MAX(DIFF_DEVIATIONS * sqrt(amount.variance), 0.5);
}

static int by_change(const void *left, const void *right, void *metric) {
    bool is_real[] = {change_is_real(pair_change(left, *(Metric *)metric)),
                      change_is_real(pair_change(right, *(Metric *)metric))};
    if (is_real[0] != is_real[1])
        return is_real[1] - is_real[0];
    double a = fabs(change_amount(pair_change(left, *(Metric *)metric)).bytes);
    double b = fabs(change_amount(pair_change(right, *(Metric *)metric)).bytes);
    const SummarySite *sites[] = {pair_site(left), pair_site(right)};
    return a != b ? (a < b) - (a > b) : in_source_order(&sites[0], &sites[1]);
}

void diff_sort(Diff *diff, Metric metric) {
    if (diff->pairs.count)
        qsort_r(diff->pairs.items, diff->pairs.count, sizeof(SitePair), by_change, &metric);
}

bool gate_fails_on(const Gate *gate, const Diff *diff, Metric metric) {
    Change total = diff_total(diff, metric);
    return gate->has_threshold && gate->metrics[metric] && change_is_real(total) &&
           change_amount(total).bytes > total.before.bytes * gate->percent / 100;
}

bool gate_fails(const Gate *gate, const Diff *diff) {
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (gate_fails_on(gate, diff, metric))
            return true;
    return false;
}

const char *gate_obstacle(const Gate *gate, const Diff *diff) {
    if (!gate->has_threshold)
        return NULL;
    Arena *arena = &diff->after->profile->arena;
    const Summary *runs[] = {diff->before, diff->after};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        if (runs[i]->blind_spot)
            return arena_printf(arena, "%s %s, so it covers only part of its run.", runs[i]->path,
                                runs[i]->blind_spot);
        if (gate->metrics[METRIC_END] && !runs[i]->end_is_exact && runs[1 - i]->end_is_exact)
            return arena_printf(arena,
                                "%s does not know what was reachable at its end, and %s does. "
                                "--metric allocated compares what both know.",
                                runs[i]->path, runs[1 - i]->path);
        if (gate->metrics[METRIC_PEAK] && runs[i]->peak_has_garbage &&
            !runs[1 - i]->peak_has_garbage)
            return arena_printf(arena,
                                "The peak of %s includes garbage, and that of %s does not. Make "
                                "both with this release.",
                                runs[i]->path, runs[1 - i]->path);
    }
    Change allocated = diff_total(diff, METRIC_ALLOCATED);
    double noise = DIFF_DEVIATIONS * sqrt(change_amount(allocated).variance);
    if (noise > allocated.before.bytes * MAX(gate->percent / 100, 1) && !change_is_real(allocated))
        return "There are so few samples that even twice the memory would not show. Raise "
               "MEMTRACE_RATE.";
    return NULL;
}
