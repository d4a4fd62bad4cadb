// Sockets, their addresses and their options.
#include "runtime/prims/unix/unix.h"

#include <caml/socketaddr.h>
#include <netinet/tcp.h>

const int socket_domains[3] = {PF_UNIX, PF_INET, PF_INET6};
const int socket_types[4] = {SOCK_STREAM, SOCK_DGRAM, SOCK_RAW, SOCK_SEQPACKET};
static const int message_flags[] = {MSG_OOB, MSG_DONTROUTE, MSG_PEEK};

// Addresses

enum { TAG_ADDR_UNIX, TAG_ADDR_INET, PATH_OFFSET = offsetof(struct sockaddr_un, sun_path) };

typedef struct {
    socklen_t size;
    union sock_addr_union as;
} Address;

#define UNKNOWN_ADDRESS ((Address){sizeof(union sock_addr_union)})

// A path that starts with a NUL is an abstract name, which may hold more of them.
void caml_unix_get_sockaddr(value address, union sock_addr_union *system, socklen_t *size) {
    value host = Field(address, 0);
    size_t length = caml_string_length(host);
    memset(system, 0, sizeof *system);
    if (Tag_val(address) == TAG_ADDR_UNIX) {
        if (length >= sizeof system->s_unix.sun_path)
            caml_unix_error(ENAMETOOLONG, "", host);
        if (Byte(host, 0) != 0)
            caml_unix_check_path(host, "");
        system->s_unix.sun_family = AF_UNIX;
        memcpy(system->s_unix.sun_path, String_val(host), length);
        *size = (socklen_t)(PATH_OFFSET + length);
    } else if (length == sizeof(struct in6_addr)) {
        system->s_inet6 = (struct sockaddr_in6){
            AF_INET6, htons((uint16_t)Int_val(Field(address, 1))), 0, GET_INET6_ADDR(host)};
        *size = sizeof system->s_inet6;
    } else {
        system->s_inet = (struct sockaddr_in){AF_INET, htons((uint16_t)Int_val(Field(address, 1))),
                                              GET_INET_ADDR(host)};
        *size = sizeof system->s_inet;
    }
}

value caml_unix_alloc_inet_addr(const struct in_addr *host) {
    return caml_alloc_initialized_string(sizeof *host, (const char *)host);
}

value caml_unix_alloc_inet6_addr(const struct in6_addr *host) {
    return caml_alloc_initialized_string(sizeof *host, (const char *)host);
}

value caml_unix_alloc_sockaddr(const union sock_addr_union *system, socklen_t size,
                               int close_on_error) {
    int family = size < sizeof(sa_family_t) ? AF_UNIX : system->s_gen.sa_family;
    if (family == AF_INET)
        return caml_alloc_2(TAG_ADDR_INET, caml_unix_alloc_inet_addr(&system->s_inet.sin_addr),
                            Val_int(ntohs(system->s_inet.sin_port)));
    if (family == AF_INET6)
        return caml_alloc_2(TAG_ADDR_INET, caml_unix_alloc_inet6_addr(&system->s_inet6.sin6_addr),
                            Val_int(ntohs(system->s_inet6.sin6_port)));
    if (family != AF_UNIX) {
        if (close_on_error != -1)
            close(close_on_error);
        caml_unix_error(EAFNOSUPPORT, "", Nothing);
    }
    const char *path = system->s_unix.sun_path;
    size_t length = size > PATH_OFFSET ? MIN(size, sizeof system->s_unix) - PATH_OFFSET : 0;
    if (length > 0 && path[0] != 0)
        length = strnlen(path, length);
    return caml_alloc_1(TAG_ADDR_UNIX, caml_alloc_initialized_string(length, path));
}

static Address address_of(value sockaddr) {
    Address address;
    caml_unix_get_sockaddr(sockaddr, &address.as, &address.size);
    return address;
}

value caml_unix_inet_addr_of_string(value text) {
    struct in_addr host;
    struct in6_addr host6;
    if (caml_string_is_c_safe(text) && inet_pton(AF_INET6, String_val(text), &host6) == 1)
        return caml_unix_alloc_inet6_addr(&host6);
    if (caml_string_is_c_safe(text) && inet_pton(AF_INET, String_val(text), &host) == 1)
        return caml_unix_alloc_inet_addr(&host);
    caml_failwith("inet_addr_of_string");
}

value caml_unix_string_of_inet_addr(value host) {
    char text[INET6_ADDRSTRLEN];
    int family = caml_string_length(host) == sizeof(struct in6_addr) ? AF_INET6 : AF_INET;
    return caml_copy_string(inet_ntop(family, String_val(host), text, sizeof text));
}

