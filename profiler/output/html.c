// The viewer: one page that holds its style, its script and its data. profiler/viewer/data.js
// describes the data; both ends come from one build, so it is no stable format.
#include "profiler/analysis/findings.h"
#include "profiler/analysis/memory.h"
#include "profiler/analysis/native.h"
#include "profiler/analysis/scores.h"
#include "profiler/analysis/sources.h"
#include "profiler/output/advice.h"
#include "profiler/output/json.h"
#include "profiler/output/viewer_assets.h"
#include "profiler/output/words.h"

#include <stdlib.h>

// With KEPT_LIMIT samples, these keep a page under 20 MB.
enum { MAX_NODES = 1000000, MAX_SOURCE_LINES = 60000 };
enum { CONTEXT_LINES = 3 }; // on each side of a site

enum {
    FLAG_PROMOTED = 1,
    FLAG_SURVIVED = 2,
    FLAG_AT_PEAK = 4,
    FLAG_TRACKED = 8,
    FLAG_ALLOCATED = 16,
    FLAG_MAPPING = 32
};

// A member that is an array of `value`, for each `i` below `count`.
#define PUT_COLUMN(json, key, count, value)                                                        \
    do {                                                                                           \
        write_array(json, key);                                                                    \
        for (uint32_t i = 0; i < (count); i++)                                                     \
            write_integer(json, NULL, (int64_t)(value));                                           \
        write_array_end(json);                                                                     \
    } while (0)

// The stacks of the kept samples only, as a tree of frames.
typedef struct {
    Pairs nodes;       // (parent, frame)
    uint32_t *node_of; // by the profile's stack; 0 until known
    uint32_t *pending; // room for the stacks between a sample and a known node
    uint32_t depth_limit;
} StackTree;

static uint32_t add_place(StackTree *tree, const Profile *profile, uint32_t node, uint32_t stack) {
    const Place *place = profile->places.items[profile->stacks.items[stack].second];
    for (uint32_t i = 0; i < place->count; i++)
        if (!place->frames[i]->hidden)
            node = pairs_number(&tree->nodes, node, place->frames[i]->id);
    return node;
}

static void add_stack(StackTree *tree, const Profile *profile, const Origin *origin) {
    bool whole = tree->depth_limit == UINT32_MAX;
    uint32_t count = 0;
    uint32_t stack = origin->stack;
    if (tree->node_of[stack])
        return;
    for (; stack && count < tree->depth_limit && !(whole && tree->node_of[stack]); count++) {
        tree->pending[count] = stack;
        stack = profile->stacks.items[stack].first;
    }
    uint32_t node = whole ? tree->node_of[stack] : 0;
    while (count-- > 0) {
        node = add_place(tree, profile, node, tree->pending[count]);
        if (whole || count == 0)
            tree->node_of[tree->pending[count]] = node;
    }
}

// If the stacks are too varied for the page, only their innermost entries are kept.
static StackTree build_stack_tree(const Profile *profile) {
    static const uint32_t limits[] = {UINT32_MAX, 48, 16, 8};
    StackTree tree = {.node_of = array_resize(NULL, profile->stacks.count, sizeof(uint32_t)),
                      .pending = array_resize(NULL, profile->stacks.count, sizeof(uint32_t))};
    for (size_t try = 0; try < COUNT_OF(limits); try++) {
        uint32_t room = try + 1 < COUNT_OF(limits) ? MAX_NODES : UINT32_MAX;
        pairs_free(&tree.nodes);
        pairs_add_root(&tree.nodes);
        memset(tree.node_of, 0, profile->stacks.count * sizeof(uint32_t));
        tree.depth_limit = limits[try];
        for (uint32_t i = 0; i < profile->sample_count && tree.nodes.count <= room; i++)
            add_stack(&tree, profile, profile->samples[i].origin);
        if (tree.nodes.count <= room)
            break;
    }
    return tree;
}

// Names are numbered as the page first needs them; -1 is none.
static int64_t text_number(Pairs *texts, Name name) {
    return name ? (int64_t)pairs_number(texts, name->id, 0) : -1;
}

static void put_texts(JsonWriter *json, Profile *profile, const Pairs *texts) {
    Name *by_id = ARENA_ARRAY(&profile->arena, Name, profile->names.count);
    for (uint32_t i = 0; i < profile->names.capacity; i++)
        if (profile->names.slots[i])
            by_id[profile->names.slots[i]->id] = profile->names.slots[i];
    write_array(json, "texts");
    for (uint32_t i = 0; i < texts->count; i++)
        write_string(json, NULL, by_id[texts->items[i].first]->text);
    write_array_end(json);
}

