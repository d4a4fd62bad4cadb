#include "profiler/c_programs/launch.h"

#include "common/os/files.h"
#include "profiler/c_programs/harvest.h"
#include "profiler/monitor/monitor.h"
#include "profiler/monitor/threads.h"
#include "profiler/output/destination.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

// All empty for a program of Cria's that is left to trace itself.
typedef struct {
    const char *folder;
    Monitor *monitor;
    Symbols *symbols;
    uint64_t most_resident; // of the program or a child that it waited for
} Watch;

static const char *failure(Launch *launch, const char *action, const char *path) {
    return arena_printf(launch->arena, "cannot %s %s: %s", action, path, strerror(errno));
}

// The working folder

// Processes may change their own folder, so its path is absolute.
static const char *make_folder(Launch *launch) {
    const char *folder = files_new_temporary_folder(launch->arena);
    char absolute[PATH_MAX];
    return folder && realpath(folder, absolute) ? arena_printf(launch->arena, "%s", absolute)
                                                : NULL;
}

// The child

// LD_PRELOAD splits at spaces and colons, so a path that has any is reached through a link.
static void set_preload(Launch *launch, const char *folder) {
    const char *library = launch->preload;
    const char *link = arena_printf(launch->arena, "%s/" PRELOAD_LIBRARY, folder);
    if (strpbrk(library, " :") && symlink(library, link) == 0)
        library = link;
    const char *others = getenv("LD_PRELOAD");
    if (others && *others)
        library = arena_printf(launch->arena, "%s:%s", library, others);
    setenv("LD_PRELOAD", library, true);
    const char *options = getenv("ASAN_OPTIONS");
    setenv("ASAN_OPTIONS",
           arena_printf(launch->arena, PRELOAD_ASAN_OPTION ":%s", options ? options : ""), true);
}

_Noreturn static void become_program(Launch *launch, const Watch *watch, int errors) {
    unsetenv("MEMTRACE");
    if (watch->monitor) {
        set_preload(launch, watch->folder);
        monitor_enrol(watch->monitor);
    } else {
        setenv("MEMTRACE", launch->trace, true);
        setenv("MEMTRACE_RATE", launch->rate, true);
    }
    execvp(launch->executable, launch->arguments);
    int cause = errno;
    _exit(write(errors, &cause, sizeof cause) < 0 ? 126 : 127);
}

// Running

// The monitor stops threads for a moment, and they are reported here if it has not waited for them.
static bool has_ended(Launch *launch, Watch *watch, pid_t child) {
    struct rusage usage;
    int status;
    for (pid_t id;
         (id = wait4(watch->monitor ? -1 : child, &status, WNOHANG | __WALL, &usage)) != 0;) {
        if (id > 0 && WIFSTOPPED(status)) {
            threads_release_late(id, status);
        } else if (id == child || id < 0) {
            launch->wait_status = id < 0 ? 0 : status;
            watch->most_resident = id < 0 ? 0 : (uint64_t)usage.ru_maxrss * 1024;
            return true;
        }
    }
    return false;
}

// What the terminal sends has reached the program already, as one of the foreground group.
static void wait_and_pass_signals(Launch *launch, Watch *watch, pid_t child,
                                  const sigset_t *signals) {
    while (!has_ended(launch, watch, child)) {
        if (watch->monitor)
            monitor_work(watch->monitor);
        siginfo_t info;
        int number = sigtimedwait(signals, &info, watch->monitor ? &(struct timespec){0} : NULL);
        if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL && info.si_pid != child)
            kill(child, number);
    }
}

// Returns the child's id once it has ended, or -1 with errno set if it could not start.
static pid_t run_child(Launch *launch, Watch *watch) {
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
        become_program(launch, watch, errors[1]);
    }
    int cause = errno;
    close(errors[1]);
    bool started = child > 0 && read(errors[0], &cause, sizeof cause) == 0;
    close(errors[0]);
    if (child > 0)
        wait_and_pass_signals(launch, watch, child, &signals);
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
        continue; // these were meant for the program
    sigprocmask(SIG_SETMASK, &original, NULL);
    errno = cause;
    return started ? child : -1;
}

