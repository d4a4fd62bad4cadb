#include "profiler/c_programs/symbols.h"

#include "common/abi/sites.h"
#include "common/base/buffer.h"
#include "common/base/map.h"
#include "common/base/name.h"
#include "common/base/vec.h"
#include "profiler/analysis/pairs.h"
#include "profiler/c_programs/names.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_NESTING = 100 };

// Part of the code of a unit, a function or a symbol. libdw's own searches need .debug_aranges,
// which clang leaves out, and read a whole unit or symbol table for each address.
typedef struct {
    Dwarf_Addr start, end;
    Dwarf_Die die;
    const char *symbol;
} Range;

typedef VEC(Range) Ranges;

typedef struct {
    Dwfl *session;
    Dwarf_Addr bias;        // from the debug information's addresses to the module's
    const char *build_id;   // in hexadecimal, or NULL
    Dwarf_Addr start;       // of its first page
    const char *debug_file; // or NULL
    Ranges units, symbols, variables;
    Map functions; // a unit's DIE to its Ranges, once needed
} NativeModule;

struct Symbols {
    Arena arena;
    NameTable names;
    Map modules; // by path and offset
    Map sources; // by path, to a TraceFile
};

Symbols *symbols_new(void) {
    Symbols *symbols = array_resize(NULL, 1, sizeof *symbols);
    *symbols = (Symbols){0};
    return symbols;
}

void symbols_free(Symbols *symbols) {
    MAP_EACH (entry, &symbols->modules)
        dwfl_end(((NativeModule *)entry->value)->session);
    name_table_free(&symbols->names);
    arena_free(&symbols->arena);
    free(symbols);
}

// Ranges

static void add_ranges(Arena *arena, Ranges *ranges, Dwarf_Die *die) {
    Dwarf_Addr base;
    Range range = {.die = *die};
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &range.start, &range.end)) > 0;)
        if (range.start > 1 && range.start < range.end) // the linker moves what it drops to 0 or 1
            VEC_PUSH(arena, ranges, range);
}

// Of several names for one function, the one with the fewest underscores in front comes last.
static int by_start(const void *left, const void *right) {
    const Range *a = left;
    const Range *b = right;
    if (a->start != b->start || !a->symbol)
        return (a->start > b->start) - (a->start < b->start);
    return (int)strspn(b->symbol, "_") - (int)strspn(a->symbol, "_");
}

static void sort_ranges(Ranges *ranges) {
    if (ranges->count)
        qsort(ranges->items, ranges->count, sizeof(Range), by_start);
}

static Range *find_range(const Ranges *ranges, Dwarf_Addr address) {
    uint32_t low = 0;
    for (uint32_t high = ranges->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (ranges->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < ranges->items[low - 1].end ? &ranges->items[low - 1] : NULL;
}

static void index_functions(Arena *arena, Ranges *ranges, Dwarf_Die *parent, int nesting) {
    Dwarf_Die die;
    if (nesting == MAX_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram)
            add_ranges(arena, ranges, &die);
        if (tag != DW_TAG_inlined_subroutine)
            index_functions(arena, ranges, &die, nesting + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static void index_module(Arena *arena, NativeModule *module, Dwfl_Module *source) {
    const unsigned char *id;
    GElf_Addr id_address;
    for (int i = 0, length = dwfl_module_build_id(source, &id, &id_address); i < length; i++)
        module->build_id = arena_printf(arena, "%s%02x", i ? module->build_id : "", id[i]);
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(source, unit, &module->bias));)
        add_ranges(arena, &module->units, unit);
    for (int i = dwfl_module_getsymtab(source); i-- > 1;) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(source, i, &symbol, &start, NULL, NULL, NULL);
        int type = name && *name && symbol.st_size ? GELF_ST_TYPE(symbol.st_info) : STT_NOTYPE;
        if (type == STT_FUNC || type == STT_OBJECT)
            VEC_PUSH(arena, type == STT_FUNC ? &module->symbols : &module->variables,
                     (Range){start, start + symbol.st_size, .symbol = name});
    }
    sort_ranges(&module->units);
    sort_ranges(&module->symbols);
    sort_ranges(&module->variables);
    dwfl_module_info(source, NULL, &module->start, NULL, NULL, NULL, NULL, &module->debug_file);
}

// The path comes from a trace, and so may name a pipe or a device. What lies inside another file is
// copied out of it.
static int open_module(const char *path, uint64_t offset) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || offset >= (uint64_t)status.st_size)
        return -1;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || offset == 0)
        return file;
    int copy = memfd_create("module", MFD_CLOEXEC);
    for (off_t at = (off_t)offset; sendfile(copy, file, &at, (size_t)status.st_size) > 0;)
        continue;
    close(file);
    return copy;
}