// Connections

static int cloexec_flag(value option) {
    return caml_unix_cloexec_p(option) ? SOCK_CLOEXEC : 0;
}

value caml_unix_socket(value cloexec, value domain, value type, value protocol) {
    int kind = socket_types[Int_val(type)] | cloexec_flag(cloexec);
    return Val_long(
        checked(socket(socket_domains[Int_val(domain)], kind, Int_val(protocol)), "socket", NULL));
}

value caml_unix_socketpair(value cloexec, value domain, value type, value protocol) {
    int ends[2], kind = socket_types[Int_val(type)] | cloexec_flag(cloexec);
    checked(socketpair(socket_domains[Int_val(domain)], kind, Int_val(protocol), ends),
            "socketpair", NULL);
    return RECORD(Val_int(ends[0]), Val_int(ends[1]));
}

value caml_unix_bind(value fd, value sockaddr) {
    Address address = address_of(sockaddr);
    return done(bind(Int_val(fd), &address.as.s_gen, address.size), "bind", NULL);
}

value caml_unix_connect(value fd, value sockaddr) {
    Address address = address_of(sockaddr);
    return done(BLOCKING(connect(Int_val(fd), &address.as.s_gen, address.size)), "connect", NULL);
}

value caml_unix_listen(value fd, value backlog) {
    return done(listen(Int_val(fd), Int_val(backlog)), "listen", NULL);
}

value caml_unix_accept(value cloexec, value fd) {
    Address peer = UNKNOWN_ADDRESS;
    int flags = cloexec_flag(cloexec);
    int client = (int)checked(BLOCKING(accept4(Int_val(fd), &peer.as.s_gen, &peer.size, flags)),
                              "accept", NULL);
    return caml_alloc_2(0, Val_int(client), caml_unix_alloc_sockaddr(&peer.as, peer.size, client));
}

value caml_unix_shutdown(value fd, value direction) {
    static const int directions[] = {SHUT_RD, SHUT_WR, SHUT_RDWR};
    return done(shutdown(Int_val(fd), directions[Int_val(direction)]), "shutdown", NULL);
}

value caml_unix_getsockname(value fd) {
    Address address = UNKNOWN_ADDRESS;
    checked(getsockname(Int_val(fd), &address.as.s_gen, &address.size), "getsockname", NULL);
    return caml_unix_alloc_sockaddr(&address.as, address.size, -1);
}

value caml_unix_getpeername(value fd) {
    Address address = UNKNOWN_ADDRESS;
    checked(getpeername(Int_val(fd), &address.as.s_gen, &address.size), "getpeername", NULL);
    return caml_unix_alloc_sockaddr(&address.as, address.size, -1);
}

// Messages

static value receive(value fd, value bytes, value offset, value length, value flags, Address *peer,
                     const char *call) {
    CAMLparam1(bytes);
    char buffer[UNIX_BUFFER_SIZE];
    size_t room = MIN(Unsigned_long_val(length), sizeof buffer);
    int bits = caml_convert_flag_list(flags, message_flags);
    ssize_t count =
        BLOCKING(recvfrom(Int_val(fd), buffer, room, bits, &peer->as.s_gen, &peer->size));
    checked(count, call, NULL);
    memcpy(Bp_val(bytes) + Long_val(offset), buffer, (size_t)count);
    CAMLreturn(Val_long(count));
}

value caml_unix_recv(value fd, value bytes, value offset, value length, value flags) {
    return receive(fd, bytes, offset, length, flags, &UNKNOWN_ADDRESS, "recv");
}

value caml_unix_recvfrom(value fd, value bytes, value offset, value length, value flags) {
    Address peer = UNKNOWN_ADDRESS;
    value count = receive(fd, bytes, offset, length, flags, &peer, "recvfrom");
    return caml_alloc_2(0, count, caml_unix_alloc_sockaddr(&peer.as, peer.size, -1));
}

static value transmit(value fd, value bytes, value offset, value length, value flags,
                      const Address *peer) {
    char buffer[UNIX_BUFFER_SIZE];
    size_t size = MIN(Unsigned_long_val(length), sizeof buffer);
    int bits = caml_convert_flag_list(flags, message_flags);
    memcpy(buffer, String_val(bytes) + Long_val(offset), size);
    ssize_t count =
        BLOCKING(peer ? sendto(Int_val(fd), buffer, size, bits, &peer->as.s_gen, peer->size)
                      : send(Int_val(fd), buffer, size, bits));
    return Val_long(checked(count, peer ? "sendto" : "send", NULL));
}

value caml_unix_send(value fd, value bytes, value offset, value length, value flags) {
    return transmit(fd, bytes, offset, length, flags, NULL);
}

