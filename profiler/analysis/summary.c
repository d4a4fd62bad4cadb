#include "profiler/analysis/summary.h"

#include "common/abi/public_name.h"
#include "profiler/analysis/files.h"

#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>

static const char *process_blind_spot(const Process *process) {
    bool saw_the_window = process->duration < process->read.time;
    if (process->ending.reason == ENDING_LIMIT && !saw_the_window)
        return "was ended by CRIA_TRACE_LIMIT";
    if (process->status.truncated && !saw_the_window)
        return "is truncated";
    if (process->missing_files || (process->ending.reason == ENDING_ROTATION && !saw_the_window))
        return "lacks some of its rotated files";
    if (process->was_attached)
        return "began when the program was already running";
    if (process->is_dump)
        return "is a dump";
    if (process->status.info.flags & TRACE_OWN_ALLOCATOR)
        return "is of a program with its own allocator";
    if (process_left_work_to_children(process))
        return "misses the child processes that did the work";
    return NULL;
}

const char *profile_blind_spot(const Profile *profile) {
    VEC_EACH (process, &profile->processes)
        if (process_blind_spot(*process))
            return process_blind_spot(*process);
    return NULL;
}

static void add_site(Summary *summary, SummarySite site) {
    Arena *arena = &summary->profile->arena;
    site.name = public_name(arena_string(arena, site.function, strlen(site.function)));
    VEC_PUSH(arena, &summary->sites, site);
}

static void summarise_profile(Summary *summary) {
    Profile *profile = summary->profile;
    profile_finish(profile);
    memcpy(summary->total, profile->total, sizeof summary->total);
    summary->truncated = profile->truncated;
    summary->end_is_exact = profile->end_is_exact;
    summary->peak_has_garbage = !profile->tells_garbage;
    summary->blind_spot = profile_blind_spot(profile);
    VEC_EACH (process, &profile->processes)
        summary->has_unseen_children |= (*process)->unseen_children > 0;
    VEC_EACH (each, &profile->user_sites) {
        const Frame *frame = (*each)->frame;
        SummarySite site = {
            frame->function->text, frame->file->text, (*each)->type ? (*each)->type->text : "",
            frame->line,           frame->start_char, frame->end_char};
        memcpy(site.amounts, (*each)->amounts, sizeof site.amounts);
        add_site(summary, site);
    }
}

static double saved_number(const json_t *object, const char *field) {
    return MAX(json_number_value(json_object_get(object, field)), 0);
}

static uint32_t saved_position(const json_t *object, const char *field) {
    return (uint32_t)MIN(saved_number(object, field), UINT32_MAX);
}

static const char *saved_text(Profile *profile, const json_t *object, const char *field) {
    const char *text = json_string_value(json_object_get(object, field));
    return name_of(&profile->names, text ? text : "")->text;
}

// A report that was trimmed to its byte counts still has a rate to take the error from.
static Amount saved_amount(const json_t *object, const char *prefix, double sample_bytes) {
    char field[64];
    snprintf(field, sizeof field, "%s_bytes", prefix);
    Amount amount = {.bytes = saved_number(object, field)};
    snprintf(field, sizeof field, "%s_error_bytes", prefix);
    amount.variance = json_object_get(object, field) ? pow(saved_number(object, field) / 2, 2)
                                                     : amount.bytes * sample_bytes;
    return amount;
}

// In version 1, only a program without a collector has a peak without garbage.
static void read_caveats(Summary *summary, const json_t *report) {
    const json_t *garbage = json_object_get(report, "peak_includes_garbage");
    const json_t *processes = json_object_get(report, "processes");
    summary->truncated = json_is_true(json_object_get(report, "truncated"));
    summary->end_is_exact = json_is_false(json_object_get(report, "live_at_end_includes_garbage"));
    summary->peak_has_garbage = garbage ? json_is_true(garbage) : !summary->end_is_exact;
    for (size_t i = 0; i < json_array_size(processes); i++) {
        const json_t *process = json_array_get(processes, i);
        summary->peak_has_garbage |= !garbage && json_object_get(process, "gc");
        summary->has_unseen_children |= saved_number(process, "untraced_children") > 0;
    }
    const char *blind_spot = saved_text(summary->profile, report, "partial");
    summary->blind_spot = *blind_spot ? blind_spot : summary->truncated ? "is truncated" : NULL;
}

static const char *summarise_report(Summary *summary, const json_t *report) {
    Profile *profile = summary->profile;
    const json_t *sites = json_object_get(report, "user_sites");
    if (!json_is_array(sites) || !json_is_number(json_object_get(report, "allocated_bytes")))
        return "this JSON is not a report of Cria's: it lacks user_sites or allocated_bytes";
    if (saved_number(report, "format_version") > REPORT_FORMAT_VERSION)
        return "this report is from a later release of Cria";
    double rate = saved_number(report, "sampling_rate");
    double sample_bytes = rate > 0 ? saved_number(report, "word_size") / 8 / rate : 0;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        summary->total[metric] = saved_amount(
            report, metric == METRIC_PEAK ? "peak_live" : metric_fields[metric], sample_bytes);
    read_caveats(summary, report);
    for (size_t i = 0; i < json_array_size(sites); i++) {
        const json_t *saved = json_array_get(sites, i);
        SummarySite site = {
            saved_text(profile, saved, "function"), saved_text(profile, saved, "file"),
            saved_text(profile, saved, "type"),     saved_position(saved, "line"),
            saved_position(saved, "start_char"),    saved_position(saved, "end_char")};
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            site.amounts[metric] = saved_amount(saved, metric_fields[metric], sample_bytes);
        add_site(summary, site);
    }
    return NULL;
}

static size_t read_for_jansson(void *bytes, size_t length, void *input) {
    return input_read(input, bytes, length);
}

static const char *load_report(Summary *summary, Input *input) {
    Arena *arena = &summary->profile->arena;
    const ProfileOptions *options = summary->profile->options;
    if (options_select(options) || options->hide.count || options->show.count)
        return arena_printf(arena, "%s: a saved report cannot be filtered; give its trace instead",
                            summary->path);
    json_error_t error;
    json_t *report = json_load_callback(read_for_jansson, input, JSON_DECODE_INT_AS_REAL, &error);
    if (!report)
        return arena_printf(arena, "%s: at line %d: the JSON is damaged: %s", summary->path,
                            error.line, error.text);
    const char *cause = summarise_report(summary, report);
    json_decref(report);
    return cause ? arena_printf(arena, "%s: %s", summary->path, cause) : NULL;
}

static int first_byte(Input *input) {
    uint8_t mark[3];
    if (input_peek(input) == 0xEF) // an editor's byte order mark
        input_read(input, mark, sizeof mark);
    return input_peek(input);
}

const char *summary_load(Summary *summary, const char *path, ProfileOptions *options) {
    *summary = (Summary){.path = path, .profile = profile_new(options)};
    Input *input = input_open(path, options->show_progress);
    if (!input)
        return arena_printf(&summary->profile->arena, "cannot read %s: %s", path, strerror(errno));
    int first = first_byte(input);
    bool is_report = first == '{';
    const char *error =
        is_report ? load_report(summary, input)
        : first >= ' ' && first <= '~' && !isdigit(first)
            ? arena_printf(&summary->profile->arena,
                           "%s: this is neither a trace nor a report saved as JSON", path)
            : profile_add_input(summary->profile, input, path);
    input_close(input);
    if (!is_report && !error)
        summarise_profile(summary);
    return error;
}