// Gathering

static const char *gather(Launch *launch, Symbols *symbols, RawTrace raw, bool is_first) {
    const char *path = is_first ? launch->trace
                                : arena_printf(launch->arena, "%s.%d", launch->trace, (int)raw.pid);
    // The system may use an id again, and a namespace has ids of its own.
    VEC_EACH (written, &launch->traces)
        if (strcmp(*written, path) == 0)
            path = arena_printf(launch->arena, "%s-%" PRIu32, path, launch->traces.count);
    Destination destination;
    if (!destination_open(&destination, path))
        return failure(launch, "write", path);
    if (!harvest_trace(symbols, raw.path, destination.stream)) {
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

// Programs of Cria's write their own, which replace that of the program that ran them by exec.
static void add_own_traces(Launch *launch, const char *folder, RawTraces *traces) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_number, versionsort);
    for (int i = 0; i < count; i++) {
        RawTrace own = {(pid_t)strtol(entries[i]->d_name, NULL, 10),
                        arena_printf(launch->arena, "%s/%s", folder, entries[i]->d_name)};
        RawTrace *replaced = NULL;
        VEC_EACH (trace, traces)
            replaced = trace->pid == own.pid ? trace : replaced;
        if (replaced)
            *replaced = own;
        else
            VEC_PUSH(launch->arena, traces, own);
        free(entries[i]);
    }
    free(entries);
}

static const char *gather_all(Launch *launch, Symbols *symbols, RawTraces traces, pid_t first) {
    const RawTrace *leader = NULL;
    VEC_EACH (trace, &traces)
        leader = !leader && trace->pid == first ? trace : leader;
    const char *error = leader ? gather(launch, symbols, *leader, true) : NULL;
    VEC_EACH (trace, &traces)
        if (!error && trace != leader)
            error = gather(launch, symbols, *trace, false);
    return error;
}

static const char *name_variable(void *symbols, const char *module, uint64_t offset) {
    return symbols_find_variable(symbols, module, offset);
}

static const char *find_debug_file(void *symbols, const char *module) {
    return symbols_find_debug_file(symbols, module);
}

static const char *watch_and_gather(Launch *launch, Watch *watch) {
    SymbolFinder finder = {name_variable, find_debug_file, watch->symbols};
    watch->monitor = monitor_start(
        launch->arena, &(MonitorOptions){watch->folder, launch->rate, launch->follows, finder});
    if (!watch->monitor)
        return failure(launch, "write in", files_temporary_root());
    pid_t child = run_child(launch, watch);
    const char *error = child < 0 ? failure(launch, "run", launch->arguments[0]) : NULL;
    RawTraces traces = monitor_finish(watch->monitor, watch->most_resident);
    add_own_traces(launch, watch->folder, &traces);
    return error ? error : gather_all(launch, watch->symbols, traces, child);
}

const char *launch_run(Launch *launch) {
    // A program of Cria's would put its process id in place of "%p".
    if (launch->is_crias && !launch->follows && !strstr(launch->trace, "%p")) {
        if (run_child(launch, &(Watch){0}) < 0)
            return failure(launch, "run", launch->arguments[0]);
        harvest_in_place(launch->trace);
        VEC_PUSH(launch->arena, &launch->traces, launch->trace);
        return NULL;
    }
    if (access(launch->preload, R_OK) != 0)
        return failure(launch, "read", launch->preload);
    const char *folder = make_folder(launch);
    if (!folder)
        return failure(launch, "make a folder in", files_temporary_root());
    Watch watch = {folder, .symbols = symbols_new()};
    const char *error = watch_and_gather(launch, &watch);
    symbols_free(watch.symbols);
    files_remove_tree(folder);
    return error;
}