value caml_unix_sendto_native(value fd, value bytes, value offset, value length, value flags,
                              value sockaddr) {
    Address peer = address_of(sockaddr);
    return transmit(fd, bytes, offset, length, flags, &peer);
}

value caml_unix_sendto(value *a, int count CAMLunused) {
    return caml_unix_sendto_native(a[0], a[1], a[2], a[3], a[4], a[5]);
}

// Options

typedef enum { BOOLEAN, INTEGER, LINGER, SECONDS, PENDING_ERROR } OptionKind;

typedef struct {
    int level, name;
} Option;

typedef union {
    int integer;
    struct linger linger;
    struct timeval time;
} OptionValue;

static const struct {
    const char *getter, *setter;
    socklen_t size;
    Option options[10]; // in the order of the kind's type in Unix
} kinds[] = {
    [BOOLEAN] = {"getsockopt",
                 "setsockopt",
                 sizeof(int),
                 {{SOL_SOCKET, SO_DEBUG},
                  {SOL_SOCKET, SO_BROADCAST},
                  {SOL_SOCKET, SO_REUSEADDR},
                  {SOL_SOCKET, SO_KEEPALIVE},
                  {SOL_SOCKET, SO_DONTROUTE},
                  {SOL_SOCKET, SO_OOBINLINE},
                  {SOL_SOCKET, SO_ACCEPTCONN},
                  {IPPROTO_TCP, TCP_NODELAY},
                  {IPPROTO_IPV6, IPV6_V6ONLY},
                  {SOL_SOCKET, SO_REUSEPORT}}},
    [INTEGER] = {"getsockopt_int",
                 "setsockopt_int",
                 sizeof(int),
                 {{SOL_SOCKET, SO_SNDBUF},
                  {SOL_SOCKET, SO_RCVBUF},
                  {SOL_SOCKET, SO_ERROR},
                  {SOL_SOCKET, SO_TYPE},
                  {SOL_SOCKET, SO_RCVLOWAT},
                  {SOL_SOCKET, SO_SNDLOWAT}}},
    [LINGER] = {"getsockopt_optint",
                "setsockopt_optint",
                sizeof(struct linger),
                {{SOL_SOCKET, SO_LINGER}}},
    [SECONDS] = {"getsockopt_float",
                 "setsockopt_float",
                 sizeof(struct timeval),
                 {{SOL_SOCKET, SO_RCVTIMEO}, {SOL_SOCKET, SO_SNDTIMEO}}},
    [PENDING_ERROR] = {"getsockopt_error", NULL, sizeof(int), {{SOL_SOCKET, SO_ERROR}}},
};

// Libraries call these two for options that Unix lacks, with OptionKind's numbers.
value caml_unix_getsockopt_aux(const char *call, OptionKind kind, int level, int name, value fd) {
    socklen_t size = kinds[kind].size;
    OptionValue v;
    checked(getsockopt(Int_val(fd), level, name, &v, &size), call, NULL);
    switch (kind) {
    case BOOLEAN:
        return Val_bool(v.integer);
    case INTEGER:
        return Val_int(v.integer);
    case LINGER:
        return v.linger.l_onoff ? caml_alloc_some(Val_int(v.linger.l_linger)) : Val_none;
    case SECONDS:
        return caml_copy_double(seconds_of(v.time));
    case PENDING_ERROR:
        return v.integer ? caml_alloc_some(caml_unix_error_of_code(v.integer)) : Val_none;
    }
    UNREACHABLE();
}

value caml_unix_setsockopt_aux(const char *call, OptionKind kind, int level, int name, value fd,
                               value setting) {
    OptionValue v = {.integer = Int_val(setting)};
    if (kind == LINGER)
        v.linger =
            (struct linger){Is_some(setting), Is_some(setting) ? Int_val(Some_val(setting)) : 0};
    else if (kind == SECONDS)
        v.time = timeval_of(Double_val(setting));
    return done(setsockopt(Int_val(fd), level, name, &v, kinds[kind].size), call, NULL);
}

value caml_unix_getsockopt(value kind, value fd, value which) {
    Option option = kinds[Int_val(kind)].options[Int_val(which)];
    return caml_unix_getsockopt_aux(kinds[Int_val(kind)].getter, Int_val(kind), option.level,
                                    option.name, fd);
}

value caml_unix_setsockopt(value kind, value fd, value which, value setting) {
    Option option = kinds[Int_val(kind)].options[Int_val(which)];
    return caml_unix_setsockopt_aux(kinds[Int_val(kind)].setter, Int_val(kind), option.level,
                                    option.name, fd, setting);
}
