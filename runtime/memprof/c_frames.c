// This uses GCC's unwinder, opened on demand. Unlike libunwind it opens no descriptors in the
// program, and it can be stopped at the first OCaml frame.
#include "runtime/memprof/c_frames.h"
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
static uintptr_t (*unwind_address)(void *frame);

typedef struct {
    uintptr_t addresses[MAX_C_FRAMES]; // innermost first
    size_t count;
} Unwinding;

static bool is_in_executable(uintptr_t address) {
    extern const char executable_start[] __asm__("__executable_start"), etext[];
    return address >= (uintptr_t)executable_start && address < (uintptr_t)etext;
}

static int visit_frame(void *frame, void *context) {
    Unwinding *unwinding = context;
    const Program *program = cria_process.program;
    uintptr_t address = unwind_address(frame);
    if (address == 0 || unwinding->count == MAX_C_FRAMES ||
        frame_tables_find(program->frame_tables, program->frame_table_count, (const void *)address))
        return STOP_UNWINDING;
    unwinding->addresses[unwinding->count++] = address;
    return KEEP_UNWINDING;
}

static bool load_unwinder(void) {
    static bool tried;
    void *library = tried ? NULL : dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_LOCAL);
    tried = true;
    if (library) {
        *(void **)&unwind_stack = dlsym(library, "_Unwind_Backtrace");
        *(void **)&unwind_address = dlsym(library, "_Unwind_GetIP");
    }
    return unwind_stack && unwind_address;
}

size_t c_frames_list(uintptr_t addresses[MAX_C_FRAMES]) {
    Unwinding unwinding = {0};
    int program_errno = errno;
    if (load_unwinder())
        unwind_stack(visit_frame, &unwinding);
    errno = program_errno;
    for (size_t i = 0; i < unwinding.count; i++)
        addresses[i] = unwinding.addresses[unwinding.count - 1 - i];
    return unwinding.count;
}

static const char *map_executable(void) {
    static const char *image;
    struct stat status;
    int file = image ? -1 : open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return image;
    void *memory = fstat(file, &status) == 0
                       ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                       : MAP_FAILED;
    close(file);
    return image = memory == MAP_FAILED ? NULL : memory;
}

// dladdr knows only exported functions, so the executable's own table is searched.
static const char *function_in_executable(uintptr_t address) {
    const char *image = map_executable();
    if (!image)
        return NULL;
    const ElfW(Ehdr) *header = (const void *)image;
    const ElfW(Shdr) *sections = (const void *)(image + header->e_shoff);
    for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
        const ElfW(Sym) *symbols = (const void *)(image + table->sh_offset);
        for (size_t i = 0; table->sh_type == SHT_SYMTAB && i < table->sh_size / sizeof *symbols;
             i++)
            if (address - symbols[i].st_value < symbols[i].st_size)
                return image + sections[table->sh_link].sh_offset + symbols[i].st_name;
    }
    return NULL;
}

// As a library's, so that the blame stays with a line of OCaml.
TraceFrame c_frames_describe(uintptr_t address) {
    Dl_info info = {0};
    dladdr((void *)(address - 1), &info);
    const char *function =
        is_in_executable(address) ? function_in_executable(address - 1) : info.dli_sname;
    return (TraceFrame){function ? function : "??", info.dli_fname ? info.dli_fname : "<unknown>",
                        .library = true};
}

bool c_frames_is_allocator(const char *function) {
    static const char *const starts[] = {"caml_alloc",     "caml_copy_",        "caml_ba_alloc",
                                         "allocate_small", "allocate_block",    "allocate_filled",
                                         "batch_allocate", "batch_adopt_custom"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(function, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}
