#include "runtime/memprof/host/parcel.h"
#include "common/trace/control.h"
#include "runtime/memprof/host/keeper.h"
#include <fcntl.h>
#include <unistd.h>

enum { SOCKET_TYPE = SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, MOST_NUMBERS = 512 };

typedef struct {
    int listener;
    ControlAddress address;
    bool is_sent;
} Packing;

// An address of just the family asks the kernel to choose one.
static void start_listening(void *argument) {
    Packing *packing = argument;
    ControlAddress *address = &packing->address;
    *address = (ControlAddress){.local.sun_family = AF_UNIX, .length = sizeof address->local};
    packing->listener = socket(AF_UNIX, SOCKET_TYPE, 0);
    if (bind(packing->listener, &address->any, sizeof(sa_family_t)) != 0 ||
        listen(packing->listener, 1) != 0 ||
        getsockname(packing->listener, &address->any, &address->length) != 0)
        address->length = 0;
}

static void send_all(void *argument) {
    Packing *packing = argument;
    int peer = accept4(packing->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    close(packing->listener);
    packing->is_sent = control_peer_of(peer).pid == getpid();
    for (int number = 0; packing->is_sent && number < MOST_NUMBERS; number++)
        if (number != peer && fcntl(number, F_GETFD) >= 0)
            packing->is_sent = control_send(peer, &number, sizeof number, number);
    close(peer);
}

int parcel_pack(void) {
    Packing packing = {0};
    keeper_run(start_listening, &packing);
    int parcel = socket(AF_UNIX, SOCKET_TYPE, 0);
    bool is_connected = connect(parcel, &packing.address.any, packing.address.length) == 0;
    keeper_run(send_all, &packing);
    if (is_connected && packing.is_sent)
        return parcel;
    close(parcel);
    return -1;
}

void parcel_unpack(void *parcel) {
    for (int number, file; control_receive(*(int *)parcel, &number, sizeof number, &file) > 0;) {
        if (file < 0 || file == number)
            continue;
        if (fcntl(number, F_GETFD) < 0)
            dup3(file, number, O_CLOEXEC);
        close(file);
    }
}
