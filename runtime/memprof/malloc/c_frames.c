// This uses GCC's unwinder, opened on demand. Unlike libunwind it opens no descriptors in the
// program, and it can be stopped at the first OCaml frame.
#include "runtime/memprof/malloc/c_frames.h"
#include "runtime/core/process.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEEP_UNWINDING = 0, STOP_UNWINDING = 5 }; // _URC_NO_REASON and _URC_END_OF_STACK

static int (*unwind_stack)(int (*visit)(void *frame, void *context), void *context);
static uintptr_t (*unwind_address)(void *frame), (*unwind_stack_pointer)(void *frame);

// Sought by name, since a program may be linked against a C library that is too old to have it.
static int (*find_object)(void *address, struct dl_find_object *found);

#ifdef __arm__
// Its unwinder has no _Unwind_GetIP, and its _Unwind_GetCFA is not implemented.
static int (*unwind_register)(void *frame, int class, uint32_t number, int type, void *content);

static uintptr_t register_of(void *frame, uint32_t number) {
    uintptr_t content = 0;
    unwind_register(frame, 0, number, 0, &content);
    return content;
}

static uintptr_t address_of(void *frame) {
    return register_of(frame, 15) & ~(uintptr_t)1;
}

static uintptr_t stack_pointer_of(void *frame) {
    return register_of(frame, 13);
}

static bool find_accessors(void *library) {
    unwind_address = address_of;
    unwind_stack_pointer = stack_pointer_of;
    *(void **)&unwind_register = dlsym(library, "_Unwind_VRS_Get");
    return unwind_register;
}
#else
static bool find_accessors(void *library) {
    *(void **)&unwind_address = dlsym(library, "_Unwind_GetIP");
    *(void **)&unwind_stack_pointer = dlsym(library, "_Unwind_GetCFA");
    return unwind_address && unwind_stack_pointer;
}
#endif

bool c_frames_load_unwinder(void) {
    static bool tried;
    int program_errno = errno;
    void *library = tried ? NULL : dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_LOCAL);
    tried = true;
    if (library && find_accessors(library))
        *(void **)&unwind_stack = dlsym(library, "_Unwind_Backtrace");
    if (library)
        *(void **)&find_object = dlsym(RTLD_DEFAULT, "_dl_find_object");
    errno = program_errno;
    return unwind_stack;
}

bool c_frames_find_object(uintptr_t address, struct dl_find_object *found) {
    return find_object && find_object((void *)address, found) == 0;
}

typedef struct {
    CFrameVisitor *visit;
    void *context;
} Unwinding;

static int visit_frame(void *frame, void *context) {
    const Unwinding *unwinding = context;
    uintptr_t address = unwind_address(frame);
    return address && unwinding->visit(address, unwind_stack_pointer(frame), unwinding->context)
               ? KEEP_UNWINDING
               : STOP_UNWINDING;
}

void c_frames_unwind(CFrameVisitor *visit, void *context) {
    if (unwind_stack)
        unwind_stack(visit_frame, &(Unwinding){visit, context});
}

// Native code calls C through the engine's routines, which note its frame. The VM has none.
extern const char engine_calls_start[] __attribute__((weak)),
    engine_calls_end[] __attribute__((weak));

bool c_frames_is_ocaml(uintptr_t address) {
    if (address > (uintptr_t)engine_calls_start && address <= (uintptr_t)engine_calls_end)
        return true;
    const Program *program = cria_process.program;
    for (size_t i = 0; i < program->frame_table_count; i++)
        if (address > (uintptr_t)program->frame_tables[i]->code_start &&
            address <= (uintptr_t)program->frame_tables[i]->code_end)
            return true;
    return false;
}

bool c_frames_is_in_executable(uintptr_t address) {
    extern const char executable_start[] __asm__("__executable_start"), etext[];
    return address >= (uintptr_t)executable_start && address < (uintptr_t)etext;
}

const char *c_frames_map_file(const char *path, size_t *length) {
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    *length = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *memory = mmap(NULL, *length, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

// dladdr knows only exported functions, so the file's own tables are searched.
const char *c_frames_function_in(const char *image, size_t length, uintptr_t address) {
    const ElfW(Ehdr) *header = (const void *)image;
    if (!image || header->e_shoff + header->e_shnum * sizeof(ElfW(Shdr)) > length)
        return NULL;
    const ElfW(Shdr) *sections = (const void *)(image + header->e_shoff);
    const char *best = NULL;
    for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_SYMTAB && table->sh_type != SHT_DYNSYM)
            continue;
        const ElfW(Sym) *symbols = (const void *)(image + table->sh_offset);
        for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
            if (ELF32_ST_TYPE(symbols[i].st_info) != STT_FUNC ||
                address - symbols[i].st_value >= symbols[i].st_size)
                continue;
            const char *name = image + sections[table->sh_link].sh_offset + symbols[i].st_name;
            if (!best || strspn(name, "_") < strspn(best, "_"))
                best = name;
        }
    }
    return best;
}

typedef struct {
    uintptr_t addresses[MAX_C_FRAMES]; // innermost first
    size_t count;
} Listing;

static bool list_frame(uintptr_t address, uintptr_t stack_pointer CAMLunused, void *context) {
    Listing *listing = context;
    if (listing->count == MAX_C_FRAMES || c_frames_is_ocaml(address))
        return false;
    listing->addresses[listing->count++] = address;
    return true;
}

size_t c_frames_list(uintptr_t addresses[MAX_C_FRAMES]) {
    Listing listing = {0};
    if (c_frames_load_unwinder())
        c_frames_unwind(list_frame, &listing);
    for (size_t i = 0; i < listing.count; i++)
        addresses[i] = listing.addresses[listing.count - 1 - i];
    return listing.count;
}

static const char *function_in_executable(uintptr_t address) {
    static const char *image;
    static size_t length;
    if (!image)
        image = c_frames_map_file("/proc/self/exe", &length);
    return c_frames_function_in(image, length, address);
}

// As a library's, so that the blame stays with a line of OCaml.
TraceFrame c_frames_describe(uintptr_t address) {
    Dl_info info = {0};
    dladdr((void *)(address - 1), &info);
    const char *function =
        c_frames_is_in_executable(address) ? function_in_executable(address - 1) : info.dli_sname;
    return (TraceFrame){function ? function : "??", info.dli_fname ? info.dli_fname : "<unknown>",
                        .library = true};
}

bool c_frames_is_allocator(const char *function) {
    static const char *const starts[] = {"caml_alloc",     "caml_copy_",        "caml_ba_alloc",
                                         "allocate_small", "allocate_block",    "allocate_filled",
                                         "batch_observe",  "batch_adopt_custom"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(function, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}