// A trace's columns count bytes. The page's count the UTF-16 units that JSON makes of the line.
static uint32_t page_column(Profile *profile, const Frame *frame, uint32_t column) {
    const char *line = frame->library ? NULL : sources_line(profile, frame);
    if (!line)
        return column;
    uint32_t units = 0;
    for (size_t at = 0; at < column && line[at];) {
        size_t length = words_character_length(line + at);
        units += length == 4 ? 2 : 1;
        at += MAX(length, 1U);
    }
    return units;
}

static void put_frames(JsonWriter *json, Profile *profile, Pairs *texts) {
    Frame *const *frames = profile->frames.items;
    uint32_t count = profile->frames.count;
    write_object(json, "frames");
    PUT_COLUMN(json, "name", count, text_number(texts, frames[i]->name));
    PUT_COLUMN(json, "symbol", count, text_number(texts, frames[i]->function));
    PUT_COLUMN(json, "file", count, text_number(texts, frames[i]->file));
    PUT_COLUMN(json, "line", count, frames[i]->line == TRACE_UNKNOWN_LINE ? 0 : frames[i]->line);
    PUT_COLUMN(json, "start", count, page_column(profile, frames[i], frames[i]->start_char));
    PUT_COLUMN(json, "end", count, page_column(profile, frames[i], frames[i]->end_char));
    PUT_COLUMN(json, "library", count, frames[i]->library);
    write_object_end(json);
}

static void put_retainers(JsonWriter *json, const Profile *profile, Pairs *texts) {
    Retainer *const *paths = profile->retainers.items;
    uint32_t count = profile->retainers.count;
    write_object(json, "retainers");
    PUT_COLUMN(json, "parent", count, paths[i]->parent ? (int64_t)paths[i]->parent->id : -1);
    PUT_COLUMN(json, "name", count, text_number(texts, paths[i]->name));
    PUT_COLUMN(json, "local", count, paths[i]->kind == TRACE_STEP_STACK);
    write_object_end(json);
}

static unsigned flags_of(const Sample *sample) {
    return (sample->promoted ? FLAG_PROMOTED : 0) | (sample->survived ? FLAG_SURVIVED : 0) |
           (sample_counts_in(sample, METRIC_PEAK) ? FLAG_AT_PEAK : 0) |
           (sample_counts_in(sample, METRIC_ALLOCATED) ? FLAG_ALLOCATED : 0) |
           (type_is_mapping(sample->origin->type) ? FLAG_MAPPING : 0) |
           (sample_is_tracked(sample) ? FLAG_TRACKED : 0);
}

static double thousandths_of_life(const Sample *sample, uint64_t clock) {
    if (clock <= sample->born_clock)
        return 0;
    return clock >= sample->died_clock ? 1000
                                       : 1000.0 * (double)(clock - sample->born_clock) /
                                             (double)(sample->died_clock - sample->born_clock);
}

static void put_accesses(JsonWriter *json, const Sample *samples, uint32_t count) {
    write_object(json, "access");
    PUT_COLUMN(json, "reads", count, samples[i].access.reads);
    PUT_COLUMN(json, "writes", count, samples[i].access.writes);
    PUT_COLUMN(json, "first", count, thousandths_of_life(&samples[i], samples[i].access.first));
    PUT_COLUMN(json, "last", count, thousandths_of_life(&samples[i], samples[i].access.last));
    PUT_COLUMN(json, "coverage", count, 100 * sample_coverage(&samples[i]));
    write_object_end(json);
}

static void put_samples(JsonWriter *json, const Profile *profile, const StackTree *tree,
                        Pairs *texts) {
    const Sample *all = profile->samples;
    uint32_t count = profile->sample_count;
    write_object(json, "samples");
    PUT_COLUMN(json, "node", count, tree->node_of[all[i].origin->stack]);
    PUT_COLUMN(json, "site", count, all[i].origin->user_site->frame->id);
    PUT_COLUMN(json, "type", count, text_number(texts, all[i].origin->type));
    PUT_COLUMN(json, "retainer", count, all[i].retainer ? (int64_t)all[i].retainer->id : -1);
    PUT_COLUMN(json, "process", count, all[i].origin->process->index);
    PUT_COLUMN(json, "worker", count, all[i].worker);
    PUT_COLUMN(json, "source", count, all[i].source);
    PUT_COLUMN(json, "flags", count, flags_of(&all[i]));
    PUT_COLUMN(json, "size", count, all[i].size);
    PUT_COLUMN(json, "hits", count, all[i].samples);
    PUT_COLUMN(json, "born", count, all[i].origin->process->offset + all[i].born_time);
    PUT_COLUMN(json, "life", count, all[i].died_time - all[i].born_time);
    PUT_COLUMN(json, "held", count, all[i].lost_time - all[i].born_time);
    write_array(json, "bytes");
    for (uint32_t i = 0; i < count; i++)
        write_real(json, NULL, all[i].bytes, 10);
    write_array_end(json);
    write_object_end(json);
    if (profile->tracks_access)
        put_accesses(json, all, count);
}

