#include "profiler/c_programs/launch.h"

#include "profiler/c_programs/executable.h"
#include "profiler/c_programs/harvest.h"
#include "profiler/output/destination.h"
#include "profiler/preload/protocol.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

static const char *failure(Launch *launch, const char *action, const char *path) {
    return arena_printf(launch->arena, "cannot %s %s: %s", action, path, strerror(errno));
}

// The working folder

// Processes may change their own folder, so its path is absolute.
static const char *make_folder(Launch *launch) {
    char *root = realpath(launch->temporary, NULL);
    char *folder = root ? arena_printf(launch->arena, "%s/cria-XXXXXX", root) : NULL;
    free(root);
    return folder ? mkdtemp(folder) : NULL;
}

static void remove_folder(const char *folder) {
    DIR *listing = opendir(folder);
    for (struct dirent *entry; listing && (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    rmdir(folder);
}

// The child

// LD_PRELOAD splits at spaces and colons, so a path that has any is reached through a link.
static void set_preload(Launch *launch, const char *folder) {
    const char *library = launch->preload;
    const char *link = arena_printf(launch->arena, "%s/" PRELOAD_LIBRARY, folder);
    if (strpbrk(library, " :") && symlink(library, link) == 0)
        library = link;
    const char *others = getenv("LD_PRELOAD");
    // An allocator's own operator new would pass the interposer by, and libstdc++'s calls malloc.
    if (launch->links_allocator || (others && executable_names_allocator(others)))
        library = arena_printf(launch->arena, "%s:libstdc++.so.6", library);
    if (others && *others)
        library = arena_printf(launch->arena, "%s:%s", library, others);
    setenv("LD_PRELOAD", library, true);
    // A descendant built with AddressSanitizer would refuse to start behind another library.
    const char *options = getenv("ASAN_OPTIONS");
    setenv("ASAN_OPTIONS",
           arena_printf(launch->arena, "verify_asan_link_order=0:%s", options ? options : ""),
           true);
    setenv(PRELOAD_FOLDER, folder, true);
    setenv(PRELOAD_RATE, launch->rate, true);
    if (launch->follows)
        unsetenv(PRELOAD_ONLY_PID);
    else
        setenv(PRELOAD_ONLY_PID, arena_printf(launch->arena, "%d", (int)getpid()), true);
}

_Noreturn static void become_program(Launch *launch, const char *folder, int errors) {
    unsetenv("MEMTRACE");
    if (folder) {
        set_preload(launch, folder);
    } else {
        setenv("MEMTRACE", launch->trace, true);
        setenv("MEMTRACE_RATE", launch->rate, true);
    }
    execvp(launch->executable, launch->arguments);
    int cause = errno;
    _exit(write(errors, &cause, sizeof cause) < 0 ? 126 : 127);
}

// Running

// What the terminal sends has reached the program already, as one of the foreground group.
static void wait_and_pass_signals(pid_t child, const sigset_t *signals, int *status) {
    while (waitpid(child, status, WNOHANG) == 0) {
        siginfo_t info;
        int number = sigwaitinfo(signals, &info);
        if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL && info.si_pid != child)
            kill(child, number);
    }
}

// Returns the child's id once it has ended, or -1 with errno set if it could not start.
static pid_t run_child(Launch *launch, const char *folder) {
    int errors[2];
    if (pipe2(errors, O_CLOEXEC) != 0)
        return -1;
    sigset_t signals;
    sigset_t original;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(passed_signals); i++)
        sigaddset(&signals, passed_signals[i]);
    sigprocmask(SIG_BLOCK, &signals, &original);
    signal(SIGCHLD, SIG_DFL); // if it is ignored, there is no status to wait for
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &original, NULL);
        become_program(launch, folder, errors[1]);
    }
    int cause = errno;
    close(errors[1]);
    bool started = child > 0 && read(errors[0], &cause, sizeof cause) == 0;
    close(errors[0]);
    if (child > 0)
        wait_and_pass_signals(child, &signals, &launch->wait_status);
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
        continue; // these were meant for the program
    sigprocmask(SIG_SETMASK, &original, NULL);
    errno = cause;
    return started ? child : -1;
}

// Gathering

static uint64_t time_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

// An orphan that nobody has waited for is a zombie, and has ended all the same.
static bool is_running(Launch *launch, pid_t pid) {
    char text[512] = "";
    FILE *status = fopen(arena_printf(launch->arena, "/proc/%d/stat", (int)pid), "re");
    if (!status)
        return false;
    const char *state = fgets(text, sizeof text, status) ? strrchr(text, ')') : NULL;
    fclose(status);
    return state && strncmp(state, ") Z", 3) != 0;
}

// `end_time` is 0 for a descendant.
static const char *gather(Launch *launch, Symbols *symbols, const char *folder, pid_t pid,
                          uint64_t end_time) {
    const char *raw = arena_printf(launch->arena, "%s/%d", folder, (int)pid);
    const char *path =
        end_time ? launch->trace : arena_printf(launch->arena, "%s.%d", launch->trace, (int)pid);
    Destination destination;
    if (!destination_open(&destination, path))
        return failure(launch, "write", path);
    if (!harvest_trace(symbols, raw, !end_time && is_running(launch, pid), end_time,
                       destination.stream)) {
        destination_abandon(&destination);
        return NULL;
    }
    if (!destination_commit(&destination))
        return failure(launch, "write", path);
    VEC_PUSH(launch->arena, &launch->traces, path);
    return NULL;
}

static int is_number(const struct dirent *entry) {
    return !entry->d_name[strspn(entry->d_name, "0123456789")];
}

static const char *gather_all(Launch *launch, const char *folder, pid_t first) {
    Symbols *symbols = symbols_new();
    const char *error = gather(launch, symbols, folder, first, time_now());
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_number, versionsort);
    for (int i = 0; i < count; i++) {
        pid_t pid = (pid_t)strtol(entries[i]->d_name, NULL, 10);
        if (!error && pid != first)
            error = gather(launch, symbols, folder, pid, 0);
        free(entries[i]);
    }
    free(entries);
    symbols_free(symbols);
    return error;
}

const char *launch_run(Launch *launch) {
    // A program of Cria's would put its process id in place of "%p".
    if (launch->is_crias && !launch->follows && !strstr(launch->trace, "%p")) {
        if (run_child(launch, NULL) < 0)
            return failure(launch, "run", launch->arguments[0]);
        harvest_in_place(launch->trace);
        VEC_PUSH(launch->arena, &launch->traces, launch->trace);
        return NULL;
    }
    if (access(launch->preload, R_OK) != 0)
        return failure(launch, "read", launch->preload);
    const char *folder = make_folder(launch);
    if (!folder)
        return failure(launch, "make a folder in", launch->temporary);
    pid_t child = run_child(launch, folder);
    const char *error = child < 0 ? failure(launch, "run", launch->arguments[0])
                                  : gather_all(launch, folder, child);
    remove_folder(folder);
    return error;
}
