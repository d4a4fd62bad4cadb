// The control socket. Each line of the input is a step of one of two clients: a digit that picks
// the client, a letter for what it does, and then any message. The harness does the service
// thread's work itself, since it never gives up the runtime lock.
#include "runtime/memprof/control/control.h"
#include "runtime/memprof/census/resident.h"
#include "runtime/memprof/control/walks.h"
#include "runtime/memprof/host/keeper.h"
#include "runtime/memprof/tracer/tracer.h"
#include "testsuite/fuzz/fuzz.h"
#include "testsuite/fuzz/runtime.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { CLIENTS = 2, MAX_STEPS = 24, DESCRIPTORS_WATCHED = 256 };

static const struct sockaddr_un address = {AF_UNIX, "control.socket"};

static int connect_client(void) {
    int client = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0);
    ASSERT(connect(client, (const struct sockaddr *)&address, sizeof address) == 0);
    return client;
}

// Sends `count` copies of the descriptor with the message, and closes it.
static void send_message(int client, struct iovec message, int file, size_t count) {
    union {
        char bytes[CMSG_SPACE(2 * sizeof file)];
        struct cmsghdr header;
    } rights = {.header = {CMSG_LEN(count * sizeof file), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&rights.header), (int[]){file, file}, 2 * sizeof file);
    struct msghdr whole = {.msg_iov = &message,
                           .msg_iovlen = 1,
                           .msg_control = count ? &rights : NULL,
                           .msg_controllen = count ? CMSG_SPACE(count * sizeof file) : 0};
    sendmsg(client, &whole, MSG_NOSIGNAL);
    close(file);
}

static void serve(void) {
    control_serve();
    walks_advance();
}

static void take_step(int *client, uint8_t action, struct iovec message) {
    if (*client < 0)
        *client = connect_client();
    if (action == 'c') {
        close(*client);
        *client = -1;
    } else if (action == 's') {
        shutdown(*client, SHUT_WR);
    } else {
        const char *path = action == 'd' ? "." : action == 'n' ? "/dev/null" : "trace.ctf";
        int mode = action == 'd' ? O_RDONLY : O_CREAT | (action == 'r' ? O_RDONLY : O_WRONLY);
        send_message(*client, message, open(path, mode, 0600),
                     action == '0' ? 0 : 1 + (action == '2'));
    }
    serve();
    serve();
}

static void count_in_table(void *count) {
    struct pollfd all[DESCRIPTORS_WATCHED];
    for (int i = 0; i < DESCRIPTORS_WATCHED; i++)
        all[i] = (struct pollfd){.fd = i};
    poll(all, DESCRIPTORS_WATCHED, 0);
    for (int i = 0; i < DESCRIPTORS_WATCHED; i++)
        *(int *)count += !(all[i].revents & POLLNVAL);
}

static int count_descriptors(void) {
    int count = 0;
    count_in_table(&count);
    keeper_run(count_in_table, &count);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!cria_engine) {
        fuzz_start_runtime(&native_engine);
        control_listen(address.sun_path);
        resident_bytes(); // opens a file for good
    }
    int descriptors = count_descriptors(), clients[CLIENTS] = {-1, -1};
    const uint8_t *end = data + size;
    for (int steps = 0; steps < MAX_STEPS && end - data >= 2; steps++) {
        const uint8_t *text = data + 2, *newline = memchr(text, '\n', (size_t)(end - text));
        struct iovec message = {(void *)text, (size_t)((newline ? newline : end) - text)};
        take_step(&clients[data[0] % CLIENTS], data[1], message);
        data = newline ? newline + 1 : end;
    }
    for (int i = 0; i < CLIENTS; i++)
        take_step(&clients[i], 'c', (struct iovec){0});
    for (int i = 0; i < MAX_STEPS; i++) // each call reads one message
        serve();
    ASSERT(!tracer_is_running());
    ASSERT(count_descriptors() == descriptors);
    return 0;
}
