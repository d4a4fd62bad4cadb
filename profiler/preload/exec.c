// Stands in for exec and posix_spawn, to see that the next program is traced though its environment
// was cleared, and that it is not told to load a library that it cannot reach.
//
// These run after vfork and in signal handlers, so they use only the stack.
#include "common/malloc/interposer.h"
#include "profiler/preload/modules.h"
#include "profiler/preload/recorder.h"

#include <dlfcn.h>
#include <spawn.h>
#include <stdarg.h>
#include <string.h>

#define PRELOADS "LD_PRELOAD="
#define ASAN_OPTIONS "ASAN_OPTIONS="

typedef enum { BY_PATH, BY_SEARCH, BY_DESCRIPTOR, BY_FOLDER, SPAWN, SPAWN_BY_SEARCH } Way;

typedef struct {
    Way way;
    const char *name;
    char *const *arguments;
    int descriptor, flags;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
} Launch;

static struct {
    __typeof__(execve) *execve, *execvpe;
    __typeof__(fexecve) *fexecve;
    __typeof__(execveat) *execveat;
    __typeof__(posix_spawn) *spawn, *spawnp;
} next;

static const char *library;

__attribute__((constructor)) static void find_next(void) {
    Module own;
    next.execve = dlsym(RTLD_NEXT, "execve");
    next.execvpe = dlsym(RTLD_NEXT, "execvpe");
    next.fexecve = dlsym(RTLD_NEXT, "fexecve");
    next.execveat = dlsym(RTLD_NEXT, "execveat");
    next.spawn = dlsym(RTLD_NEXT, "posix_spawn");
    next.spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
    library = module_find((uintptr_t)find_next, &own) ? own.map->l_name : PRELOAD_LIBRARY;
}

static int pass_on(const Launch *launch, char *const *environment) {
    switch (launch->way) {
    case BY_PATH:
        return next.execve(launch->name, launch->arguments, environment);
    case BY_SEARCH:
        return next.execvpe(launch->name, launch->arguments, environment);
    case BY_DESCRIPTOR:
        return next.fexecve(launch->descriptor, launch->arguments, environment);
    case BY_FOLDER:
        return next.execveat(launch->descriptor, launch->name, launch->arguments, environment,
                             launch->flags);
    case SPAWN:
    case SPAWN_BY_SEARCH:
        break;
    }
    return (launch->way == SPAWN ? next.spawn : next.spawnp)(launch->pid, launch->name,
                                                             launch->actions, launch->attributes,
                                                             launch->arguments, environment);
}

static int announce_and_pass_on(const Launch *launch, char *const *environment) {
    if (launch->way >= SPAWN)
        return pass_on(launch, environment);
    recorder_tell(&(Event){.kind = EVENT_EXEC}, *launch->name ? launch->name : "a program");
    int failure = pass_on(launch, environment);
    recorder_tell(&(Event){.kind = EVENT_EXEC_FAILED}, "");
    return failure;
}

// The environment

static size_t count_of(char *const *words) {
    size_t count = 0;
    while (words && words[count])
        count++;
    return count;
}

// `name` ends with the equals sign. Returns the entry, or else the NULL at the end.
static char **find_entry(char **environment, const char *name) {
    while (*environment && strncmp(*environment, name, strlen(name)) != 0)
        environment++;
    return environment;
}

static const char *value_of(char **environment, const char *name) {
    const char *entry = *find_entry(environment, name);
    return entry ? entry + strlen(name) : "";
}

static size_t room_for(char **environment, const char *name, const char *item) {
    return strlen(name) + strlen(item) + strlen(value_of(environment, name)) + 2;
}

// Puts the item first in a variable's list, with the new entry in `text`. The environment has spare
// NULLs at its end.
static void add_item(char **environment, const char *name, const char *item, char *text) {
    const char *old = value_of(environment, name);
    if (strstr(old, item))
        return;
    stpcpy(stpcpy(stpcpy(stpcpy(text, name), item), *old ? ":" : ""), old);
    *find_entry(environment, name) = text;
}

static void remove_item(char **environment, const char *name, const char *item, char *text) {
    const char *old = value_of(environment, name), *place = strstr(old, item);
    if (!place)
        return;
    stpcpy(mempcpy(stpcpy(text, name), old, (size_t)(place - old)), place + strlen(item));
    *find_entry(environment, name) = text;
}

