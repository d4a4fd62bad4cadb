// The names of hosts, protocols and services.
#include "runtime/prims/unix/unix.h"

#include <caml/socketaddr.h>
#include <netdb.h>

enum { HOST_BUFFER_SIZE = 16384 };

// False if the name cannot be one.
static bool copy_name(char copy[NI_MAXHOST], value name) {
    if (!caml_string_is_c_safe(name) || caml_string_length(name) >= NI_MAXHOST)
        return false;
    memcpy(copy, String_val(name), caml_string_length(name) + 1);
    return true;
}

// A record of `count` fields, of which the first two are a name and its aliases.
static value named_record(mlsize_t count, const char *name, char **aliases) {
    CAMLparam0();
    CAMLlocal1(record);
    record = caml_alloc_tuple(count);
    Store_field(record, 0, caml_copy_string(name));
    Store_field(record, 1,
                aliases ? caml_copy_string_array((const char *const *)aliases) : Atom(0));
    CAMLreturn(record);
}

value caml_unix_gethostname(value unit CAMLunused) {
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, HOST_NAME_MAX);
    return caml_copy_string(name);
}

static value copy_ipv4(const char *host) {
    return caml_alloc_initialized_string(sizeof(struct in_addr), host);
}

static value copy_ipv6(const char *host) {
    return caml_alloc_initialized_string(sizeof(struct in6_addr), host);
}

static value copy_host(const struct hostent *host) {
    if (!host)
        caml_raise_not_found();
    CAMLparam0();
    CAMLlocal1(record);
    const char *const *addresses = (const char *const *)host->h_addr_list;
    record = named_record(4, host->h_name, host->h_aliases);
    Store_field(record, 2,
                constructor_of(host->h_addrtype, socket_domains, COUNT_OF(socket_domains), 1));
    Store_field(record, 3,
                caml_alloc_array(host->h_addrtype == AF_INET6 ? copy_ipv6 : copy_ipv4, addresses));
    CAMLreturn(record);
}

value caml_unix_gethostbyname(value name) {
    char text[NI_MAXHOST], buffer[HOST_BUFFER_SIZE];
    struct hostent host, *found = NULL;
    int error;
    if (copy_name(text, name))
        BLOCKING(gethostbyname_r(text, &host, buffer, sizeof buffer, &found, &error));
    return copy_host(found);
}

value caml_unix_gethostbyaddr(value address) {
    char bytes[sizeof(struct in6_addr)], buffer[HOST_BUFFER_SIZE];
    socklen_t size = (socklen_t)MIN(caml_string_length(address), sizeof bytes);
    struct hostent host, *found = NULL;
    int error, family = size == sizeof bytes ? AF_INET6 : AF_INET;
    memcpy(bytes, String_val(address), size);
    BLOCKING(gethostbyaddr_r(bytes, size, family, &host, buffer, sizeof buffer, &found, &error));
    return copy_host(found);
}

static value copy_protocol(const struct protoent *protocol) {
    if (!protocol)
        caml_raise_not_found();
    value record = named_record(3, protocol->p_name, protocol->p_aliases);
    Field(record, 2) = Val_int(protocol->p_proto);
    return record;
}

value caml_unix_getprotobyname(value name) {
    return copy_protocol(caml_string_is_c_safe(name) ? getprotobyname(String_val(name)) : NULL);
}

value caml_unix_getprotobynumber(value number) {
    return copy_protocol(getprotobynumber(Int_val(number)));
}

static value copy_service(const struct servent *service) {
    if (!service)
        caml_raise_not_found();
    CAMLparam0();
    CAMLlocal1(record);
    record = named_record(4, service->s_name, service->s_aliases);
    Store_field(record, 2, Val_int(ntohs((uint16_t)service->s_port)));
    Store_field(record, 3, caml_copy_string(service->s_proto));
    CAMLreturn(record);
}

value caml_unix_getservbyname(value name, value protocol) {
    bool valid = caml_string_is_c_safe(name) && caml_string_is_c_safe(protocol);
    return copy_service(valid ? getservbyname(String_val(name), String_val(protocol)) : NULL);
}

value caml_unix_getservbyport(value port, value protocol) {
    bool valid = caml_string_is_c_safe(protocol);
    return copy_service(valid ? getservbyport(htons((uint16_t)Int_val(port)), String_val(protocol))
                              : NULL);
}

static struct addrinfo hints_of(value options) {
    static const int flags[] = {AI_NUMERICHOST, AI_CANONNAME, AI_PASSIVE};
    enum { TAG_FAMILY, TAG_SOCKET_TYPE };
    struct addrinfo hints = {.ai_family = PF_UNSPEC};
    for (; options != Val_emptylist; options = Field(options, 1)) {
        value option = Field(options, 0);
        if (Is_long(option))
            hints.ai_flags |= flags[Int_val(option)];
        else if (Tag_val(option) == TAG_FAMILY)
            hints.ai_family = socket_domains[Int_val(Field(option, 0))];
        else if (Tag_val(option) == TAG_SOCKET_TYPE)
            hints.ai_socktype = socket_types[Int_val(Field(option, 0))];
        else
            hints.ai_protocol = Int_val(Field(option, 0));
    }
    return hints;
}

static value copy_address_info(const struct addrinfo *info) {
    CAMLparam0();
    CAMLlocal1(record);
    union sock_addr_union address;
    socklen_t size = MIN(info->ai_addrlen, sizeof address);
    memcpy(&address, info->ai_addr, size);
    record = RECORD(constructor_of(info->ai_family, socket_domains, COUNT_OF(socket_domains), 0),
                    constructor_of(info->ai_socktype, socket_types, COUNT_OF(socket_types), 0),
                    Val_int(info->ai_protocol), Val_unit, Val_unit);
    Store_field(record, 3, caml_unix_alloc_sockaddr(&address, size, -1));
    Store_field(record, 4, caml_copy_string(info->ai_canonname ? info->ai_canonname : ""));
    CAMLreturn(record);
}

// Gives the last result first.
value caml_unix_getaddrinfo(value host, value service, value options) {
    char host_text[NI_MAXHOST], service_text[NI_MAXHOST];
    struct addrinfo hints = hints_of(options), *first = NULL;
    if (!copy_name(host_text, host) || !copy_name(service_text, service))
        return Val_emptylist;
    const char *node = *host_text ? host_text : NULL, *port = *service_text ? service_text : NULL;
    if (BLOCKING(getaddrinfo(node, port, &hints, &first)) != 0)
        return Val_emptylist;
    CAMLparam0();
    CAMLlocal1(list);
    for (const struct addrinfo *info = first; info; info = info->ai_next) {
        value record = copy_address_info(info);
        list = caml_alloc_2(Tag_cons, record, list);
    }
    freeaddrinfo(first);
    CAMLreturn(list);
}

value caml_unix_getnameinfo(value sockaddr, value options) {
    static const int bits[] = {NI_NOFQDN, NI_NUMERICHOST, NI_NAMEREQD, NI_NUMERICSERV, NI_DGRAM};
    char host[NI_MAXHOST], service[NI_MAXSERV];
    int flags = caml_convert_flag_list(options, bits);
    union sock_addr_union address;
    socklen_t size;
    caml_unix_get_sockaddr(sockaddr, &address, &size);
    if (BLOCKING(getnameinfo(&address.s_gen, size, host, sizeof host, service, sizeof service,
                             flags)) != 0)
        caml_raise_not_found();
    return caml_copy_string_array((const char *const[]){host, service, NULL});
}
