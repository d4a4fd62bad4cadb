// The JSON report. Scripts rely on its fields, so they are only ever added to.
#include "profiler/output/json.h"

#include "profiler/analysis/findings.h"
#include "profiler/analysis/memory.h"
#include "profiler/analysis/native.h"
#include "profiler/analysis/scores.h"
#include "profiler/analysis/sources.h"
#include "profiler/output/advice.h"
#include "profiler/output/native.h"
#include "profiler/output/words.h"

enum { TIMELINE_POINTS = 100, SITE_TIMELINE_POINTS = 20, SITE_TIMELINES = 20, MAX_CALLERS = 10 };

static void put_amount(JsonWriter *json, const char *prefix, Amount amount) {
    char key[64];
    snprintf(key, sizeof key, "%s_bytes", prefix);
    write_rounded(json, key, amount.bytes);
    snprintf(key, sizeof key, "%s_error_bytes", prefix);
    write_rounded(json, key, amount_error(amount));
    snprintf(key, sizeof key, "%s_blocks", prefix);
    write_rounded(json, key, amount.blocks);
}

static void put_amounts(JsonWriter *json, const Amount *amounts, bool are_totals) {
    write_integer(json, "samples", (int64_t)amounts[METRIC_ALLOCATED].samples);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        put_amount(json, are_totals && metric == METRIC_PEAK ? "peak_live" : metric_fields[metric],
                   amounts[metric]);
}

static void put_frame(JsonWriter *json, const Frame *frame) {
    write_string(json, "function", frame->function->text);
    write_string(json, "name", frame->name->text);
    write_string(json, "file", frame->file->text);
    write_integer(json, "line", frame->line);
    write_integer(json, "start_char", frame->start_char);
    write_integer(json, "end_char", frame->end_char);
}

static void put_set(JsonWriter *json, const char *key, unsigned set, const char *const *names) {
    write_array(json, key);
    for (; set; set >>= 1, names++)
        if (set & 1)
            write_string(json, NULL, *names);
    write_array_end(json);
}

static void put_path(JsonWriter *json, const char *key, const Retainer *retainer) {
    write_array(json, key);
    for (uint32_t depth = 1; depth <= retainer->depth; depth++) {
        const Retainer *step = retainer;
        while (step->depth > depth)
            step = step->parent;
        write_string(json, NULL, step->name->text);
    }
    write_array_end(json);
}

void json_put_answers(JsonWriter *json, const SiteProfile *site) {
    if (site->type)
        write_string(json, "type", site->type->text);
    if (site->retainer)
        put_path(json, "retained_by", site->retainer);
    write_rounded(json, "most_live_bytes", site->most_live);
    if (site->sample_count) {
        write_real(json, "mean_lifetime_s", site->mean_lifetime, 3);
        write_real(json, "lifetime_score", site->lifetime_score, 3);
    }
    if (site->access.bytes > 0) {
        write_object(json, "access");
        write_integer(json, "reads", (int64_t)site->access.reads);
        write_integer(json, "writes", (int64_t)site->access.writes);
        write_rounded(json, "never_read_bytes", site->access.never_read_bytes);
        write_real(json, "usage_score", site->access.usage, 3);
        write_real(json, "lifetime_score", site->lifetime_score, 3);
        write_real(json, "useful_lifetime_score", site->access.useful_lifetime, 3);
        write_object_end(json);
    }
    put_set(json, "findings", site->findings, finding_names);
    put_set(json, "marks", site->marks, mark_names);
}

static void put_callers(JsonWriter *json, Profile *profile, const SiteProfile *site) {
    GroupVec callers = profile_callers(profile, site, METRIC_ALLOCATED);
    write_array(json, "callers");
    for (uint32_t i = 0; i < callers.count && i < MAX_CALLERS; i++) {
        write_object(json, NULL);
        put_frame(json, callers.items[i].frame);
        write_rounded(json, "allocated_bytes", callers.items[i].amounts[METRIC_ALLOCATED].bytes);
        write_rounded(json, "live_at_end_bytes", callers.items[i].amounts[METRIC_END].bytes);
        write_object_end(json);
    }
    write_array_end(json);
}

