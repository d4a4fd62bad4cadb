#include "compiler/link/join.h"

#include "common/os/files.h"
#include "common/os/paths.h"
#include "compiler/driver/digests.h"
#include "compiler/driver/files.h"
#include "compiler/driver/library.h"
#include "compiler/link/c_options.h"
#include "compiler/link/open_program.h"

#include <limits.h>
#include <unistd.h>

// A unit that the command line offers.
typedef struct {
    Name name; // NULL if it must be linked
    Part part;
    bool is_archived, is_installed;
    LinkedUnit *chosen;
} Candidate;

typedef struct {
    Build *build;
    Arena *arena;
    CoreDestination *destination;
    VEC(Candidate) candidates;
    Map needed;           // the names that later units need, and that no unit has supplied yet
    Map chosen, standard; // from a name to its LinkedUnit
    OpenProgram *open;    // NULL if the program is closed
} Joiner;

// Candidates

static bool holds_current_folder(Build *build, const char *folder) {
    char current[PATH_MAX];
    const char *prefix = paths_join(&build->arena, file_real_path(build, folder), "");
    return getcwd(current, sizeof current) &&
           strncmp(paths_join(&build->arena, current, ""), prefix, strlen(prefix)) == 0;
}

// Build tools name an installed archive by its absolute path, and findlib's file lies above it. A
// project's own folder may have that file too, but then the link runs inside it.
static bool is_installed(Build *build, const char *archive) {
    enum { DEEPEST_SUBPACKAGE = 4 };
    const char *folder = archive;
    for (int depth = 0; depth < DEEPEST_SUBPACKAGE && archive[0] == '/'; depth++) {
        folder = paths_folder_of(&build->arena, folder);
        if (files_is_regular(paths_join(&build->arena, folder, "META")))
            return !holds_current_folder(build, folder);
    }
    return false;
}

static void offer_archive(Joiner *joiner, Part file, COptions *c_options) {
    Build *build = joiner->build;
    Archive archive = archive_read(&build->store, file);
    bool installed = is_installed(build, file.path);
    VEC_EACH (member, &archive.members) {
        bool is_forced = member->link_all || build->request->link_all;
        VEC_PUSH(joiner->arena, &joiner->candidates,
                 (Candidate){is_forced ? NULL : member->name, member->part, true, installed});
    }
    if (!build->request->omits_c_libraries)
        c_options_add_archive(build, c_options, &archive, file.path);
}

static void offer_all(Joiner *joiner) {
    Build *build = joiner->build;
    COptions c_options = {0};
    VEC_EACH (path, &build->request->units) {
        Part file = file_map(build, *path);
        if (part_is_archive(file))
            offer_archive(joiner, file, &c_options);
        else
            VEC_PUSH(joiner->arena, &joiner->candidates, (Candidate){.part = file});
    }
    VEC_EACH (source, &build->link_order)
        VEC_PUSH(joiner->arena, &joiner->candidates,
                 (Candidate){.part = (*source)->implementation});
    c_options_finish(build, &c_options);
}

// Choosing

static LinkedUnit *open_unit(Joiner *joiner, Candidate candidate, LinkedUnit *pack) {
    Build *build = joiner->build;
    LinkedUnit *unit = ARENA_NEW(joiner->arena, LinkedUnit);
    Implementation *saved = implementation_read(&build->store, joiner->arena, candidate.part);
    *unit = (LinkedUnit){saved, candidate.part.path, candidate.is_installed,
                         candidate.is_installed || (candidate.is_archived && saved->is_vendored),
                         .pack = pack};
    if (saved->word_bytes != build->machine->word_bytes)
        BUILD_FAIL(build, "The file %s was compiled for a %u-bit machine", unit->path,
                   8 * saved->word_bytes);
    VEC_EACH (member, &saved->members) {
        candidate.part = member->implementation;
        if (candidate.part.length > 0)
            map_put(joiner->arena, &unit->members, member->name,
                    open_unit(joiner, candidate, unit));
    }
    return unit;
}

// The innermost pack, from `unit` outwards, that has a member of that name; or NULL.
static const LinkedUnit *pack_of(const LinkedUnit *unit, UnitName name) {
    for (; unit && !name.is_standard; unit = unit->pack) {
        VEC_EACH (member, &unit->saved->members)
            if (member->name == name.name)
                return unit;
    }
    return NULL;
}

