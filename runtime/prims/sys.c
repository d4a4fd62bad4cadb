// Sys: files, the environment and the process.
#define _FILE_OFFSET_BITS 64
#include "runtime/core/process.h"
#include "runtime/core/world.h"

#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/signals.h>
#include <caml/sys.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void caml_sys_error(value subject) {
    const char *reason = strerror(errno);
    if (subject == NO_ARG)
        caml_raise_sys_error(caml_copy_string(reason));
    CAMLparam1(subject);
    size_t length = caml_string_length(subject);
    value message = caml_alloc_string(length + strlen(": ") + strlen(reason));
    char *at = mempcpy(Bytes_val(message), String_val(subject), length);
    stpcpy(stpcpy(at, ": "), reason); // Every string is followed by a NUL already.
    caml_raise_sys_error(message);
}

void caml_sys_io_error(value subject) {
    if (errno == EAGAIN)
        caml_raise_sys_blocked_io();
    caml_sys_error(subject);
}

// Files. A path is copied out of the heap, which moves while other threads run.

typedef struct {
    char text[PATH_MAX];
} Path;

// Returns false, with errno set, if no file can have this name.
static bool copy_path(Path *path, value name) {
    if (!caml_string_is_c_safe(name) || caml_string_length(name) >= sizeof path->text) {
        errno = caml_string_is_c_safe(name) ? ENAMETOOLONG : ENOENT;
        return false;
    }
    memcpy(path->text, String_val(name), caml_string_length(name) + 1);
    return true;
}

// Runs `call`, on `path`, as a blocking call. If that gives less than 0, raises about `name`.
#define CALL_ON_PATH(name, outcome, call)                                                          \
    do {                                                                                           \
        CAMLparam1(name);                                                                          \
        Path path;                                                                                 \
        if (!copy_path(&path, name))                                                               \
            caml_sys_error(name);                                                                  \
        do {                                                                                       \
            caml_enter_blocking_section();                                                         \
            (outcome) = (call);                                                                    \
            caml_leave_blocking_section();                                                         \
        } while ((outcome) < 0 && errno == EINTR);                                                 \
        if ((outcome) < 0)                                                                         \
            caml_sys_error(name);                                                                  \
        CAMLdrop;                                                                                  \
    } while (0)

value caml_sys_open(value name, value flag_list, value permissions) {
    // Stdlib.open_flag, in which Open_binary and Open_text change nothing.
    static const int by_constructor[] = {
        O_RDONLY, O_WRONLY, O_WRONLY | O_APPEND, O_CREAT, O_TRUNC, O_EXCL, 0, 0, O_NONBLOCK};
    int flags = caml_convert_flag_list(flag_list, by_constructor) | O_CLOEXEC, fd;
    CALL_ON_PATH(name, fd, open(path.text, flags, Int_val(permissions)));
    return Val_int(fd);
}

value caml_sys_close(value fd) {
    close(Int_val(fd));
    return Val_unit;
}

value caml_sys_file_exists(value name) {
    Path path;
    if (!copy_path(&path, name))
        return Val_false;
    caml_enter_blocking_section();
    int outcome = access(path.text, F_OK);
    caml_leave_blocking_section();
    return Val_bool(outcome == 0);
}

static mode_t file_mode(value name) {
    struct stat status;
    int outcome;
    CALL_ON_PATH(name, outcome, stat(path.text, &status));
    return status.st_mode;
}

value caml_sys_is_directory(value name) {
    return Val_bool(S_ISDIR(file_mode(name)));
}

value caml_sys_is_regular_file(value name) {
    return Val_bool(S_ISREG(file_mode(name)));
}

static value act_on_path(value name, int (*action)(const char *)) {
    int outcome;
    CALL_ON_PATH(name, outcome, action(path.text));
    return Val_unit;
}

value caml_sys_remove(value name) {
    return act_on_path(name, unlink);
}

value caml_sys_chdir(value name) {
    return act_on_path(name, chdir);
}

value caml_sys_rmdir(value name) {
    return act_on_path(name, rmdir);
}

value caml_sys_mkdir(value name, value permissions) {
    int outcome;
    CALL_ON_PATH(name, outcome, mkdir(path.text, (mode_t)Int_val(permissions)));
    return Val_unit;
}

value caml_sys_rename(value old_name, value new_name) {
    Path from, to;
    if (!copy_path(&from, old_name))
        caml_sys_error(old_name);
    if (!copy_path(&to, new_name))
        caml_sys_error(new_name);
    caml_enter_blocking_section();
    int outcome = rename(from.text, to.text);
    caml_leave_blocking_section();
    if (outcome < 0)
        caml_sys_error(NO_ARG);
    return Val_unit;
}

