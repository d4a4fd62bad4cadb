#include "profiler/preload/hooks.h"

#include "common/malloc/interposer.h"
#include "profiler/preload/channel.h"
#include "profiler/preload/detours.h"
#include "profiler/preload/modules.h"

#include <gnu/lib-names.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>

enum { AREA_STEP = 1 << 20 };

// Every entry point takes at most five arguments, all in registers.
typedef void *Entry(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e);

typedef struct {
    Detour detour;
    HookShape shape;
} Hook;

// Wrappers: a detour passes them its hook as a sixth argument.

#define WRAPPER(name)                                                                              \
    static void *name(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e,             \
                      const Hook *hook)
#define ORIGINAL() ((Entry *)(uintptr_t)hook->detour.original)(a, b, c, d, e)

static inline size_t size_from(HookShape shape, uintptr_t a, uintptr_t b, uintptr_t c) {
    size_t size = shape.size_at == 0 ? a : shape.size_at == 1 ? b : c;
    return shape.has_count ? size * (shape.size_at == 0 ? b : c) : size;
}

WRAPPER(wrap_allocate) {
    size_t size = size_from(hook->shape, a, b, c);
    interposer_begin();
    return interposer_allocated(ORIGINAL(), size, CALLER);
}

WRAPPER(wrap_reallocate) {
    size_t size = size_from(hook->shape, a, b, c), serial = interposer_serial();
    interposer_begin();
    return interposer_reallocated((void *)a, serial, ORIGINAL(), size, CALLER);
}

WRAPPER(wrap_store) {
    interposer_begin();
    void *failure = ORIGINAL();
    if ((int)(intptr_t)failure == 0)
        interposer_allocated(*(void **)a, size_from(hook->shape, a, b, c), CALLER);
    return failure;
}

WRAPPER(wrap_duplicate) {
    interposer_begin();
    char *text = ORIGINAL();
    return text ? interposer_allocated(text, strlen(text) + 1, CALLER) : NULL;
}

WRAPPER(wrap_free) {
    if (interposer_may_have_sampled((void *)a))
        interposer_freeing((void *)a);
    return ORIGINAL();
}

// Installing

// A jump that fits in a function's first bytes has a limited reach.
static Hook *map_near(const Module *module, size_t bytes) {
    uintptr_t lowest = module->end > DETOUR_REACH ? module->end - DETOUR_REACH : 0;
    for (uintptr_t at = module->start / AREA_STEP * AREA_STEP; at > lowest + AREA_STEP;) {
        at -= AREA_STEP;
        void *area = mmap((void *)at, bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
        if (area == (void *)at)
            return area;
        if (area != MAP_FAILED)
            munmap(area, bytes);
    }
    return NULL;
}

static bool prepare(Hook *hook, const Module *module, const HookRequest *request) {
    static void *const wrappers[] = {[HOOK_ALLOCATE] = wrap_allocate,
                                     [HOOK_REALLOCATE] = wrap_reallocate,
                                     [HOOK_STORE] = wrap_store,
                                     [HOOK_DUPLICATE] = wrap_duplicate,
                                     [HOOK_FREE] = wrap_free};
    uintptr_t entry = module->map->l_addr + request->address;
    hook->shape = request->shape;
    return module_protection(module, entry) & PROT_EXEC &&
           detour_prepare(&hook->detour, (uint8_t *)entry, request->length,
                          wrappers[request->shape.verb], hook);
}

// All or none: with some entry points unseen, freed blocks would look live. Returns NULL, or why
// not.
static const char *install(const Module *module, const HookRequest *requests, size_t count) {
    const char *const forbidden = "the system forbids changes to its code";
    if (!__libc_single_threaded)
        return "threads had started before the program did";
    Hook *hooks = map_near(module, count * sizeof(Hook));
    if (!hooks)
        return "there is no free address near its code";
    for (size_t i = 0; i < count; i++)
        if (!prepare(&hooks[i], module, &requests[i]))
            return "Cria cannot move the first instructions of one of its functions";
    if (mprotect(hooks, count * sizeof(Hook), PROT_READ | PROT_EXEC) != 0)
        return forbidden;
    __builtin___clear_cache((char *)hooks, (char *)(hooks + count));
    interposer_expect_nesting();
    for (const Hook *hook = hooks; hook < hooks + count; hook++) {
        const Detour *detour = &hook->detour;
        if (!module_overwrite(module, detour->place, detour->jump, detour->jump_length))
            return forbidden;
        __builtin___clear_cache((char *)detour->place, (char *)detour->place + detour->jump_length);
    }
    return NULL;
}

static bool may_have_allocator(const Module *module) {
    const char *name = basename(module->map->l_name);
    bool has_next_malloc = interposer_next_malloc() - module->start < module->end - module->start;
    return module->map == _r_debug.r_map || strstr(name, "malloc") ||
           (has_next_malloc && strcmp(name, LIBC_SO) != 0);
}

void hooks_install(void) {
    interposer_find_next();
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        Module module;
        Event event = {.kind = EVENT_FIND_HOOKS, .address = (uintptr_t)map->l_ld};
        if (!module_find(event.address, &module) || !may_have_allocator(&module) ||
            !channel_ask(&event, NULL, 0))
            continue;
        const Channel *answers = channel_answers();
        const char *obstacle =
            answers->hook_count ? install(&module, answers->hooks, answers->hook_count) : NULL;
        if (obstacle)
            channel_post(&(Event){.kind = EVENT_NO_HOOKS}, obstacle, strlen(obstacle) + 1);
    }
}
