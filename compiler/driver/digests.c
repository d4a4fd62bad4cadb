#include "compiler/driver/digests.h"

typedef struct {
    uint64_t digest;
    const char *path;
} Claim;

static void check_standard(Build *build, UnitImport import, const char *path) {
    const ArchiveMember *member = map_get(&build->library.interfaces, import.unit.name);
    if (!member || member->digest != import.digest)
        BUILD_FAIL(build,
                   "The file %s was compiled with another version of Cria, whose %s differs.\n"
                   "Delete it and build again, or reinstall the package that it belongs to.",
                   path, import.unit.name->text);
}

void digests_check(Build *build, UnitImport import, const char *path) {
    if (import.unit.is_standard) {
        check_standard(build, import, path);
        return;
    }
    const Claim *first = map_get(&build->digests, import.unit.name);
    if (!first)
        map_put(&build->arena, &build->digests, import.unit.name,
                arena_copy(&build->arena, &(Claim){import.digest, path}, sizeof(Claim)));
    else if (first->digest != import.digest)
        BUILD_FAIL(build,
                   "The files %s and %s make inconsistent assumptions over interface %s.\n"
                   "One was compiled before that interface changed: compile it again.",
                   first->path, path, import.unit.name->text);
}
