// What the stubs of real libraries rely on beyond the manual: names that come with another header,
// tests of the platform, and a few corners of the runtime.
#define CAML_INTERNALS
#include <caml/address_class.h>
#include <caml/alloc.h>
#include <caml/backtrace.h>
#include <caml/custom.h>
#include <caml/gc.h>
#include <caml/io.h>
#include <caml/md5.h>
#include <caml/memory.h>
#include <caml/osdeps.h>
#include <caml/unixsupport.h>
#include <caml/weak.h>

#if defined(HAS_DIRENT) && defined(HAS_SOCKETS) && defined(HAS_UNISTD)
#include <dirent.h>
#endif

value habits_digest(value first, value second) {
    struct MD5Context context;
    unsigned char digest[16];
    caml_MD5Init(&context);
    caml_MD5Update(&context, Bytes_val(first), caml_string_length(first));
    caml_MD5Update(&context, Bytes_val(second), caml_string_length(second));
    caml_enter_blocking_section();
    caml_MD5Final(digest, &context);
    caml_leave_blocking_section();
    return caml_alloc_initialized_string(sizeof digest, (char *)digest);
}

value habits_has_entry(value handle) {
    return Val_bool(readdir(DIR_Val(handle)) != NULL);
}

value habits_is_young(value block) {
    return Val_bool(Is_block_and_young(block));
}

value habits_forget_backtrace(value exception) {
    int was_last = caml_backtrace_last_exn == exception;
    caml_backtrace_pos = 0;
    return Val_bool(was_last);
}

value habits_five(value text) {
    static long cell = 4;
    value hidden = Val_ptr(&cell);
    return caml_alloc_5(0, text, Val_bool(Is_long(hidden)), Val_long(*(long *)Ptr_val(hidden)),
                        Val_bool(INT_MAX > 0), text);
}
