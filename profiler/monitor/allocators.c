// In an executable only these three are hooked, since all their entry points are known, and none is
// a leaf: a compiler that has seen a leaf's code may count on the registers that it spares. In a
// library of another allocator, the interposer has C's names, and only C++'s need hooks.
#include "profiler/monitor/allocators.h"

#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <sys/stat.h>

typedef enum { PLAIN = 1, JEMALLOC = 2, MIMALLOC = 4, TCMALLOC = 8, ALL = 15 } Family;

static const struct {
    const char *text;
    Family family;
} prefixes[] = {
    {"je_", JEMALLOC}, {"_rjem_", JEMALLOC}, {"mi_", MIMALLOC}, {"tc_", TCMALLOC}, {"", PLAIN}};

// Names without their prefix, each between spaces.
static const struct {
    unsigned families;
    HookShape shape;
    const char *names;
} entry_points[] = {
    {ALL, {HOOK_ALLOCATE, 0}, " malloc valloc pvalloc mallocx "},
    {ALL, {HOOK_ALLOCATE, 1}, " memalign aligned_alloc "},
    {ALL, {HOOK_ALLOCATE, 0, true}, " calloc "},
    {ALL, {HOOK_REALLOCATE, 1}, " realloc rallocx "},
    {ALL, {HOOK_REALLOCATE, 1, true}, " reallocarray "},
    {ALL, {HOOK_STORE, 2}, " posix_memalign "},
    {ALL, {HOOK_FREE}, " free cfree dallocx sdallocx free_sized free_aligned_sized "},
    {MIMALLOC | TCMALLOC, {HOOK_ALLOCATE, 0}, " new new_nothrow new_aligned new_aligned_nothrow "},
    {MIMALLOC,
     {HOOK_ALLOCATE, 0},
     " zalloc malloc_small zalloc_small malloc_aligned malloc_aligned_at zalloc_aligned "
     "zalloc_aligned_at "},
    {MIMALLOC, {HOOK_ALLOCATE, 0, true}, " mallocn new_n calloc_aligned calloc_aligned_at "},
    {MIMALLOC,
     {HOOK_REALLOCATE, 1},
     " reallocf rezalloc realloc_aligned realloc_aligned_at rezalloc_aligned new_realloc "},
    {MIMALLOC, {HOOK_REALLOCATE, 1, true}, " reallocn recalloc recalloc_aligned new_reallocn "},
    {MIMALLOC, {HOOK_DUPLICATE}, " strdup strndup "},
    {MIMALLOC, {HOOK_FREE}, " free_size free_aligned free_size_aligned "},
    {TCMALLOC,
     {HOOK_ALLOCATE, 0},
     " malloc_skip_new_handler newarray newarray_nothrow newarray_aligned "
     "newarray_aligned_nothrow "},
    {TCMALLOC,
     {HOOK_FREE},
     " delete delete_sized delete_nothrow delete_aligned delete_sized_aligned "
     "delete_aligned_nothrow deletearray deletearray_sized deletearray_nothrow deletearray_aligned "
     "deletearray_sized_aligned deletearray_aligned_nothrow "},
};

// C++'s operators by how they start, and the further parameters of the forms that may be replaced.
static const char operators_new[] = " _Znwm _Znam ", operators_delete[] = " _ZdlPv _ZdaPv ";
static const char operator_parameters[] = "  m RKSt9nothrow_t St11align_val_t mSt11align_val_t "
                                          "St11align_val_tRKSt9nothrow_t ";

typedef struct {
    HookRequest request;
    Family family;
    bool is_operator;
} Candidate;

typedef struct {
    Arena *arena;
    VEC(Candidate) candidates;
    bool is_recognised, defines_malloc, has_symbols;
} Inspection;

static bool is_listed(const char *list, const char *name, size_t length) {
    for (const char *word = list + 1; *word; word += strcspn(word, " ") + 1)
        if (strncmp(word, name, length) == 0 && word[length] == ' ')
            return true;
    return false;
}

static bool is_operator(const char *name, const char *list) {
    size_t length = strcspn(list + 1, " ");
    return strnlen(name, length) == length && is_listed(list, name, length) &&
           is_listed(operator_parameters, name + length, strlen(name + length));
}