// Visits the members of a pack, in order, before the pack.
static void visit_unit(Joiner *joiner, LinkedUnit *unit,
                       void (*visit)(Joiner *joiner, LinkedUnit *unit)) {
    VEC_EACH (member, &unit->saved->members)
        if (member->implementation.length > 0)
            visit_unit(joiner, map_get(&unit->members, member->name), visit);
    visit(joiner, unit);
}

static void note_needs(Joiner *joiner, LinkedUnit *unit) {
    CoreProgram *program = &joiner->build->program;
    VEC_EACH (need, &unit->saved->needs) {
        if (!need->unit.is_standard && !pack_of(unit, need->unit))
            map_put(joiner->arena, &joiner->needed, need->unit.name, unit);
        if (need->unit.is_standard && name_is(need->unit.name, "Dynlink"))
            program->loads_plugins = !program->is_plugin;
    }
}

// An archive's unit is linked only if a later one needs it.
static void choose(Joiner *joiner) {
    for (uint32_t i = joiner->candidates.count; i-- > 0;) {
        Candidate *candidate = &joiner->candidates.items[i];
        if (candidate->name && !map_get(&joiner->needed, candidate->name))
            continue;
        LinkedUnit *unit = candidate->chosen = open_unit(joiner, *candidate, NULL);
        Name name = unit->saved->unit.name;
        const LinkedUnit *other = map_get(&joiner->chosen, name);
        if (other)
            BUILD_FAIL(joiner->build, "The files %s and %s both define a module named %s",
                       unit->path, other->path, name->text);
        map_put(joiner->arena, &joiner->chosen, name, unit);
        map_put(joiner->arena, &joiner->needed, name, NULL);
        visit_unit(joiner, unit, note_needs);
    }
}

// Checking

// A member of a pack goes by a name that no unit outside has.
static Name full_name(Joiner *joiner, const LinkedUnit *pack, Name name) {
    for (; pack; pack = pack->pack)
        name =
            name_printf(&joiner->build->names, "%s.%s", pack->saved->unit.name->text, name->text);
    return name;
}

static void check_digests(Joiner *joiner, LinkedUnit *unit) {
    const Implementation *saved = unit->saved;
    Build *build = joiner->build;
    digests_check(build,
                  (UnitImport){{full_name(joiner, unit->pack, saved->unit.name)}, saved->digest},
                  unit->path);
    VEC_EACH (member, &saved->members)
        digests_check(build, (UnitImport){{full_name(joiner, unit, member->name)}, member->digest},
                      unit->path);
    VEC_EACH (import, &saved->imports) {
        UnitImport full = *import;
        full.unit.name = full_name(joiner, pack_of(unit->pack, import->unit), import->unit.name);
        digests_check(build, full, unit->path);
        if (joiner->open)
            open_program_note_interface(joiner->open, full);
    }
}

static _Noreturn void report_missing(Joiner *joiner, const LinkedUnit *unit, Name name) {
    const char *user = unit->saved->unit.name->text;
    VEC_EACH (candidate, &joiner->candidates)
        if (candidate->name == name ||
            (candidate->chosen && candidate->chosen->saved->unit.name == name))
            BUILD_FAIL(joiner->build,
                       "Wrong link order: %s (%s) needs %s, so %s must come before it", user,
                       unit->path, name->text, candidate->part.path);
    BUILD_FAIL(joiner->build,
               "No implementation provided for the module %s, which %s (%s) needs.\n"
               "Name its compiled file or its library, before that file.",
               name->text, user, unit->path);
}

// Reading

static LinkedUnit *add_standard_unit(Joiner *joiner, Name name);

static void add_standard_needs(Joiner *joiner, LinkedUnit *unit) {
    VEC_EACH (need, &unit->saved->needs)
        if (need->unit.is_standard)
            need->module = joiner->build->program.is_plugin
                               ? open_program_import(joiner->open, need->unit)
                               : add_standard_unit(joiner, need->unit.name)->saved->module;
}

