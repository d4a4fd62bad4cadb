// Source text: the lexer, the parser, and the search for dependencies.
#include "compiler/driver/build.h"
#include "compiler/syntax/depend.h"
#include "compiler/syntax/parse.h"
#include "testsuite/fuzz/fuzz.h"

static void parse(Build *build, SourceFile *file, bool is_interface) {
    Arena *arena = &build->front_arena;
    if (setjmp(build->diagnostics.on_error))
        return;
    if (is_interface) {
        AstSignature syntax = parse_interface(arena, &build->names, &build->diagnostics, file);
        depend_on_interface(arena, &syntax);
    } else {
        AstStructure syntax = parse_implementation(arena, &build->names, &build->diagnostics, file);
        depend_on_implementation(arena, &syntax);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    BuildRequest request = {0};
    Build build;
    build_init(&build, &request);
    build.diagnostics.output = fuzz_sink();
    SourceFile *file = source_add(&build.sources, "input.ml", (const char *)data, size);
    parse(&build, file, false);
    parse(&build, file, true);
    build_free(&build);
    return 0;
}
