// The head of the text report: the totals, and the sampling that they rest on.
#include "common/base/buffer.h"
#include "profiler/analysis/dump.h"
#include "profiler/analysis/findings.h"
#include "profiler/analysis/memory.h"
#include "profiler/output/native.h"
#include "profiler/output/text.h"
#include "profiler/output/words.h"

#include <inttypes.h>

enum { POINTS_PER_BAR = 8 };

// A finding's plot goes by the clock, like its rule.
const char *text_plot(Report *report, const Finding *finding, size_t bars) {
    double points[LONGEST_PLOT * POINTS_PER_BAR] = {0};
    double heights[LONGEST_PLOT] = {0};
    size_t count = bars * POINTS_PER_BAR;
    double top = 0;
    for (uint32_t k = 0; k < (finding ? finding->sites.count : 1); k++) {
        double own[COUNT_OF(points)];
        profile_timeline(report->profile, finding ? finding->sites.items[k] : NULL,
                         finding && !report->profile->is_dump ? AXIS_CLOCK : AXIS_TIME, own, count);
        for (size_t i = 0; i < count; i++)
            points[i] += own[i];
    }
    for (size_t i = 0; i < count; i++) {
        heights[i / POINTS_PER_BAR] = MAX(heights[i / POINTS_PER_BAR], points[i]);
        top = MAX(top, points[i]);
    }
    return page_sparkline(report->arena, heights, bars, top);
}

static void put_figure(Report *report, const char *label, const char *value, const char *remark) {
    Page *page = &report->page;
    size_t width = strlen(label) + words_width(value) + strlen(remark) + 4;
    if (page->column && page->column + width > page->width)
        page_end_line(page);
    page_put(page, INK_PLAIN, "%s%s%s", page->column ? "   " : "", label, *label ? " " : "");
    page_put(page, INK_BOLD, "%s", value);
    if (*remark)
        page_put(page, INK_FAINT, "%s", remark);
}

static double external_bytes_at_peak(const Profile *profile) {
    double bytes = 0;
    VEC_EACH (site, &profile->user_sites)
        for (size_t i = 0; i < (*site)->sample_count; i++)
            if ((*site)->samples[i].source == TRACE_EXTERNAL)
                bytes += sample_amount(&(*site)->samples[i], METRIC_PEAK).bytes;
    return bytes;
}

// The heap's size is exact, but the peak is an estimate and counts memory outside the heap too.
// Neither may make the heap look too small for what it held.
static void put_heap(Report *report, double heap) {
    Arena *arena = report->arena;
    Amount peak = report->profile->total[METRIC_PEAK];
    double outside = external_bytes_at_peak(report->profile);
    if (outside > peak.bytes / 20) {
        Amount part = {.bytes = outside, .variance = peak.variance * outside / peak.bytes};
        put_figure(report, "heap up to", words_size(arena, heap),
                   arena_printf(arena, " (and %s outside it)", words_bytes(arena, part)));
    } else if (heap < peak.bytes + MAX(amount_error(peak), peak.bytes / 40)) {
        peak.bytes = MAX(peak.bytes, heap);
        put_figure(report, "heap up to about", words_bytes(arena, peak), "");
    } else {
        put_figure(report, "heap up to", words_size(arena, heap), "");
    }
}

static void put_memory_line(Report *report) {
    double heap = 0;
    double resident = 0;
    VEC_EACH (process, &report->profile->processes) {
        heap += (double)(*process)->most_heap_bytes;
        resident += (double)(*process)->most_resident_bytes;
    }
    page_put(&report->page, INK_PLAIN, "live ");
    page_put(&report->page, INK_PLACE, "%s", text_plot(report, NULL, LONGEST_PLOT));
    if (heap > 0)
        put_heap(report, heap);
    if (resident > 0)
        put_figure(report, "resident up to", words_size(report->arena, resident), "");
    page_end_line(&report->page);
}

static void put_sampling_line(Report *report) {
    const Profile *profile = report->profile;
    double rate = profile->processes.items[0]->status.info.rate;
    VEC_EACH (process, &profile->processes)
        rate = (*process)->status.info.rate == rate ? rate : 0;
    uint64_t samples =
        MAX(profile->total[METRIC_ALLOCATED].samples, profile->total[METRIC_END].samples);
    Buffer line = {0};
    buffer_printf(&line, "%" PRIu64 " sample%s at ", samples, samples == 1 ? "" : "s");
    buffer_printf(&line, rate > 0 ? "%s a word" : "%s",
                  rate > 0 ? words_rate(report->arena, rate) : "several rates");
    if (profile->processes.count > 1)
        buffer_printf(&line, " from %" PRIu32 " traces, whose peaks are added",
                      profile->processes.count);
    if (words_selection(report->profile))
        buffer_printf(&line, ", %s", words_selection(report->profile));
    if (samples)
        buffer_add_text(&line,
                        rate < 1 ? "; ± is the 95% sampling error" : ", so counts are exact");
    page_wrap(&report->page, INK_FAINT, 0, buffer_finish(&line, report->arena));
}

