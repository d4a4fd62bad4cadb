#include "compiler/driver/input.h"

#include "compiler/syntax/parse.h"

#include <errno.h>

// The preprocessor is a shell command, and the file's name reaches it as a parameter.
static const char *preprocess(Build *build, const char *preprocessor, const char *path) {
    Command command = {.output = scratch_file(build, ".pp")};
    command_add(build, &command, "sh");
    command_add(build, &command, "-c");
    command_add(build, &command, arena_printf(&build->arena, "%s \"$1\"", preprocessor));
    command_add(build, &command, "sh");
    command_add(build, &command, path);
    command_start(build, &command);
    if (!command_wait(&command))
        BUILD_FAIL(build, "The preprocessor '%s' failed on %s", preprocessor, path);
    return command.output;
}

static SourceFile *read_file(Build *build, const SourceUnit *source, const char *path,
                             const char *generated_text) {
    bool is_library = source->unit.is_library;
    const char *name = is_library ? basename(path) : path;
    if (generated_text)
        return source_add(&build->sources, name, generated_text, strlen(generated_text));
    if (build->request->preprocessor && !is_library)
        path = preprocess(build, build->request->preprocessor, path);
    SourceFile *file = source_read(&build->sources, path, name);
    if (!file)
        BUILD_FAIL(build, "Cannot read %s: %s", path, strerror(errno));
    file->is_library = is_library;
    return file;
}

AstSignature *input_interface(Build *build, const SourceUnit *source) {
    SourceFile *file =
        read_file(build, source, source->files.interface, source->files.interface_text);
    AstSignature *syntax = ARENA_NEW(&build->front_arena, AstSignature);
    *syntax = parse_interface(&build->front_arena, &build->names, &build->diagnostics, file);
    return syntax;
}

AstStructure *input_implementation(Build *build, const SourceUnit *source, Span *whole) {
    SourceFile *file =
        read_file(build, source, source->files.implementation, source->files.implementation_text);
    AstStructure *syntax = ARENA_NEW(&build->front_arena, AstStructure);
    *syntax = parse_implementation(&build->front_arena, &build->names, &build->diagnostics, file);
    *whole = (Span){file->base, file->base};
    return syntax;
}