// Where to look for a source that has gone. NULL if the current folder has gone too.
static const char *source_folder(Joiner *joiner, const LinkedUnit *unit) {
    char current[PATH_MAX];
    if (unit->is_installed)
        return paths_folder_of(joiner->arena, unit->path);
    return getcwd(current, sizeof current) ? arena_printf(joiner->arena, "%s", current) : NULL;
}

static void read_unit(Joiner *joiner, LinkedUnit *unit) {
    Build *build = joiner->build;
    VEC_EACH (need, &unit->saved->needs) {
        if (need->module || need->is_optional)
            continue;
        const LinkedUnit *pack = pack_of(unit, need->unit);
        const LinkedUnit *other = map_get(pack ? &pack->members : &joiner->chosen, need->unit.name);
        if (!other && !pack && build->program.is_plugin) {
            need->module = open_program_import(joiner->open, need->unit);
            continue;
        }
        if (!other || other->state != STEP_DONE)
            report_missing(joiner, unit, need->unit.name);
        need->module = other->saved->module;
    }
    implementation_read_core(unit->saved, joiner->destination, unit->is_library,
                             source_folder(joiner, unit));
    VEC_EACH (binding, &unit->saved->bindings)
        VEC_PUSH(build->program.arena, &build->program.top, *binding);
    build->program.uses_malloc |= unit->saved->uses_malloc;
    build->program.uses_memtrace |= unit->saved->uses_memtrace;
    build->program.marshals_closures |= unit->saved->marshals_closures;
    unit->state = STEP_DONE;
    if (joiner->open)
        open_program_note_externals(joiner->open, unit->saved);
    if (joiner->open && !unit->pack && unit->saved->module)
        open_program_export(joiner->open, unit->saved);
    if (!unit->pack)
        VEC_PUSH(&build->arena, &build->linked, unit);
}

static LinkedUnit *open_standard_unit(Joiner *joiner, Name name) {
    const ArchiveMember *member = map_get(&joiner->build->library.implementations, name);
    if (!member)
        BUILD_FAIL(joiner->build, "The standard library has no module %s", name->text);
    LinkedUnit *unit = open_unit(joiner, (Candidate){.part = member->part}, NULL);
    map_put(joiner->arena, &joiner->standard, name, unit);
    add_standard_needs(joiner, unit);
    return unit;
}

static LinkedUnit *add_standard_unit(Joiner *joiner, Name name) {
    LinkedUnit *unit = map_get(&joiner->standard, name);
    if (!unit) {
        unit = open_standard_unit(joiner, name);
        read_unit(joiner, unit);
    }
    if (unit->state != STEP_DONE)
        BUILD_FAIL(joiner->build, "The standard library's %s needs itself", name->text);
    return unit;
}

static void visit_chosen(Joiner *joiner, void (*visit)(Joiner *joiner, LinkedUnit *unit)) {
    VEC_EACH (candidate, &joiner->candidates)
        if (candidate->chosen)
            visit_unit(joiner, candidate->chosen, visit);
}

// A plugin may use any of them.
static void add_offered_units(Joiner *joiner) {
    VEC_EACH (member, &joiner->build->library.archive.members)
        if (member->kind == PART_IMPLEMENTATION && open_program_offers(member->name))
            add_standard_unit(joiner, member->name);
}

void join_units(Build *build) {
    CoreProgram *program = &build->program;
    Joiner joiner = {build, &build->link_arena, ARENA_NEW(&build->link_arena, CoreDestination)};
    Arena *code = build->request->unoptimised ? &build->arena : &build->link_arena;
    *joiner.destination = (CoreDestination){program, code, build->request->bytecode};
    program->is_plugin = build->request->is_plugin;
    offer_all(&joiner);
    choose(&joiner);
    OpenProgram open = {build};
    joiner.open = program->is_plugin || program->loads_plugins ? &open : NULL;
    visit_chosen(&joiner, check_digests);
    Name last = name_of(&build->names, LIBRARY_EXIT_UNIT);
    LinkedUnit *ending = program->is_plugin ? NULL : open_standard_unit(&joiner, last);
    visit_chosen(&joiner, add_standard_needs);
    if (program->loads_plugins)
        add_offered_units(&joiner);
    visit_chosen(&joiner, read_unit);
    if (ending && !build->request->is_shared_library)
        read_unit(&joiner, ending);
    if (joiner.open)
        open_program_finish(&open);
}