static bool is_to_be_traced(const Launch *launch) {
    Board *board = recorder_board();
    if (!board)
        return false;
    bool is_traced = board->follows || (launch->way < SPAWN && board->first_pid == getpid());
    if (!is_traced)
        board->has_untraced = true;
    return is_traced;
}

static int launch_with(const Launch *launch, char *const *given) {
    enum { MOST_ADDED = 3 };
    if (!library)
        find_next();
    size_t count = count_of(given);
    char *environment[count + MOST_ADDED + 1];
    for (size_t i = 0; i < COUNT_OF(environment); i++)
        environment[i] = i < count ? given[i] : NULL;
    char preloads[room_for(environment, PRELOADS, library)];
    char options[room_for(environment, ASAN_OPTIONS, PRELOAD_ASAN_OPTION)];
    char board[room_for(environment, PRELOAD_BOARD "=", recorder_board_path())];
    bool is_traced = is_to_be_traced(launch);
    if (access(library, R_OK) != 0) { // after chroot, say; the loader would complain
        remove_item(environment, PRELOADS, library, preloads);
    } else if (is_traced) {
        add_item(environment, PRELOADS, library, preloads);
        add_item(environment, ASAN_OPTIONS, PRELOAD_ASAN_OPTION, options);
        if (!*find_entry(environment, PRELOAD_BOARD "="))
            add_item(environment, PRELOAD_BOARD "=", recorder_board_path(), board);
    }
    return announce_and_pass_on(launch, environment);
}

// The C library's functions

INTERPOSED int execve(const char *path, char *const argv[], char *const envp[]) {
    return launch_with(&(Launch){BY_PATH, path, argv}, envp);
}

INTERPOSED int execv(const char *path, char *const argv[]) {
    return launch_with(&(Launch){BY_PATH, path, argv}, environ);
}

INTERPOSED int execvpe(const char *file, char *const argv[], char *const envp[]) {
    return launch_with(&(Launch){BY_SEARCH, file, argv}, envp);
}

INTERPOSED int execvp(const char *file, char *const argv[]) {
    return launch_with(&(Launch){BY_SEARCH, file, argv}, environ);
}

INTERPOSED int fexecve(int fd, char *const argv[], char *const envp[]) {
    return launch_with(&(Launch){BY_DESCRIPTOR, "", argv, fd}, envp);
}

INTERPOSED int execveat(int fd, const char *path, char *const argv[], char *const envp[],
                        int flags) {
    return launch_with(&(Launch){BY_FOLDER, path, argv, fd, flags}, envp);
}

INTERPOSED int posix_spawn(pid_t *pid, const char *path,
                           const posix_spawn_file_actions_t *file_actions,
                           const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
    return launch_with(&(Launch){SPAWN, path, argv, 0, 0, pid, file_actions, attrp}, envp);
}

INTERPOSED int posix_spawnp(pid_t *pid, const char *file,
                            const posix_spawn_file_actions_t *file_actions,
                            const posix_spawnattr_t *attrp, char *const argv[],
                            char *const envp[]) {
    return launch_with(&(Launch){SPAWN_BY_SEARCH, file, argv, 0, 0, pid, file_actions, attrp},
                       envp);
}

static int launch_list(Way way, const char *name, const char *first, va_list rest,
                       bool has_environment) {
    va_list copy;
    va_copy(copy, rest);
    size_t count = 0;
    for (const char *word = first; word; word = va_arg(copy, const char *))
        count++;
    va_end(copy);
    char *arguments[count + 1];
    for (size_t i = 0; i <= count; i++)
        arguments[i] = i ? va_arg(rest, char *) : (char *)first;
    return launch_with(&(Launch){way, name, arguments},
                       has_environment ? va_arg(rest, char **) : environ);
}

#define DEFINE_LIST_FORM(function, name, way, has_environment)                                     \
    INTERPOSED int function(const char *name, const char *arg, ...) {                              \
        va_list rest;                                                                              \
        va_start(rest, arg);                                                                       \
        int failure = launch_list(way, name, arg, rest, has_environment);                          \
        va_end(rest);                                                                              \
        return failure;                                                                            \
    }

DEFINE_LIST_FORM(execl, path, BY_PATH, false)
DEFINE_LIST_FORM(execle, path, BY_PATH, true)
DEFINE_LIST_FORM(execlp, file, BY_SEARCH, false)
