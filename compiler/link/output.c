#include "compiler/link/output.h"

#include "common/os/files.h"

#include <errno.h>
#include <unistd.h>

static const char *default_output(Build *build) {
    const SourceUnit *last =
        VEC_LAST(build->link_order.count > 0 ? &build->link_order : &build->user_units);
    const char *file =
        basename(last->files.implementation ? last->files.implementation : last->files.interface);
    char *stem = arena_string(&build->arena, file, strcspn(file, "."));
    return files_is_folder(stem) ? arena_printf(&build->arena, "%s.exe", stem) : stem;
}

// Something like /dev/null is written directly.
const char *output_begin(Build *build) {
    const char *path = build->request->output ? build->request->output : default_output(build);
    if (files_is_folder(path))
        BUILD_FAIL(build, "Cannot write the executable %s: it is a folder", path);
    if (access(path, F_OK) == 0 && !files_is_regular(path))
        return path;
    if (!replacement_begin(&build->output, path))
        BUILD_FAIL(build, "Cannot write the executable %s: %s", path, strerror(errno));
    return build->output.draft;
}

void output_commit(Build *build) {
    if (!build->output.draft)
        return;
    const char *path = arena_printf(&build->arena, "%s", build->output.target);
    if (!replacement_commit(&build->output))
        BUILD_FAIL(build, "Cannot write the executable %s: %s", path, strerror(errno));
}
