#include "common/os/files.h"

#include "common/os/replacement.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool files_is_regular(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool files_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool files_are_same(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool files_write(const char *path, const void *bytes, size_t length) {
    FILE *file = fopen(path, "wbe");
    if (!file)
        return false;
    bool is_written = length == 0 || fwrite(bytes, length, 1, file) == 1;
    return fclose(file) == 0 && is_written;
}

bool files_replace(const char *path, const void *bytes, size_t length) {
    Replacement replacement;
    if (!replacement_begin(&replacement, path))
        return false;
    if (files_write(replacement.draft, bytes, length))
        return replacement_commit(&replacement);
    replacement_abandon(&replacement);
    return false;
}

bool files_make_folders(const char *path) {
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return true;
    const char *slash = strrchr(path, '/');
    if (errno != ENOENT || !slash)
        return false;
    char *parent = strndup(path, (size_t)(slash - path));
    bool has_parent = parent && files_make_folders(parent);
    free(parent);
    return has_parent && (mkdir(path, 0777) == 0 || errno == EEXIST);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

bool files_remove_tree(const char *path) {
    enum { OPEN_FOLDERS = 16 };
    return nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0;
}

const char *files_temporary_root(void) {
    const char *root = getenv("TMPDIR");
    return root && *root ? root : "/tmp";
}

char *files_new_temporary_folder(Arena *arena) {
    return mkdtemp(arena_printf(arena, "%s/cria-XXXXXX", files_temporary_root()));
}
