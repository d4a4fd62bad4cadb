// Errors, and conversions that all of Unix's primitives use.
#include "runtime/prims/unix/unix.h"
#include <caml/callback.h>
#include <math.h>

// In the order of Unix.error.
static const int error_codes[] = {
    E2BIG,        EACCES,       EAGAIN,      EBADF,           EBUSY,           ECHILD,
    EDEADLK,      EDOM,         EEXIST,      EFAULT,          EFBIG,           EINTR,
    EINVAL,       EIO,          EISDIR,      EMFILE,          EMLINK,          ENAMETOOLONG,
    ENFILE,       ENODEV,       ENOENT,      ENOEXEC,         ENOLCK,          ENOMEM,
    ENOSPC,       ENOSYS,       ENOTDIR,     ENOTEMPTY,       ENOTTY,          ENXIO,
    EPERM,        EPIPE,        ERANGE,      EROFS,           ESPIPE,          ESRCH,
    EXDEV,        EWOULDBLOCK,  EINPROGRESS, EALREADY,        ENOTSOCK,        EDESTADDRREQ,
    EMSGSIZE,     EPROTOTYPE,   ENOPROTOOPT, EPROTONOSUPPORT, ESOCKTNOSUPPORT, EOPNOTSUPP,
    EPFNOSUPPORT, EAFNOSUPPORT, EADDRINUSE,  EADDRNOTAVAIL,   ENETDOWN,        ENETUNREACH,
    ENETRESET,    ECONNABORTED, ECONNRESET,  ENOBUFS,         EISCONN,         ENOTCONN,
    ESHUTDOWN,    ETOOMANYREFS, ETIMEDOUT,   ECONNREFUSED,    EHOSTDOWN,       EHOSTUNREACH,
    ELOOP,        EOVERFLOW,
};

value constructor_of(int code, const int *codes, size_t count, int otherwise) {
    for (size_t i = 0; i < count; i++)
        if (codes[i] == code)
            return Val_long(i);
    return Val_long(otherwise);
}

value caml_unix_error_of_code(int code) {
    value known = constructor_of(code, error_codes, COUNT_OF(error_codes), -1);
    return known != Val_long(-1) ? known : caml_alloc_1(0, Val_int(code));
}

int caml_unix_code_of_unix_error(value error) {
    return Is_long(error) ? error_codes[Long_val(error)] : Int_val(Field(error, 0));
}

value caml_unix_error_message(value error) {
    return caml_copy_string(strerror(caml_unix_code_of_unix_error(error)));
}

void caml_unix_error(int code, const char *call, value argument) {
    const value *exception = caml_named_value("Unix.Unix_error");
    if (!exception)
        caml_invalid_argument("Unix.Unix_error was raised, but the program does not use Unix");
    CAMLparam0();
    CAMLlocalN(parts, 3);
    parts[2] = argument == Nothing ? caml_copy_string("") : argument;
    parts[1] = caml_copy_string(call);
    parts[0] = caml_unix_error_of_code(code);
    caml_raise_with_args(*exception, 3, parts);
}

void caml_uerror(const char *call, value argument) {
    caml_unix_error(errno, call, argument);
}

void unix_fail(const char *call, const char *argument) {
    int code = errno;
    caml_unix_error(code, call, argument ? caml_copy_string(argument) : Nothing);
}

void caml_unix_check_path(value path, const char *call) {
    if (!caml_string_is_c_safe(path))
        caml_unix_error(ENOENT, call, path);
}

const char *path_copy(Path *copy, value path, const char *call) {
    caml_unix_check_path(path, call);
    if (caml_string_length(path) >= sizeof copy->text)
        caml_unix_error(ENAMETOOLONG, call, path);
    return memcpy(copy->text, String_val(path), caml_string_length(path) + 1);
}

// The pointers and the strings share one allocation.
char **caml_unix_cstringvect(value strings, const char *call) {
    size_t count = Wosize_val(strings), size = (count + 1) * sizeof(char *);
    for (size_t i = 0; i < count; i++) {
        if (!caml_string_is_c_safe(Field(strings, i)))
            caml_unix_error(EINVAL, call, Field(strings, i));
        size += caml_string_length(Field(strings, i)) + 1;
    }
    char **copies = caml_stat_alloc(size), *next = (char *)(copies + count + 1);
    for (size_t i = 0; i < count; i++) {
        copies[i] = next;
        next = stpcpy(next, String_val(Field(strings, i))) + 1;
    }
    copies[count] = NULL;
    return copies;
}

void caml_unix_cstringvect_free(char **strings) {
    caml_stat_free((void *)strings);
}

int caml_unix_cloexec_p(value option) {
    return Is_some(option) && Bool_val(Some_val(option));
}

void caml_unix_set_cloexec(int descriptor, const char *call, value argument) {
    if (fcntl(descriptor, F_SETFD, FD_CLOEXEC) == -1)
        caml_uerror(call, argument);
}

void caml_unix_clear_cloexec(int descriptor, const char *call, value argument) {
    if (fcntl(descriptor, F_SETFD, 0) == -1)
        caml_uerror(call, argument);
}

value record_of(const value *fields, mlsize_t count) {
    value record = caml_alloc_small(count, 0);
    memcpy(Op_val(record), fields, Bsize_wsize(count));
    return record;
}

value float_record_of(const double *fields, mlsize_t count) {
    value record = caml_alloc_float_array(count);
    memcpy(Bp_val(record), fields, count * sizeof(double));
    return record;
}

struct timeval timeval_of(double seconds) {
    double whole = floor(seconds), micro = ceil(1e6 * (seconds - whole));
    if (micro >= 1e6)
        return (struct timeval){(time_t)whole + 1, 0};
    return (struct timeval){(time_t)whole, (suseconds_t)micro};
}
