// Puts a plugin's object in memory, and does a linker's work on it.
//
// The room for plugins starts with their globals. Each object follows whole, mapped from its file
// so that `perf` can name its functions, and then come its jumps to C functions that are out of a
// call's reach.
#include "runtime/core/table.h"
#include "runtime/prims/plugins/plugin.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROOM_BYTES = 256 << 20, GLOBALS_BYTES = 8 << 20, HIGHEST_ROOM = 0x70000000 };
enum { FAR_JUMP_BYTES = 16 };

static struct { char *next, *end; } room;

typedef struct {
    Plugin *plugin;
    const Elf64_Shdr *sections, *sections_end;
    const Elf64_Sym *symbols;
    size_t symbol_count, first_global;
    const char *names;
    uint64_t *addresses; // by symbol
    char *far_jumps;     // one for each global symbol
} Linker;

// The room lies above the program's texts, since those of plugins are offsets from them too.
void plugin_reserve_room(void) {
    uintptr_t lowest = (uintptr_t)cria_process.program->texts;
    for (uintptr_t at = HIGHEST_ROOM; at > lowest && !room.end; at -= ROOM_BYTES) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
        if (mmap((void *)at, ROOM_BYTES, PROT_NONE, flags, -1, 0) != (void *)at)
            continue;
        cria_plugin_tables.globals = (uintptr_t *)at;
        room.next = (char *)at + GLOBALS_BYTES;
        room.end = (char *)at + ROOM_BYTES;
    }
}

static size_t whole_pages(size_t bytes) {
    size_t page = (size_t)getpagesize();
    return (bytes + page - 1) / page * page;
}

static bool fail_by_errno(Plugin *plugin) {
    return plugin_fail(plugin, PLUGIN_CANNOT_OPEN, "cannot map it: %s", strerror(errno));
}

static bool fail_for_room(Plugin *plugin) {
    return plugin_fail(plugin, PLUGIN_CANNOT_OPEN, "no room is left for plugins");
}

static void read_sections(Linker *linker) {
    const char *object = linker->plugin->file + linker->plugin->trailer.object_offset;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object;
    linker->sections = (const Elf64_Shdr *)(object + header->e_shoff);
    linker->sections_end = linker->sections + header->e_shnum;
    const Elf64_Shdr *table = linker->sections;
    while (table->sh_type != SHT_SYMTAB)
        table++;
    linker->symbols = (const Elf64_Sym *)(object + table->sh_offset);
    linker->symbol_count = (size_t)table->sh_size / sizeof(Elf64_Sym);
    linker->first_global = table->sh_info;
    linker->names = object + linker->sections[table->sh_link].sh_offset;
}

