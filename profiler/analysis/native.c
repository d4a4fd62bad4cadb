#include "profiler/analysis/native.h"

uint64_t resident_total(const TraceResident *resident) {
    uint64_t total = 0;
    for (ResidentPart part = 0; part < RESIDENT_PARTS; part++)
        total += resident->bytes[part];
    return total;
}

void native_note_resident(Process *process, const TraceResident *resident) {
    if (resident_total(resident) >= resident_total(&process->resident))
        process->resident = *resident;
}

TraceResident native_resident(const Profile *profile) {
    TraceResident sum = {0};
    VEC_EACH (process, &profile->processes)
        for (ResidentPart part = 0; part < RESIDENT_PARTS; part++)
            sum.bytes[part] += (*process)->resident.bytes[part];
    return sum;
}

Verdicts native_verdicts(const Profile *profile, const SiteProfile *site) {
    Verdicts verdicts = {0};
    const Sample *samples = site ? site->samples : profile->samples;
    for (uint32_t i = 0; i < (site ? site->sample_count : profile->sample_count); i++) {
        const Sample *sample = &samples[i];
        if (sample->retainer && sample->origin->process->status.info.flags & TRACE_MALLOC_ONLY)
            amount_add(retainer_is_lost(sample->retainer) ? &verdicts.lost : &verdicts.reachable,
                       sample_amount(sample, METRIC_END));
    }
    return verdicts;
}

bool type_is_mapping(Name type) {
    return name_is(type, TRACE_MAPPING_TYPE) || name_is(type, TRACE_SHARED_MAPPING_TYPE) ||
           name_is(type, TRACE_FILE_MAPPING_TYPE);
}
