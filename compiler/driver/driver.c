// The pipeline.
#include "common/base/huge_pages.h"
#include "common/os/process.h"
#include "compiler/driver/build.h"
#include "compiler/driver/check.h"
#include "compiler/driver/commands.h"
#include "compiler/driver/files.h"
#include "compiler/driver/library.h"
#include "compiler/driver/program.h"
#include "compiler/driver/sources.h"
#include "compiler/driver/stack.h"
#include "compiler/link/join.h"
#include "compiler/link/link.h"
#include "compiler/link/open_program.h"
#include "compiler/link/output.h"
#include "compiler/link/pack.h"
#include "compiler/link/plugin.h"
#include "compiler/native/target.h"
#include "compiler/opt/opt.h"

static bool wants_dump(const Build *build, const char *pass) {
    VEC_EACH (name, &build->request->dumps)
        if (strcmp(*name, pass) == 0)
            return true;
    return false;
}

static void inspect_core(const Build *build, const char *pass) {
    if (wants_dump(build, pass)) {
        Buffer text = {0};
        core_print_program(&text, &build->program);
        fputs(buffer_text(&text), stderr);
        buffer_free(&text);
    }
    if (build->request->verify)
        core_verify(&build->program, pass);
}

static void print_signature(Build *build, const SourceUnit *source) {
    Buffer text = {0};
    if (build->user_units.count > 1)
        buffer_printf(&text, "(* %s *)\n", source->unit.name->text);
    unit_print_signature(build->typer, source->typed, &source->options, &text);
    fputs(buffer_text(&text), stdout);
    buffer_free(&text);
}

static void check_sources(Build *build) {
    sources_collect(build);
    check_start(build);
    // Checking a unit may add its siblings.
    for (uint32_t i = 0; i < build->user_units.count; i++) {
        SourceUnit *source = build->user_units.items[i];
        check_unit(build, source);
        if (build->request->print_signature && source->typed)
            print_signature(build, source);
    }
}

static void generate_native(Build *build, const char *output) {
    const BuildRequest *request = build->request;
    NativeOptions options = {.target = build->machine->target,
                             .sources = &build->sources,
                             .max_shards = process_processor_count(),
                             .thread_stack_bytes =
                                 process_processor_count() > 1 ? stack_for_more_threads() : 0,
                             .wants_text = wants_dump(build, "asm"),
                             .optimise = !request->unoptimised,
                             .verify = request->verify,
                             .dump = wants_dump(build, "flow") ? stderr : NULL};
    build->native = native_compile(&build->program, &options);
    if (wants_dump(build, "asm")) {
        VEC_EACH (shard, &build->native.shards)
            fputs(buffer_text(shard), stderr);
    }
    (request->is_plugin ? plugin_write : link_native)(build, output);
}

static void generate_bytecode(Build *build, const char *output) {
    FILE *dump = wants_dump(build, "flow") ? stderr : NULL;
    build->bytecode = bytecode_compile(&build->program, &build->diagnostics, dump);
    (build->request->is_plugin ? plugin_write : pack_bytecode)(build, output);
}

static void read_all_functions(const Build *build) {
    VEC_EACH (binding, &build->program.top)
        if (binding->bound->kind == CORE_FUNCTION)
            core_function_body(binding->bound->function);
}

// The optimiser has one thread, and takes most of a link's memory.
static void optimise(Build *build) {
    if (process_processor_count() > 1)
        huge_pages_begin_foresight();
    opt_program(&build->program);
    huge_pages_end_foresight();
}

static void compile(Build *build) {
    const BuildRequest *request = build->request;
    if (request->is_plugin && !request->bytecode && !build->machine->target->object_form)
        BUILD_FAIL(build, "Native plugins are for amd64 alone, not for %s", build->machine->name);
    program_order_sources(build);
    arena_free(&build->front_arena);
    core_program_init(&build->program, &build->arena, &build->names, build->machine->word_bytes);
    join_units(build);
    build->program.has_native_stubs =
        !request->bytecode &&
        (build->c_files.count > 0 || (request->units.count > 0 && build->link_options.count > 0));
    build->program.tracks_access = request->tracks_access;
    if (request->unoptimised || request->verify || wants_dump(build, "lower"))
        read_all_functions(build);
    inspect_core(build, "lower");
    if (!request->unoptimised) {
        optimise(build);
        inspect_core(build, "opt");
    }
    // A library may start tracing in a function that this program never reaches.
    if (build->program.uses_memtrace)
        build->program.uses_memtrace =
            core_calls_external(&build->program, "cria_trace_if_requested");
    arena_free(&build->link_arena);
    file_unmap_all(build);
    if (build->program.is_plugin || build->program.loads_plugins)
        open_program_limit_arities(&build->program);
    if (build->request->tracks_access) {
        opt_track_access(&build->program);
        inspect_core(build, "access");
    }
    opt_clear_temporaries(&build->program);
    const char *output = output_begin(build);
    (build->request->bytecode ? generate_bytecode : generate_native)(build, output);
    output_commit(build);
}

static bool run_pipeline(Build *build) {
    VEC_EACH (list, &build->request->warnings)
        if (!warnings_apply(&build->diagnostics.warnings, *list, false))
            BUILD_FAIL(build, "'%s' is no list of warnings, such as +a-4", *list);
    library_open(build);
    check_sources(build);
    if (build->diagnostics.fatal_warning_count > 0)
        return false;
    if (!build->request->check_only)
        compile(build);
    return true;
}

void build_init(Build *build, const BuildRequest *request) {
    *build = (Build){.request = request, .machine = machine_named(request->target)};
    build->arena.lifespan = build->names.arena.lifespan = LIFESPAN_WHOLE_RUN;
    diagnostics_init(&build->diagnostics, &build->sources);
    if (request->first_warnings)
        build->diagnostics.warnings = *request->first_warnings;
    build->store = (UnitStore){&build->arena, &build->names, &build->diagnostics, ""};
}

void build_free(Build *build) {
    huge_pages_end_foresight(); // if an error has cut the optimiser short
    scratch_remove(build);
    replacement_abandon(&build->output);
    VEC_EACH (shard, &build->native.shards)
        buffer_free(shard);
    buffer_free(&build->bytecode.image);
    buffer_free(&build->packed);
    buffer_free(&build->manifest);
    buffer_free(&build->diagnostics.notes);
    source_set_free(&build->sources);
    name_table_free(&build->names);
    file_unmap_all(build);
    arena_free(&build->front_arena);
    arena_free(&build->link_arena);
    arena_free(&build->program.settled);
    arena_free(&build->arena);
}

bool build_run(const BuildRequest *request, const CompileJob *job, bool (*work)(Build *build)) {
    Build build;
    build_init(&build, request);
    build.job = job;
    bool succeeded = stack_run(&build, work);
    build_free(&build);
    return succeeded;
}

bool driver_build(const BuildRequest *request) {
    return build_run(request, NULL, run_pipeline);
}
