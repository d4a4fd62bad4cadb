// Questions that several outputs put to a finished profile. Results live in its arena.
#pragma once
#include "profiler/analysis/profile.h"

typedef enum {
    GROUP_BY_LINE,
    GROUP_BY_FUNCTION,
    GROUP_BY_FILE,
    GROUP_BY_TYPE,
    GROUP_BY_RETAINER, // by root; samples that no walk reached are left out
    GROUP_BY_PROCESS,
    GROUP_BY_DOMAIN,
    GROUP_BY_THREAD,
    GROUP_BY_COUNT
} Grouping;

extern const char *const grouping_names[GROUP_BY_COUNT];

typedef struct {
    Name label;
    const Frame *frame; // one of the frames behind the label, if it has any
    Amount amounts[METRIC_COUNT];
} Group;

typedef VEC(Group) GroupVec;

// These three give their results by falling `metric`.
GroupVec profile_groups(Profile *profile, Grouping grouping, Metric metric);
GroupVec profile_callers(Profile *profile, const SiteProfile *site, Metric metric);
SiteVec profile_ranking(Profile *profile, Metric metric);

// What the groups by domain or by thread call the worker.
Name worker_label(Profile *profile, const Process *process, const Worker *worker,
                  Grouping grouping);
bool profile_has_domains(const Profile *profile); // any but the first

// An origin with the callers that account for most of the site.
const Origin *site_main_origin(const SiteProfile *site, Metric metric);

enum { MOST_CALLER_DEPTH = 100 };

typedef struct {
    const Frame *frame;
    uint32_t callee; // its index in the tree
    Amount amount;
} Caller;

typedef VEC(Caller) CallerTree; // the site comes first, and callees before their callers

// The site's callers among the user's functions, up to `depth` of them. It needs STACKS_OF_LINES.
CallerTree site_caller_tree(Profile *profile, const SiteProfile *site, Metric metric,
                            uint32_t depth);

typedef enum { AXIS_TIME, AXIS_CLOCK } Axis;

// The bytes live at the ends of `count` equal stretches of the run, for one site or (NULL) for all.
void profile_timeline(const Profile *profile, const SiteProfile *site, Axis axis, double *live,
                      size_t count);

// "file:line", or the file alone if the line is unknown. In short, the file has no folders.
Name frame_position(Profile *profile, const Frame *frame, bool in_short);
