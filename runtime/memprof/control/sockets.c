#include "runtime/memprof/control/sockets.h"
#include "common/trace/control.h"
#include "runtime/memprof/host/own_threads.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SOCKET_FLAGS = SOCK_CLOEXEC | SOCK_NONBLOCK, BACKLOG = 8 };

static Descriptor listener;
static PinnedName place;

static Descriptor new_socket(void) {
    return descriptor_adopt(socket(AF_UNIX, SOCK_SEQPACKET | SOCKET_FLAGS, 0));
}

static void wake_service_on_input(int socket) {
    fcntl(socket, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, service_thread_id});
    fcntl(socket, F_SETSIG, CONTROL_SIGNAL);
    fcntl(socket, F_SETFL, O_NONBLOCK | O_ASYNC);
}

static bool is_refused(const ControlAddress *address) {
    Descriptor probe = new_socket();
    bool refused = probe.number != 0 &&
                   connect(probe.number, &address->any, address->length) != 0 &&
                   errno == ECONNREFUSED;
    descriptor_close(&probe);
    return refused;
}

// Only a socket that nobody listens on is removed.
static int bind_listener(const ControlAddress *address) {
    struct stat status;
    if (fstatat(place.folder.number, place.name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
        if (!S_ISSOCK(status.st_mode))
            return EEXIST;
        if (is_refused(address))
            unlinkat(place.folder.number, place.name, 0);
    }
    listener = new_socket();
    // The socket's mode before it is bound becomes that of its file.
    bool listens = listener.number != 0 && fchmod(listener.number, S_IRUSR | S_IWUSR) == 0 &&
                   bind(listener.number, &address->any, address->length) == 0 &&
                   listen(listener.number, BACKLOG) == 0;
    return listens ? 0 : errno;
}

int sockets_listen(const char *path) {
    static char kept_path[PATH_MAX];
    snprintf(kept_path, sizeof kept_path, "%s", path);
    sockets_abandon();
    if (!pinned_name_open(&place, kept_path))
        return errno;
    ControlAddress address = control_file_address(path, place.folder.number);
    int error = address.length == 0 ? ENAMETOOLONG : bind_listener(&address);
    if (error != 0)
        sockets_abandon();
    return error;
}

bool sockets_are_listening(void) {
    return descriptor_is_open(&listener);
}

void sockets_stop_listening(void) {
    if (sockets_are_listening() && descriptor_is_open(&place.folder))
        unlinkat(place.folder.number, place.name, 0);
    sockets_abandon();
}

void sockets_abandon(void) {
    descriptor_close(&listener);
    descriptor_close(&place.folder);
}

Descriptor sockets_accept(void) {
    if (!sockets_are_listening())
        return (Descriptor){0};
    wake_service_on_input(listener.number);
    return descriptor_adopt(accept4(listener.number, NULL, NULL, SOCKET_FLAGS));
}

// In a namespace of users, all those of the outside look alike.
static bool is_from_outside(uid_t user) {
    enum { UNMAPPED_USER = 65534 };
    char map[256];
    return user == UNMAPPED_USER && descriptor_read_file("/proc/self/uid_map", map, sizeof map) &&
           !strstr(map, "4294967295");
}

// The caller could send a signal. More users can do that than own a process, if it is set-user-ID.
// From outside its namespace, only root can, and the user who made that.
static bool is_owner(uid_t user) {
    uid_t real, effective, saved;
    bool has_one_user = getresuid(&real, &effective, &saved) == 0 && real == effective &&
                        real == saved && !getauxval(AT_SECURE);
    return user == 0 || (has_one_user && (user == real || is_from_outside(user)));
}

Descriptor sockets_answer_call(unsigned number) {
    ControlAddress address = control_call_address(number);
    Descriptor peer = new_socket();
    if (peer.number == 0 || connect(peer.number, &address.any, address.length) != 0) {
        descriptor_close(&peer);
    } else if (!is_owner(control_peer_of(peer.number).uid)) {
        sockets_send(&peer, "only the program's own user and root may ask");
        descriptor_close(&peer);
    }
    return peer;
}

ssize_t sockets_receive(const Descriptor *peer, char *text, Descriptor *file) {
    if (!descriptor_is_open(peer))
        return 0;
    wake_service_on_input(peer->number);
    int number;
    ssize_t length = control_receive(peer->number, text, CONTROL_MAX_MESSAGE, &number);
    if (number >= 0) {
        descriptor_close(file);
        *file = descriptor_adopt(number);
    }
    return length;
}

void sockets_send(const Descriptor *peer, const char *text) {
    if (descriptor_is_open(peer))
        send(peer->number, text, MIN(strlen(text), CONTROL_MAX_MESSAGE), MSG_NOSIGNAL);
}
