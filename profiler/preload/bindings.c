#include "profiler/preload/bindings.h"

#include "common/malloc/interposer.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <string.h>

#if __ELF_NATIVE_CLASS == 64
#define RELOCATION_SYMBOL ELF64_R_SYM
#else
#define RELOCATION_SYMBOL ELF32_R_SYM
#endif

static uintptr_t dynamic_number(const Module *module, ElfW(Sxword) tag) {
    for (const ElfW(Dyn) *entry = module->map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

// The loader has added the base, unless the dynamic section is read-only.
static void *dynamic_table(const Module *module, ElfW(Sxword) tag) {
    uintptr_t address = dynamic_number(module, tag);
    return (void *)(address && address < module->start ? address + module->map->l_addr : address);
}

uintptr_t bindings_start_up_code(const Module *module) {
    return module->map->l_addr + dynamic_number(module, DT_INIT);
}

static bool is_named(const Module *module, size_t index, const char *name) {
    const ElfW(Sym) *symbols = dynamic_table(module, DT_SYMTAB);
    return strcmp((char *)dynamic_table(module, DT_STRTAB) + symbols[index].st_name, name) == 0;
}

// Both forms of relocation start with the fields that matter here.
static bool replace_in(const Module *module, ElfW(Sxword) table_tag, ElfW(Sxword) size_tag,
                       const char *name, void *replacement) {
    const char *table = dynamic_table(module, table_tag);
    uintptr_t form =
        table_tag == DT_JMPREL ? dynamic_number(module, DT_PLTREL) : (uintptr_t)table_tag;
    size_t size = dynamic_number(module, size_tag);
    bool succeeded = true;
    for (size_t at = 0; at < size; at += form == DT_RELA ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel))) {
        const ElfW(Rel) *relocation = (const void *)(table + at);
        size_t symbol = RELOCATION_SYMBOL(relocation->r_info);
        if (symbol && is_named(module, symbol, name))
            succeeded &=
                module_overwrite(module, (void *)(module->map->l_addr + relocation->r_offset),
                                 &replacement, sizeof replacement);
    }
    return succeeded;
}

bool bindings_replace_import(const Module *module, const char *name, void *replacement) {
    return replace_in(module, DT_JMPREL, DT_PLTRELSZ, name, replacement) &&
           replace_in(module, DT_RELA, DT_RELASZ, name, replacement) &&
           replace_in(module, DT_REL, DT_RELSZ, name, replacement);
}

// By the GNU hash table: its sizes, a Bloom filter, buckets, and then hashes whose low bit ends a
// bucket's run of symbols.
static ElfW(Sym) * find_export(const Module *module, const char *name) {
    const uint32_t *table = dynamic_table(module, DT_GNU_HASH);
    if (!table)
        return NULL;
    uint32_t bucket_count = table[0], first_symbol = table[1], hash = 5381;
    const uint32_t *buckets = (const void *)((const ElfW(Addr) *)(table + 4) + table[2]);
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (uint8_t)*letter;
    for (uint32_t index = buckets[hash % bucket_count]; index >= first_symbol; index++) {
        if (is_named(module, index, name))
            return (ElfW(Sym) *)dynamic_table(module, DT_SYMTAB) + index;
        if (buckets[bucket_count + index - first_symbol] & 1)
            break;
    }
    return NULL;
}

// Imports come before the symbols that the hash table has.
bool bindings_imports(const Module *module, const char *name) {
    const uint32_t *table = dynamic_table(module, DT_GNU_HASH);
    for (uint32_t index = 1; table && index < table[1]; index++)
        if (is_named(module, index, name))
            return true;
    return !table;
}

bool bindings_exports(const Module *module, const char *name) {
    return find_export(module, name);
}

// Only where this library passes straight on to the C library. Otherwise the plugin would get
// another allocator than it had, and a library in between could be led back here.
void bindings_capture_deep_lookups(void) {
    static const char *const names[] = {
        "free",    "realloc", "malloc", "calloc", "memalign", "aligned_alloc", "posix_memalign",
        "valloc",  "pvalloc", "munmap", "mremap", "madvise",  "mmap",          "mmap64",
        "dlclose", "sbrk",    "brk",    "shmat",  "shmdt"};
    Module own, library;
    if (!module_find((uintptr_t)names, &own) ||
        !module_find((uintptr_t)gnu_get_libc_version(), &library) ||
        !module_has(&library, interposer_next_malloc()))
        return;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        ElfW(Sym) *theirs = find_export(&library, names[i]), *ours = find_export(&own, names[i]);
        if (!theirs || !ours ||
            (uintptr_t)dlsym(RTLD_NEXT, names[i]) != library.map->l_addr + theirs->st_value)
            continue;
        ElfW(Addr) value = own.map->l_addr + ours->st_value - library.map->l_addr;
        module_overwrite(&library, &theirs->st_value, &value, sizeof value);
    }
}
