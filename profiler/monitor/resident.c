#include "profiler/monitor/resident.h"

#include "profiler/analysis/native.h"
#include "profiler/monitor/session.h"

#include <string.h>
#include <time.h>

enum {
    LEAST_CHANGE = 100, // a hundredth of the resident size is worth noting
    LARGE_CHANGE = 25,
    // A survey is followed by a rest so many times as long.
    REST = 60,
    SHORT_REST = 15,
    LARGE_CALL = 4 << 20,
};

static bool differs(uint64_t now, uint64_t before, uint64_t fraction) {
    return MAX(now, before) - MIN(now, before) > before / fraction;
}

// The size

static void write_size(Session *session, uint64_t bytes) {
    trace_write_heap(session->writer, session->time, &(TraceHeap){.resident_bytes = bytes});
}

// The kernel's own high mark shows a peak that fell between two ticks.
static void note_size(Session *session, const ProcessStatus *status, bool is_last) {
    Resident *resident = &session->resident;
    uint64_t size = status_resident(status);
    session->run->most_resident = MAX(session->run->most_resident, status->most_resident);
    if (differs(status->most_resident, resident->most_noted, LEAST_CHANGE) || is_last) {
        resident->most_noted = status->most_resident;
        if (differs(status->most_resident, size, LEAST_CHANGE))
            write_size(session, status->most_resident);
    } else if (!differs(size, resident->noted, LEAST_CHANGE)) {
        return;
    }
    resident->noted = size;
    write_size(session, size);
}

// Calls

static size_t count_present(pid_t thread, uintptr_t start, uintptr_t end) {
    int pagemap = procfs_open(thread, "pagemap");
    if (pagemap < 0)
        return MAPPING_UNMEASURED;
    size_t bytes = mappings_bytes_present(pagemap, start, end);
    close(pagemap);
    return bytes;
}

// The kernel's counts lag by some pages, and a small call is not worth a look.
void resident_check_call(Session *session, MappingCall *call) {
    bool is_large = call->resident >= LARGE_CALL && call->resident != MAPPING_UNMEASURED;
    ProcessStatus status;
    bool is_seen = (is_large || mapping_call_closes_file(call)) && session->is_visible &&
                   procfs_status(session->pid, &status) && status.most_resident;
    mappings_set_ceiling(session->mappings,
                         is_seen && is_large ? status.most_resident : UINT64_MAX);
    if (is_seen && mapping_call_closes_file(call))
        call->resident = count_present(status.thread, call->start, call->end);
}

// Surveys

// A process that ends meanwhile leaves the list of its regions cut short.
static bool is_usable(Session *session, const Survey *survey, pid_t thread) {
    ProcessStatus after;
    if (!procfs_status(thread, &after) || !after.most_resident)
        return false;
    if (!survey->regions.count && !session->resident.has_hidden) {
        session->resident.has_hidden = true;
        session_note(session, "%s made itself private, so its mappings were no longer measured.",
                     basename(session->executable));
    }
    return survey->regions.count > 0;
}

static size_t measure_mapping(void *survey, const MappingView *view) {
    return (size_t)survey_resident(survey, view->start, view->end);
}

// What the process gave up during the survey would be in the account with nothing to explain it.
static void account_for_high(Session *session, Survey *survey, const ProcessStatus *status) {
    Resident *resident = &session->resident;
    uint64_t size = status_resident(status);
    ProcessStatus after;
    if (size < resident->highest_size || !procfs_status(status->thread, &after) ||
        status_resident(&after) < size - size / LEAST_CHANGE)
        return;
    Account account = account_draw_up(session, survey, status);
    if (resident_total(&account.parts) < resident_total(&resident->highest.parts)) {
        account_free(&account, &session->stacks);
        return;
    }
    account_free(&resident->highest, &session->stacks);
    resident->highest = account;
    resident->highest_size = size;
    trace_write_fact(session->writer, session->time,
                     &(TraceFact){FACT_RESIDENT, .resident = account.parts});
}

// Catching up in between drops the measures that calls have outdated, and brings in the mappings
// and blocks that the survey saw before their events came.
static void take_survey(Session *session, const ProcessStatus *status, CatchUp *catch_up,
                        void *context) {
    Resident *resident = &session->resident;
    clock_t start = clock();
    Survey survey = survey_begin(status->thread);
    resident->surveyed = status_resident(status);
    resident->has_new_mappings = false;
    if (is_usable(session, &survey, status->thread)) {
        mappings_measure(session->mappings, measure_mapping, &survey);
        if (catch_up)
            catch_up(context);
        mappings_commit(session->mappings, session->time);
        if (!session->has_exited)
            account_for_high(session, &survey, status);
    }
    survey_end(&survey);
    resident->survey_end = event_time_now();
    resident->survey_cost = (uint64_t)(clock() - start) * 1000000 / CLOCKS_PER_SEC;
}

void resident_measure(Session *session, const ProcessStatus *status, CatchUp *catch_up,
                      void *context) {
    const Resident *resident = &session->resident;
    uint64_t size = status_resident(status);
    if (size == 0)
        return;
    note_size(session, status, false);
    bool is_soaring = size > resident->highest_size + resident->highest_size / LARGE_CHANGE;
    bool has_rested = event_time_now() - resident->survey_end >=
                      resident->survey_cost * (is_soaring ? SHORT_REST : REST);
    if (has_rested &&
        (resident->has_new_mappings || differs(size, resident->surveyed, LEAST_CHANGE)))
        take_survey(session, status, catch_up, context);
}

void resident_measure_last(Session *session) {
    ProcessStatus status;
    if (!session->is_visible || !procfs_status(session->pid, &status) || !status_resident(&status))
        return;
    note_size(session, &status, true);
    take_survey(session, &status, NULL, NULL);
}