static void put_user_details(JsonWriter *json, Profile *profile, const SiteProfile *site) {
    const char *source = sources_line(profile, site->frame);
    if (source)
        write_string(json, "source", source);
    json_put_answers(json, site);
    native_put_verdicts_json(json, profile, site);
    put_callers(json, profile, site);
    if (site->index < SITE_TIMELINES || site->findings) {
        double live[SITE_TIMELINE_POINTS];
        profile_timeline(profile, site, AXIS_TIME, live, COUNT_OF(live));
        write_array(json, "live_bytes_over_time");
        for (size_t i = 0; i < COUNT_OF(live); i++)
            write_rounded(json, NULL, live[i]);
        write_array_end(json);
    }
}

static void put_sites(JsonWriter *json, Profile *profile, bool of_user) {
    write_array(json, of_user ? "user_sites" : "sites");
    VEC_EACH (site, of_user ? &profile->user_sites : &profile->sites) {
        write_object(json, NULL);
        put_frame(json, (*site)->frame);
        put_amounts(json, (*site)->amounts, false);
        if (of_user)
            put_user_details(json, profile, *site);
        else if ((*site)->type)
            write_string(json, "type", (*site)->type->text);
        write_object_end(json);
    }
    write_array_end(json);
}

static void put_groups(JsonWriter *json, Profile *profile, const char *key, Grouping grouping,
                       Metric metric) {
    GroupVec groups = profile_groups(profile, grouping, metric);
    write_array(json, key);
    VEC_EACH (group, &groups) {
        write_object(json, NULL);
        write_string(json, "name", group->label->text);
        put_amounts(json, group->amounts, false);
        write_object_end(json);
    }
    write_array_end(json);
}

static void put_cause(JsonWriter *json, const Finding *finding) {
    write_array(json, "user_sites");
    VEC_EACH (site, &finding->sites)
        write_integer(json, NULL, (*site)->index);
    write_array_end(json);
    if (!finding->structure)
        return;
    put_path(json, "structure", finding->structure);
    write_array(json, "roots");
    VEC_EACH (root, &finding->roots)
        write_string(json, NULL, (*root)->name->text);
    write_array_end(json);
    if (finding->retained_bytes > 0)
        write_rounded(json, "retained_bytes", finding->retained_bytes);
}

static void put_findings(JsonWriter *json, Profile *profile) {
    write_array(json, "findings");
    VEC_EACH (finding, &profile->findings) {
        FindingWords words = advice_for_finding(profile, finding);
        write_object(json, NULL);
        write_string(json, "kind", finding_names[finding->kind]);
        put_frame(json, finding->site->frame);
        write_integer(json, "user_site", finding->site->index);
        put_cause(json, finding);
        write_rounded(json, "bytes", finding->bytes);
        write_string(json, "metric", metric_names[finding->metric]);
        write_string(json, "evidence", words.evidence);
        write_string(json, "advice", words.advice);
        write_object_end(json);
    }
    write_array_end(json);
}

static void put_heap(JsonWriter *json, const Process *process) {
    if (process->most_heap_bytes + process->most_resident_bytes == 0)
        return;
    write_integer(json, "most_heap_bytes", (int64_t)process->most_heap_bytes);
    write_integer(json, "most_resident_bytes", (int64_t)process->most_resident_bytes);
    const TraceHeap *last = &process->last_heap;
    if (last->allocated_words == 0)
        return;
    write_object(json, "gc");
    write_integer(json, "allocated_words", (int64_t)last->allocated_words);
    write_integer(json, "promoted_words", (int64_t)last->promoted_words);
    write_integer(json, "minor_collections", (int64_t)last->minor_collections);
    write_integer(json, "major_collections", (int64_t)last->major_collections);
    write_object_end(json);
}

static void put_memory(JsonWriter *json, const MemoryPoint *memory) {
    if (!memory->has_parts)
        return;
    write_object(json, "memory");
    write_rounded(json, "resident_bytes", memory->resident);
    for (MemoryPart part = 0; part < PART_COUNT; part++) {
        char key[64];
        snprintf(key, sizeof key, "%s_bytes", memory_part_names[part]);
        write_rounded(json, key, memory->parts[part]);
    }
    write_object_end(json);
}

