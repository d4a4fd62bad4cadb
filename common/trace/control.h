// What `cria attach` and `cria heap` say to a running program, over a Unix socket that keeps
// messages apart. Both sides may be of any release, so a request has a version.
//
// The socket is the program's, if it has CRIA_CONTROL. Or else the client listens, at a
// control_call_address, and calls: it queues CONTROL_SIGNAL, with the number of that address, for
// the program's thread that is named CONTROL_THREAD_NAME. That thread alone gets the signal, and
// connects. It hangs up unless the client is root or the program's own user.
//
// Each request comes with the descriptor of a file to write. Since the program writes to that file
// itself, a slow client never holds it up. Any answer but the one named says why not.
//
// To trace:
//  1. The client sends "trace 1 RATE", and the program answers CONTROL_STARTED.
//  2. The client shuts down its side, or dies. The program ends the trace, and then closes.
//
// For a census, the client sends CONTROL_CENSUS, and the program answers CONTROL_COUNTED once the
// file has these lines. Sizes are in bytes, and a name is the rest of its line. A reader skips a
// line that starts with a word that it does not know.
//
//   live BLOCKS SIZE GARBAGE
//   memory SIZE...                                   the fields of TraceMemory
//   type BLOCKS SIZE NAME
//   path NUMBER PARENT KIND BLOCKS SIZE NAME         what it retains; parents come first
//   shared SIZE PATH...                              roots; 0 stands for more than are named
//   duplicates BLOCKS DISTINCT SAVING ESTIMATED NAME
#pragma once
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#define CONTROL_THREAD_NAME "cria-service"
#define CONTROL_SIGNAL SIGSTKFLT // Linux never sends it

#define CONTROL_TRACE "trace 1 "
#define CONTROL_STARTED "started"
#define CONTROL_CENSUS "census 1"
#define CONTROL_COUNTED "counted"

enum { CONTROL_MAX_MESSAGE = 256 };

typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_un local;
    };
    socklen_t length; // 0 if the name does not fit
} ControlAddress;

static inline ControlAddress control_call_address(unsigned number) {
    ControlAddress address = {.local.sun_family = AF_UNIX};
    int length = snprintf(address.local.sun_path + 1, sizeof address.local.sun_path - 1,
                          "cria-call-%x", number);
    address.length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    return address;
}

// An address has room for only a short path, so a long one goes through the open folder.
static inline ControlAddress control_file_address(const char *path, int folder) {
    ControlAddress address = {.local.sun_family = AF_UNIX, .length = sizeof address.local};
    char *name = address.local.sun_path;
    const int room = sizeof address.local.sun_path;
    if (snprintf(name, room, "%s", path) >= room &&
        snprintf(name, room, "/proc/thread-self/fd/%d/%s", folder, basename(path)) >= room)
        address.length = 0;
    return address;
}

// The process at the other end; its id is 0 if that is not known.
static inline struct ucred control_peer_of(int socket) {
    struct ucred peer = {.uid = (uid_t)-1};
    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer;
}

typedef union {
    char bytes[CMSG_SPACE(sizeof(int))];
    struct cmsghdr header;
} ControlRights;

// Sends one message, with a descriptor.
static inline bool control_send(int socket, const void *bytes, size_t length, int file) {
    ControlRights rights = {0};
    rights.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(&rights.header), &file, sizeof file);
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)bytes, length},
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = sizeof rights};
    return sendmsg(socket, &message, MSG_NOSIGNAL) >= 0;
}

// As recv. `file` gets the descriptor that came with the message, or -1.
static inline ssize_t control_receive(int socket, void *bytes, size_t room, int *file) {
    ControlRights rights = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, room},
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = CMSG_LEN(sizeof *file)};
    ssize_t length = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
    *file = -1;
    if (length >= 0 && message.msg_controllen > 0 && rights.header.cmsg_type == SCM_RIGHTS)
        memcpy(file, CMSG_DATA(&rights.header), sizeof *file);
    return length;
}