static bool map_object(Linker *linker) {
    Plugin *plugin = linker->plugin;
    const PluginTrailer *trailer = &plugin->trailer;
    size_t bytes = whole_pages((size_t)(trailer->manifest_offset - trailer->object_offset));
    size_t jump_bytes = whole_pages((linker->symbol_count - linker->first_global) * FAR_JUMP_BYTES);
    if (bytes + jump_bytes > (size_t)(room.end - room.next))
        return fail_for_room(plugin);
    plugin->start = room.next;
    linker->far_jumps = plugin->start + bytes;
    plugin->end = linker->far_jumps + jump_bytes;
    int access = PROT_READ | PROT_WRITE, flags = MAP_PRIVATE | MAP_FIXED;
    if (mprotect(cria_plugin_tables.globals, GLOBALS_BYTES, access) != 0 ||
        mmap(plugin->start, bytes, access, flags, plugin->descriptor,
             (off_t)trailer->object_offset) == MAP_FAILED ||
        mmap(linker->far_jumps, jump_bytes, access, flags | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
        return fail_by_errno(plugin);
    return true;
}

// The file starts with the shared object, and dlopen ignores the rest.
static bool open_c_code(Plugin *plugin) {
    if (plugin->trailer.object_offset == 0)
        return true;
    plugin->c_code = dlopen(plugin->path, RTLD_NOW | (plugin->is_private ? 0 : RTLD_GLOBAL));
    return plugin->c_code || plugin_fail(plugin, PLUGIN_CANNOT_OPEN, "%s", dlerror());
}

static size_t globals_in_use(void) {
    return cria_process.program->global_count - cria_plugin_tables.first_global;
}

// 0 if nothing defines it.
static uintptr_t address_of_import(const Plugin *plugin, const char *name) {
    size_t prefix = strlen(HEADER_SYMBOL_PREFIX);
    if (strncmp(name, HEADER_SYMBOL_PREFIX, prefix) == 0)
        return plugin_renumber_header(strtoul(name + prefix, NULL, 10));
    if (strcmp(name, GLOBALS_SYMBOL) == 0)
        return (uintptr_t)(cria_plugin_tables.globals + globals_in_use());
    void *address = dlsym(RTLD_DEFAULT, name);
    return (uintptr_t)(address || !plugin->c_code ? address : dlsym(plugin->c_code, name));
}

static bool find_symbols(const Linker *linker) {
    Plugin *plugin = linker->plugin;
    for (size_t i = 1; i < linker->symbol_count; i++) {
        const Elf64_Sym *symbol = &linker->symbols[i];
        const char *name = linker->names + symbol->st_name;
        if (symbol->st_shndx == SHN_UNDEF) {
            linker->addresses[i] = address_of_import(plugin, name);
            if (!linker->addresses[i] && !strchr(name, '.'))
                return plugin_fail(plugin, PLUGIN_LACKS_SYMBOL, "%s", name);
        } else if (symbol->st_shndx != SHN_ABS) {
            char *address =
                plugin->start + linker->sections[symbol->st_shndx].sh_offset + symbol->st_value;
            linker->addresses[i] = (uintptr_t)address;
            if (i >= linker->first_global && strcmp(name, PROGRAM_SYMBOL) == 0)
                plugin->program = (const Program *)address;
        }
    }
    return true;
}

static uint64_t far_jump(const Linker *linker, size_t symbol) {
    static const uint8_t jump_to_next_word[] = {0xFF, 0x25, 2, 0, 0, 0, 0xCC, 0xCC};
    char *jump = linker->far_jumps + (symbol - linker->first_global) * FAR_JUMP_BYTES;
    memcpy(jump, jump_to_next_word, sizeof jump_to_next_word);
    memcpy(jump + sizeof jump_to_next_word, &linker->addresses[symbol], sizeof(uint64_t));
    return (uintptr_t)jump;
}

static bool relocate(const Linker *linker, char *place, const Elf64_Rela *relocation) {
    size_t symbol = (size_t)ELF64_R_SYM(relocation->r_info);
    uint32_t type = (uint32_t)ELF64_R_TYPE(relocation->r_info);
    uint64_t address = linker->addresses[symbol];
    // Code takes the address of a C function to give it to cria_call_c.
    if ((type == R_X86_64_PLT32 || type == R_X86_64_32) && address > INT32_MAX)
        address = far_jump(linker, symbol);
    if (type != R_X86_64_64 && address > INT32_MAX)
        return plugin_fail(linker->plugin, PLUGIN_CANNOT_OPEN, "%s is out of its reach",
                           linker->names + linker->symbols[symbol].st_name);
    uint64_t word = address + (uint64_t)relocation->r_addend;
    if (type == R_X86_64_PC32 || type == R_X86_64_PLT32)
        word -= (uintptr_t)place;
    if (type == R_X86_64_64)
        memcpy(place, &word, sizeof word);
    else
        memcpy(place, &word, sizeof(uint32_t));
    return true;
}

// Only debuggers read the sections that are left out.
static bool relocate_sections(const Linker *linker) {
    const Plugin *plugin = linker->plugin;
    const char *object = plugin->file + plugin->trailer.object_offset;
    for (const Elf64_Shdr *section = linker->sections; section < linker->sections_end; section++) {
        if (section->sh_type != SHT_RELA)
            continue;
        const Elf64_Shdr *target = &linker->sections[section->sh_info];
        if (!(target->sh_flags & SHF_ALLOC) ||
            strcmp(linker->names + target->sh_name, ".eh_frame") == 0)
            continue;
        const Elf64_Rela *relocations = (const Elf64_Rela *)(object + section->sh_offset);
        for (size_t i = 0; i < section->sh_size / sizeof *relocations; i++)
            if (!relocate(linker, plugin->start + target->sh_offset + relocations[i].r_offset,
                          &relocations[i]))
                return false;
    }
    return true;
}

// The code is the first section.
static bool protect_code(const Linker *linker) {
    Plugin *plugin = linker->plugin;
    size_t code_end = (size_t)(linker->sections[1].sh_offset + linker->sections[1].sh_size);
    int access = PROT_READ | PROT_EXEC;
    return !plugin->is_native ||
           (mprotect(plugin->start, code_end, access) == 0 &&
            mprotect(linker->far_jumps, (size_t)(plugin->end - linker->far_jumps), access) == 0) ||
           fail_by_errno(plugin);
}

static bool has_room_for_globals(Plugin *plugin) {
    return globals_in_use() + plugin->program->global_count <= GLOBALS_BYTES / sizeof(value) ||
           fail_for_room(plugin);
}

// After a failure, the next plugin is mapped over this one.
bool plugin_link(Plugin *plugin) {
    Linker linker = {plugin};
    read_sections(&linker);
    linker.addresses = table_zeroed(linker.symbol_count, sizeof *linker.addresses);
    bool is_linked = map_object(&linker) && open_c_code(plugin) && find_symbols(&linker) &&
                     relocate_sections(&linker) && protect_code(&linker) &&
                     has_room_for_globals(plugin) && plugin_add_tables(plugin);
    free(linker.addresses);
    if (is_linked)
        room.next = plugin->end;
    else if (plugin->c_code)
        dlclose(plugin->c_code);
    return is_linked;
}