static void put_collector(JsonWriter *json, Profile *profile) {
    enum { MOST_PROMOTERS = 5 };
    TraceCollector collector = memory_collector(profile);
    if (collector.cpu_time == 0)
        return;
    double spent = (double)(collector.minor_time + collector.major_time);
    write_object(json, "collector");
    write_real(json, "minor_s", (double)collector.minor_time / 1e6, 8);
    write_real(json, "major_s", (double)collector.major_time / 1e6, 8);
    write_real(json, "cpu_s", (double)collector.cpu_time / 1e6, 8);
    write_real(json, "share", MIN(spent / (double)collector.cpu_time, 1), 3);
    write_real(json, "longest_pause_s", (double)collector.longest_pause / 1e6, 8);
    write_integer(json, "space_overhead", (int64_t)collector.space_overhead);
    SiteVec promoters = profile_ranking(profile, METRIC_PROMOTED);
    write_array(json, "promoting_sites");
    for (uint32_t i = 0; i < promoters.count && i < MOST_PROMOTERS; i++)
        write_integer(json, NULL, promoters.items[i]->index);
    write_array_end(json);
    write_object_end(json);
}

static void put_ending(JsonWriter *json, const Process *process) {
    static const char *const reasons[] = {"exit", "signal", "exec", "request", "rotation", "limit"};
    TraceEnding ending = process->ending;
    bool is_known = process->status.from_cria && !process->is_dump &&
                    (!process->status.truncated || ending.reason == ENDING_LIMIT);
    if (is_known && ending.reason < COUNT_OF(reasons))
        write_string(json, "ended_by", reasons[ending.reason]);
    if (ending.reason == ENDING_SIGNAL)
        write_integer(json, "signal", (int64_t)ending.signal);
    write_integer(json, "files", process->files);
    write_integer(json, "untraced_children", process->unseen_children);
}

static void put_process(JsonWriter *json, Profile *profile, const Process *process) {
    const TraceInfo *info = &process->status.info;
    write_object(json, NULL);
    write_string(json, "trace", process->path);
    write_string(json, "executable", info->executable);
    if (*info->command)
        write_string(json, "command", info->command);
    if (*info->context)
        write_string(json, "context", info->context);
    write_string(json, "host", info->host);
    write_integer(json, "pid", (int64_t)info->pid);
    if (info->parent_pid)
        write_integer(json, "parent_pid", (int64_t)info->parent_pid);
    write_integer(json, "threads", MAX(process->threads, 1U));
    write_real(json, "sampling_rate", info->rate, 15);
    write_integer(json, "word_size", info->word_bits);
    write_real(json, "start_time_s", (double)info->start_time / 1e6, 16);
    write_real(json, "duration_s", (double)process->duration / 1e6, 12);
    write_real(json, "peak_time_s", (double)process->peak_time / 1e6, 12);
    write_bool(json, "truncated", process->status.truncated);
    put_ending(json, process);
    put_amounts(json, process->total, true);
    put_heap(json, process);
    native_put_resident_json(json, profile, process);
    write_object_end(json);
}

// The rate and the word size are left out if the traces disagree on them.
static void put_sampling(JsonWriter *json, const Profile *profile) {
    const TraceInfo *first = &profile->processes.items[0]->status.info;
    bool one_rate = true;
    bool one_size = true;
    uint64_t events[3] = {0};
    VEC_EACH (process, &profile->processes) {
        one_rate &= (*process)->status.info.rate == first->rate;
        one_size &= (*process)->status.info.word_bits == first->word_bits;
        events[0] += (*process)->allocs;
        events[1] += (*process)->promotes;
        events[2] += (*process)->collects;
    }
    if (one_rate)
        write_real(json, "sampling_rate", first->rate, 15);
    if (one_size)
        write_integer(json, "word_size", first->word_bits);
    write_real(json, "duration_s", (double)profile->duration / 1e6, 12);
    write_bool(json, "truncated", profile->truncated);
    write_object(json, "events");
    write_integer(json, "alloc", (int64_t)events[0]);
    write_integer(json, "promote", (int64_t)events[1]);
    write_integer(json, "collect", (int64_t)events[2]);
    write_object_end(json);
}