// libdw's search would end by asking the servers that DEBUGINFOD_URLS names, which tells them what
// the user runs. The variable is hidden only meanwhile, since the profiled program may want it.
static int find_local_debug_file(Dwfl_Module *module, void **user, const char *name,
                                 Dwarf_Addr base, const char *path, const char *link,
                                 GElf_Word checksum, char **found) {
    static const char variable[] = "DEBUGINFOD_URLS";
    char *servers = getenv(variable) ? strdup(getenv(variable)) : NULL;
    unsetenv(variable);
    int file = dwfl_standard_find_debuginfo(module, user, name, base, path, link, checksum, found);
    if (servers)
        setenv(variable, servers, true);
    free(servers);
    return file;
}

static NativeModule *module_of(Symbols *symbols, const char *path, uint64_t offset) {
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = find_local_debug_file,
                                             .section_address = dwfl_offline_section_address};
    Name key = name_printf(&symbols->names, "%" PRIu64 " %s", offset, path);
    NativeModule *module = map_get(&symbols->modules, key);
    if (module)
        return module;
    module = ARENA_NEW(&symbols->arena, NativeModule);
    map_put(&symbols->arena, &symbols->modules, key, module);
    module->session = dwfl_begin(&callbacks);
    if (!module->session)
        out_of_memory();
    int file = open_module(path, offset);
    Dwfl_Module *source =
        file < 0 ? NULL : dwfl_report_elf(module->session, path, path, file, 0, true);
    if (file >= 0 && !source)
        close(file);
    if (dwfl_report_end(module->session, NULL, NULL) == 0 && source)
        index_module(&symbols->arena, module, source);
    return module;
}

// Debug information

// With split DWARF a unit has only its ranges and lines, and the rest is in a .dwo file.
static Dwarf_Die entries_of(Dwarf_Die *unit) {
    Dwarf_Die split = {0};
    uint8_t type;
    dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    return type == DW_UT_skeleton && split.addr ? split : *unit;
}

static Range *find_function(Arena *arena, NativeModule *module, Dwarf_Die *unit,
                            Dwarf_Addr address) {
    Ranges *functions = map_get(&module->functions, unit->addr);
    if (!functions) {
        functions = ARENA_NEW(arena, Ranges);
        Dwarf_Die entries = entries_of(unit);
        index_functions(arena, functions, &entries, 0);
        sort_ranges(functions);
        map_put(arena, &module->functions, unit->addr, functions);
    }
    return find_range(functions, address);
}

// Finds the inlined call directly inside `scope` that has the address.
static bool find_inlined(Dwarf_Die *scope, Dwarf_Addr address, Dwarf_Die *call, int nesting) {
    Dwarf_Die die;
    if (nesting == MAX_NESTING || dwarf_child(scope, &die) != 0)
        return false;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) > 0) {
            *call = die;
            return true;
        }
        if (tag == DW_TAG_lexical_block && find_inlined(&die, address, call, nesting + 1))
            return true;
    } while (dwarf_siblingof(&die, &die) == 0);
    return false;
}

static const char *text_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint32_t number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return (uint32_t)number;
}

// A C++ function with internal linkage has its whole name only in its symbol.
static const char *function_name(Arena *arena, Dwarf_Die *die, const char *symbol) {
    const char *mangled = text_of(die, DW_AT_linkage_name);
    if (!mangled && symbol && strncmp(symbol, "_Z", 2) == 0)
        mangled = symbol;
    if (mangled)
        return native_demangle(arena, mangled);
    const char *name = text_of(die, DW_AT_name);
    return name ? name : symbol ? symbol : "??";
}

static const char *source_path(Arena *arena, Dwarf_Die *unit, const char *file) {
    const char *folder = text_of(unit, DW_AT_comp_dir);
    if (!file || *file == '/' || !folder || *folder != '/')
        return file;
    return arena_printf(arena, "%s/%s", folder, file + (strncmp(file, "./", 2) == 0 ? 2 : 0));
}

static void set_position(TraceFrame *frame, const char *file, uint32_t line) {
    frame->file = file;
    frame->line = file ? line : 0;
}

