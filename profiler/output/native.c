#include "profiler/output/native.h"

#include "common/base/buffer.h"
#include "profiler/analysis/native.h"
#include "profiler/analysis/queries.h"
#include "profiler/output/words.h"

enum { LEAST_PART = 100, LEAST_UNEXPLAINED = 4 * 1000 * 1000, MOST_TRACE_NOTES = 5 };

// The text names a cause of a twentieth of the resident size, and JSON one of a thousandth.
enum { MOST_CAUSES = 3, LEAST_CAUSE = 2 * 1000 * 1000, CAUSE_IN_TEXT = 20, CAUSE_IN_JSON = 1000 };

static const struct {
    const char *words, *field;
} parts[RESIDENT_PARTS] = {
    [RESIDENT_BLOCKS] = {"in live blocks", "blocks_bytes"},
    [RESIDENT_SPARE] = {"spare in the allocator", "allocator_spare_bytes"},
    [RESIDENT_MAPPINGS] = {"in anonymous mappings", "mappings_bytes"},
    [RESIDENT_STATIC] = {"of static data", "static_bytes"},
    [RESIDENT_STACKS] = {"of stacks", "stacks_bytes"},
    [RESIDENT_UNEXPLAINED] = {"unexplained", "unexplained_bytes"},
    [RESIDENT_SHARED] = {"shared", "shared_bytes"},
    [RESIDENT_FILES] = {"of code and mapped files", "files_bytes"},
    [RESIDENT_PROFILER] = {"for the profiler", "profiler_bytes"},
};

static const char *describe_cause(Profile *profile, const ResidentCause *cause) {
    Arena *arena = &profile->arena;
    const Frame *frame = cause->frame;
    const char *place = frame ? words_fit(arena, frame->name->text, 60) : "an unknown call";
    if (frame && frame->line)
        place = arena_printf(arena, "%s %s", frame_position(profile, frame, true)->text, place);
    switch (cause->kind) {
    case CAUSE_BLOCKS:
        return arena_printf(arena, "spare where %s had blocks", place);
    case CAUSE_ARENA:
        return arena_printf(arena, "spare in what the allocator mapped for %s", place);
    case CAUSE_THREADS:
        return arena_printf(arena, "the stacks of threads that %s started", place);
    case CAUSE_MODULE:
        return frame ? arena_printf(arena, "the static data of %s, which %s loaded",
                                    cause->module->text, place)
                     : arena_printf(arena, "the static data of %s", cause->module->text);
    case CAUSE_KINDS:
        break;
    }
    UNREACHABLE();
}

static void put_causes(Report *report, uint64_t total) {
    CauseVec causes = native_causes(report->profile, NULL);
    for (uint32_t i = 0; i < MIN(causes.count, (uint32_t)MOST_CAUSES); i++) {
        const ResidentCause *cause = causes.items[i];
        if (cause->bytes < MAX((double)total / CAUSE_IN_TEXT, LEAST_CAUSE))
            return;
        page_wrap(&report->page, INK_PLAIN, LABEL_COLUMN,
                  arena_printf(report->arena, "%s is %s.", words_size(report->arena, cause->bytes),
                               describe_cause(report->profile, cause)));
    }
}

static void put_resident(Report *report) {
    TraceResident resident = native_resident(report->profile);
    uint64_t total = resident_total(&resident);
    if (total == 0)
        return;
    Buffer line = {0};
    const char *separator = "";
    buffer_printf(&line, "Of %s resident:", words_size(report->arena, (double)total));
    for (ResidentPart part = 0; part < RESIDENT_PARTS; part++) {
        if (resident.bytes[part] <= total / LEAST_PART)
            continue;
        buffer_printf(&line, "%s %s %s", separator,
                      words_size(report->arena, (double)resident.bytes[part]), parts[part].words);
        separator = ",";
    }
    buffer_add_text(&line, ".");
    page_wrap(&report->page, INK_PLAIN, 0, buffer_finish(&line, report->arena));
    put_causes(report, total);
}

static void put_verdicts(Report *report) {
    Arena *arena = report->arena;
    Verdicts verdicts = native_verdicts(report->profile, NULL);
    if (verdicts.lost.samples + verdicts.reachable.samples == 0)
        return;
    page_wrap(
        &report->page, INK_PLAIN, 0,
        arena_printf(arena, "Of the blocks left at exit: %s lost, %s still reachable.",
                     verdicts.lost.samples ? words_bytes(arena, verdicts.lost) : "none",
                     verdicts.reachable.samples ? words_bytes(arena, verdicts.reachable) : "none"));
}

void native_put_totals(Report *report) {
    put_resident(report);
    put_verdicts(report);
}

static const char *note_on_lost(Profile *profile) {
    const SiteProfile *worst = NULL;
    Amount most = {0};
    VEC_EACH (site, &profile->user_sites) {
        Amount lost = native_verdicts(profile, *site).lost;
        if (lost.bytes > most.bytes) {
            worst = *site;
            most = lost;
        }
    }
    if (!worst)
        return NULL;
    Arena *arena = &profile->arena;
    return arena_printf(arena, "Loses most: %s %s, %s that nothing points to at exit.",
                        frame_position(profile, worst->frame, true)->text,
                        words_fit(arena, worst->frame->function->text, 60),
                        words_bytes(arena, most));
}