static void put_scores(JsonWriter *json, const Profile *profile) {
    static const char *const names[SCORE_COUNT] = {"usage", "lifetime", "useful_lifetime"};
    write_object(json, "scores");
    for (Score kind = 0; kind < SCORE_COUNT; kind++) {
        ProgramScore score = scores_of_program(profile, kind);
        if (score.sites == 0)
            continue;
        write_object(json, names[kind]);
        write_real(json, "geometric_mean", score.geometric_mean, 3);
        write_real(json, "variance", score.variance, 3);
        write_object_end(json);
    }
    write_object_end(json);
}

void json_put_overview(JsonWriter *json, Profile *profile, Metric metric) {
    write_integer(json, "format_version", REPORT_FORMAT_VERSION);
    write_string(json, "headline", advice_headline(profile, metric));
    write_string(json, "metric", metric_names[metric]);
    put_sampling(json, profile);
    put_amounts(json, profile->total, true);
    if (profile->from_malloc[METRIC_ALLOCATED].samples) {
        write_object(json, "malloc");
        put_amounts(json, profile->from_malloc, false);
        write_object_end(json);
    }
    native_put_resident_json(json, profile, NULL);
    native_put_verdicts_json(json, profile, NULL);
    write_bool(json, "live_at_end_includes_garbage", !profile->end_is_exact);
    write_bool(json, "peak_includes_garbage", !profile->tells_garbage);
    if (profile->tells_garbage)
        put_amount(json, "garbage_at_peak", profile->garbage_at_peak);
    put_memory(json, &profile->memory);
    put_collector(json, profile);
    if (profile_blind_spot(profile))
        write_string(json, "partial", profile_blind_spot(profile));
    if (words_selection(profile))
        write_string(json, "selection", words_selection(profile));
    write_bool(json, "thinned", profile->thinned);
    NoteVec notes = advice_notes(profile, metric);
    write_array(json, "notes");
    VEC_EACH (note, &notes)
        write_string(json, NULL, *note);
    write_array_end(json);
    put_findings(json, profile);
    put_scores(json, profile);
    write_array(json, "processes");
    VEC_EACH (process, &profile->processes)
        put_process(json, profile, *process);
    write_array_end(json);
}

static void put_timeline(JsonWriter *json, const Profile *profile) {
    double live[TIMELINE_POINTS];
    profile_timeline(profile, NULL, AXIS_TIME, live, COUNT_OF(live));
    write_array(json, "timeline");
    for (size_t i = 0; i < COUNT_OF(live); i++) {
        write_object(json, NULL);
        write_real(json, "time_s", (double)(profile->duration * (i + 1)) / TIMELINE_POINTS / 1e6,
                   8);
        write_rounded(json, "live_bytes", live[i]);
        write_object_end(json);
    }
    write_array_end(json);
}

void report_json(Profile *profile, const ReportOptions *options, FILE *out) {
    JsonWriter json = {.out = out, .line_depth = 2};
    Metric metric = options->has_metric ? options->metric : findings_lead_metric(profile);
    write_object(&json, NULL);
    json_put_overview(&json, profile, metric);
    put_sites(&json, profile, true);
    put_sites(&json, profile, false);
    if (profile->has_types)
        put_groups(&json, profile, "types", GROUP_BY_TYPE, METRIC_ALLOCATED);
    if (profile->has_retainers)
        put_groups(&json, profile, "retainers", GROUP_BY_RETAINER, METRIC_END);
    if (profile_has_domains(profile))
        put_groups(&json, profile, "domains", GROUP_BY_DOMAIN, METRIC_ALLOCATED);
    if (options->has_grouping)
        put_groups(&json, profile, "groups", options->grouping, metric);
    put_timeline(&json, profile);
    write_object_end(&json);
}
