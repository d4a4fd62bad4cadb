// Calls between OCaml and C functions whose signatures are known only at run time.
//
// Foreign turns each argument and result into a slot of 8 bytes, with the C value in its first
// bytes. libffi is opened on first use, so other programs and the VM run without it.
#include "config.h"
#include "runtime/core/thread.h"
#include <caml/alloc.h>
#include <caml/bigarray.h>
#include <caml/callback.h>
#include <caml/custom.h>
#include <caml/fail.h>
#include <caml/threads.h>
#include <dlfcn.h>
#include <errno.h>
#include <ffi.h>
#include <string.h>

typedef struct {
    ffi_cif cif;
    unsigned count;
    ffi_type *types[]; // the result's, then the arguments'
} Signature;

static struct {
    void *library;
    __typeof__(ffi_prep_cif) *prepare;
    __typeof__(ffi_prep_cif_var) *prepare_variadic;
    __typeof__(ffi_call) *call;
    __typeof__(ffi_closure_alloc) *allocate_closure;
    __typeof__(ffi_prep_closure_loc) *prepare_closure;
    __typeof__(ffi_closure_free) *free_closure;
} ffi;

static _Thread_local bool lock_is_released; // by the innermost foreign call
static _Thread_local int saved_errno;

// Symbols

static _Noreturn void fail_to_load(void) {
    const char *reason = dlerror();
    caml_failwith_value(caml_alloc_sprintf("Foreign: %s", reason ? reason : "a null symbol"));
}

static void *open_library(const char *name) {
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        fail_to_load();
    return library;
}

static void *find_symbol(void *library, const char *name) {
    void *address = dlsym(library, name);
    if (!address)
        fail_to_load();
    return address;
}

// Two domains may both load it, and then store the same addresses.
static void load_libffi(void) {
    void *library = open_library(LIBFFI_SONAME);
    ffi.prepare = find_symbol(library, "ffi_prep_cif");
    ffi.prepare_variadic = find_symbol(library, "ffi_prep_cif_var");
    ffi.call = find_symbol(library, "ffi_call");
    ffi.allocate_closure = find_symbol(library, "ffi_closure_alloc");
    ffi.prepare_closure = find_symbol(library, "ffi_prep_closure_loc");
    ffi.free_closure = find_symbol(library, "ffi_closure_free");
    __atomic_store_n(&ffi.library, library, __ATOMIC_RELEASE);
}

// Libraries stay open, since functions of theirs may be held anywhere.
value cria_foreign_symbol(value library, value name) {
    void *handle = Is_some(library) ? open_library(String_val(Some_val(library))) : RTLD_DEFAULT;
    return caml_copy_nativeint((intnat)find_symbol(handle, String_val(name)));
}

// Signatures

static Signature **signature_in(value block) {
    return Data_custom_val(block);
}

static void free_signature(value block) {
    free(*signature_in(block));
}

// `names` are those of libffi's types. `fixed` counts the arguments before the dots, or is -1.
value cria_foreign_signature(value names, value fixed) {
    static const struct custom_operations operations = {"_foreign", free_signature};
    CAMLparam1(names);
    if (!__atomic_load_n(&ffi.library, __ATOMIC_ACQUIRE))
        load_libffi();
    value block = caml_alloc_custom(&operations, sizeof(Signature *), 0, 1);
    *signature_in(block) = NULL;
    Signature *s = caml_stat_alloc(sizeof *s + Wosize_val(names) * sizeof(ffi_type *));
    *signature_in(block) = s;
    s->count = (unsigned)Wosize_val(names) - 1;
    for (unsigned i = 0; i <= s->count; i++)
        s->types[i] = find_symbol(ffi.library, String_val(Field(names, i)));
    ffi_status status =
        Int_val(fixed) < 0
            ? ffi.prepare(&s->cif, FFI_DEFAULT_ABI, s->count, s->types[0], s->types + 1)
            : ffi.prepare_variadic(&s->cif, FFI_DEFAULT_ABI, Unsigned_int_val(fixed), s->count,
                                   s->types[0], s->types + 1);
    if (status != FFI_OK)
        caml_invalid_argument("Foreign: libffi refuses this signature");
    CAMLreturn(block);
}

// Calls to C

