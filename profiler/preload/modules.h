// The executable and its libraries, as they are loaded. Nothing here takes the loader's lock, which
// a thread may hold while it allocates, or may have held at a fork.
#pragma once
#include "common/base/macros.h"

#include <link.h>

typedef struct {
    const struct link_map *map; // the executable's name is ""
    const ElfW(Phdr) * segments;
    size_t segment_count;
    uintptr_t start, end;
    bool has_unwind_tables;
} Module;

// False for an address in none, such as a JIT compiler's code.
bool module_find(uintptr_t address, Module *module);

static inline bool module_has(const Module *module, uintptr_t address) {
    return address - module->start < module->end - module->start;
}

bool module_is_c_library(const Module *module);

// The PROT_ bits that the loader left on an address of the module.
int module_protection(const Module *module, uintptr_t address);

// Writes over the module's code or constants. False if the system forbids that.
bool module_overwrite(const Module *module, void *place, const void *bytes, size_t length);

// Asks the kernel, without a descriptor or a signal.
bool address_is_readable(uintptr_t address);

// One thread at a time may call the rest.

// Tells `cria` of the module, unless it knows.
void module_announce(const Module *module);

// Whether one that was announced has been unloaded.
bool modules_have_changed(void);
void modules_forget(void);
