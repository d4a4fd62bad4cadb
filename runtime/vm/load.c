#include "runtime/vm/load.h"

#include "common/abi/bytecode.h"
#include "common/abi/seal.h"
#include "runtime/core/process.h"
#include "runtime/prims/marshal/marshal.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *name;
    int descriptor;
    const char *bytes;
    size_t length;
    BytecodeTrailer trailer;
} Executable;

_Noreturn static void refuse(const Executable *executable, const char *what, const char *cause) {
    process_warn("%s %s%s", executable->name, what, cause);
    exit(2);
}

static void read_executable(Executable *executable) {
    struct stat status;
    if (executable->descriptor < 0 || fstat(executable->descriptor, &status) != 0)
        refuse(executable, "cannot read itself: ", strerror(errno));
    executable->length = (size_t)status.st_size;
    executable->bytes = mmap(NULL, executable->length, PROT_READ, MAP_PRIVATE | MAP_POPULATE,
                             executable->descriptor, 0);
    if (executable->bytes == MAP_FAILED)
        refuse(executable, "cannot read itself: ", strerror(errno));
}

static void check_trailer(Executable *executable) {
    BytecodeTrailer *trailer = &executable->trailer;
    size_t start = executable->length - sizeof *trailer;
    memcpy(trailer, executable->bytes + start, sizeof *trailer);
    if (memcmp(trailer->magic, BYTECODE_MAGIC, sizeof trailer->magic) != 0)
        refuse(executable, "does not end with its bytecode: ", "it was cut short, or stripped");
    if (!seal_holds(trailer->checksum, executable->bytes,
                    start + offsetof(BytecodeTrailer, checksum)))
        refuse(executable, "is damaged: ", "its checksum is wrong");
    if (trailer->version != BYTECODE_VERSION)
        refuse(executable, "is damaged: ", "its bytecode is for another version of its VM");
}

static void map_image(const Executable *executable) {
    void *start = (void *)BYTECODE_IMAGE_START;
    if (mmap(start, executable->trailer.image_bytes, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_FIXED_NOREPLACE, executable->descriptor,
             (off_t)executable->trailer.image_offset) != start)
        refuse(executable, "cannot map its bytecode: ", strerror(errno));
}

// Gives the handle under which to look for the program's own C functions first.
static void *load_stubs(const Executable *executable) {
    const BytecodeTrailer *trailer = &executable->trailer;
    if (trailer->stubs_bytes == 0)
        return RTLD_DEFAULT;
    int copy = memfd_create("cria-stubs", MFD_CLOEXEC);
    const char *stubs = executable->bytes + trailer->image_offset + trailer->image_bytes;
    if (copy < 0 || write(copy, stubs, trailer->stubs_bytes) != (ssize_t)trailer->stubs_bytes)
        refuse(executable, "cannot load its C code: ", strerror(errno));
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
    void *handle = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (!handle)
        refuse(executable, "cannot load its C code: ", dlerror());
    close(copy);
    return handle;
}

static void resolve_imports(const Executable *executable, void *stubs) {
    const BytecodeImport *imports = (const BytecodeImport *)executable->trailer.imports;
    for (size_t i = 0; i < executable->trailer.import_count; i++) {
        const char *name = (const char *)(uintptr_t)imports[i].name;
        void *symbol = dlsym(stubs, name);
        symbol = symbol ? symbol : dlsym(RTLD_DEFAULT, name);
        if (!symbol)
            refuse(executable, "cannot find the C function ", name);
        void *place = (void *)(uintptr_t)imports[i].address;
        uintptr_t word = 0;
        memcpy(&word, place, imports[i].width);
        word += (uintptr_t)symbol;
        memcpy(place, &word, imports[i].width);
    }
}

const Program *vm_load(int descriptor, const char *name) {
    Executable executable = {name, descriptor};
    read_executable(&executable);
    check_trailer(&executable);
    map_image(&executable);
    resolve_imports(&executable, load_stubs(&executable));
    munmap((void *)executable.bytes, executable.length);
    close(executable.descriptor);
    const Program *program = (const Program *)executable.trailer.program;
    const FrameTable *code = program->frame_tables[0];
    marshal_code = (CodeRange){code->code_start, code->code_end};
    return program;
}
