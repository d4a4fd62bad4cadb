#include "profiler/preload/hooks.h"

#include "common/malloc/interposer.h"
#include "profiler/preload/bindings.h"
#include "profiler/preload/channel.h"
#include "profiler/preload/wrappers.h"

#include <string.h>
#include <sys/mman.h>

enum { AREA_STEP = 1 << 20 };

static const char forbidden[] = "the system forbids changes to its code";

static Hook *map_at(uintptr_t address, size_t bytes) {
    void *area = mmap((void *)address, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (area == (void *)address)
        return area;
    if (area != MAP_FAILED) // an old kernel takes the address for a hint
        munmap(area, bytes);
    return NULL;
}

// A jump that fits in a function's first bytes has a limited reach. Below the module is better,
// since the program's break grows above an executable.
static Hook *map_near(const Module *module, size_t bytes) {
    uintptr_t lowest = module->end - MIN(module->end, (uintptr_t)DETOUR_REACH) + AREA_STEP;
    uintptr_t highest = module->start + DETOUR_REACH - AREA_STEP;
    Hook *area = NULL;
    for (uintptr_t at = module->start / AREA_STEP * AREA_STEP; !area && at > lowest;)
        area = map_at(at -= AREA_STEP, bytes);
    for (uintptr_t at = highest / AREA_STEP * AREA_STEP; !area && at > module->end; at -= AREA_STEP)
        area = map_at(at, bytes);
    return area;
}

static uintptr_t find_heap_visit(const Module *module, const Channel *answer) {
    for (size_t i = 0; i < answer->hook_count; i++)
        if (answer->hooks[i].shape.verb == HOOK_VISIT_HEAP)
            return module->map->l_addr + answer->hooks[i].address;
    return 0;
}

// These three return NULL, or why they failed.

static const char *prepare(Hook *hooks, const Module *module, const Channel *answer) {
    uintptr_t visit_heap = find_heap_visit(module, answer);
    for (size_t i = 0; i < answer->hook_count; i++) {
        const HookRequest *request = &answer->hooks[i];
        uintptr_t entry = module->map->l_addr + request->address;
        const void *wrapper = wrapper_for(request->shape.verb);
        hooks[i] = (Hook){.shape = request->shape, .visit_heap = visit_heap};
        if (!(module_protection(module, entry) & PROT_EXEC))
            return "its file has changed since it was loaded";
        if (wrapper && !detour_prepare(&hooks[i].detour, (uint8_t *)entry, request->length, wrapper,
                                       &hooks[i]))
            return "Cria cannot move the first instructions of one of its functions";
    }
    if (mprotect(hooks, answer->hook_count * sizeof(Hook), PROT_READ | PROT_EXEC) != 0)
        return forbidden;
    __builtin___clear_cache((char *)hooks, (char *)(hooks + answer->hook_count));
    return NULL;
}

static const char *write_jumps(const Hook *hooks, size_t count, const Module *module) {
    for (const Hook *hook = hooks; hook < hooks + count; hook++) {
        const Detour *detour = &hook->detour;
        if (detour->jump_length == 0)
            continue;
        if (!module_overwrite(module, detour->place, detour->jump, detour->jump_length))
            return forbidden;
        __builtin___clear_cache((char *)detour->place, (char *)detour->place + detour->jump_length);
    }
    return NULL;
}

// All or none: with some entry points unseen, freed blocks would look live.
static const char *install(const Module *module, const Channel *answer) {
    size_t count = answer->hook_count;
    Hook *hooks = map_near(module, count * sizeof(Hook));
    if (!hooks)
        return "there is no free address near its code";
    const char *obstacle = prepare(hooks, module, answer);
    if (!obstacle)
        return write_jumps(hooks, count, module);
    munmap(hooks, count * sizeof(Hook));
    return obstacle;
}

// Reading a symbol table takes time, and an allocator needs one of these calls.
static bool may_have_allocator(const Module *module) {
    return module->map == _r_debug.r_map || bindings_imports(module, "madvise") ||
           bindings_imports(module, "sbrk") || bindings_exports(module, "malloc");
}

void hooks_install(const Module *module, bool is_idle) {
    Event event = {
        .kind = EVENT_FIND_HOOKS,
        .allocator = {(uintptr_t)module->map->l_ld, module_has(module, interposer_next_malloc())}};
    if (module_is_c_library(module) || module_has(module, (uintptr_t)hooks_install) ||
        !may_have_allocator(module) || !channel_ask(&event, NULL, 0) ||
        channel_answers()->hook_count == 0)
        return;
    const char *obstacle =
        is_idle ? install(module, channel_answers()) : "threads had started before the program did";
    event.kind = EVENT_NO_HOOKS;
    if (obstacle)
        channel_ask(&event, obstacle, strlen(obstacle) + 1);
}