value cria_foreign_call(value signature, value address, value slots, value releases_lock) {
    CAMLparam1(signature);
    Signature *s = *signature_in(signature);
    void *function = (void *)Nativeint_val(address), *arguments[s->count + 1];
    int64_t copies[s->count + 1], result = 0;
    memcpy(copies, Bytes_val(slots), s->count * sizeof(int64_t));
    for (unsigned i = 0; i < s->count; i++)
        arguments[i] = &copies[i];
    if (Bool_val(releases_lock))
        caml_release_runtime_system();
    lock_is_released = Bool_val(releases_lock);
    errno = 0;
    ffi.call(&s->cif, FFI_FN(function), &result, arguments);
    saved_errno = errno;
    lock_is_released = false;
    if (Bool_val(releases_lock))
        caml_acquire_runtime_system();
    CAMLreturn(caml_copy_int64(result));
}

value cria_foreign_errno(value unit CAMLunused) {
    return Val_int(saved_errno);
}

// Calls from C

typedef struct {
    ffi_closure *closure;
    const Signature *signature;
    value held; // the handler, from slots to a slot, and the signature's block
} Entry;

static int64_t run_handler(const Entry *entry, void **arguments) {
    const Signature *s = entry->signature;
    value slots = caml_alloc_string(s->count * sizeof(int64_t));
    memset(Bytes_val(slots), 0, s->count * sizeof(int64_t));
    for (unsigned i = 0; i < s->count; i++)
        memcpy(Bytes_val(slots) + i * sizeof(int64_t), arguments[i], s->types[i + 1]->size);
    value outcome = caml_callback_exn(Field(entry->held, 0), slots);
    if (Is_exception_result(outcome))
        caml_fatal_error("Foreign: an exception cannot pass through C");
    return Int64_val(outcome);
}

// libffi wants a whole word even for a narrow result.
static void enter(ffi_cif *cif CAMLunused, void *result, void **arguments, void *context) {
    const Entry *entry = context;
    size_t size = MAX(entry->signature->types[0]->size, sizeof(intnat));
    int caller_errno = errno;
    bool is_stranger = caml_c_thread_register(), needs_lock = is_stranger || lock_is_released;
    if (needs_lock)
        caml_acquire_runtime_system();
    lock_is_released = false;
    int64_t slot = run_handler(entry, arguments);
    memcpy(result, &slot, size);
    lock_is_released = needs_lock;
    if (needs_lock)
        caml_enter_blocking_section_no_pending();
    if (is_stranger)
        caml_c_thread_unregister();
    errno = caller_errno;
}

// Gives the address that C calls, and the entry's own.
value cria_foreign_entry(value signature, value handler) {
    CAMLparam2(signature, handler);
    CAMLlocal3(held, code_address, entry_address);
    void *code = NULL;
    thread_share_lock(); // C may call from a thread of its own
    held = caml_alloc_2(0, handler, signature);
    Signature *s = *signature_in(signature);
    Entry *entry = caml_stat_alloc(sizeof *entry);
    *entry = (Entry){ffi.allocate_closure(sizeof(ffi_closure), &code), s, held};
    if (!entry->closure ||
        ffi.prepare_closure(entry->closure, &s->cif, enter, entry, code) != FFI_OK) {
        free(entry);
        caml_failwith("Foreign: libffi cannot make a function pointer");
    }
    caml_register_generational_global_root(&entry->held);
    code_address = caml_copy_nativeint((intnat)code);
    entry_address = caml_copy_nativeint((intnat)entry);
    CAMLreturn(caml_alloc_2(0, code_address, entry_address));
}

value cria_foreign_free_entry(value address) {
    Entry *entry = (Entry *)Nativeint_val(address);
    caml_remove_generational_global_root(&entry->held);
    ffi.free_closure(entry->closure);
    free(entry);
    return Val_unit;
}

// Memory

value cria_foreign_data(value bigarray) {
    return caml_copy_nativeint((intnat)Caml_ba_data_val(bigarray));
}

// A negative length means up to the first NUL.
value cria_foreign_read(value address, value length) {
    const char *bytes = (const char *)Nativeint_val(address);
    size_t size = Long_val(length) < 0 ? strlen(bytes) : Unsigned_long_val(length);
    return caml_alloc_initialized_string(size, bytes);
}

value cria_foreign_write(value address, value bytes, value length) {
    memcpy((void *)Nativeint_val(address), Bytes_val(bytes), Unsigned_long_val(length));
    return Val_unit;
}
