#include "profiler/analysis/queries.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

const char *const grouping_names[] = {"line",     "function", "file",   "type",
                                      "retainer", "process",  "domain", "thread"};

Name frame_position(Profile *profile, const Frame *frame, bool in_short) {
    const char *file = in_short ? basename(frame->file->text) : frame->file->text;
    if (frame->line == 0 || frame->line == TRACE_UNKNOWN_LINE)
        return name_of(&profile->names, file);
    return name_printf(&profile->names, "%s:%" PRIu32, file, frame->line);
}

typedef struct {
    GroupVec groups;
    Pairs numbers;
} Grouper;

// A new group has no label yet.
static Group *group_of(Profile *profile, Grouper *grouper, uint32_t first, uint32_t second) {
    uint32_t number = pairs_number(&grouper->numbers, first, second);
    if (number == grouper->groups.count)
        VEC_PUSH(&profile->arena, &grouper->groups, (Group){0});
    return &grouper->groups.items[number];
}

static void add_origin(Group *group, const Origin *origin) {
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        amount_add(&group->amounts[metric], origin_amount(origin, metric));
}

static int compare_amounts(const Amount *a, const Amount *b, Metric metric) {
    if (a[metric].bytes == b[metric].bytes)
        metric = METRIC_ALLOCATED;
    return (a[metric].bytes < b[metric].bytes) - (a[metric].bytes > b[metric].bytes);
}

static int compare_groups(const void *left, const void *right, void *metric) {
    const Group *a = left;
    const Group *b = right;
    int order = compare_amounts(a->amounts, b->amounts, *(Metric *)metric);
    return order ? order : name_compare(a->label, b->label);
}

static GroupVec sorted_groups(Grouper *grouper, Metric metric) {
    pairs_free(&grouper->numbers);
    if (grouper->groups.count)
        qsort_r(grouper->groups.items, grouper->groups.count, sizeof(Group), compare_groups,
                &metric);
    return grouper->groups;
}

static Name process_label(Profile *profile, const Process *process) {
    const TraceInfo *info = &process->status.info;
    const char *command = *info->command ? info->command : info->executable;
    const char *slash = memrchr(command, '/', strcspn(command, " "));
    return name_printf(&profile->names, "%" PRIu64 " %s", info->pid, slash ? slash + 1 : command);
}

static Group *group_of_origin(Profile *profile, Grouper *grouper, const Origin *origin,
                              Grouping grouping) {
    const Frame *frame = origin->user_site->frame;
    Name name = grouping == GROUP_BY_FUNCTION ? frame->name
                : grouping == GROUP_BY_TYPE   ? origin->type
                                              : frame->file;
    if (!name)
        name = name_of(&profile->names, "(unknown)");
    Group *group =
        grouping == GROUP_BY_PROCESS
            ? group_of(profile, grouper, origin->process->index, 0)
            : group_of(profile, grouper, name->id, grouping == GROUP_BY_LINE ? frame->line : 0);
    if (!group->label) {
        group->label = grouping == GROUP_BY_PROCESS ? process_label(profile, origin->process)
                       : grouping == GROUP_BY_LINE  ? frame_position(profile, frame, false)
                                                    : name;
        group->frame = grouping == GROUP_BY_LINE ? frame : NULL;
    }
    return group;
}

static GroupVec groups_by_root(Profile *profile, Metric order) {
    Grouper grouper = {0};
    for (uint32_t i = 0; i < profile->sample_count; i++) {
        const Sample *sample = &profile->samples[i];
        if (!sample->retainer)
            continue;
        Group *group = group_of(profile, &grouper, sample->retainer->root->id, 0);
        group->label = sample->retainer->root->name;
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            amount_add(&group->amounts[metric], sample_amount(sample, metric));
    }
    return sorted_groups(&grouper, order);
}

