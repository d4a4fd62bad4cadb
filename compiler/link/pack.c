#include "compiler/link/pack.h"

#include "common/abi/seal.h"
#include "compiler/link/link.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <unistd.h>

// Notes the symbols that a program or shared object of the toolchain's making defines.
static void note_exports(Build *build, const char *elf, Map *exports) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)elf;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(elf + header->e_shoff);
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        if (section->sh_type != SHT_DYNSYM)
            continue;
        const Elf64_Sym *symbols = (const Elf64_Sym *)(elf + section->sh_offset);
        const char *names = elf + sections[section->sh_link].sh_offset;
        for (size_t i = 0; i < section->sh_size / sizeof *symbols; i++)
            if (symbols[i].st_shndx != SHN_UNDEF)
                map_put(&build->arena, exports, name_of(&build->names, names + symbols[i].st_name),
                        elf);
    }
}

// Adds an ELF file, and gives its length.
static size_t add_elf_file(Build *build, Buffer *file, const char *path, Map *exports) {
    size_t start = file->length;
    if (!buffer_add_file(file, path))
        BUILD_FAIL(build, "Cannot read %s: %s", path, strerror(errno));
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)(file->bytes + start);
    size_t length = file->length - start;
    if (length < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) > length)
        BUILD_FAIL(build, "%s is damaged; install Cria again", path);
    note_exports(build, file->bytes + start, exports);
    return length;
}

// The VM also has the C and the maths library. Any others are only searched when it starts.
static void check_externals(Build *build, const Map *exports) {
    void *libraries = dlopen(LIBM_SO, RTLD_LAZY);
    if (!libraries || build->link_options.count > 0)
        return;
    VEC_EACH (external, &build->bytecode.externals)
        if (!map_get(exports, (*external)->name) && !dlsym(libraries, (*external)->name->text))
            link_report_missing(build, *external);
}

static void write_executable(Build *build, const char *path, const Buffer *file) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0777);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    bool is_written = stream && fwrite(file->bytes, 1, file->length, stream) == file->length;
    if ((stream && fclose(stream) != 0) || !is_written)
        BUILD_FAIL(build, "Cannot write the executable %s: %s", path, strerror(errno));
}

void pack_bytecode(Build *build, const char *output) {
    Buffer *file = &build->packed;
    Map exports = {0};
    bool is_library = build->request->is_shared_library;
    add_elf_file(build, file,
                 is_library ? link_shared_vm(build) : link_runtime_file(build, "cria-vm", ""),
                 &exports);
    while (file->length % BYTECODE_ALIGNMENT != 0)
        buffer_add_char(file, '\0');
    BytecodeTrailer trailer = build->bytecode.trailer;
    trailer.version = BYTECODE_VERSION;
    trailer.image_offset = file->length;
    buffer_add(file, build->bytecode.image.bytes, build->bytecode.image.length);
    buffer_free(&build->bytecode.image);
    while (file->length % sizeof(uint64_t) != 0)
        buffer_add_char(file, '\0');
    trailer.image_bytes = file->length - trailer.image_offset;
    if (!is_library && build->c_files.count + build->link_options.count > 0)
        trailer.stubs_bytes = add_elf_file(build, file, link_stubs(build, &exports), &exports);
    check_externals(build, &exports);

    buffer_add(file, &trailer, offsetof(BytecodeTrailer, checksum));
    uint64_t checksum = seal_make(file->bytes, file->length);
    buffer_add(file, &checksum, sizeof checksum);
    buffer_add(file, BYTECODE_MAGIC, sizeof trailer.magic);
    write_executable(build, output, file);
}
