// Binary syntax trees: the reader, and then the type checker and lowering, which trust what it lets
// through.
#include "compiler/driver/build.h"
#include "compiler/driver/check.h"
#include "compiler/driver/library.h"
#include "compiler/driver/save.h"
#include "compiler/driver/sources.h"
#include "compiler/ppx/marshalled.h"
#include "testsuite/fuzz/fuzz.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAGIC_BYTES = 12, MOST_NODES = 20000, TRIES = 20 };

// Whether writing it out would end soon: it may hold a cycle.
static bool is_small(const Datum *datum, int *fuel) {
    for (uint32_t i = 0; datum->kind == DATUM_BLOCK && i < datum->size; i++)
        if (--*fuel < 0 || !is_small(&datum->fields[i], fuel))
            return false;
    return true;
}

static Datum *pick_field(const Unmarshalled *tree, unsigned *seed) {
    for (int i = 0; i < TRIES && tree->objects.count > 0; i++) {
        Datum object = tree->objects.items[(unsigned)rand_r(seed) % tree->objects.count];
        bool is_location = object.kind == DATUM_BLOCK && object.size >= 3 &&
                           object.fields[object.size - 1].kind == DATUM_INTEGER &&
                           (object.size == 3 || object.fields[0].kind == DATUM_STRING);
        if (object.kind == DATUM_BLOCK && (!is_location || i == TRIES - 1))
            return &object.fields[(unsigned)rand_r(seed) % object.size];
    }
    return NULL;
}

// Puts in one field what another of the same size holds, or else an empty list.
static void graft(const Unmarshalled *tree, unsigned seed) {
    Datum *target = pick_field(tree, &seed), replacement = {.integer = seed % 16 == 0};
    for (int i = 0; target && seed % 4 != 0 && i < TRIES; i++) {
        const Datum *other = pick_field(tree, &seed);
        if (other && (other->size == target->size || i == TRIES - 1))
            replacement = *other;
    }
    if (target)
        *target = replacement;
}

// Changing bytes seldom gets past the check of shapes. Moving whole subtrees often does.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    Arena arena = {0};
    const char *start = (const char *)data, *at = start + MIN(size, MAGIC_BYTES),
               *end = start + size;
    Unmarshalled name, tree;
    Buffer changed = {0};
    if (seed % 5 != 0 && marshalled_read(&arena, &at, end, &name)) {
        buffer_add(&changed, start, (size_t)(at - start));
        bool is_read = marshalled_read(&arena, &at, end, &tree);
        if (is_read)
            graft(&tree, seed / 5);
        if (is_read && is_small(&tree.root, &(int){MOST_NODES}))
            marshalled_write(&changed, &tree.root);
        else
            buffer_truncate(&changed, 0);
    }
    bool fits = changed.length > 0 && changed.length <= capacity;
    if (fits)
        memcpy(data, changed.bytes, size = changed.length);
    buffer_free(&changed);
    arena_free(&arena);
    return fits ? size : LLVMFuzzerMutate(data, size, capacity);
}

static void check_and_lower(Build *build, SourceUnit *source) {
    if (setjmp(build->diagnostics.on_error))
        return;
    library_open(build);
    check_start(build);
    check_unit(build, source);
    save_implementation(build, source, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int file = memfd_create("tree", MFD_CLOEXEC);
    ASSERT(file >= 0 && write(file, data, size) == (ssize_t)size);
    BuildRequest request = {.tool = "ocamlc"};
    Build build;
    build_init(&build, &request);
    build.diagnostics.output = fuzz_sink();
    build.home = getenv("FUZZ_HOME");
    ASSERT(build.home);
    SourceUnit *source = sources_new_unit(&build, name_of(&build.names, "Input"), false);
    source->files.implementation = arena_printf(&build.arena, "/proc/self/fd/%d", file);
    check_and_lower(&build, source);
    build_free(&build);
    close(file);
    return 0;
}
