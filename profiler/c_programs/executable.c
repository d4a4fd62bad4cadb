#include "profiler/c_programs/executable.h"

#include "common/trace/marker.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_runnable(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    errno = S_ISDIR(status.st_mode) ? EISDIR : EACCES;
    return S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

const char *executable_find(Arena *arena, const char *name) {
    if (strchr(name, '/'))
        return is_runnable(name) ? name : NULL;
    const char *folders = getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin";
    for (;; folders++) {
        int length = (int)strcspn(folders, ":");
        const char *path =
            arena_printf(arena, "%.*s%s/%s", length, folders, length ? "" : ".", name);
        if (is_runnable(path))
            return path;
        folders += length;
        if (!*folders)
            break;
    }
    errno = ENOENT;
    return NULL;
}

typedef struct {
    bool has_sanitizer, is_library;
} Linkage;

static void note_dynamic_entries(Linkage *linkage, Elf *elf, Elf_Scn *section, size_t names) {
    static const char *const sanitizers[] = {"libasan.", "libhwasan.", "liblsan.", "libtsan.",
                                             "libclang_rt.asan"};
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, names, entry.d_un.d_val) : NULL;
        linkage->is_library |= entry.d_tag == DT_SONAME;
        for (size_t k = 0; name && k < COUNT_OF(sanitizers); k++)
            linkage->has_sanitizer |= strstr(name, sanitizers[k]) == name;
    }
}

static Linkage inspect_linkage(Elf *elf) {
    Linkage linkage = {0};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNAMIC)
            note_dynamic_entries(&linkage, elf, section, header.sh_link);
    return linkage;
}

static Executable inspect_elf(Elf *elf, const struct stat *status) {
    Executable executable = {0};
    bool is_dynamic = false;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        is_dynamic |= segment.p_type == PT_INTERP;
        Elf_Data *notes =
            segment.p_type == PT_NOTE
                ? elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_BYTE)
                : NULL;
        executable.is_crias |= notes && trace_has_marker(notes->d_buf, notes->d_size);
    }
    if (executable.is_crias)
        return executable;
    Linkage linkage = inspect_linkage(elf);
    if (!is_dynamic && !linkage.is_library) // the loader itself is a library that needs no loader
        executable.obstacle = "it is statically linked, so malloc cannot be watched; link it "
                              "dynamically";
    else if ((status->st_mode & S_ISUID && status->st_uid != getuid()) ||
             (status->st_mode & S_ISGID && status->st_gid != getgid()))
        executable.obstacle = "it is set-uid or set-gid, so the loader adds no library to it; "
                              "profile a copy without those bits";
    else if (gelf_getclass(elf) != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32))
        executable.obstacle = "it is for another word size than this build of Cria";
    else if (linkage.has_sanitizer)
        executable.obstacle = "it has a sanitizer's allocator; build it without the sanitizer";
    return executable;
}

Executable executable_inspect(const char *path) {
    Executable executable = {0};
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return executable;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    if (elf && elf_kind(elf) == ELF_K_ELF && fstat(file, &status) == 0)
        executable = inspect_elf(elf, &status);
    elf_end(elf);
    close(file);
    return executable;
}
