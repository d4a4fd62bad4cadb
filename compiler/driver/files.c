// Paths, folders and files.
#include "compiler/driver/build.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const char *file_extension(const char *path) {
    const char *dot = strrchr(basename(path), '.');
    return dot ? dot + 1 : "";
}

bool file_is_regular(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool file_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_same(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *file_real_path(Build *build, const char *path) {
    char real[PATH_MAX];
    if (!realpath(path, real))
        BUILD_FAIL(build, "Cannot read %s: %s", path, strerror(errno));
    return arena_printf(&build->arena, "%s", real);
}

const char *file_join(Build *build, const char *folder, const char *name) {
    if (strcmp(folder, ".") == 0 || folder[0] == '\0' || name[0] == '/')
        return name;
    const char *separator = folder[strlen(folder) - 1] == '/' ? "" : "/";
    return arena_printf(&build->arena, "%s%s%s", folder, separator, name);
}

const char *file_folder_of(Build *build, const char *path) {
    size_t length = (size_t)(basename(path) - path);
    return length == 0 ? "." : arena_string(&build->arena, path, length - (length > 1));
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

void file_write(Build *build, const char *path, const Buffer *contents) {
    FILE *file = fopen(path, "wb");
    bool is_written =
        file && fwrite(buffer_text(contents), 1, contents->length, file) == contents->length;
    if ((file && fclose(file) != 0) || !is_written)
        BUILD_FAIL(build, "Cannot write %s: %s", path, strerror(errno));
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

void file_replace(Build *build, const char *path, const void *bytes, size_t length) {
    const char *draft = arena_printf(&build->arena, "%s.%d.new", path, (int)getpid());
    FILE *file = fopen(draft, "wbe");
    bool is_written = file && fwrite(bytes, 1, length, file) == length;
    if ((file && fclose(file) != 0) || !is_written || rename(draft, path) != 0) {
        int cause = errno;
        unlink(draft);
        BUILD_FAIL(build, "Cannot write %s: %s", path, strerror(cause));
    }
}
