#include "profiler/preload/modules.h"

#include "profiler/preload/channel.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum { MOST_KNOWN = 4096, KERNEL_SIGSET_BYTES = 8 };

static struct {
    struct {
        const struct link_map *map;
        uintptr_t dynamic; // an address in it
    } items[MOST_KNOWN];
    size_t count;
} known;

// The kernel reads the new mask before it finds that there is no such way to apply one.
bool address_is_readable(uintptr_t address) {
    return syscall(SYS_rt_sigprocmask, -1L, address & -(uintptr_t)KERNEL_SIGSET_BYTES, NULL,
                   (size_t)KERNEL_SIGSET_BYTES) != 0 &&
           errno == EINVAL;
}

// A library is linked at address 0, so its header is at its base.
static bool find_segments(Module *module) {
    if (module->map == _r_debug.r_map) {
        module->segments = (const void *)getauxval(AT_PHDR);
        module->segment_count = getauxval(AT_PHNUM);
        return true;
    }
    const ElfW(Ehdr) *header = (const void *)module->map->l_addr;
    if ((uintptr_t)header != module->start && !address_is_readable((uintptr_t)header))
        return false;
    module->segments = (const void *)((const char *)header + header->e_phoff);
    module->segment_count = header->e_phnum;
    return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0;
}

bool module_find(uintptr_t address, Module *module) {
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return false;
    *module = (Module){found.dlfo_link_map, .start = (uintptr_t)found.dlfo_map_start,
                       .end = (uintptr_t)found.dlfo_map_end};
    if (!find_segments(module)) {
        module->segment_count = 0;
        return true;
    }
    module->has_unwind_tables = found.dlfo_eh_frame != NULL;
    // Where a module has gaps, what was found is only one of its segments.
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        module->start = MIN(module->start, module->map->l_addr + segment->p_vaddr);
        module->end = MAX(module->end, module->map->l_addr + segment->p_vaddr + segment->p_memsz);
    }
    return true;
}

// The text of its version lies in it, where the address of a function may be a stub's.
bool module_is_c_library(const Module *module) {
    return module_has(module, (uintptr_t)gnu_get_libc_version());
}

int module_protection(const Module *module, uintptr_t address) {
    uintptr_t own = address - module->map->l_addr, page_mask = -(uintptr_t)getpagesize();
    int protection = PROT_NONE;
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        uintptr_t end = segment->p_vaddr + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO && own >= (segment->p_vaddr & page_mask) &&
            own < (end & page_mask))
            return PROT_READ;
        if (segment->p_type == PT_LOAD && own >= segment->p_vaddr && own < end)
            protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                         (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

// Code stays executable throughout: a system that forbids this would forbid the way back too.
bool module_overwrite(const Module *module, void *place, const void *bytes, size_t length) {
    int protection = module_protection(module, (uintptr_t)place);
    char *page = (char *)((uintptr_t)place & -(uintptr_t)getpagesize());
    size_t span = (size_t)((char *)place - page) + length;
    if (protection == PROT_NONE || mprotect(page, span, protection | PROT_WRITE) != 0)
        return false;
    memcpy(place, bytes, length);
    mprotect(page, span, protection);
    return true;
}

// `cria` finds a file that has no absolute name among the process's mappings, so it must not go
// yet.
void module_announce(const Module *module) {
    for (size_t i = 0; i < known.count; i++)
        if (known.items[i].map == module->map)
            return;
    if (known.count < MOST_KNOWN) {
        known.items[known.count].map = module->map;
        known.items[known.count++].dynamic = (uintptr_t)module->map->l_ld;
    }
    const char *name = module->map->l_name;
    Event event = {.kind = EVENT_MODULE,
                   .module = {module->start, module->end, module->map->l_addr}};
    (*name == '/' ? channel_post : channel_ask)(&event, name, strlen(name) + 1);
}

bool modules_have_changed(void) {
    for (size_t i = 0; i < known.count; i++) {
        struct dl_find_object found;
        if (_dl_find_object((void *)known.items[i].dynamic, &found) != 0 ||
            found.dlfo_link_map != known.items[i].map)
            return true;
    }
    return known.count == MOST_KNOWN;
}

void modules_forget(void) {
    known.count = 0;
}