static const char *note_on_resident(Profile *profile) {
    Arena *arena = &profile->arena;
    TraceResident resident = native_resident(profile);
    uint64_t least = MAX(resident_total(&resident) / 5, (uint64_t)LEAST_UNEXPLAINED);
    uint64_t unexplained = resident.bytes[RESIDENT_UNEXPLAINED];
    uint64_t spare = resident.bytes[RESIDENT_SPARE];
    if (unexplained >= least)
        return arena_printf(arena,
                            "%s of the resident memory has no stack: it was mapped by a direct "
                            "system call or before tracing began, or inherited through fork.",
                            words_size(arena, (double)unexplained));
    if (spare >= least && spare > resident.bytes[RESIDENT_BLOCKS])
        return arena_printf(arena,
                            "The allocator kept %s resident beyond the live blocks: headers of "
                            "small blocks, or freed memory that it has not given back.",
                            words_size(arena, (double)spare));
    return NULL;
}

void native_add_notes(Profile *profile, NoteVec *notes) {
    uint32_t count = profile->trace_notes.count;
    for (uint32_t i = 0; i < MIN(count, (uint32_t)MOST_TRACE_NOTES); i++)
        VEC_PUSH(&profile->arena, notes, profile->trace_notes.items[i]->text);
    if (count > MOST_TRACE_NOTES)
        VEC_PUSH(&profile->arena, notes,
                 arena_printf(&profile->arena,
                              "The traces have %u more such notes: report on them one at a time.",
                              count - MOST_TRACE_NOTES));
    const char *candidates[] = {note_on_lost(profile), note_on_resident(profile)};
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i])
            VEC_PUSH(&profile->arena, notes, candidates[i]);
}

const char *native_advice_on_growth(Profile *profile, const SiteProfile *site) {
    if (name_is(site->type, TRACE_FILE_MAPPING_TYPE))
        return "These are pages of a file, which the kernel can drop unless they were written. "
               "Unmap what is done with.";
    if (type_is_mapping(site->type))
        return "Unmap what is done with, or bound the pool that these mappings feed.";
    Verdicts verdicts = native_verdicts(profile, site);
    double judged = verdicts.lost.bytes + verdicts.reachable.bytes;
    if (verdicts.lost.bytes > judged / 10)
        return arena_printf(
            &profile->arena,
            "Nothing points to %s of it any more: free each block before its last pointer goes.",
            words_share(&profile->arena, verdicts.lost.bytes, judged));
    if (site->retainer && site->retainer->root->kind == TRACE_STEP_GLOBAL)
        return arena_printf(&profile->arena,
                            "%s still holds them: bound it, or free its old entries.",
                            site->retainer->root->name->text);
    return "Free these blocks when they are done with, or bound whatever collects them.";
}

static void put_position(JsonWriter *json, const Frame *frame) {
    write_string(json, "function", frame->function->text);
    write_string(json, "file", frame->file->text);
    write_integer(json, "line", frame->line);
}

static void put_stack(JsonWriter *json, const Place *const *places, uint32_t depth) {
    write_array(json, "stack");
    for (uint32_t i = depth; i-- > 0;) {
        for (uint32_t k = places[i]->count; k-- > 0;) {
            write_object(json, NULL);
            put_position(json, places[i]->frames[k]);
            write_object_end(json);
        }
    }
    write_array_end(json);
}

static void put_cause(JsonWriter *json, const ResidentCause *cause) {
    static const char *const kinds[CAUSE_KINDS] = {[CAUSE_BLOCKS] = "blocks",
                                                   [CAUSE_ARENA] = "arena",
                                                   [CAUSE_THREADS] = "threads",
                                                   [CAUSE_MODULE] = "module"};
    write_object(json, NULL);
    write_string(json, "kind", kinds[cause->kind]);
    write_rounded(json, "bytes", cause->bytes);
    write_integer(json, "pid", (int64_t)cause->process->status.info.pid);
    if (cause->kind == CAUSE_MODULE)
        write_string(json, "module", cause->module->text);
    if (cause->frame) {
        put_position(json, cause->frame);
        put_stack(json, cause->largest.places, cause->largest.depth);
    }
    write_object_end(json);
}

static void put_anonymous(JsonWriter *json, const TraceResident *resident, CauseVec causes) {
    const uint64_t *bytes = resident->bytes;
    double with_stacks = (double)(bytes[RESIDENT_BLOCKS] + bytes[RESIDENT_MAPPINGS]);
    VEC_EACH (cause, &causes)
        with_stacks += (*cause)->frame ? (*cause)->bytes : 0;
    write_object(json, "anonymous");
    write_integer(
        json, "bytes",
        (int64_t)(resident_total(resident) - bytes[RESIDENT_SHARED] - bytes[RESIDENT_FILES]));
    write_rounded(json, "with_stacks_bytes", with_stacks);
    write_object_end(json);
}

void native_put_resident_json(JsonWriter *json, Profile *profile, const Process *process) {
    TraceResident resident = process ? process->resident : native_resident(profile);
    uint64_t total = resident_total(&resident);
    if (total == 0)
        return;
    write_object(json, "resident");
    write_integer(json, "bytes", (int64_t)total);
    for (ResidentPart part = 0; part < RESIDENT_PARTS; part++)
        write_integer(json, parts[part].field, (int64_t)resident.bytes[part]);
    CauseVec causes = native_causes(profile, process);
    put_anonymous(json, &resident, causes);
    if (!process) {
        write_array(json, "causes");
        VEC_EACH (cause, &causes)
            if ((*cause)->bytes >= (double)total / CAUSE_IN_JSON)
                put_cause(json, *cause);
        write_array_end(json);
    }
    write_object_end(json);
}

void native_put_verdicts_json(JsonWriter *json, const Profile *profile, const SiteProfile *site) {
    Verdicts verdicts = native_verdicts(profile, site);
    if (verdicts.lost.samples + verdicts.reachable.samples == 0)
        return;
    write_rounded(json, "lost_bytes", verdicts.lost.bytes);
    write_rounded(json, "lost_error_bytes", amount_error(verdicts.lost));
    write_rounded(json, "reachable_at_exit_bytes", verdicts.reachable.bytes);
}
