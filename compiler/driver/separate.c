// Separate compilation: one source, archive or pack a run.
#include "common/os/paths.h"
#include "compiler/driver/build.h"
#include "compiler/driver/check.h"
#include "compiler/driver/digests.h"
#include "compiler/driver/files.h"
#include "compiler/driver/input.h"
#include "compiler/driver/library.h"
#include "compiler/driver/save.h"
#include "compiler/driver/search.h"
#include "compiler/driver/sources.h"
#include "compiler/unit/saved_signature.h"

static const char *find_own_interface(Build *build, Name name) {
    const char *path = build->job->compiled_interface;
    path = path ? path : search_file(build, name, SEARCH_HIDDEN_TOO);
    if (!path)
        BUILD_FAIL(build,
                   "Could not find the .cmi file for the interface of %s.\nCompile its .mli file "
                   "first, and name the folder of the result with -I.",
                   name->text);
    return path;
}

static SourceUnit *start_job(Build *build) {
    library_open(build);
    SourceUnit *source =
        sources_new_unit(build, sources_module_name(build, build->job->stem), false);
    VEC_PUSH(&build->arena, &build->user_units, source);
    check_start(build);
    if (build->job->has_interface)
        source->files.compiled_interface = find_own_interface(build, source->unit.name);
    return source;
}

static bool finish_job(Build *build, SourceUnit *source, const Implementation *pack) {
    const CompileJob *job = build->job;
    if (source->typed && job->output)
        save_implementation(build, source, pack);
    if (build->diagnostics.fatal_warning_count > 0)
        return false;
    if (!job->has_interface)
        file_replace(build, arena_printf(&build->arena, "%s.cmi", job->stem),
                     source->interface.bytes, source->interface.length);
    if (source->typed && job->output)
        file_replace(build, job->output, source->implementation.bytes,
                     source->implementation.length);
    return true;
}

static bool print_signature(Build *build, SourceUnit *source) {
    Buffer text = {0};
    unit_print_signature(build->typer, check_infer(build, source), &source->options, &text);
    fputs(buffer_text(&text), stdout);
    buffer_free(&text);
    return build->diagnostics.fatal_warning_count == 0;
}

static bool compile(Build *build) {
    const CompileJob *job = build->job;
    SourceUnit *source = start_job(build);
    *(job->is_interface ? &source->files.interface : &source->files.implementation) = job->source;
    if (job->only_parses) {
        input_parse(build, source, job->is_interface);
        return build->diagnostics.fatal_warning_count == 0;
    }
    if (build->request->print_signature)
        return print_signature(build, source);
    if (!sources_is_module_name(source->unit.name))
        diagnostics_warn(&build->diagnostics, SPAN_NONE, WARNING_BAD_MODULE_NAME,
                         "The file %s gives the module the name \"%s\", which no code can write.",
                         job->source, source->unit.name->text);
    check_unit(build, source);
    return finish_job(build, source, NULL);
}

bool driver_compile(const BuildRequest *request, const CompileJob *job) {
    return build_run(request, job, compile);
}

// Archives

static void add_texts(Build *build, TextVec *list, const TextVec *more) {
    VEC_EACH (text, more)
        VEC_PUSH(&build->arena, list, *text);
}

static void add_to_archive(Build *build, Archive *archive, Part file) {
    if (!part_is_archive(file)) {
        const Implementation *unit = implementation_read(&build->store, &build->arena, file);
        VEC_PUSH(&build->arena, &archive->members,
                 (ArchiveMember){unit->unit.name, PART_IMPLEMENTATION, unit->link_all, unit->digest,
                                 file});
        return;
    }
    Archive other = archive_read(&build->store, file);
    VEC_EACH (member, &other.members)
        VEC_PUSH(&build->arena, &archive->members, *member);
    if (!build->request->omits_c_libraries) {
        add_texts(build, &archive->c_options, &other.c_options);
        add_texts(build, &archive->c_libraries, &other.c_libraries);
    }
}

static bool make_archive(Build *build) {
    const BuildRequest *request = build->request;
    Archive archive = {0};
    add_texts(build, &archive.c_options, &request->c_options);
    add_texts(build, &archive.c_libraries, &request->link_options);
    VEC_EACH (path, &request->units)
        add_to_archive(build, &archive, file_map(build, *path));
    VEC_EACH (member, &archive.members)
        member->link_all |= request->link_all;
    save_archive(build, &archive, request->output);
    return true;
}

bool driver_archive(const BuildRequest *request) {
    return build_run(request, NULL, make_archive);
}

// Packs

typedef struct {
    Build *build;
    Map idents; // from the name of each member
} Packer;

// In the pack's signature, the members are its submodules.
static Path *resolve_in_pack(void *context, UnitName name) {
    Packer *packer = context;
    const Ident *member = name.is_standard ? NULL : map_get(&packer->idents, name.name);
    return (member ? member : unit_ident(packer->build->typer, check_resolve(packer->build, name)))
        ->path;
}

static bool has_values(Build *build, Signature *signature) {
    VEC_EACH (item, signature_items(build->typer, signature))
        if (item_has_field(item))
            return true;
    return false;
}

static UnitPackMember read_member(Packer *packer, const char *path, Implementation *pack) {
    Build *build = packer->build;
    const char *extension = paths_extension(path);
    SourceUnit *source = sources_new_unit(build, sources_module_name(build, path), false);
    source->files.compiled_interface =
        arena_printf(&build->arena, "%.*scmi", (int)(extension - path), path);
    check_read_interface(build, source, &(UnitResolver){packer, resolve_in_pack});
    UnitPackMember member = {map_get(&packer->idents, source->unit.name), source->unit.signature};
    PackMember saved = {source->unit.name, source->digest};
    if (strcmp(extension, "cmi") != 0) {
        saved.implementation = file_map(build, path);
        const Implementation *unit =
            implementation_read(&build->store, &build->arena, saved.implementation);
        digests_check(build, (UnitImport){{saved.name}, unit->digest}, path);
        pack->link_all |= unit->link_all;
        member.unit = &source->unit;
    } else if (has_values(build, member.signature)) {
        BUILD_FAIL(build, "The interface %s declares values, so its implementation must be packed",
                   path);
    }
    VEC_PUSH(&build->arena, &pack->members, saved);
    return member;
}

static bool make_pack(Build *build) {
    const TextVec *paths = &build->request->units;
    SourceUnit *source = start_job(build);
    Packer *packer = ARENA_NEW(&build->arena, Packer);
    packer->build = build;
    VEC_EACH (path, paths) {
        Name name = sources_module_name(build, *path);
        if (map_get(&packer->idents, name))
            BUILD_FAIL(build, "The pack would have two modules named %s", name->text);
        map_put(&build->arena, &packer->idents, name, ident_new(build->typer, name, SCOPE_GLOBAL));
    }
    Implementation pack = {0};
    VEC(UnitPackMember) members = {0};
    VEC_EACH (path, paths)
        VEC_PUSH(&build->arena, &members, read_member(packer, *path, &pack));
    build->digests = (Map){0}; // outside the pack, the members' names mean other units
    if (build->job->has_interface)
        check_unit(build, source);
    source->typed = unit_check_pack(build->typer, &source->unit, members.items, members.count);
    if (!build->job->has_interface)
        check_save_interface(build, source);
    return finish_job(build, source, &pack);
}

bool driver_pack(const BuildRequest *request, const CompileJob *job) {
    return build_run(request, job, make_pack);
}
