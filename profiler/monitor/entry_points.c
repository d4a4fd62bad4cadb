#include "profiler/monitor/entry_points.h"

#include <string.h>

static const struct {
    const char *text;
    Family family;
} prefixes[] = {
    {"je_", JEMALLOC}, {"_rjem_", JEMALLOC}, {"mi_", MIMALLOC}, {"tc_", TCMALLOC}, {"", PLAIN}};

// Names without their prefix, each between spaces. mimalloc's mi_heap_ forms are not listed: they
// are the same with a heap in front.
static const struct {
    unsigned families;
    HookShape shape;
    const char *names;
} entry_points[] = {
    {ALL_FAMILIES, {HOOK_ALLOCATE, 0}, " malloc valloc pvalloc mallocx "},
    {ALL_FAMILIES, {HOOK_ALLOCATE, 1}, " memalign aligned_alloc "},
    {ALL_FAMILIES, {HOOK_ALLOCATE, 0, true}, " calloc "},
    {ALL_FAMILIES, {HOOK_REALLOCATE, 1}, " realloc rallocx "},
    {ALL_FAMILIES, {HOOK_REALLOCATE, 1, true}, " reallocarray "},
    {ALL_FAMILIES, {HOOK_RESIZE}, " xallocx "},
    {ALL_FAMILIES, {HOOK_STORE, 2}, " posix_memalign "},
    {ALL_FAMILIES, {HOOK_FREE}, " free cfree dallocx sdallocx free_sized free_aligned_sized "},
    {MIMALLOC | TCMALLOC,
     {HOOK_ALLOCATE, 0, .may_throw = true},
     " new new_nothrow new_aligned new_aligned_nothrow alloc_new "},
    {MIMALLOC, {HOOK_ALLOCATE, 0, true, .may_throw = true}, " new_n alloc_new_n "},
    {MIMALLOC, {HOOK_REALLOCATE, 1, .may_throw = true}, " new_realloc "},
    {MIMALLOC, {HOOK_REALLOCATE, 1, true, .may_throw = true}, " new_reallocn "},
    {MIMALLOC,
     {HOOK_ALLOCATE, 0},
     " zalloc malloc_small zalloc_small malloc_aligned malloc_aligned_at zalloc_aligned "
     "zalloc_aligned_at "},
    {MIMALLOC, {HOOK_ALLOCATE, 0, true}, " mallocn calloc_aligned calloc_aligned_at "},
    {MIMALLOC,
     {HOOK_REALLOCATE, 1},
     " reallocf rezalloc realloc_aligned realloc_aligned_at rezalloc_aligned rezalloc_aligned_at "},
    {MIMALLOC, {HOOK_REALLOCATE, 1, true}, " reallocn recalloc recalloc_aligned aligned_recalloc "},
    {MIMALLOC, {HOOK_DUPLICATE}, " strdup strndup "},
    {MIMALLOC, {HOOK_FREE}, " free_size free_aligned free_size_aligned "},
    {MIMALLOC, {HOOK_FREE_HEAP}, " heap_destroy "},
    {MIMALLOC, {HOOK_VISIT_HEAP}, " heap_visit_blocks "},
    {TCMALLOC, {HOOK_ALLOCATE, 0}, " malloc_skip_new_handler "},
    {TCMALLOC,
     {HOOK_ALLOCATE, 0, .may_throw = true},
     " newarray newarray_nothrow newarray_aligned newarray_aligned_nothrow "},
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

// The rest of the name, or NULL if it does not start so.
static const char *after(const char *name, const char *start) {
    return strncmp(name, start, strlen(start)) == 0 ? name + strlen(start) : NULL;
}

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

static bool find_operator(const char *name, EntryPoint *found) {
    bool is_new = is_operator(name, operators_new);
    *found = (EntryPoint){PLAIN, {is_new ? HOOK_ALLOCATE : HOOK_FREE, .may_throw = true}, true};
    return is_new || is_operator(name, operators_delete);
}

static bool find_bare(const char *name, Family family, EntryPoint *found) {
    for (size_t i = 0; i < COUNT_OF(entry_points); i++) {
        *found = (EntryPoint){family, entry_points[i].shape};
        if (entry_points[i].families & family &&
            is_listed(entry_points[i].names, name, strlen(name)))
            return true;
    }
    return false;
}

// mi_heap_new makes a heap, and no block.
static bool find_heap_form(const char *name, EntryPoint *found) {
    const char *bare = after(name, "heap_");
    if (!bare || after(bare, "new") || !find_bare(bare, MIMALLOC, found))
        return false;
    found->shape.size_at++;
    found->shape.block_at++;
    return found->shape.verb == HOOK_ALLOCATE || found->shape.verb == HOOK_REALLOCATE ||
           found->shape.verb == HOOK_DUPLICATE;
}

bool entry_point_find(const char *name, EntryPoint *found) {
    if (after(name, "_Zn") || after(name, "_Zd"))
        return find_operator(name, found);
    size_t i = 0;
    while (!after(name, prefixes[i].text))
        i++;
    const char *bare = after(name, prefixes[i].text);
    return *bare != '_' && (find_bare(bare, prefixes[i].family, found) ||
                            (prefixes[i].family == MIMALLOC && find_heap_form(bare, found)));
}

// jemalloc has several, since the linker may drop any that is not used.
Family entry_point_telltale(const char *name) {
    static const struct {
        const char *name;
        Family family;
    } telltales[] = {
        {"mallocx", JEMALLOC},           {"mallctl", JEMALLOC}, {"je_mallocx", JEMALLOC},
        {"je_malloc_default", JEMALLOC}, {"je_free", JEMALLOC}, {"_rjem_malloc", JEMALLOC},
        {"_rjem_mallocx", JEMALLOC},     {"mi_free", MIMALLOC}, {"tc_free", TCMALLOC}};
    for (size_t i = 0; i < COUNT_OF(telltales); i++)
        if (*name == *telltales[i].name && strcmp(name, telltales[i].name) == 0)
            return telltales[i].family;
    return 0;
}
