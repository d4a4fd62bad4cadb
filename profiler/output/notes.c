// What is missing from a report or doubtful in it, and how to mend that.
#include "profiler/analysis/dump.h"
#include "profiler/analysis/queries.h"
#include "profiler/analysis/sources.h"
#include "profiler/output/advice.h"
#include "profiler/output/native.h"
#include "profiler/output/words.h"

#include <inttypes.h>
#include <math.h>

enum { ENOUGH_SAMPLES = 100 };

static void add_note(Profile *profile, NoteVec *notes, const char *note) {
    VEC_EACH (known, notes)
        if (note && strcmp(*known, note) == 0)
            return;
    if (note)
        VEC_PUSH(&profile->arena, notes, note);
}

// Caveats

static const char *note_on_ending(const Process *process) {
    if (process->ending.reason == ENDING_LIMIT)
        return "The trace is truncated: it reached CRIA_TRACE_LIMIT, and the program ran on. To "
               "keep "
               "the end of a run, rotate: CRIA_TRACE_LIMIT=SIZE,FILES.";
    if (process->status.truncated)
        return "The trace is truncated: the program was killed, is still running, or its file was "
               "cut. This is what came before the cut.";
    if (process->ending.reason == ENDING_ROTATION)
        return "The run goes on in a newer file. Name all its files together to see it whole.";
    return NULL;
}

static const char *note_on_start(Profile *profile, const Process *process) {
    if (process->missing_files)
        return arena_printf(&profile->arena,
                            "%" PRIu64
                            " earlier file%s of this run %s not read. What was allocated "
                            "then counts only where it was still live.",
                            process->missing_files, process->missing_files > 1 ? "s" : "",
                            process->missing_files > 1 ? "were" : "was");
    if (process->was_attached)
        return "The trace began while the program ran. What was there already has types and "
               "holders, but no lines; 'cria heap' counts it exactly.";
    if (process->is_dump && profile->options->dump_rate == 0)
        return arena_printf(&profile->arena,
                            "A dump does not say its sampling rate, so %s is assumed. If it was "
                            "another, every size is off by that factor: give it with --dump-rate.",
                            words_rate(&profile->arena, DUMP_USUAL_RATE));
    return NULL;
}

static const char *note_on_children(Profile *profile) {
    uint64_t unseen = 0;
    uint64_t followed = 0;
    VEC_EACH (process, &profile->processes) {
        unseen += (*process)->unseen_children;
        followed += (*process)->followed_children;
    }
    if (unseen)
        return arena_printf(&profile->arena,
                            "%" PRIu64 " child process%s not traced. To follow children, use 'cria "
                            "profile --follow', or put %%p in the name that MEMTRACE gives.",
                            unseen, unseen > 1 ? "es were" : " was");
    return followed && profile->processes.count == 1
               ? "Its child processes wrote traces of their own: name them together with this one."
               : NULL;
}

static const char *note_on_allocators(Profile *profile) {
    const char *names = "";
    VEC_EACH (process, &profile->processes) {
        const TraceInfo *info = &(*process)->status.info;
        const char *name = arena_printf(&profile->arena, ", %s", basename(info->executable));
        if (info->flags & TRACE_OWN_ALLOCATOR && !strstr(names, name))
            names = arena_printf(&profile->arena, "%s%s", names, name);
    }
    if (!*names)
        return NULL;
    return arena_printf(
        &profile->arena,
        "Not seen, for having its own allocator in place of the system's malloc: %s.",
        names + strlen(", "));
}

NoteVec advice_caveats(Profile *profile) {
    NoteVec notes = {0};
    uint64_t skipped = 0;
    VEC_EACH (process, &profile->processes) {
        add_note(profile, &notes, note_on_ending(*process));
        skipped += (*process)->status.skipped_packets;
    }
    VEC_EACH (process, &profile->processes)
        add_note(profile, &notes, note_on_start(profile, *process));
    if (skipped)
        add_note(profile, &notes,
                 arena_printf(
                     &profile->arena,
                     "Packets from another process or out of sequence were skipped: %" PRIu64 ".",
                     skipped));
    add_note(profile, &notes, note_on_children(profile));
    add_note(profile, &notes, note_on_allocators(profile));
    return notes;
}

// Hints

