#include "runtime/memprof/control/control.h"
#include "common/trace/control.h"
#include "common/trace/sampler.h"
#include "runtime/core/process.h"
#include "runtime/memprof/control/service.h"
#include "runtime/memprof/tracer/own_files.h"
#include "runtime/memprof/tracer/tracer.h"
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { SOCKET_TYPE = SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, BACKLOG = 8 };

static char *name_pattern; // NULL unless the socket is wanted
static struct sockaddr_un address;
static Descriptor listener, client;
static uint64_t client_trace; // the serial of the trace that the client started, or 0

// Only a socket that nobody listens on is removed.
static bool is_stale(void) {
    struct stat status;
    if (lstat(address.sun_path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return false;
    int probe = socket(AF_UNIX, SOCKET_TYPE, 0);
    if (probe < 0)
        return false;
    bool refused =
        connect(probe, (struct sockaddr *)&address, sizeof address) != 0 && errno == ECONNREFUSED;
    close(probe);
    return refused;
}

// Returns 0, or the system's error.
static int start_listening(void) {
    char path[PATH_MAX];
    if (!descriptor_expand_name(path, name_pattern) || strlen(path) >= sizeof address.sun_path)
        return ENAMETOOLONG;
    address = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(address.sun_path, path, strlen(path));
    if (is_stale())
        unlink(path);
    int number = socket(AF_UNIX, SOCKET_TYPE, 0);
    if (number < 0)
        return errno;
    // The socket's mode before it is bound becomes that of its file.
    if (fchmod(number, S_IRUSR | S_IWUSR) != 0 ||
        bind(number, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(number, BACKLOG) != 0) {
        int error = errno;
        close(number);
        return error;
    }
    listener = descriptor_adopt(number);
    return 0;
}

void control_start(const char *pattern) {
    name_pattern = descriptor_absolute_name(pattern);
    int error = start_listening();
    struct stat status;
    bool taken =
        error == EADDRINUSE && lstat(address.sun_path, &status) == 0 && S_ISSOCK(status.st_mode);
    if (error == 0 || taken) {
        service_start();
        return;
    }
    process_warn("cannot listen on %s for CRIA_CONTROL: %s", pattern,
                 strerror(error == EADDRINUSE ? EEXIST : error));
    free(name_pattern);
    name_pattern = NULL;
}

void control_list_sockets(struct pollfd sockets[CONTROL_SOCKET_COUNT]) {
    const Descriptor *all[CONTROL_SOCKET_COUNT] = {&listener, &client};
    for (size_t i = 0; i < CONTROL_SOCKET_COUNT; i++)
        sockets[i] = (struct pollfd){.fd = all[i]->number ? all[i]->number : -1, .events = POLLIN};
}

bool control_needs_upkeep(void) {
    return name_pattern && !descriptor_is_open(&listener);
}

static void answer(int peer, const char *text) {
    send(peer, text, MIN(strlen(text), CONTROL_MAX_MESSAGE), MSG_NOSIGNAL);
}

static void dismiss_client(void) {
    if (client_trace != 0 && client_trace == tracer_serial())
        tracer_stop();
    client_trace = 0;
    descriptor_close(&client);
}

// Returns NULL, or why not. It takes over the file.
static const char *obey(const char *text, int file) {
    TraceRequest request = {.descriptor = file, .context = ""};
    size_t prefix = strlen(CONTROL_REQUEST);
    const char *refusal = NULL;
    if (file < 0 || strncmp(text, CONTROL_REQUEST, prefix) != 0 ||
        !sampler_parse_rate(text + prefix, &request.rate))
        refusal = "the program does not understand the request";
    else if (tracer_is_running())
        refusal = "the program is being traced already";
    if (!refusal)
        return tracer_start(&request);
    if (file >= 0)
        close(file);
    return refusal;
}

// Reads a message, as recv does. `file` is the first descriptor that came with it, or -1.
static ssize_t receive(char *text, int *file) {
    union {
        char bytes[CMSG_SPACE(sizeof *file)];
        struct cmsghdr header;
    } rights = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){text, CONTROL_MAX_MESSAGE},
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = CMSG_LEN(sizeof *file)};
    ssize_t length = recvmsg(client.number, &message, MSG_CMSG_CLOEXEC);
    *file = -1;
    if (length >= 0 && message.msg_controllen > 0 && rights.header.cmsg_type == SCM_RIGHTS)
        memcpy(file, CMSG_DATA(&rights.header), sizeof *file);
    return length;
}

static void serve_client(void) {
    char text[CONTROL_MAX_MESSAGE + 1] = "";
    int file;
    if (receive(text, &file) < 0 && errno == EAGAIN)
        return;
    const char *refusal = obey(text, file);
    if (!refusal)
        client_trace = tracer_serial();
    if (*text)
        answer(client.number, refusal ? refusal : CONTROL_STARTED);
    if (refusal)
        dismiss_client();
}

// A client that has not yet started a trace gives way to the next, so a silent one blocks nobody.
static void accept_client(void) {
    int peer = accept4(listener.number, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (peer < 0)
        return;
    if (client_trace == 0) {
        descriptor_close(&client);
        client = descriptor_adopt(peer);
        return;
    }
    answer(peer, "another cria attach is tracing the program");
    close(peer);
}

void control_serve(void) {
    if (control_needs_upkeep()) {
        listener.number = 0;
        start_listening();
    }
    if (descriptor_is_open(&client))
        serve_client();
    else
        dismiss_client();
    if (listener.number)
        accept_client();
}

void control_abandon(void) {
    descriptor_close(&listener);
    descriptor_close(&client);
    client_trace = 0;
}

void control_remove_socket(void) {
    if (descriptor_is_open(&listener))
        unlink(address.sun_path);
}
