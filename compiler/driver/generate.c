#include "compiler/driver/generate.h"

#include "common/os/files.h"
#include "common/os/paths.h"
#include "common/os/process.h"
#include "compiler/driver/commands.h"
#include "compiler/driver/files.h"
#include "compiler/syntax/parse.h"

#include <errno.h>
#include <sys/stat.h>

// One run of a generator, whose files are in the temporary folder.
typedef struct {
    Build *build;
    SourceUnit *source;
    const char *base;     // of their names
    const char *messages; // the file that gets what it prints
} Generation;

static const char *output_file(const Generation *generation, const char *extension) {
    Build *build = generation->build;
    const char *path = arena_printf(&build->arena, "%s%s", generation->base, extension);
    VEC_PUSH(&build->arena, &build->scratch_files, path);
    return path;
}

static bool run(const Generation *generation, const char *program, TextVec options) {
    Build *build = generation->build;
    const ModuleFiles *files = &generation->source->files;
    Command command = {.output = "/dev/null", .errors = generation->messages};
    command_add(build, &command, program);
    command_add_all(build, &command, &options);
    command_add(
        build, &command,
        arena_printf(&build->arena, "%s%s", files->grammar[0] == '-' ? "./" : "", files->grammar));
    command_start(build, &command);
    return command_wait(&command);
}

static void pass_on_messages(const Generation *generation, const char *program, bool succeeded) {
    Buffer messages = {0};
    buffer_add_file(&messages, generation->messages);
    fputs(buffer_text(&messages), stderr);
    buffer_free(&messages);
    if (!succeeded)
        BUILD_FAIL(generation->build, "%s failed on %s; its messages are above", program,
                   generation->source->files.grammar);
}

// The text of a generated file, whose line directives give it the name `shown`.
static const char *read_output(const Generation *generation, const char *extension,
                               const char *shown) {
    Build *build = generation->build;
    const char *path = output_file(generation, extension);
    Buffer raw = {0}, text = {0};
    if (!buffer_add_file(&raw, path))
        BUILD_FAIL(build, "The generator made no %s file from %s", extension,
                   generation->source->files.grammar);
    const char *at = buffer_text(&raw);
    for (const char *found; (found = strstr(at, path)) != NULL; at = found + strlen(path)) {
        buffer_add(&text, at, (size_t)(found - at));
        buffer_add_text(&text, shown);
    }
    buffer_add_text(&text, at);
    buffer_free(&raw);
    return buffer_finish(&text, &build->arena);
}

// Menhir needs the types of the grammar's actions. It writes a query, which is an OCaml file, and
// reads that file's inferred signature.
static void answer_query(const Generation *generation, const char *query, const char *reply) {
    Build *build = generation->build;
    SourceUnit *source = generation->source;
    SourceFile *file = source_read(&build->sources, query, source->files.implementation);
    if (!file)
        BUILD_FAIL(build, "Cannot read %s: %s", query, strerror(errno));
    AstStructure *syntax = ARENA_NEW(&build->front_arena, AstStructure);
    WarningSet warnings = build->diagnostics.warnings;
    build->diagnostics.warnings = (WarningSet){0};
    *syntax = parse_implementation(&build->front_arena, &build->names, &build->diagnostics, file);
    Unit *stand_in =
        arena_copy(&build->arena, &(Unit){source->unit.name, .owner = source}, sizeof(Unit));
    TypedUnit *typed = unit_check_implementation(build->typer, stand_in, syntax, &source->options,
                                                 (Span){file->base, file->base});
    build->diagnostics.warnings = warnings;
    Buffer signature = {0};
    unit_print_signature(build->typer, typed, &source->options, &signature);
    file_write(build, reply, &signature);
    buffer_free(&signature);
}

static bool run_menhir(const Generation *generation) {
    const char *query = output_file(generation, "_query.ml");
    const char *reply = output_file(generation, "_reply.mli");
    const char *options[] = {"--base", generation->base, "--infer-write-query", query};
    if (!run(generation, "menhir", (TextVec){options, COUNT_OF(options)}))
        return false;
    answer_query(generation, query, reply);
    options[2] = "--infer-read-reply";
    options[3] = reply;
    return run(generation, "menhir", (TextVec){options, COUNT_OF(options)});
}

static bool run_generator(const Generation *generation, const char *program) {
    if (strcmp(program, "menhir") == 0)
        return run_menhir(generation);
    if (strcmp(program, "ocamlyacc") == 0)
        return run(generation, program, (TextVec){(const char *[]){"-b", generation->base}, 2});
    const char *options[] = {"-q", "-o", output_file(generation, ".ml")};
    return run(generation, program, (TextVec){options, COUNT_OF(options)});
}

static bool is_lexer(const ModuleFiles *files) {
    return strcmp(paths_extension(files->grammar), "mll") == 0;
}

static const char *first_choice(const ModuleFiles *files) {
    if (is_lexer(files))
        return "ocamllex";
    bool only_menhir = !process_has_command("ocamlyacc") && process_has_command("menhir");
    return only_menhir ? "menhir" : "ocamlyacc";
}

static bool is_older(const char *path, const char *other) {
    struct stat first, second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_mtime < second.st_mtime;
}

void generate_unit(Build *build, SourceUnit *source) {
    static const char *const by_products[] = {
        ".ml", ".mli", ".output", ".conflicts", ".automaton", ".automaton.resolved", ".cmly"};
    const ModuleFiles *files = &source->files;
    const char *program = first_choice(files);
    bool has_program = process_has_command(program);
    if (files_is_regular(files->implementation) &&
        (!has_program || !is_older(files->implementation, files->grammar)))
        return;
    if (!has_program)
        BUILD_FAIL(build,
                   "%s needs %s, which is not on PATH.\n"
                   "Install it (on Debian, the package %s), or put the generated %s\n"
                   "beside the grammar.",
                   files->grammar, program, program[0] == 'm' ? "menhir" : "ocaml",
                   basename(files->implementation));
    Generation generation = {build, source, scratch_file(build, "_generated"),
                             scratch_file(build, ".txt")};
    for (size_t i = 0; i < COUNT_OF(by_products); i++)
        output_file(&generation, by_products[i]);
    bool succeeded = run_generator(&generation, program);
    // A grammar that ocamlyacc refuses may be meant for menhir.
    if (!succeeded && strcmp(program, "ocamlyacc") == 0 && process_has_command("menhir")) {
        program = "menhir";
        succeeded = run_generator(&generation, program);
    }
    pass_on_messages(&generation, program, succeeded);
    source->files.implementation_text = read_output(&generation, ".ml", files->implementation);
    if (!is_lexer(files))
        source->files.interface_text = read_output(&generation, ".mli", files->interface);
}
