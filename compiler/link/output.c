// Where the executable goes.
#include "compiler/driver/build.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// Something like /dev/null is written directly.
static const char *provisional_output(Build *build, const char *output) {
    struct stat status;
    bool exists = stat(output, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        BUILD_FAIL(build, "Cannot write the executable %s: it is a folder", output);
    if (exists && !S_ISREG(status.st_mode))
        return output;
    char *path = arena_printf(&build->arena, "%s.XXXXXX", output);
    int descriptor = mkstemp(path);
    if (descriptor < 0)
        BUILD_FAIL(build, "Cannot write the executable %s: %s", output, strerror(errno));
    close(descriptor);
    unlink(path); // so that it is made with the usual permissions
    VEC_PUSH(&build->arena, &build->scratch_files, path);
    return path;
}

static const char *default_output(Build *build) {
    const SourceUnit *last =
        VEC_LAST(build->link_order.count > 0 ? &build->link_order : &build->user_units);
    const char *file =
        basename(last->files.implementation ? last->files.implementation : last->files.interface);
    char *stem = arena_string(&build->arena, file, strcspn(file, "."));
    struct stat status;
    bool is_folder = stat(stem, &status) == 0 && S_ISDIR(status.st_mode);
    return is_folder ? arena_printf(&build->arena, "%s.exe", stem) : stem;
}

Output output_begin(Build *build) {
    const char *path = build->request->output ? build->request->output : default_output(build);
    return (Output){path, provisional_output(build, path)};
}

void output_commit(Build *build, Output output) {
    if (output.provisional != output.path && rename(output.provisional, output.path) != 0)
        BUILD_FAIL(build, "Cannot write the executable %s: %s", output.path, strerror(errno));
}
