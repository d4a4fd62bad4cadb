// Files and directories, by name.
#include "runtime/prims/unix/unix.h"

#include <dirent.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

// The body of a primitive whose system call takes `name`, a copy of the path, and gives nothing.
#define RETURN_CALL_ON_PATH(path, call, ...)                                                       \
    const char *name = PATH(path, #call);                                                          \
    return done(BLOCKING(call(__VA_ARGS__)), #call, name)

value caml_unix_unlink(value path) {
    RETURN_CALL_ON_PATH(path, unlink, name);
}

value caml_unix_rmdir(value path) {
    RETURN_CALL_ON_PATH(path, rmdir, name);
}

value caml_unix_chdir(value path) {
    RETURN_CALL_ON_PATH(path, chdir, name);
}

value caml_unix_chroot(value path) {
    RETURN_CALL_ON_PATH(path, chroot, name);
}

value caml_unix_mkdir(value path, value permissions) {
    RETURN_CALL_ON_PATH(path, mkdir, name, Int_val(permissions));
}

value caml_unix_mkfifo(value path, value permissions) {
    RETURN_CALL_ON_PATH(path, mkfifo, name, Int_val(permissions));
}

value caml_unix_chmod(value path, value permissions) {
    RETURN_CALL_ON_PATH(path, chmod, name, Int_val(permissions));
}

value caml_unix_chown(value path, value user, value group) {
    RETURN_CALL_ON_PATH(path, chown, name, Int_val(user), Int_val(group));
}

value caml_unix_truncate(value path, value size) {
    RETURN_CALL_ON_PATH(path, truncate, name, Long_val(size));
}

value caml_unix_truncate_64(value path, value boxed_size) {
    int64_t size = Int64_val(boxed_size);
    RETURN_CALL_ON_PATH(path, truncate, name, size);
}

value caml_unix_access(value path, value permissions) {
    static const int bits[] = {R_OK, W_OK, X_OK, F_OK};
    int mode = caml_convert_flag_list(permissions, bits);
    RETURN_CALL_ON_PATH(path, access, name, mode);
}

value caml_unix_utimes(value path, value accessed, value modified) {
    struct timeval times[] = {timeval_of(Double_val(accessed)), timeval_of(Double_val(modified))};
    bool now = Double_val(accessed) == 0 && Double_val(modified) == 0;
    RETURN_CALL_ON_PATH(path, utimes, name, now ? NULL : times);
}

value caml_unix_rename(value source, value target) {
    const char *new_name = PATH(target, "rename");
    RETURN_CALL_ON_PATH(source, rename, name, new_name);
}

value caml_unix_symlink(value to_directory CAMLunused, value content, value path) {
    const char *destination = PATH(content, "symlink");
    RETURN_CALL_ON_PATH(path, symlink, destination, name);
}

value caml_unix_link(value follow, value source, value target) {
    const char *from = PATH(source, "link"), *to = PATH(target, "link");
    int flags = Is_some(follow) && Bool_val(Some_val(follow)) ? AT_SYMLINK_FOLLOW : 0;
    return done(BLOCKING(linkat(AT_FDCWD, from, AT_FDCWD, to, flags)), "link", to);
}

value caml_unix_has_symlink(value unit CAMLunused) {
    return Val_true;
}

value caml_unix_fchmod(value fd, value permissions) {
    return done(BLOCKING(fchmod(Int_val(fd), Int_val(permissions))), "fchmod", NULL);
}

value caml_unix_fchown(value fd, value user, value group) {
    return done(BLOCKING(fchown(Int_val(fd), Int_val(user), Int_val(group))), "fchown", NULL);
}

value caml_unix_umask(value mask) {
    return Val_long(umask(Int_val(mask)));
}

value caml_unix_readlink(value path) {
    const char *name = PATH(path, "readlink");
    char content[PATH_MAX];
    int64_t length = checked(BLOCKING(readlink(name, content, sizeof content)), "readlink", name);
    return caml_alloc_initialized_string((mlsize_t)length, content);
}

value caml_unix_realpath(value path) {
    const char *name = PATH(path, "realpath");
    char resolved[PATH_MAX];
    if (!BLOCKING(realpath(name, resolved)))
        unix_fail("realpath", name);
    return caml_copy_string(resolved);
}

value caml_unix_getcwd(value unit CAMLunused) {
    char name[PATH_MAX];
    if (!getcwd(name, sizeof name))
        unix_fail("getcwd", NULL);
    return caml_copy_string(name);
}

// Metadata

// Rounding must not carry a time into the next second.
static value copy_time(struct timespec time) {
    double whole = (double)time.tv_sec, seconds = whole + (double)time.tv_nsec / 1e9;
    return caml_copy_double(seconds < whole + 1 ? seconds : nextafter(seconds, whole));
}

static value copy_status(const struct stat *s, bool large, const char *call, const char *name) {
    static const int kinds[] = {S_IFREG, S_IFDIR, S_IFCHR, S_IFBLK, S_IFLNK, S_IFIFO, S_IFSOCK};
    enum { SIZE_FIELD = 8, FIRST_TIME_FIELD };
    if (!large && s->st_size > Max_long && S_ISREG(s->st_mode)) {
        errno = EOVERFLOW;
        unix_fail(call, name);
    }
    CAMLparam0();
    CAMLlocal1(record);
    value kind = constructor_of((int)(s->st_mode & S_IFMT), kinds, COUNT_OF(kinds), 0);
    record = RECORD(Val_long(s->st_dev), Val_long(s->st_ino), kind, Val_long(s->st_mode & 07777),
                    Val_long(s->st_nlink), Val_long(s->st_uid), Val_long(s->st_gid),
                    Val_long(s->st_rdev), Val_long(s->st_size), Val_unit, Val_unit, Val_unit);
    if (large)
        Store_field(record, SIZE_FIELD, caml_copy_int64(s->st_size));
    Store_field(record, FIRST_TIME_FIELD, copy_time(s->st_atim));
    Store_field(record, FIRST_TIME_FIELD + 1, copy_time(s->st_mtim));
    Store_field(record, FIRST_TIME_FIELD + 2, copy_time(s->st_ctim));
    CAMLreturn(record);
}

static value status_of_path(value path, bool follow, bool large) {
    const char *call = follow ? "stat" : "lstat", *name = PATH(path, call);
    struct stat status;
    checked(BLOCKING(follow ? stat(name, &status) : lstat(name, &status)), call, name);
    return copy_status(&status, large, call, name);
}

static value status_of_descriptor(value fd, bool large) {
    struct stat status;
    checked(BLOCKING(fstat(Int_val(fd), &status)), "fstat", NULL);
    return copy_status(&status, large, "fstat", NULL);
}

value caml_unix_stat(value path) {
    return status_of_path(path, true, false);
}

value caml_unix_stat_64(value path) {
    return status_of_path(path, true, true);
}

value caml_unix_lstat(value path) {
    return status_of_path(path, false, false);
}

value caml_unix_lstat_64(value path) {
    return status_of_path(path, false, true);
}

value caml_unix_fstat(value fd) {
    return status_of_descriptor(fd, false);
}

value caml_unix_fstat_64(value fd) {
    return status_of_descriptor(fd, true);
}

// Listing. A handle is an abstract block that holds the stream, or NULL once that is closed.

value caml_unix_opendir(value path) {
    const char *name = PATH(path, "opendir");
    DIR *stream = BLOCKING(opendir(name));
    if (!stream)
        unix_fail("opendir", name);
    value handle = caml_alloc_small(1, Abstract_tag);
    Field(handle, 0) = (value)stream;
    return handle;
}

static DIR *open_stream(value handle, const char *call) {
    if (!Field(handle, 0))
        caml_unix_error(EBADF, call, Nothing);
    return (DIR *)Field(handle, 0);
}

// This keeps the lock, so that no other thread closes the stream meanwhile.
value caml_unix_readdir(value handle) {
    const struct dirent *entry = readdir(open_stream(handle, "readdir"));
    if (!entry)
        caml_raise_end_of_file();
    return caml_copy_string(entry->d_name);
}

value caml_unix_rewinddir(value handle) {
    rewinddir(open_stream(handle, "rewinddir"));
    return Val_unit;
}

value caml_unix_closedir(value handle) {
    closedir(open_stream(handle, "closedir"));
    Field(handle, 0) = 0;
    return Val_unit;
}