static void put_user_sites(JsonWriter *json, const Profile *profile) {
    write_array(json, "sites");
    VEC_EACH (site, &profile->user_sites) {
        write_object(json, NULL);
        write_integer(json, "frame", (*site)->frame->id);
        write_integer(json, "retainer", (*site)->retainer ? (int64_t)(*site)->retainer->id : -1);
        write_object(json, "amounts");
        for (Metric metric = 0; metric < METRIC_COUNT && (*site)->findings; metric++) {
            Amount amount = (*site)->amounts[metric];
            PUT_COLUMN(json, metric_names[metric], 2, i ? amount_error(amount) : amount.bytes);
        }
        write_object_end(json);
        json_put_answers(json, *site);
        write_object_end(json);
    }
    write_array_end(json);
}

// By line, from 0: whether the page is to have it.
static bool *lines_to_keep(Profile *profile, Name file, uint32_t count, bool keeps_all) {
    bool *kept = ARENA_ARRAY(&profile->arena, bool, count);
    memset(kept, keeps_all, count);
    VEC_EACH (site, &profile->user_sites) {
        const Frame *frame = (*site)->frame;
        uint32_t first = frame->line - MIN(frame->line, CONTEXT_LINES + 1U);
        for (uint32_t i = first; frame->file == file && i < MIN(count, frame->line + CONTEXT_LINES);
             i++)
            kept[i] = true;
    }
    return kept;
}

// Returns the room that is left.
static uint32_t put_source(JsonWriter *json, Profile *profile, Name file, bool wants_all,
                           uint32_t room) {
    static const char *const states[] = {"unrecorded", "missing", "changed", "found"};
    const SourceFile *source = sources_find(profile, file);
    bool is_whole = wants_all && source->lines.count <= room;
    uint32_t count = room ? source->lines.count : 0;
    const bool *kept = count ? lines_to_keep(profile, file, count, is_whole) : NULL;
    write_object(json, NULL);
    write_string(json, "file", file->text);
    write_string(json, "state", count < source->lines.count ? "left_out" : states[source->state]);
    write_bool(json, "whole", is_whole);
    write_object(json, "lines");
    for (uint32_t i = 0; i < count; i++) {
        if (!kept[i])
            continue;
        char number[16];
        snprintf(number, sizeof number, "%u", i + 1);
        write_string(json, number, source->lines.items[i]);
        room -= room > 0;
    }
    write_object_end(json);
    write_object_end(json);
    return room;
}

// The files of the largest sites come first, in case there is no room for all.
static void put_sources(JsonWriter *json, Profile *profile, const ReportOptions *options) {
    Pairs seen = {0};
    uint32_t room = MAX_SOURCE_LINES;
    write_array(json, "sources");
    VEC_EACH (site, &profile->user_sites) {
        Name file = (*site)->frame->file;
        uint32_t known = seen.count;
        if (pairs_number(&seen, file->id, 0) == known)
            room = put_source(json, profile, file, options->with_sources, room);
    }
    write_array_end(json);
    pairs_free(&seen);
}

static void put_parts(JsonWriter *json, const Process *process) {
    const MemoryPoint *points = process->memory.items;
    write_object(json, "parts");
    PUT_COLUMN(json, "known", process->memory.count, points[i].has_parts);
    for (MemoryPart part = 0; part < PART_COUNT; part++)
        PUT_COLUMN(json, memory_part_names[part], process->memory.count, points[i].parts[part]);
    write_object_end(json);
}

static void put_workers(JsonWriter *json, Profile *profile, const Process *process,
                        Grouping grouping) {
    write_array(json, grouping_names[grouping]);
    VEC_EACH (worker, &process->workers)
        write_string(json, NULL, worker_label(profile, process, worker, grouping)->text);
    write_array_end(json);
}

static void put_heaps(JsonWriter *json, Profile *profile) {
    write_array(json, "heaps");
    VEC_EACH (each, &profile->processes) {
        const Process *process = *each;
        const MemoryPoint *points = process->memory.items;
        uint32_t count = process->memory.count;
        write_object(json, NULL);
        write_integer(json, "start", (int64_t)process->offset);
        write_integer(json, "end", (int64_t)process->end);
        PUT_COLUMN(json, "time", count, process->offset + points[i].time);
        PUT_COLUMN(json, "heap", count, points[i].heap);
        PUT_COLUMN(json, "resident", count, points[i].resident);
        PUT_COLUMN(json, "pause", count, points[i].longest_pause);
        if (process->has_parts)
            put_parts(json, process);
        put_workers(json, profile, process, GROUP_BY_DOMAIN);
        put_workers(json, profile, process, GROUP_BY_THREAD);
        write_object_end(json);
    }
    write_array_end(json);
}