static bool find_shape(const char *name, Family family, HookShape *shape) {
    if (name[0] == '_') {
        *shape = (HookShape){name[1] == 'Z' && name[2] == 'n' ? HOOK_ALLOCATE : HOOK_FREE};
        return name[1] == 'Z' && (name[2] == 'n' || name[2] == 'd') &&
               (is_operator(name, operators_new) || is_operator(name, operators_delete));
    }
    for (size_t i = 0; i < COUNT_OF(entry_points); i++) {
        *shape = entry_points[i].shape;
        if (entry_points[i].families & family &&
            is_listed(entry_points[i].names, name, strlen(name)))
            return true;
    }
    return false;
}

// Names that only the allocators themselves would have. The linker may drop any that is not used.
static bool is_telltale(const char *name) {
    static const char *const names[] = {"mallocx",    "mallctl",      "je_malloc_default",
                                        "je_mallocx", "_rjem_malloc", "_rjem_mallocx",
                                        "mi_free",    "tc_free",      "je_free"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (*name == *names[i] && strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static void consider(Inspection *inspection, const char *name, const GElf_Sym *symbol) {
    size_t i = 0;
    while (strncmp(name, prefixes[i].text, strlen(prefixes[i].text)) != 0)
        i++;
    Candidate candidate = {{(uintptr_t)symbol->st_value, (uint32_t)symbol->st_size},
                           prefixes[i].family,
                           *name == '_' && prefixes[i].family == PLAIN};
    inspection->is_recognised |= is_telltale(name);
    inspection->defines_malloc |=
        strcmp(name, "malloc") == 0 && GELF_ST_BIND(symbol->st_info) != STB_LOCAL;
    if (symbol->st_size &&
        find_shape(name + strlen(prefixes[i].text), candidate.family, &candidate.request.shape))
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
            bool is_function =
                GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF;
            const char *name = is_function ? elf_strptr(elf, header.sh_link, symbol.st_name) : NULL;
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

// One function may have several names. Beside an allocator with a prefix, a plain name is the
// program's own.
static void choose_hooks(const Inspection *inspection, bool is_library, Allocator *allocator) {
    VEC_EACH (candidate, &inspection->candidates) {
        bool is_wanted = (inspection->is_recognised || (is_library && candidate->is_operator)) &&
                         (candidate->family != PLAIN || inspection->defines_malloc);
        VEC_EACH (hook, &allocator->hooks)
            is_wanted &= hook->address != candidate->request.address;
        if (is_wanted)
            VEC_PUSH(inspection->arena, &allocator->hooks, candidate->request);
    }
}

// A build may replace a program between two of its runs.
const Allocator *allocators_inspect(Allocators *allocators, const char *path, bool is_library) {
    struct stat status = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0)
        fstat(file, &status);
    Name key =
        name_printf(&allocators->keys, "%" PRIu64 " %" PRId64 ".%ld %s", (uint64_t)status.st_ino,
                    (int64_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec, path);
    Allocator *allocator = map_get(&allocators->by_key, key);
    if (!allocator) {
        allocator = ARENA_NEW(&allocators->arena, Allocator);
        map_put(&allocators->arena, &allocators->by_key, key, allocator);
        Inspection inspection = {&allocators->arena};
        elf_version(EV_CURRENT);
        Elf *elf = file >= 0 ? elf_begin(file, ELF_C_READ_MMAP, NULL) : NULL;
        if (elf)
            inspect_tables(&inspection, elf);
        if (!inspection.is_recognised && elf && !inspection.has_symbols && has_telltale_text(elf))
            allocator->obstacle = "its symbols were stripped";
        else if (!inspection.is_recognised && inspection.defines_malloc)
            allocator->obstacle =
                "it defines its own malloc, which is not jemalloc, mimalloc or tcmalloc";
        elf_end(elf);
        choose_hooks(&inspection, is_library, allocator);
    }
    if (file >= 0)
        close(file);
    return allocator;
}

void allocators_free(Allocators *allocators) {
    name_table_free(&allocators->keys);
    arena_free(&allocators->arena);
}
