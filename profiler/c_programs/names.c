#include "profiler/c_programs/names.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

const char *native_demangle(Arena *arena, const char *symbol) {
    // Rust's older scheme has dots within the name, which ends at its last E.
    const char *rust_hash = strncmp(symbol, "_ZN", 3) == 0 ? strstr(symbol, "17h") : NULL;
    const char *tail = rust_hash ? rust_hash : symbol + (*symbol == '.');
    char *bare = arena_string(arena, symbol, (size_t)(tail - symbol) + strcspn(tail, ".@"));
    char *demangled = cplus_demangle(bare, DMGL_AUTO | DMGL_ANSI);
    if (demangled) {
        const char *name = arena_string(arena, demangled, strlen(demangled));
        free(demangled);
        return name;
    }
    // Only a compiler's suffix goes: ocamlopt and Go have dots in their names.
    static const char *const suffixes[] = {".cold",     ".constprop", ".isra", ".part",
                                           ".lto_priv", ".llvm",      "@"};
    size_t length = strlen(symbol);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        const char *suffix = strstr(symbol, suffixes[i]);
        length = suffix ? MIN(length, (size_t)(suffix - symbol)) : length;
    }
    return arena_string(arena, symbol, length);
}

static bool starts_with_any(const char *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (strncmp(text, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

bool native_is_library(const char *module, const char *source, const char *function) {
    static const char *const modules[] = {"libc.so",     "libc-",       "libstdc++", "libc++",
                                          "libgcc_s.so", "ld-linux",    "libstd-",   "libjemalloc",
                                          "libmimalloc", "libtcmalloc", NULL};
    static const char *const folders[] = {"/usr/include/",        "/usr/local/include/",
                                          "/usr/lib/gcc/",        "/usr/lib/llvm",
                                          "/usr/bin/../lib/gcc/", "/rustc/",
                                          "/rust/deps/",          NULL};
    static const char *const allocators[] = {"operator new", "__rust",     "__rdl_",
                                             "caml_stat_",   "je_",        "_rjem_",
                                             "_mi_",         "mi_new",     "mi_heap_alloc_new",
                                             "tc_new",       "tcmalloc::", NULL};
    static const char *const spaces[] = {
        "std::", "__gnu_cxx::", "alloc::", "core::", "hashbrown::", NULL};
    const char *slash = strrchr(module, '/');
    if (starts_with_any(slash ? slash + 1 : module, modules))
        return true;
    if (starts_with_any(function, allocators) || strstr(function, "GlobalAlloc>::") ||
        strcmp(function, "_start") == 0)
        return true;
    if (source)
        return starts_with_any(source, folders) || strstr(source, "/lib/rustlib/src/");
    // Rust writes a method as <Type as Trait>::method. For a bare type, the trait says whose it is.
    const char *own = function + strspn(function, "<&");
    const char *trait = *function == '<' ? strstr(own, " as ") : NULL;
    if (trait && !memchr(own, ':', (size_t)(trait - own)))
        own = trait + strlen(" as ");
    return starts_with_any(own, spaces);
}
