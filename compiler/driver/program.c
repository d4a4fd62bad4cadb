// Joins the units into one program in Core: the library units that are reached, then the user's.
#include "compiler/driver/build.h"

typedef struct {
    Build *build;
    Lowerer *lowerer;
    SourceUnitVec path; // the units being added, outermost first
} Joiner;

static void add_unit(Joiner *joiner, SourceUnit *source, Span use);

static void append_bindings(CoreProgram *program, const LoweredUnit *lowered) {
    VEC_EACH (binding, &lowered->bindings)
        VEC_PUSH(program->arena, &program->top, *binding);
}

static void add_needs(Joiner *joiner, const LoweredUnit *lowered, bool library_only) {
    VEC_EACH (need, &lowered->needs)
        if (need->unit->is_library || !library_only)
            add_unit(joiner, need->unit->owner, need->span);
}

static void add_unit(Joiner *joiner, SourceUnit *source, Span use) {
    Build *build = joiner->build;
    if (source->link_state == STEP_DONE)
        return;
    if (source->link_state == STEP_RUNNING)
        check_report_cycle(build, &joiner->path, source, use);
    if (!source->files.implementation && !span_is_none(use))
        diagnostics_error(&build->diagnostics, use,
                          "The module %s has an interface, %s, but no implementation",
                          source->unit.name->text, source->files.interface);
    if (source->unit.is_library) {
        check_unit(build, source);
        source->lowered = lower_unit(joiner->lowerer, source->typed);
    }
    source->link_state = STEP_RUNNING;
    VEC_PUSH(&build->arena, &joiner->path, source);
    add_needs(joiner, &source->lowered, false);
    joiner->path.count--;
    source->link_state = STEP_DONE;
    append_bindings(&build->program, &source->lowered);
    build->last_unit = source;
}

// As in an OCaml archive, a module of a dune library runs only if the program uses its values.
static void require_needs(const SourceUnit *source) {
    VEC_EACH (need, &source->lowered.needs) {
        SourceUnit *needed = need->unit->owner;
        if (needed->is_optional) {
            needed->is_optional = false;
            require_needs(needed);
        }
    }
}

static bool is_waiting(const SourceUnit *source) {
    return source->typed && !source->is_optional && source->link_state == STEP_NOT_STARTED;
}

static bool is_ready(const SourceUnit *source) {
    VEC_EACH (other, &source->mentions)
        if (is_waiting(*other))
            return false;
    return true;
}

// The first unit that mentions none that is still waiting. Mentions may form a cycle where the
// program has none: then the first waiting unit goes, after those that it needs at run time.
static SourceUnit *next_user_unit(const Build *build) {
    SourceUnit *first = NULL;
    VEC_EACH (source, &build->user_units) {
        if (is_waiting(*source) && is_ready(*source))
            return *source;
        if (is_waiting(*source) && !first)
            first = *source;
    }
    return first;
}

void program_join_units(Build *build) {
    Joiner joiner = {build, lowerer_create(&build->program, build->typer,
                                           (LowerOptions){.bytecode = build->request->bytecode})};
    VEC_EACH (source, &build->user_units)
        if ((*source)->typed)
            (*source)->lowered = lower_unit(joiner.lowerer, (*source)->typed);
    VEC_EACH (source, &build->user_units)
        if (!(*source)->is_optional)
            require_needs(*source);
    LoweredUnit ending = lower_exit(joiner.lowerer);
    add_needs(&joiner, &ending, true);
    VEC_EACH (source, &build->user_units)
        add_needs(&joiner, &(*source)->lowered, true);
    for (SourceUnit *next = next_user_unit(build); next; next = next_user_unit(build))
        add_unit(&joiner, next, SPAN_NONE);
    append_bindings(&build->program, &ending);
}