Name worker_label(Profile *profile, const Process *process, const Worker *worker,
                  Grouping grouping) {
    uint32_t number = grouping == GROUP_BY_DOMAIN ? worker->domain : worker->thread;
    if (number == UNKNOWN_WORKER)
        return name_of(&profile->names, "(unknown)");
    Name label = name_printf(&profile->names, "%s %" PRIu32, grouping_names[grouping], number);
    if (profile->processes.count == 1)
        return label;
    return name_printf(&profile->names, "%s of process %" PRIu64, label->text,
                       process->status.info.pid);
}

bool profile_has_domains(const Profile *profile) {
    VEC_EACH (process, &profile->processes)
        VEC_EACH (worker, &(*process)->workers)
            if (worker->domain != 0 && worker->domain != UNKNOWN_WORKER)
                return true;
    return false;
}

static Group *group_of_label(Profile *profile, Grouper *grouper, Name label) {
    Group *group = group_of(profile, grouper, label->id, 0);
    group->label = label;
    return group;
}

static GroupVec groups_by_worker(Profile *profile, Grouping grouping, Metric order) {
    Grouper grouper = {0};
    VEC_EACH (each, &profile->processes) {
        const Process *process = *each;
        VEC_EACH (worker, &process->workers) {
            if (process->is_dump || worker->counts[METRIC_ALLOCATED].samples == 0)
                continue;
            Group *group =
                group_of_label(profile, &grouper, worker_label(profile, process, worker, grouping));
            for (Metric metric = 0; metric < METRIC_PEAK; metric++)
                amount_add(&group->amounts[metric], count_amount(process, worker->counts[metric]));
        }
    }
    for (const Sample *sample = profile->samples; sample < profile->samples + profile->sample_count;
         sample++) {
        const Process *process = sample->origin->process;
        if (!sample_counts_in(sample, METRIC_PEAK) && !sample_counts_in(sample, METRIC_END))
            continue;
        Name label =
            worker_label(profile, process, &process->workers.items[sample->worker], grouping);
        Group *group = group_of_label(profile, &grouper, label);
        for (Metric metric = METRIC_PEAK; metric < METRIC_COUNT; metric++)
            amount_add(&group->amounts[metric], sample_amount(sample, metric));
    }
    return sorted_groups(&grouper, order);
}

GroupVec profile_groups(Profile *profile, Grouping grouping, Metric metric) {
    if (grouping == GROUP_BY_RETAINER)
        return groups_by_root(profile, metric);
    if (grouping == GROUP_BY_DOMAIN || grouping == GROUP_BY_THREAD)
        return groups_by_worker(profile, grouping, metric);
    Grouper grouper = {0};
    VEC_EACH (origin, &profile->origins)
        add_origin(group_of_origin(profile, &grouper, *origin, grouping), *origin);
    return sorted_groups(&grouper, metric);
}

GroupVec profile_callers(Profile *profile, const SiteProfile *site, Metric metric) {
    Grouper grouper = {0};
    VEC_EACH (origin, &site->origins) {
        const Frame *caller = (*origin)->callers[0];
        if (!caller)
            continue;
        Group *group = group_of(profile, &grouper, caller->id, 0);
        group->label = caller->name;
        group->frame = caller;
        add_origin(group, *origin);
    }
    return sorted_groups(&grouper, metric);
}

static int compare_sites(const void *left, const void *right, void *metric) {
    const SiteProfile *a = *(SiteProfile *const *)left;
    const SiteProfile *b = *(SiteProfile *const *)right;
    int order = compare_amounts(a->amounts, b->amounts, *(Metric *)metric);
    return order ? order : (int)a->index - (int)b->index;
}

SiteVec profile_ranking(Profile *profile, Metric metric) {
    SiteVec sites = {0};
    VEC_EACH (site, &profile->user_sites)
        if ((*site)->amounts[metric].samples)
            VEC_PUSH(&profile->arena, &sites, *site);
    if (sites.count)
        qsort_r(sites.items, sites.count, sizeof(SiteProfile *), compare_sites, &metric);
    return sites;
}

static uint32_t function_number(const Frame *frame) {
    return frame ? frame->function->id + 1 : 0;
}

