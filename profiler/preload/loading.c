// Sets this library to work as the program starts, and meets each module that is loaded later.
//
// A wrapper for dlopen would change its meaning, which depends on who calls it. But the start-up
// code of every module calls __gmon_start__, if anything defines it: once the module is relocated,
// before its constructors, on the thread of the dlopen, and under the loader's lock.
#include "common/malloc/interposer.h"
#include "profiler/preload/bindings.h"
#include "profiler/preload/channel.h"
#include "profiler/preload/exits.h"
#include "profiler/preload/hooks.h"
#include "profiler/preload/recorder.h"
#include "profiler/preload/signals.h"
#include "profiler/preload/unwind.h"

#include <errno.h>
#include <sys/single_threaded.h>

static bool is_set_up;
static size_t first_module_count; // those that were there then

static void hook_first_modules(void) {
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        Module module;
        first_module_count++;
        if (module_find((uintptr_t)map->l_ld, &module))
            hooks_install(&module, __libc_single_threaded);
    }
}

// What cannot be done from inside malloc.
__attribute__((constructor)) static void set_up(void) {
    if (is_set_up)
        return;
    is_set_up = true;
    int cause = errno;
    recorder_is_inside = true;
    interposer_find_next();
    if (recorder_is_recording()) {
        hook_first_modules();
        if (!unwind_load())
            channel_post(&(Event){.kind = EVENT_NO_UNWINDER}, NULL, 0);
        bindings_capture_deep_lookups();
        signals_catch_stops();
        exits_watch();
    }
    recorder_finish_starting();
    recorder_is_inside = false;
    errno = cause;
}

// Setting up before the constructors of other libraries gives their blocks whole stacks. It calls
// malloc, though, and another than the C library's may need its own constructor first.
static bool can_set_up_early(void) {
    Module allocator;
    if (!environ || recorder_has_sanitizer())
        return false;
    interposer_find_next();
    return module_find(interposer_next_malloc(), &allocator) && module_is_c_library(&allocator) &&
           interposer_is_whole();
}

static bool is_among_first(const Module *module) {
    size_t before = 0;
    for (const struct link_map *map = module->map->l_prev; map; map = map->l_prev)
        before++;
    return before < first_module_count;
}

// The innermost frame is the plugin's own start-up code.
static void meet_plugin(const Module *module, void *caller) {
    recorder_post_with_stack(&(Event){.kind = EVENT_LOADED, .module = {module->start, module->end}},
                             caller, 1);
    int cause = errno;
    recorder_is_inside = true;
    hooks_install(module, true);
    recorder_is_inside = false;
    errno = cause;
}

INTERPOSED void module_is_starting(void) __asm__("__gmon_start__");

void module_is_starting(void) {
    Module module;
    if (recorder_is_inside)
        return;
    if (!is_set_up) {
        if (can_set_up_early())
            set_up();
    } else if (channel_is_open() && module_find((uintptr_t)CALLER, &module) &&
               !is_among_first(&module)) {
        meet_plugin(&module, CALLER);
    }
}
