#include "cli/target.h"

#include "common/base/buffer.h"
#include "common/trace/control.h"
#include "profiler/c_programs/executable.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 60,
    CALL_MILLISECONDS = 250, // a call is lost if the thread has another signal waiting
    STARTING_TRIES = 20,     // for a program that has only just started, or forked
    STARTING_MICROSECONDS = 50 * 1000,
    MAX_PID_DIGITS = 9,
};

static const char silence[] =
    "the program does not answer. It may be stopped, or busy in C code that keeps the runtime lock";

void target_refuse(const Target *target, const char *reason) {
    cli_refuse("cannot %s %s: %s", target->verb, target->name, reason);
}

static int new_socket(const Target *target) {
    int number = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (number < 0)
        target_refuse(target, strerror(errno));
    return number;
}

static void connect_to_socket(Target *target) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s.", (int)(basename(target->name) - target->name),
             target->name);
    int folder = open(path, O_PATH | O_CLOEXEC);
    ControlAddress address = control_file_address(target->name, folder);
    if (address.length == 0)
        target_refuse(target, "the name is too long for a socket");
    target->socket = new_socket(target);
    if (connect(target->socket, &address.any, address.length) != 0)
        cli_refuse("cannot %s %s: %s. Give a process id, or the socket of a program that was "
                   "started with CRIA_CONTROL",
                   target->verb, target->name, strerror(errno));
    target->pid = control_peer_of(target->socket).pid;
    close(folder);
}

// 0 if the process has none.
static pid_t find_service_thread(pid_t pid) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = opendir(path);
    pid_t found = 0;
    for (const struct dirent *thread; threads && !found && (thread = readdir(threads));) {
        Buffer name = {0};
        snprintf(path, sizeof path, "/proc/%d/task/%s/comm", pid, thread->d_name);
        if (buffer_add_file(&name, path) &&
            strcmp(buffer_text(&name), CONTROL_THREAD_NAME "\n") == 0)
            found = (pid_t)strtol(thread->d_name, NULL, 10);
        buffer_free(&name);
    }
    if (threads)
        closedir(threads);
    return found;
}

// Nothing is sent to a process until it is known to be Cria's. The executable of one that has
// changed its user cannot be read, and then the thread's name must do.
static pid_t identify(const Target *target) {
    char executable[64];
    snprintf(executable, sizeof executable, "/proc/%d/exe", target->pid);
    for (int tries = 0; tries < STARTING_TRIES; tries++) {
        if (kill(target->pid, 0) != 0)
            target_refuse(target, errno == EPERM ? "only the program's own user and root may ask"
                                                 : "there is no such process");
        pid_t thread = find_service_thread(target->pid);
        if (thread && (access(executable, R_OK) != 0 || executable_inspect(executable).is_crias))
            return thread;
        usleep(STARTING_MICROSECONDS);
    }
    target_refuse(target, executable_inspect(executable).is_crias
                              ? "it has no profiler to ask. It may have been built by an older "
                                "Cria, or with --disable-memprof"
                              : "it is not a program that Cria built. If it is a script or a "
                                "launcher, give the id of the program that it started");
}

static bool enter_namespace(pid_t pid, pid_t thread, const char *name, int kind) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/ns/%s", pid, thread, name);
    struct stat theirs, ours;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    snprintf(path, sizeof path, "/proc/self/ns/%s", name);
    bool is_apart =
        fstat(file, &theirs) == 0 && stat(path, &ours) == 0 && theirs.st_ino != ours.st_ino;
    bool is_in = !is_apart || syscall(SYS_setns, file, kind) == 0;
    close(file);
    return is_in;
}

// An abstract address belongs to a network, and a container has its own. Root can go there, and so
// can the user who made the container, by way of its namespace of users.
static void enter_network_of(const Target *target, pid_t thread) {
    if (enter_namespace(target->pid, thread, "net", CLONE_NEWNET))
        return;
    if (!enter_namespace(target->pid, thread, "user", CLONE_NEWUSER) ||
        !enter_namespace(target->pid, thread, "net", CLONE_NEWNET))
        target_refuse(target, "it has a network of its own, which only root can enter. Ask as "
                              "root, or start it with CRIA_CONTROL and name that socket");
}

static void call(const Target *target, pid_t thread, unsigned number) {
    siginfo_t info = {.si_signo = CONTROL_SIGNAL, .si_code = SI_QUEUE};
    info.si_pid = getpid();
    info.si_uid = getuid();
    info.si_value.sival_int = (int)number;
    if (syscall(SYS_rt_tgsigqueueinfo, target->pid, thread, CONTROL_SIGNAL, &info) != 0)
        target_refuse(target, errno == ESRCH ? "the program has ended" : strerror(errno));
}

// Anyone can connect to an abstract address, so only the process itself is listened to.
static void connect_to_process(Target *target) {
    pid_t thread = identify(target);
    enter_network_of(target, thread);
    unsigned number;
    int listener = new_socket(target);
    if (getrandom(&number, sizeof number, 0) < 0)
        target_refuse(target, strerror(errno));
    ControlAddress address = control_call_address(number);
    if (bind(listener, &address.any, address.length) != 0 || listen(listener, SOMAXCONN) != 0)
        target_refuse(target, strerror(errno));
    for (int calls = 0; calls < PATIENCE_SECONDS * 1000 / CALL_MILLISECONDS; calls++) {
        call(target, thread, number);
        if (poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, CALL_MILLISECONDS) <= 0)
            continue;
        target->socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (control_peer_of(target->socket).pid == target->pid) {
            close(listener);
            return;
        }
        close(target->socket);
    }
    target_refuse(target, silence);
}

Target target_connect(const char *command, const char *verb, TextVec operands) {
    if (operands.count == 0)
        cli_refuse("no process id or socket is named; see 'cria %s --help'", command);
    if (operands.count > 1)
        cli_refuse("%s does not take '%s'; see 'cria %s --help'", command, operands.items[1],
                   command);
    Target target = {operands.items[0], verb};
    size_t digits = strspn(target.name, "0123456789");
    if (digits == 0 || target.name[digits] != '\0') {
        connect_to_socket(&target);
        return target;
    }
    target.pid = digits <= MAX_PID_DIGITS ? (pid_t)strtol(target.name, NULL, 10) : 0;
    if (target.pid == 0)
        target_refuse(&target, "there is no such process");
    connect_to_process(&target);
    return target;
}

// A program that refuses may hang up before it reads the request. Its reason is still there to
// read.
const char *target_ask(const Target *target, const char *request, int file, const char *wanted,
                       bool patient) {
    static char answer[CONTROL_MAX_MESSAGE + 1];
    control_send(target->socket, request, strlen(request), file);
    struct pollfd readable = {.fd = target->socket, .events = POLLIN};
    if (poll(&readable, 1, patient ? -1 : PATIENCE_SECONDS * 1000) == 0)
        return silence;
    ssize_t length = recv(target->socket, answer, CONTROL_MAX_MESSAGE, 0);
    if (length < 0 && errno == ECONNRESET)
        length = recv(target->socket, answer, CONTROL_MAX_MESSAGE, 0);
    if (length <= 0)
        return "the program ended before it answered";
    answer[length] = '\0';
    return strcmp(answer, wanted) == 0 ? NULL : answer;
}
