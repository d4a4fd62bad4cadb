// Only these three are hooked whole, since all their entry points are known, and none is a leaf: a
// compiler that has seen a leaf's code may count on the registers that it spares. In the library of
// another allocator, the interposer has C's names, and only C++'s need hooks.
#include "profiler/monitor/allocators.h"

#include "profiler/monitor/entry_points.h"

#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <sys/stat.h>

typedef struct {
    EntryPoint entry;
    uintptr_t address;
    uint32_t length;
} Candidate;

typedef struct {
    Arena *arena;
    VEC(Candidate) candidates;
    unsigned telltales, allocating; // sets of families
    bool defines_malloc, has_symbols;
    bool has_rust_allocator, has_rust_default;
} Inspection;

// Rust puts a mangled path in front of these names, since its release 1.87.
static bool is_rust_name(const char *name, const char *bare) {
    size_t length = name[0] == '_' && name[1] != 'Z' ? strlen(name) : 0;
    return length >= strlen(bare) && strcmp(name + length - strlen(bare), bare) == 0;
}

static void consider(Inspection *inspection, const char *name, const GElf_Sym *symbol) {
    inspection->has_rust_default |= is_rust_name(name, "__rdl_alloc");
    if (GELF_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF)
        return;
    inspection->has_rust_allocator |= is_rust_name(name, "__rust_alloc");
    inspection->telltales |= entry_point_telltale(name);
    inspection->defines_malloc |=
        strcmp(name, "malloc") == 0 && GELF_ST_BIND(symbol->st_info) != STB_LOCAL;
    Candidate candidate = {.address = (uintptr_t)symbol->st_value,
                           .length = (uint32_t)symbol->st_size};
    if (candidate.length == 0 || !entry_point_find(name, &candidate.entry))
        return;
    if (candidate.entry.shape.verb == HOOK_ALLOCATE)
        inspection->allocating |= candidate.entry.family;
    VEC_PUSH(inspection->arena, &inspection->candidates, candidate);
}

static void inspect_tables(Inspection *inspection, Elf *elf) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        inspection->has_symbols |= header.sh_type == SHT_SYMTAB;
        Elf_Data *table = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name)
                consider(inspection, name, &symbol);
        }
    }
}

// A stripped file still has an allocator's messages.
static bool has_telltale_text(Elf *elf) {
    static const char *const starts[] = {"<jemalloc>: ", "mimalloc: error",
                                         "TCMALLOC_RELEASE_RATE"};
    size_t names;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         elf_getshdrstrndx(elf, &names) == 0 && (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        Elf_Data *text = name && strcmp(name, ".rodata") == 0 ? elf_getdata(section, NULL) : NULL;
        for (size_t i = 0; text && text->d_buf && i < COUNT_OF(starts); i++)
            if (memmem(text->d_buf, text->d_size, starts[i], strlen(starts[i])))
                return true;
    }
    return false;
}

// The families whose functions these really are: any program may have a tc_new. Plain names are an
// allocator's if it has taken malloc, or is a jemalloc with no prefix that a plugin keeps to
// itself.
static unsigned recognised_families(const Inspection *inspection) {
    unsigned families = inspection->telltales & inspection->allocating;
    bool has_plain_names = inspection->defines_malloc
                               ? inspection->telltales != 0
                               : !families && inspection->telltales & JEMALLOC;
    return has_plain_names ? families | (inspection->allocating & PLAIN) : families;
}

// One function may have several names.
static void choose_hooks(const Inspection *inspection, ModuleRole role, Allocator *allocator) {
    unsigned families = recognised_families(inspection);
    VEC_EACH (candidate, &inspection->candidates) {
        bool is_wanted = candidate->entry.family & families ||
                         (role == ROLE_MALLOC_LIBRARY && candidate->entry.is_operator);
        VEC_EACH (hook, &allocator->hooks) {
            hook->shape.may_throw |=
                hook->address == candidate->address && candidate->entry.shape.may_throw;
            is_wanted &= hook->address != candidate->address;
        }
        if (is_wanted)
            VEC_PUSH(inspection->arena, &allocator->hooks,
                     (HookRequest){candidate->address, candidate->length, candidate->entry.shape});
    }
}

// Returns whether it is stripped, and has the text of an allocator.
static bool inspect_file(Inspection *inspection, const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    if (elf)
        inspect_tables(inspection, elf);
    bool hides_allocator = elf && !inspection->has_symbols && !recognised_families(inspection) &&
                           has_telltale_text(elf);
    elf_end(elf);
    close(file);
    return hides_allocator;
}

static Allocator inspect_module(Allocators *allocators, const char *path, ModuleRole role) {
    Inspection inspection = {&allocators->arena};
    bool is_hidden = inspect_file(&inspection, path);
    const char *debug_file =
        is_hidden ? allocators->symbols.find_debug_file(allocators->symbols.context, path) : NULL;
    if (debug_file)
        inspect_file(&inspection, debug_file);
    Allocator allocator = {0};
    choose_hooks(&inspection, role, &allocator);
    if (recognised_families(&inspection) || role == ROLE_MALLOC_LIBRARY)
        return allocator;
    allocator.is_rusts_own = inspection.has_rust_allocator && !inspection.has_rust_default;
    if (is_hidden)
        allocator.obstacle = "its symbols were stripped";
    else if (inspection.defines_malloc)
        allocator.obstacle =
            "it defines its own malloc, which is not jemalloc, mimalloc or tcmalloc";
    return allocator;
}

// A build may replace a program between two of its runs.
const Allocator *allocators_inspect(Allocators *allocators, const char *path, ModuleRole role) {
    struct stat status = {0};
    stat(path, &status);
    Name key = name_printf(&allocators->keys, "%d %" PRIu64 " %" PRId64 ".%ld %s", (int)role,
                           (uint64_t)status.st_ino, (int64_t)status.st_ctim.tv_sec,
                           status.st_ctim.tv_nsec, path);
    Allocator *allocator = map_get(&allocators->by_key, key);
    if (!allocator) {
        allocator = ARENA_NEW(&allocators->arena, Allocator);
        *allocator = inspect_module(allocators, path, role);
        map_put(&allocators->arena, &allocators->by_key, key, allocator);
    }
    return allocator;
}

void allocators_free(Allocators *allocators) {
    name_table_free(&allocators->keys);
    arena_free(&allocators->arena);
}