// Frames without a source file have NULL for it.
static size_t debug_frames(Arena *arena, NativeModule *module, Dwarf_Addr address,
                           const char *symbol, TraceFrame *frames) {
    Range *range = find_range(&module->units, address);
    Dwarf_Die *unit = range ? &range->die : NULL;
    Range *function = unit ? find_function(arena, module, unit, address) : NULL;
    Dwarf_Files *files;
    if ((!function && !(unit && symbol)) || dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return 0;
    Dwarf_Die scope = function ? function->die : *unit; // as when a .dwo file is missing
    size_t count = 1;
    frames[0] = (TraceFrame){.function = function ? function_name(arena, &scope, symbol)
                                                  : native_demangle(arena, symbol)};
    for (; count < TRACE_MAX_INLINED && find_inlined(&scope, address, &scope, 0); count++) {
        const char *file = dwarf_filesrc(files, number_of(&scope, DW_AT_call_file), NULL, NULL);
        set_position(&frames[count - 1], source_path(arena, unit, file),
                     number_of(&scope, DW_AT_call_line));
        frames[count] = (TraceFrame){.function = function_name(arena, &scope, NULL)};
    }
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    int line = 0;
    if (row && dwarf_lineno(row, &line) == 0)
        set_position(&frames[count - 1], source_path(arena, unit, dwarf_linesrc(row, NULL, NULL)),
                     (uint32_t)line);
    return count;
}

static size_t resolve_in(Symbols *symbols, NativeModule *native, const char *module,
                         uint64_t address, TraceFrame *frames) {
    Arena *arena = &symbols->arena;
    const Range *range = find_range(&native->symbols, address);
    const char *symbol = range ? range->symbol : NULL;
    size_t count = debug_frames(arena, native, address - native->bias, symbol, frames);
    if (count == 0)
        frames[count++] = (TraceFrame){
            .function = symbol ? native_demangle(arena, symbol)
                               : arena_printf(arena, "%s+%#" PRIx64, basename(module), address)};
    for (size_t i = 0; i < count; i++) {
        frames[i].library = native_is_library(module, frames[i].file, frames[i].function);
        frames[i].file = frames[i].file ? frames[i].file : name_of(&symbols->names, module)->text;
    }
    return count;
}

size_t symbols_resolve(Symbols *symbols, const char *module, uint64_t address,
                       TraceFrame frames[TRACE_MAX_INLINED]) {
    return resolve_in(symbols, module_of(symbols, module, 0), module, address, frames);
}

size_t symbols_refine(Symbols *symbols, const TraceFrame *frame, const TraceAddress *address,
                      TraceFrame frames[TRACE_MAX_INLINED]) {
    NativeModule *native = module_of(symbols, frame->file, address->file_offset);
    if (native->build_id && strcmp(native->build_id, address->build_id) == 0) {
        size_t count = resolve_in(symbols, native, frame->file, address->address, frames);
        if (frames[count - 1].line)
            return count;
    }
    frames[0] = *frame;
    frames[0].function = native_demangle(&symbols->arena, frame->function);
    frames[0].library |= native_is_library(frame->file, NULL, frames[0].function);
    return 1;
}

const char *symbols_find_variable(Symbols *symbols, const char *module, uint64_t offset) {
    NativeModule *native = module_of(symbols, module, 0);
    const Range *variable = find_range(&native->variables, native->start + offset);
    return variable ? native_demangle(&symbols->arena, variable->symbol) : NULL;
}

const char *symbols_find_debug_file(Symbols *symbols, const char *module) {
    return module_of(symbols, module, 0)->debug_file;
}

// Debug information has no checksum, so a source older than the module counts as the one built.
static TraceFile *examine_source(Arena *arena, Name path, const char *module) {
    TraceFile *file = ARENA_NEW(arena, TraceFile);
    struct stat source;
    struct stat built;
    Buffer text = {0};
    if (stat(path->text, &source) == 0 && stat(module, &built) == 0 && S_ISREG(source.st_mode) &&
        source.st_mtime <= built.st_mtime && buffer_add_file(&text, path->text))
        *file = (TraceFile){path->text, path->text,
                            site_file_checksum(buffer_text(&text), text.length)};
    buffer_free(&text);
    return file;
}

bool symbols_find_source(Symbols *symbols, const TraceFrame *frame, const char *module,
                         TraceFile *file) {
    if (frame->library || !frame->line)
        return false;
    Name path = name_of(&symbols->names, frame->file);
    if (!map_get(&symbols->sources, path))
        map_put(&symbols->arena, &symbols->sources, path,
                examine_source(&symbols->arena, path, module));
    *file = *(const TraceFile *)map_get(&symbols->sources, path);
    return file->name;
}
