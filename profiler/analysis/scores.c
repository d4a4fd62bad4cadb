#include "profiler/analysis/scores.h"

#include "profiler/analysis/findings.h"

#include <math.h>
#include <stdlib.h>

enum { SHORT_LIFE_MICROSECONDS = 1000, GROUP_GAPS = 10, MIN_RISES = 3 };
#define GROUP_SHARE 0.001 // of the run
#define LEAST_SCORE 0.01  // keeps one unread site from making a geometric mean 0

double sample_coverage(const Sample *sample) {
    const TraceAccess *access = &sample->access;
    uint64_t contents = sample->size - sample->origin->process->status.info.word_bits / 8;
    if (access->high <= access->low || contents == 0)
        return 0;
    return MIN((double)(access->high - access->low) / (double)contents, 1.0);
}

uint64_t sample_last_use(const Sample *sample) {
    return MIN(MAX(sample->access.last, sample->born_clock), sample->died_clock);
}

static int by_size(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double gap_before(const Sample *sample) {
    if (sample[-1].origin->process != sample->origin->process)
        return INFINITY;
    return sample_share(sample, sample->born_clock - sample[-1].born_clock);
}

// Sampling widens the gaps between blocks that were made together, so the gap that splits two
// groups grows with the site's median gap.
static double group_gap(const SiteProfile *site) {
    enum { MOST_GAPS = 255 };
    double gaps[MOST_GAPS + 1];
    uint32_t count = 0;
    for (uint32_t i = 1; i < site->sample_count; i += site->sample_count / MOST_GAPS + 1)
        gaps[count++] = gap_before(&site->samples[i]);
    qsort(gaps, count, sizeof *gaps, by_size);
    return count ? MIN(MAX(GROUP_SHARE, GROUP_GAPS * gaps[count / 2]), 1.0) : GROUP_SHARE;
}

static double lifetime_score(const SiteProfile *site) {
    const Sample *end = site->samples + site->sample_count;
    double gap = group_gap(site);
    double sum = 0;
    uint32_t groups = 0;
    for (const Sample *sample = site->samples; sample < end; groups++) {
        uint64_t first = sample->born_clock;
        uint64_t last = first;
        double lives = 0;
        double blocks = 0;
        do {
            last = MAX(last, sample->died_clock);
            lives += sample->blocks * (double)(sample->died_clock - sample->born_clock);
            blocks += sample->blocks;
        } while (++sample < end && gap_before(sample) <= gap);
        sum += last > first ? lives / blocks / (double)(last - first) : 1;
    }
    return sum / groups;
}

static void score_lives(SiteProfile *site) {
    double bytes = 0;
    double short_bytes = 0;
    double blocks = 0;
    uint32_t rises = 0;
    uint32_t falls = 0;
    for (const Sample *sample = site->samples; sample < site->samples + site->sample_count;
         sample++) {
        uint64_t life = sample->died_time - sample->born_time;
        bytes += sample->bytes;
        blocks += sample->blocks;
        short_bytes += life < SHORT_LIFE_MICROSECONDS && !sample->survived ? sample->bytes : 0;
        site->mean_lifetime += sample->blocks * (double)life / 1e6;
        rises += sample > site->samples && sample->size > sample[-1].size;
        falls += sample > site->samples && sample->size < sample[-1].size;
    }
    site->mean_lifetime /= blocks;
    site->lifetime_score = lifetime_score(site);
    site->marks |= (short_bytes >= bytes / 2) << MARK_SHORT_LIFETIME;
    // Sizes that merely vary fall as often as they rise.
    site->marks |= (rises >= 2 * falls + MIN_RISES) << MARK_INCREASING_SIZES;
}

static unsigned marks_of_sample(const Sample *sample) {
    const TraceAccess *access = &sample->access;
    if (!access->reads && !access->writes)
        return 1U << MARK_UNUSED;
    uint64_t life = sample->died_clock - sample->born_clock;
    uint64_t idle_first =
        access->first > sample->born_clock ? access->first - sample->born_clock : 0;
    uint64_t idle_last = sample->died_clock - sample_last_use(sample);
    // A block that dies young waits for the next minor collection through no fault of its own.
    bool is_old = sample->promoted || sample->source != TRACE_MINOR;
    return (unsigned)!access->reads << MARK_WRITE_ONLY |
           (unsigned)!access->writes << MARK_READ_ONLY |
           (unsigned)(sample_coverage(sample) < 0.5) << MARK_LOW_COVERAGE |
           (unsigned)(is_old && 2 * idle_last > life) << MARK_LATE_FREE |
           (unsigned)(is_old && 2 * idle_first > life) << MARK_EARLY_ALLOCATION |
           (unsigned)access->shared << MARK_MULTI_THREAD;
}

static void score_accesses(SiteProfile *site) {
    SiteAccess *sum = &site->access;
    double marked[MARK_COUNT] = {0};
    double blocks = 0;
    for (const Sample *sample = site->samples; sample < site->samples + site->sample_count;
         sample++) {
        if (!sample_is_tracked(sample))
            continue;
        double life = (double)(sample->died_clock - sample->born_clock);
        double used = (double)(sample_last_use(sample) - sample->born_clock);
        bool was_read = sample->access.reads > 0;
        blocks += sample->blocks;
        sum->bytes += sample->bytes;
        sum->never_read_bytes += was_read ? 0 : sample->bytes;
        sum->reads += sample->access.reads;
        sum->writes += sample->access.writes;
        sum->usage += was_read ? sample->bytes * sample_coverage(sample) : 0;
        sum->useful_lifetime += sample->blocks * (life > 0 ? used / life : was_read);
        unsigned marks = marks_of_sample(sample);
        for (Mark mark = 0; mark < MARK_COUNT; mark++)
            marked[mark] += marks >> mark & 1 ? sample->bytes : 0;
    }
    if (blocks == 0)
        return;
    sum->usage /= sum->bytes;
    sum->useful_lifetime /= blocks;
    for (Mark mark = 0; mark < MARK_COUNT; mark++)
        if (marked[mark] > (mark == MARK_MULTI_THREAD ? 0 : sum->bytes / 2))
            site->marks |= 1U << mark;
}

static double most_live(const SiteProfile *site) {
    return site->most_live;
}

static double blocks_allocated(const SiteProfile *site) {
    return site->amounts[METRIC_ALLOCATED].blocks;
}

static void mark_top_tenth(SiteVec *sites, double (*measure)(const SiteProfile *)) {
    if (sites->count < 10)
        return;
    double *values = array_resize(NULL, sites->count, sizeof *values);
    for (uint32_t i = 0; i < sites->count; i++)
        values[i] = measure(sites->items[i]);
    qsort(values, sites->count, sizeof *values, by_size);
    double bar = values[sites->count - sites->count / 10 - 1];
    VEC_EACH (site, sites)
        (*site)->marks |= (measure(*site) > bar) << MARK_TOP_PERCENTILE;
    free(values);
}

void scores_compute(Profile *profile) {
    VEC_EACH (site, &profile->user_sites) {
        if ((*site)->sample_count == 0)
            continue;
        score_lives(*site);
        score_accesses(*site);
    }
    mark_top_tenth(&profile->user_sites, most_live);
    mark_top_tenth(&profile->user_sites, blocks_allocated);
}

ProgramScore scores_of_program(const Profile *profile, Score score) {
    double logs = 0;
    double sum = 0;
    double squares = 0;
    uint32_t count = 0;
    VEC_EACH (each, &profile->user_sites) {
        const SiteProfile *site = *each;
        if (site->amounts[METRIC_ALLOCATED].samples < FINDING_MIN_SAMPLES || !site->sample_count ||
            (score != SCORE_LIFETIME && site->access.bytes == 0))
            continue;
        double scores[] = {site->access.usage, site->lifetime_score, site->access.useful_lifetime};
        logs += log(MAX(scores[score], LEAST_SCORE));
        sum += scores[score];
        squares += scores[score] * scores[score];
        count++;
    }
    if (count == 0)
        return (ProgramScore){0};
    double mean = sum / count;
    return (ProgramScore){exp(logs / count), MAX(squares / count - mean * mean, 0), count};
}
