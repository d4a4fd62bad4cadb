// The parts of the JSON report that the viewer's page embeds too.
#pragma once
#include "profiler/output/json_writer.h"
#include "profiler/output/report.h"

// Members of the open object: the totals, headline, notes, findings and processes.
void json_put_overview(JsonWriter *json, Profile *profile, Metric metric);

// Members of the open object: what is known of a user site beyond its amounts.
void json_put_answers(JsonWriter *json, const SiteProfile *site);

// Members of the open object: the verdict, and the changes by each of the gate's metrics.
void json_put_diff(JsonWriter *json, Diff *diff, const Gate *gate);
