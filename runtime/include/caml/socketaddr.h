// Between Unix.sockaddr and the system's socket addresses.
#pragma once
#include "mlvalues.h"
#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

CAML_BEGIN_DECLARATIONS

union sock_addr_union {
    struct sockaddr s_gen;
    struct sockaddr_un s_unix;
    struct sockaddr_in s_inet;
    struct sockaddr_in6 s_inet6;
};

typedef socklen_t socklen_param_type;

void caml_unix_get_sockaddr(value address, union sock_addr_union *system, socklen_t *size);

// If the address's family is unknown, closes `close_on_error`, unless that is -1, and raises.
value caml_unix_alloc_sockaddr(const union sock_addr_union *system, socklen_t size,
                               int close_on_error);

value caml_unix_alloc_inet_addr(const struct in_addr *host);
value caml_unix_alloc_inet6_addr(const struct in6_addr *host);
#define GET_INET_ADDR(v) (*(struct in_addr *)(v))
#define GET_INET6_ADDR(v) (*(struct in6_addr *)(v))

// Their names before OCaml 5.
#define get_sockaddr caml_unix_get_sockaddr
#define alloc_sockaddr caml_unix_alloc_sockaddr
#define alloc_inet_addr caml_unix_alloc_inet_addr
#define alloc_inet6_addr caml_unix_alloc_inet6_addr

CAML_END_DECLARATIONS