static void put_malloc_line(Report *report) {
    const Amount *part = report->profile->from_malloc;
    if (!part[METRIC_ALLOCATED].samples)
        return;
    Arena *arena = report->arena;
    put_figure(report, "of which from malloc: allocated",
               words_bytes(arena, part[METRIC_ALLOCATED]), "");
    put_figure(report, "at the peak", words_bytes(arena, part[METRIC_PEAK]), "");
    put_figure(report, words_metric(report->profile, METRIC_END),
               words_bytes(arena, part[METRIC_END]), "");
    page_end_line(&report->page);
}

// Native programs have an account of their own.
static void put_resident_parts(Report *report) {
    static const char *const words[PART_COUNT] = {
        "live",      "garbage", "free heap",      "minor heap", "stacks",     "channels",
        "Bigarrays", "malloc",  "code and files", "profiler",   "unexplained"};
    const MemoryPoint *memory = &report->profile->memory;
    if (!memory->has_parts || report->profile->malloc_only)
        return;
    Buffer line = {0};
    const char *separator = "";
    buffer_printf(&line, "Of %s resident:", words_size(report->arena, memory->resident));
    for (MemoryPart part = 0; part < PART_COUNT; part++) {
        if (memory->parts[part] <= memory->resident / 50)
            continue;
        buffer_printf(&line, "%s %s %s", separator, words_size(report->arena, memory->parts[part]),
                      words[part]);
        separator = ",";
    }
    buffer_add_char(&line, '.');
    page_wrap(&report->page, INK_PLAIN, 0, buffer_finish(&line, report->arena));
}

static void put_collector(Report *report) {
    Profile *profile = report->profile;
    Arena *arena = report->arena;
    TraceCollector collector = memory_collector(profile);
    double spent = (double)(collector.minor_time + collector.major_time);
    if (collector.cpu_time == 0 || spent == 0)
        return;
    Buffer line = {0};
    buffer_printf(&line, "The collector took %s of the CPU time, and paused for %s at most.",
                  words_share(arena, spent, MAX((double)collector.cpu_time, spent)),
                  words_seconds(arena, (double)collector.longest_pause / 1e6));
    SiteVec promoters = profile_ranking(profile, METRIC_PROMOTED);
    Amount promoted = profile->total[METRIC_PROMOTED];
    if (promoted.samples >= FINDING_MIN_SAMPLES)
        buffer_printf(
            &line, " Of the %s that it promoted, %s made %s.", words_bytes(arena, promoted),
            frame_position(profile, promoters.items[0]->frame, true)->text,
            words_share(arena, promoters.items[0]->amounts[METRIC_PROMOTED].bytes, promoted.bytes));
    page_wrap(&report->page, INK_PLAIN, 0, buffer_finish(&line, arena));
}

static const char *remark_on_peak(Report *report) {
    const Profile *profile = report->profile;
    if (!profile->tells_garbage)
        return profile->end_is_exact ? " (may include garbage)" : "";
    if (profile->garbage_at_peak.bytes <= profile->total[METRIC_PEAK].bytes / 20)
        return "";
    return arena_printf(report->arena, " (and %s of garbage)",
                        words_bytes(report->arena, profile->garbage_at_peak));
}

static void put_amounts_line(Report *report) {
    const Profile *profile = report->profile;
    const Amount *total = profile->total;
    Arena *arena = report->arena;
    if (!profile->is_dump)
        put_figure(report, "allocated", words_bytes(arena, total[METRIC_ALLOCATED]), "");
    put_figure(report, "peak", words_bytes(arena, total[METRIC_PEAK]), remark_on_peak(report));
    put_figure(report, words_metric(profile, METRIC_END), words_bytes(arena, total[METRIC_END]),
               profile->end_is_exact    ? ""
               : profile->tells_garbage ? " (as of the last marking)"
                                        : " (both may include garbage)");
    if (profile->is_dump)
        put_figure(report, "dumps",
                   arena_printf(arena, "%" PRIu64, profile->duration / DUMP_INTERVAL + 1), "");
    else
        put_figure(report, "", words_seconds(arena, (double)profile->duration / 1e6), "");
    page_end_line(&report->page);
}

void text_put_totals(Report *report) {
    if (report->profile->user_sites.count) {
        put_amounts_line(report);
        put_malloc_line(report);
        put_memory_line(report);
    }
    put_resident_parts(report);
    native_put_totals(report);
    put_collector(report);
    put_sampling_line(report);
}