const Origin *site_main_origin(const SiteProfile *site, Metric metric) {
    Pairs chains = {0};
    double *tally = array_resize(NULL, (size_t)site->origins.count * 2, sizeof *tally);
    memset(tally, 0, (size_t)site->origins.count * 2 * sizeof *tally);
    const Origin *best = NULL;
    double most = -1;
    VEC_EACH (each, &site->origins) {
        const Origin *origin = *each;
        uint32_t callers = pairs_number(&chains, function_number(origin->callers[0]),
                                        function_number(origin->callers[1]));
        uint32_t chain = pairs_number(&chains, ~callers, function_number(origin->callee));
        tally[chain] += origin_amount(origin, metric).bytes;
        if (tally[chain] > most) {
            most = tally[chain];
            best = origin;
        }
    }
    free(tally);
    pairs_free(&chains);
    return best;
}

// The user's frames around an origin's site, innermost first. Recursion is one frame.
static uint32_t list_callers(const Profile *profile, const Origin *origin, const Frame **callers,
                             uint32_t room) {
    Name previous = NULL;
    uint32_t count = 0;
    for (uint32_t stack = origin->stack; stack; stack = profile->stacks.items[stack].first) {
        const Place *place = profile->places.items[profile->stacks.items[stack].second];
        for (uint32_t i = place->count; i-- > 0 && count < room;) {
            const Frame *frame = place->frames[i];
            if (frame->library || frame->function == previous)
                continue;
            if (previous)
                callers[count++] = frame;
            previous = frame->function;
        }
    }
    return count;
}

CallerTree site_caller_tree(Profile *profile, const SiteProfile *site, Metric metric,
                            uint32_t depth) {
    CallerTree tree = {0};
    Pairs numbers = {0};
    const Frame *callers[MOST_CALLER_DEPTH];
    pairs_add_root(&numbers);
    VEC_PUSH(&profile->arena, &tree, (Caller){site->frame, .amount = site->amounts[metric]});
    VEC_EACH (origin, &site->origins) {
        uint32_t count =
            list_callers(profile, *origin, callers, MIN(depth, (uint32_t)MOST_CALLER_DEPTH));
        for (uint32_t i = 0, node = 0; i < count; i++) {
            uint32_t callee = node;
            node = pairs_number(&numbers, callee, callers[i]->id);
            if (node == tree.count)
                VEC_PUSH(&profile->arena, &tree, (Caller){callers[i], callee});
            amount_add(&tree.items[node].amount, origin_amount(*origin, metric));
        }
    }
    pairs_free(&numbers);
    return tree;
}

// From 0 to just under 1.
static double position_on(const Profile *profile, Axis axis, const Sample *sample, bool at_death) {
    const Process *process = sample->origin->process;
    if (axis == AXIS_CLOCK) // a block is live while its own bytes pass
        return (double)(at_death ? sample->lost_clock
                                 : sample->born_clock - MIN(sample->samples, sample->born_clock)) /
               ((double)process->clock + 1);
    uint64_t time = at_death && sample->survived
                        ? process->end
                        : process->offset + (at_death ? sample->lost_time : sample->born_time);
    return (double)time / ((double)profile->duration + 1);
}

void profile_timeline(const Profile *profile, const SiteProfile *site, Axis axis, double *live,
                      size_t count) {
    const Sample *samples = site ? site->samples : profile->samples;
    uint32_t sample_count = site ? site->sample_count : profile->sample_count;
    memset(live, 0, count * sizeof *live);
    for (uint32_t i = 0; i < sample_count; i++) {
        const Sample *sample = &samples[i];
        if (sample->is_fleeting)
            continue;
        size_t born = (size_t)(position_on(profile, axis, sample, false) * (double)count);
        size_t died = (size_t)(position_on(profile, axis, sample, true) * (double)count);
        live[MIN(born, count - 1)] += sample->bytes;
        // What a process still has when it ends shows in its last stretch.
        if (died + sample->survived < count)
            live[died + sample->survived] -= sample->bytes;
    }
    for (size_t i = 1; i < count; i++)
        live[i] += live[i - 1];
    for (size_t i = 0; i < count; i++)
        live[i] = MAX(round(live[i]), 0);
}
