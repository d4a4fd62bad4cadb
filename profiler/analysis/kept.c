#include "profiler/analysis/kept.h"

static bool is_kept(const Kept *kept, unsigned stratum, uint32_t lot) {
    return !(lot & kept->strata[stratum].mask);
}

static void thin(Kept *kept) {
    // Halving a stratum is decided from the counts alone, so one sweep can serve several.
    for (uint32_t expected = kept->count; expected > KEPT_LIMIT * 3 / 4;) {
        Stratum *fullest = kept->strata;
        for (unsigned i = 1; i < KEPT_STRATA; i++)
            if (kept->strata[i].count > fullest->count)
                fullest = &kept->strata[i];
        fullest->mask = fullest->mask << 1 | 1;
        expected -= fullest->count / 2;
        fullest->count -= fullest->count / 2;
    }
    for (unsigned i = 0; i < KEPT_STRATA; i++)
        kept->strata[i].count = 0;
    uint32_t count = 0;
    for (const Sample *sample = kept->samples; sample < kept->samples + kept->count; sample++) {
        if (!is_kept(kept, sample->stratum, sample->lot))
            continue;
        kept->strata[sample->stratum].count++;
        kept->samples[count++] = *sample;
    }
    kept->count = count;
}

Sample *kept_add(Kept *kept, unsigned stratum, uint32_t lot) {
    if (kept->count == KEPT_LIMIT) {
        thin(kept);
        if (!is_kept(kept, stratum, lot))
            return NULL;
    }
    if (kept->count == kept->capacity) {
        kept->capacity = MAX(kept->capacity * 2, 1024U);
        kept->samples = array_resize(kept->samples, kept->capacity, sizeof(Sample));
    }
    kept->strata[stratum].count++;
    Sample *sample = &kept->samples[kept->count++];
    *sample = (Sample){.stratum = (uint8_t)stratum, .lot = lot};
    return sample;
}

bool kept_reweigh(Kept *kept) {
    double sums[KEPT_STRATA] = {0};
    bool thinned = false;
    for (uint32_t i = 0; i < kept->count; i++)
        sums[kept->samples[i].stratum] += kept->samples[i].bytes;
    for (uint32_t i = 0; i < kept->count; i++) {
        Sample *sample = &kept->samples[i];
        const Stratum *stratum = &kept->strata[sample->stratum];
        if (!stratum->mask)
            continue;
        sample->bytes *= stratum->bytes / sums[sample->stratum];
        sample->blocks *= stratum->bytes / sums[sample->stratum];
        thinned = true;
    }
    return thinned;
}