value caml_sys_getcwd(CAMLunused value unit) {
    Path path;
    if (!getcwd(path.text, sizeof path.text))
        caml_sys_error(NO_ARG);
    return caml_copy_string(path.text);
}

static int is_ordinary_entry(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

value caml_sys_read_directory(value name) {
    struct dirent **entries;
    int count;
    CALL_ON_PATH(name, count, scandir(path.text, &entries, is_ordinary_entry, NULL));
    CAMLparam0();
    CAMLlocal1(names);
    names = caml_alloc((mlsize_t)count, 0);
    for (int i = 0; i < count; i++) {
        Store_field(names, i, caml_copy_string(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    CAMLreturn(names);
}

// The process

static value look_up(value name, char *(*get)(const char *)) {
    const char *text = caml_string_is_c_safe(name) ? get(String_val(name)) : NULL;
    if (!text)
        caml_raise_not_found();
    return caml_copy_string(text);
}

value caml_sys_getenv(value name) {
    return look_up(name, secure_getenv);
}

value caml_sys_unsafe_getenv(value name) {
    return look_up(name, getenv);
}

// There is one array, so that changes to it last.
static value *arguments_root(void) {
    static value arguments;
    if (__atomic_load_n(&arguments, __ATOMIC_ACQUIRE))
        return &arguments;
    value fresh = caml_copy_string_array((const char *const *)cria_process.arguments);
    world_lock();
    if (!arguments) {
        __atomic_store_n(&arguments, fresh, __ATOMIC_RELEASE);
        caml_register_generational_global_root(&arguments);
    }
    world_unlock();
    return &arguments;
}

value caml_sys_argv(CAMLunused value unit) {
    return *arguments_root();
}

value caml_sys_modify_argv(value arguments) {
    CAMLparam1(arguments);
    value *root = arguments_root();
    caml_modify_generational_global_root(root, arguments);
    CAMLreturn(Val_unit);
}

value caml_sys_executable_name(CAMLunused value unit) {
    Path path;
    if (realpath("/proc/self/exe", path.text))
        return caml_copy_string(path.text);
    return caml_copy_string(cria_process.arguments[0] ? cria_process.arguments[0] : "");
}

value caml_sys_system_command(value command) {
    CAMLparam1(command);
    if (!caml_string_is_c_safe(command)) {
        errno = EINVAL;
        caml_sys_error(command);
    }
    caml_process_pending_actions();
    char *text = caml_stat_strdup(String_val(command));
    process_before_exec(false);
    caml_enter_blocking_section_no_pending();
    int status = system(text), cause = errno;
    caml_leave_blocking_section();
    process_after_exec();
    caml_stat_free(text);
    errno = cause;
    if (status == -1)
        caml_sys_error(command);
    CAMLreturn(Val_int(WIFEXITED(status) ? WEXITSTATUS(status) : 255));
}

double caml_sys_time_unboxed(CAMLunused value unit) {
    struct timespec used = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

value caml_sys_time(value unit) {
    return caml_copy_double(caml_sys_time_unboxed(unit));
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

value caml_sys_time_include_children(value with_children) {
    struct rusage children = {0};
    if (Bool_val(with_children))
        getrusage(RUSAGE_CHILDREN, &children);
    return caml_copy_double(caml_sys_time_unboxed(Val_unit) + seconds_of(children.ru_utime) +
                            seconds_of(children.ru_stime));
}

// The system's type, the bits of a word, and whether it is big-endian.
value caml_sys_get_config(CAMLunused value unit) {
    return caml_alloc_3(0, caml_copy_string("Unix"), Val_int(8 * sizeof(value)), Val_false);
}

value caml_sys_random_seed(CAMLunused value unit) {
    uint16_t noise[8] = {0};
    if (getrandom(noise, sizeof noise, GRND_NONBLOCK) != sizeof noise) {
        struct timespec now = {0};
        clock_gettime(CLOCK_REALTIME, &now);
        uint32_t parts[] = {(uint32_t)now.tv_sec, (uint32_t)now.tv_nsec, (uint32_t)getpid()};
        memcpy(noise, parts, sizeof parts);
    }
    value seed = caml_alloc_small(COUNT_OF(noise), 0);
    for (size_t i = 0; i < COUNT_OF(noise); i++)
        Field(seed, i) = Val_int(noise[i]);
    return seed;
}

// compiler-libs asks, and then does not compress what it marshals.
value caml_zstd_initialize(value unit CAMLunused) {
    return Val_false;
}
