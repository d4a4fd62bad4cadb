// Source text: the type checker with the real library, and then lowering.
#include "compiler/driver/build.h"
#include "compiler/driver/check.h"
#include "compiler/driver/library.h"
#include "compiler/driver/save.h"
#include "compiler/driver/sources.h"
#include "testsuite/fuzz/fuzz.h"

#include <ctype.h>
#include <stdlib.h>

static void check_and_lower(Build *build, SourceUnit *source) {
    if (setjmp(build->diagnostics.on_error))
        return;
    library_open(build);
    check_start(build);
    check_unit(build, source);
    Buffer signature = {0};
    unit_print_signature(build->typer, source->typed, &source->options, &signature);
    buffer_free(&signature);
    save_implementation(build, source, NULL);
}

typedef struct {
    size_t start, end;
} Range;

static bool is_word_part(uint8_t byte) {
    return isalnum(byte) || byte == '_' || byte == '\'';
}

// Up to `most` whole words or single symbols, from a random place.
static Range pick_words(const uint8_t *text, size_t size, unsigned most, unsigned *seed) {
    size_t start = (size_t)rand_r(seed) % size;
    while (start > 0 && is_word_part(text[start]) && is_word_part(text[start - 1]))
        start--;
    size_t end = start;
    for (unsigned count = 1 + (unsigned)rand_r(seed) % most; count > 0 && end < size; count--)
        for (end++; end < size && is_word_part(text[end - 1]) && is_word_part(text[end]);)
            end++;
    return (Range){start, end};
}

// Changing bytes seldom gets past the parser and the scopes. Moving whole words often does.
size_t LLVMFuzzerCustomMutator(uint8_t *text, size_t size, size_t capacity, unsigned seed) {
    if (size == 0 || seed % 4 == 0)
        return LLVMFuzzerMutate(text, size, capacity);
    unsigned most = seed % 4 == 1 ? 24 : 1;
    Range from = pick_words(text, size, most, &seed), to = pick_words(text, size, most, &seed);
    Buffer changed = {0};
    buffer_add(&changed, text, to.start);
    buffer_add(&changed, text + from.start, from.end - from.start);
    buffer_add(&changed, text + to.end, size - to.end);
    size = MIN(changed.length, capacity);
    memcpy(text, changed.bytes, size);
    buffer_free(&changed);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    BuildRequest request = {0};
    Build build;
    build_init(&build, &request);
    build.diagnostics.output = fuzz_sink();
    build.home = getenv("FUZZ_HOME");
    ASSERT(build.home);
    SourceUnit *source = sources_new_unit(&build, name_of(&build.names, "Input"), false);
    source->files.implementation = "input.ml";
    source->files.implementation_text = arena_string(&build.arena, (const char *)data, size);
    check_and_lower(&build, source);
    build_free(&build);
    return 0;
}
