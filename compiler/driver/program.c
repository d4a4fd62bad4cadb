#include "compiler/driver/program.h"

#include "compiler/driver/check.h"
#include "compiler/driver/save.h"

// `path` has the units being added, outermost first.
static void add_unit(Build *build, SourceUnitVec *path, SourceUnit *source, Span use) {
    const ModuleFiles *files = &source->files;
    if (source->link_state == STEP_DONE || (!files->implementation && !files->interface))
        return;
    if (source->link_state == STEP_RUNNING)
        check_report_cycle(build, path, source, use);
    if (!files->implementation)
        diagnostics_error(&build->diagnostics, use,
                          "The module %s has an interface, %s, but no implementation",
                          source->unit.name->text, files->interface);
    source->link_state = STEP_RUNNING;
    VEC_PUSH(&build->arena, path, source);
    VEC_EACH (need, &source->needs)
        add_unit(build, path, need->unit->owner, need->span);
    path->count--;
    source->link_state = STEP_DONE;
    VEC_PUSH(&build->arena, &build->link_order, source);
}

static bool is_waiting(const SourceUnit *source) {
    return source->typed && source->link_state == STEP_NOT_STARTED;
}

static bool is_ready(const SourceUnit *source) {
    VEC_EACH (other, &source->mentions)
        if (is_waiting(*other))
            return false;
    return true;
}

// The first unit that mentions none that is still waiting. Mentions may form a cycle where the
// program has none: then the first waiting unit goes, after those that it needs at run time.
static SourceUnit *next_unit(const Build *build) {
    SourceUnit *first = NULL;
    VEC_EACH (source, &build->user_units) {
        if (is_waiting(*source) && is_ready(*source))
            return *source;
        if (is_waiting(*source) && !first)
            first = *source;
    }
    return first;
}

void program_order_sources(Build *build) {
    VEC_EACH (source, &build->user_units)
        if ((*source)->typed)
            save_implementation(build, *source, NULL);
    SourceUnitVec path = {0};
    for (SourceUnit *next = next_unit(build); next; next = next_unit(build))
        add_unit(build, &path, next, SPAN_NONE);
}
