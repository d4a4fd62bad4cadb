#include "compiler/driver/files.h"

#include "common/os/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const char *file_real_path(Build *build, const char *path) {
    char real[PATH_MAX];
    if (!realpath(path, real))
        BUILD_FAIL(build, "Cannot read %s: %s", path, strerror(errno));
    return arena_printf(&build->arena, "%s", real);
}

// Editors leave hidden files such as .#main.ml beside the sources.
static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

TextVec file_list_folder(Build *build, const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0)
        BUILD_FAIL(build, "Cannot read the folder %s: %s", folder, strerror(errno));
    TextVec names = {0};
    for (int i = 0; i < count; i++) {
        VEC_PUSH(&build->arena, &names, arena_printf(&build->arena, "%s", entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

Part file_map(Build *build, const char *path) {
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        BUILD_FAIL(build, "Cannot read %s: %s", path, strerror(errno));
    Part file = {(const uint8_t *)"", (size_t)status.st_size, path};
    if (file.length > 0)
        file.bytes = mmap(NULL, file.length, PROT_READ, MAP_PRIVATE, descriptor, 0);
    int cause = S_ISDIR(status.st_mode) ? EISDIR : errno;
    close(descriptor);
    if (file.bytes == MAP_FAILED)
        BUILD_FAIL(build, "Cannot read %s: %s", path, strerror(cause));
    if (file.length > 0)
        VEC_PUSH(&build->arena, &build->mapped_files, file);
    return file;
}

void file_unmap_all(Build *build) {
    VEC_EACH (file, &build->mapped_files)
        munmap((void *)file->bytes, file->length);
    build->mapped_files.count = 0;
}

void file_write(Build *build, const char *path, const Buffer *contents) {
    if (!files_write(path, contents->bytes, contents->length))
        BUILD_FAIL(build, "Cannot write %s: %s", path, strerror(errno));
}

void file_replace(Build *build, const char *path, const void *bytes, size_t length) {
    if (!files_replace(path, bytes, length))
        BUILD_FAIL(build, "Cannot write %s: %s", path, strerror(errno));
}