// Whatever the page says that a report says too comes from here.
static void put_words(JsonWriter *json, Profile *profile) {
    NoteVec caveats = advice_caveats(profile);
    write_string(json, "endTitle", words_metric(profile, METRIC_END));
    write_array(json, "caveats");
    VEC_EACH (caveat, &caveats)
        write_string(json, NULL, *caveat);
    write_array_end(json);
}

static void put_run(JsonWriter *json, const char *key, Profile *profile,
                    const ReportOptions *options) {
    Pairs texts = {0};
    StackTree tree = build_stack_tree(profile);
    const Pair *nodes = tree.nodes.items;
    write_object(json, key);
    write_object(json, "overview");
    json_put_overview(json, profile,
                      options->has_metric ? options->metric : findings_lead_metric(profile));
    write_object_end(json);
    write_bool(json, "native", profile->malloc_only);
    write_integer(json, "depthLimit", tree.depth_limit == UINT32_MAX ? 0 : tree.depth_limit);
    write_object(json, "nodes");
    PUT_COLUMN(json, "up", tree.nodes.count, i ? i - nodes[i].first : 0);
    PUT_COLUMN(json, "frame", tree.nodes.count, i ? nodes[i].second : 0);
    write_object_end(json);
    put_frames(json, profile, &texts);
    put_retainers(json, profile, &texts);
    put_samples(json, profile, &tree, &texts);
    put_texts(json, profile, &texts);
    put_user_sites(json, profile);
    put_sources(json, profile, options);
    put_words(json, profile);
    put_heaps(json, profile);
    write_object_end(json);
    pairs_free(&texts);
    pairs_free(&tree.nodes);
    free(tree.node_of);
    free(tree.pending);
}

// The policy makes the browser refuse any request, whatever the script does.
static void begin_page(FILE *out) {
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
            "<link rel=\"icon\" href=\"data:,\">\n<title>Cria</title>\n<style>\n%s</style>\n"
            "</head>\n<body>\n<noscript>This memory profile needs JavaScript.</noscript>\n"
            "<script type=\"application/json\" id=\"data\">",
            viewer_style);
}

static void end_page(FILE *out) {
    fprintf(out, "</script>\n<script type=\"module\">\n%s</script>\n</body>\n</html>\n",
            viewer_script);
}

void report_html(Profile *profile, const ReportOptions *options, FILE *out) {
    JsonWriter json = {.out = out};
    begin_page(out);
    write_object(&json, NULL);
    put_run(&json, "run", profile, options);
    write_object_end(&json);
    end_page(out);
}

// Of the metrics that were asked for, the last with a real change: what is held before what is
// made.
static Metric telling_change(const Diff *diff, const Gate *gate) {
    Metric first = METRIC_COUNT;
    for (Metric metric = METRIC_COUNT; metric-- > 0;) {
        if (gate->metrics[metric] && change_is_real(diff_total(diff, metric)))
            return metric;
        first = gate->metrics[metric] ? metric : first;
    }
    return first == METRIC_COUNT ? METRIC_ALLOCATED : first;
}

void diff_html(Diff *diff, const Gate *gate, const ReportOptions *options, FILE *out) {
    JsonWriter json = {.out = out};
    Gate every_metric = {.metrics = {true, true, true, true}};
    begin_page(out);
    write_object(&json, NULL);
    put_run(&json, "run", diff->after->profile, options);
    put_run(&json, "base", diff->before->profile, options);
    write_object(&json, "diff");
    write_real(&json, "deviations", DIFF_DEVIATIONS, 3);
    write_string(&json, "metric", metric_names[telling_change(diff, gate)]);
    json_put_diff(&json, diff, &every_metric);
    write_object_end(&json);
    write_object_end(&json);
    end_page(out);
}

// JSON may stand in a script element once it has no "<".
static void put_json_text(FILE *out, const char *text) {
    for (; *text; text++)
        if (*text == '<')
            fputs("\\u003c", out);
        else
            fputc(*text, out);
}

void census_html(const char *json, const char *changes, FILE *out) {
    begin_page(out);
    fputs("{\"census\":", out);
    put_json_text(out, json);
    fputs(",\"changes\":", out);
    put_json_text(out, changes ? changes : "null");
    fputc('}', out);
    end_page(out);
}