static const char *note_on_samples(Profile *profile, Metric metric) {
    Arena *arena = &profile->arena;
    const ProfileOptions *options = profile->options;
    uint64_t samples = profile->total[metric].samples;
    uint64_t all_samples = 0;
    double rate = 1;
    VEC_EACH (process, &profile->processes) {
        all_samples += (*process)->clock;
        rate = MIN(rate, (*process)->status.info.rate);
    }
    if (profile->is_dump || process_left_work_to_children(profile->processes.items[0]))
        return NULL;
    if (!profile->user_sites.count && (all_samples || options->to > 0))
        return options->focus.count ? "No sample is in the focus and the time window."
                                    : "No sample is in the time window.";
    if (samples >= ENOUGH_SAMPLES || rate >= 1)
        return all_samples || samples ? NULL : "The program allocated nothing while it was traced.";
    double better = pow(10, ceil(log10(rate * GOOD_SAMPLES / (double)MAX(samples, 1U))));
    const char *suggestion = words_rate(arena, MIN(better, 1));
    const char *cause =
        samples ? arena_printf(arena, "The bytes %s rest on only %" PRIu64 " sample%s.",
                               words_metric(profile, metric), samples, samples == 1 ? "" : "s")
                : arena_printf(arena, "Probably under %s was %s.",
                               words_size(arena, 3 * profile->processes.items[0]->sample_bytes),
                               words_metric(profile, metric));
    if (profile->malloc_only && !all_samples)
        cause = arena_printf(arena, "%s A program with an allocator of its own never calls malloc.",
                             cause);
    return arena_printf(arena, "%s For more, raise the rate: --rate %s, or MEMTRACE_RATE=%s.",
                        cause, suggestion, suggestion);
}

static const char *note_on_source(Profile *profile, Metric metric) {
    SiteVec ranking = profile_ranking(profile, metric);
    if (ranking.count == 0)
        return NULL;
    const Finding *finding = advice_lead_finding(profile, metric);
    Name file = (finding ? finding->site : ranking.items[0])->frame->file;
    SourceState state = sources_find(profile, file)->state;
    if (state != SOURCE_CHANGED && state != SOURCE_MISSING)
        return NULL;
    return arena_printf(&profile->arena, "%s %s, so it is not quoted.", file->text,
                        state == SOURCE_CHANGED ? "has changed since the program was built"
                                                : "is no longer where the program was built");
}

static const char *note_on_missing_data(const Profile *profile) {
    bool from_cria = false;
    VEC_EACH (process, &profile->processes)
        from_cria |= (*process)->status.from_cria;
    if (profile->malloc_only || profile->is_dump || !profile->total[METRIC_ALLOCATED].samples)
        return NULL;
    if (!from_cria)
        return "Types, holders, reads and source lines are missing: only Cria's tracer records "
               "them.";
    return profile->tracks_access ? NULL : "Reads were not tracked: build with --track-access.";
}

// A function that many places call to allocate says less than they do.
static const char *note_on_wrapper(Profile *profile, Metric metric) {
    SiteVec ranking = profile_ranking(profile, metric);
    if (ranking.count == 0 || profile->is_other_ocaml || profile->is_dump)
        return NULL;
    const SiteProfile *site = ranking.items[0];
    double bytes = site->amounts[metric].bytes;
    GroupVec callers = profile_callers(profile, site, metric);
    uint32_t count = 0;
    uint32_t from_other_files = 0;
    VEC_EACH (caller, &callers) {
        bool is_large = caller->amounts[metric].bytes >= bytes / 20;
        count += is_large;
        from_other_files += is_large && caller->frame->file != site->frame->file;
    }
    if (bytes < profile->total[metric].bytes / 2 || (count < 3 && from_other_files < 2))
        return NULL;
    const char *name = words_fit(&profile->arena, site->frame->name->text, 80);
    return arena_printf(&profile->arena,
                        "%s allocates for %" PRIu32
                        " callers. If it is only a wrapper, --hide '%s' "
                        "blames them instead.",
                        name, count, name);
}

NoteVec advice_notes(Profile *profile, Metric metric) {
    NoteVec notes = advice_caveats(profile);
    const char *overhead = profile->malloc_only ? NULL : advice_overhead(profile).sentence;
    if (overhead && strcmp(overhead, advice_headline(profile, metric)) != 0)
        add_note(profile, &notes, overhead);
    add_note(profile, &notes, note_on_samples(profile, metric));
    add_note(profile, &notes, note_on_wrapper(profile, metric));
    add_note(profile, &notes, note_on_source(profile, metric));
    add_note(profile, &notes, note_on_missing_data(profile));
    native_add_notes(profile, &notes);
    return notes;
}
