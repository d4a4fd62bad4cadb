#include "runtime/memprof/malloc/c_places.h"
#include "common/abi/bytecode.h"
#include "runtime/memprof/malloc/c_frames.h"
#include "runtime/memprof/malloc/malloc_stacks.h"
#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXECUTABLE "/proc/self/exe"
#define BYTECODE_STUBS "/proc/self/fd/" // how the VM loads them, out of the executable

enum { MAX_ID_BYTES = 32 };

// An executable or a library.
typedef struct Module {
    struct Module *next;
    char *path;
    char build_id[2 * MAX_ID_BYTES + 1];
    bool is_executable, is_stubs; // of these two the path is the executable's
    bool was_opened;
    const char *file; // mapped, or NULL
    size_t length, offset;
} Module;

struct CPlace {
    CPlace *next;
    Module *module; // NULL for code in none, such as a JIT compiler's
    uintptr_t address;
    uint32_t code;
    bool is_in_c_heap;
};

static struct {
    WordMap by_address, by_link_map;
    CPlace *places;
    Module *modules;
} known;

static uint32_t codes_given;

// An image is laid out by addresses once it is loaded at `base`, and by offsets in its file.
static void read_build_id(const char *image, bool is_loaded, uintptr_t base, char *text) {
    const ElfW(Ehdr) *header = (const void *)image;
    const ElfW(Phdr) *segments = (const void *)(image + header->e_phoff);
    *text = '\0';
    for (size_t i = 0; memcmp(image, ELFMAG, SELFMAG) == 0 && i < header->e_phnum; i++) {
        const char *at =
            is_loaded ? (const char *)(base + segments[i].p_vaddr) : image + segments[i].p_offset;
        const char *end = segments[i].p_type == PT_NOTE ? at + segments[i].p_filesz : at;
        while (end - at >= (ptrdiff_t)sizeof(ElfW(Nhdr))) {
            const ElfW(Nhdr) *note = (const void *)at;
            const char *name = at + sizeof *note, *id = name + (note->n_namesz + 3) / 4 * 4;
            at = id + (note->n_descsz + 3) / 4 * 4;
            if (at > end || note->n_type != NT_GNU_BUILD_ID || strcmp(name, "GNU") != 0)
                continue;
            for (size_t k = 0; k < MIN(note->n_descsz, MAX_ID_BYTES); k++)
                snprintf(text + 2 * k, 3, "%02x", (uint8_t)id[k]);
            return;
        }
    }
}

static Module *module_of(const struct dl_find_object *found) {
    extern const char executable_start[] __asm__("__executable_start");
    const struct link_map *map = found->dlfo_link_map;
    const WordEntry *entry = word_map_find(&known.by_link_map, (uintptr_t)map);
    if (entry)
        return (Module *)entry->content;
    Module *module = table_zeroed(1, sizeof *module);
    module->is_executable = !*map->l_name;
    module->is_stubs = strncmp(map->l_name, BYTECODE_STUBS, strlen(BYTECODE_STUBS)) == 0;
    const char *name = module->is_executable || module->is_stubs ? EXECUTABLE : map->l_name;
    module->path = realpath(name, NULL);
    if (!module->path)
        module->path = strcpy(table_zeroed(strlen(name) + 1, 1), name);
    read_build_id(module->is_executable ? executable_start : found->dlfo_map_start, true,
                  map->l_addr, module->build_id);
    module->next = known.modules;
    known.modules = module;
    word_map_set(&known.by_link_map, (uintptr_t)map, (uintptr_t)module);
    return module;
}

CPlace *c_place_of(uintptr_t address) {
    const WordEntry *entry = word_map_find(&known.by_address, address);
    if (entry)
        return (CPlace *)entry->content;
    CPlace *place = table_zeroed(1, sizeof *place);
    *place = (CPlace){known.places, .address = address - 1,
                      .is_in_c_heap = malloc_stack_is_in_c_heap(address)};
    struct dl_find_object found;
    if (c_frames_find_object(place->address, &found)) {
        place->module = module_of(&found);
        place->address -= found.dlfo_link_map->l_addr;
    }
    word_map_set(&known.by_address, address, (uintptr_t)place);
    return known.places = place;
}

void c_places_forget_addresses(void) {
    word_map_free(&known.by_address);
    word_map_free(&known.by_link_map);
}

static void close_file(Module *module) {
    if (module->file)
        munmap((void *)module->file, module->length);
    module->file = NULL;
}

void c_places_clear(bool frees) {
    for (CPlace *next, *place = known.places; frees && place; place = next) {
        next = place->next;
        free(place);
    }
    for (Module *next, *module = known.modules; frees && module; module = next) {
        next = module->next;
        close_file(module);
        free(module->path);
        free(module);
    }
    if (frees)
        c_places_forget_addresses();
    memset(&known, 0, sizeof known);
    codes_given = 0;
}

// The file may have been replaced since it was loaded.
static void open_file(Module *module) {
    bool is_own = module->is_executable || module->is_stubs;
    module->was_opened = true;
    module->file = c_frames_map_file(is_own ? EXECUTABLE : module->path, &module->length);
    if (module->file && module->is_stubs) {
        BytecodeTrailer trailer;
        memcpy(&trailer, module->file + module->length - sizeof trailer, sizeof trailer);
        if (memcmp(trailer.magic, BYTECODE_MAGIC, sizeof trailer.magic) == 0)
            module->offset = (size_t)(trailer.image_offset + trailer.image_bytes);
    }
    char id[sizeof module->build_id] = "?";
    if (module->file && module->length - module->offset >= sizeof(ElfW(Ehdr)))
        read_build_id(module->file + module->offset, false, 0, id);
    if (strcmp(id, module->build_id) != 0)
        close_file(module);
}

// A library is not blamed unless `cria` finds lines for it.
static void write_place(const CPlace *place, Module *module, TraceWriter *writer) {
    if (!module->was_opened)
        open_file(module);
    char nameless[NAME_MAX + 32];
    snprintf(nameless, sizeof nameless, "%s+%#" PRIxPTR, basename(module->path), place->address);
    const char *function = c_frames_function_in(module->file ? module->file + module->offset : NULL,
                                                module->length - module->offset, place->address);
    TraceFrame frame = {function ? function : nameless, module->path,
                        .library =
                            place->is_in_c_heap || !(module->is_executable || module->is_stubs)};
    trace_write_location(writer, place->code, &frame, 1, TRACE_MALLOC_TYPE);
    trace_write_address(writer, place->code,
                        &(TraceAddress){place->address, module->offset, module->build_id});
}

static void define(const CPlace *place, TraceWriter *writer) {
    if (place->module)
        write_place(place, place->module, writer);
    else
        trace_write_location(writer, place->code, &(TraceFrame){"??", "<unknown>", .library = true},
                             1, TRACE_MALLOC_TYPE);
}

uint32_t c_place_code(CPlace *place, TraceWriter *writer) {
    if (place->code == 0) {
        place->code = C_PLACES_FIRST_CODE + codes_given++;
        define(place, writer);
    }
    return place->code;
}

void c_places_write_again(TraceWriter *writer) {
    for (const CPlace *place = known.places; place; place = place->next)
        if (place->code != 0)
            define(place, writer);
}
