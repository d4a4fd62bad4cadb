// Stands in for mmap and its family. The C library's own calls, such as those of its malloc and for
// threads' stacks, do not come this way.
#undef _FILE_OFFSET_BITS // mmap and mmap64 are both defined here
#include "common/malloc/interposer.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { PAGES_AT_ONCE = 256, MOST_PAGES = 1 << 22, MMAP2_UNIT = 4096, MOST_SEGMENTS = 256 };
enum { FILE_SLOTS = 251, SMALLEST_LARGE_FILE = 1 << 20, LARGEST_LARGE_FILE_PAGES = 1 << 20 };

// The C library's sbrk, which keeps the break, has this second name.
void *library_sbrk(intptr_t change) __asm__("__sbrk");

// An allocator maps memory before these can be looked up, and a static program has none. Then the
// kernel is called directly.
static struct {
    __typeof__(mmap64) *mmap;
    __typeof__(munmap) *munmap;
    __typeof__(mremap) *mremap;
    __typeof__(madvise) *madvise;
    __typeof__(shmat) *shmat;
    __typeof__(shmdt) *shmdt;
} next;

void mapping_calls_find_next(void) {
    next.mmap = dlsym(RTLD_NEXT, "mmap64");
    next.munmap = dlsym(RTLD_NEXT, "munmap");
    next.mremap = dlsym(RTLD_NEXT, "mremap");
    next.madvise = dlsym(RTLD_NEXT, "madvise");
    next.shmat = dlsym(RTLD_NEXT, "shmat");
    next.shmdt = dlsym(RTLD_NEXT, "shmdt");
}

static uintptr_t page_end(uintptr_t address) {
    uintptr_t page = (uintptr_t)getpagesize();
    return (address + page - 1) & -page;
}

size_t mapping_bytes_in_core(uintptr_t start, uintptr_t end) {
    size_t page = (size_t)getpagesize(), count = 0;
    if ((end - start) / page > MOST_PAGES)
        return MAPPING_UNMEASURED;
    while (start < end) {
        unsigned char flags[PAGES_AT_ONCE];
        size_t pages = MIN((end - start) / page, sizeof flags);
        if (mincore((void *)start, pages * page, flags) != 0)
            return MAPPING_UNMEASURED;
        for (size_t i = 0; i < pages; i++)
            count += flags[i] & 1;
        start += pages * page;
    }
    return count * page;
}

void mapping_call_measure(MappingCall *call) {
    bool gives_up = call->verb != MAPPING_MAP && call->verb != MAPPING_MOVE_TO &&
                    call->verb != MAPPING_DISCARDED && !mapping_call_closes_file(call);
    call->resident = gives_up ? mapping_bytes_in_core(call->start, call->end) : MAPPING_UNMEASURED;
}

static bool is_watched(void) {
    return __atomic_load_n(&recorder_epoch, __ATOMIC_RELAXED) && !recorder_is_inside;
}

// A range that the kernel would refuse changes nothing.
static void record(MappingCall call, const void *start, size_t length, void *caller) {
    if (!is_watched())
        return;
    call.start = (uintptr_t)start;
    call.end = page_end(call.start + length);
    if (call.start != page_end(call.start) || call.end <= call.start)
        return;
    int cause = errno;
    recorder_is_inside = true;
    recorder_mapped(&call, caller);
    recorder_is_inside = false;
    errno = cause;
}

static bool is_zero_device(int file) {
    enum { MEMORY_DEVICES = 1, ZERO_DEVICE = 5 };
    struct stat64 status;
    return fstat64(file, &status) == 0 && S_ISCHR(status.st_mode) &&
           status.st_rdev == makedev(MEMORY_DEVICES, ZERO_DEVICE);
}

// The files of memfd_create and shm_open are memory, and no disk is behind them.
static bool is_in_memory(int file) {
    struct statfs64 system;
    return fstatfs64(file, &system) == 0 && system.f_type == TMPFS_MAGIC;
}

static MappingKind kind_of(int flags, int file) {
    bool is_shared = (flags & MAP_TYPE) != MAP_PRIVATE;
    int cause = errno;
    bool is_memory =
        flags & MAP_ANONYMOUS || is_zero_device(file) || (is_shared && is_in_memory(file));
    errno = cause;
    return !is_memory ? MAPPING_FILE : is_shared ? MAPPING_SHARED : MAPPING_PRIVATE;
}

static void *map_directly(void *hint, size_t length, int protection, int flags, int file,
                          off64_t offset) {
#ifdef SYS_mmap2
    if (offset % MMAP2_UNIT == 0)
        return (void *)syscall(SYS_mmap2, hint, length, protection, flags, file,
                               (long)(offset / MMAP2_UNIT));
    errno = EINVAL;
    return MAP_FAILED;
#else
    return (void *)syscall(SYS_mmap, hint, length, (long)protection, (long)flags, (long)file,
                           offset);
#endif
}

// Where large files were lately mapped. One that drops out is measured only by the clock.
static const void **file_slot(const void *start) {
    static const void *starts[FILE_SLOTS];
    return &starts[(uintptr_t)start % FILE_SLOTS];
}

static void record_mapping(const void *start, size_t length, MappingKind kind, void *caller) {
    if (kind == MAPPING_FILE && length >= SMALLEST_LARGE_FILE)
        __atomic_store_n(file_slot(start), start, __ATOMIC_RELAXED);
    record((MappingCall){MAPPING_MAP, kind}, start, length, caller);
}

static bool forget_large_file(const void *start, size_t length) {
    return __atomic_compare_exchange_n(file_slot(start), &start, NULL, false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED) &&
           length / (size_t)getpagesize() <= LARGEST_LARGE_FILE_PAGES;
}

static void *map(void *hint, size_t length, int protection, int flags, int file, off64_t offset,
                 void *caller) {
    void *start =
        (next.mmap ? next.mmap : map_directly)(hint, length, protection, flags, file, offset);
    if (start != MAP_FAILED && is_watched())
        record_mapping(start, length, kind_of(flags, file), caller);
    return start;
}

INTERPOSED void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset) {
    return map(addr, len, prot, flags, fd, offset, CALLER);
}

INTERPOSED void *mmap64(void *addr, size_t len, int prot, int flags, int fd, off64_t offset) {
    return map(addr, len, prot, flags, fd, offset, CALLER);
}

INTERPOSED int munmap(void *addr, size_t len) {
    MappingKind kind =
        is_watched() && forget_large_file(addr, len) ? MAPPING_FILE : MAPPING_PRIVATE;
    record((MappingCall){MAPPING_UNMAP, kind}, addr, len, CALLER);
    return next.munmap ? next.munmap(addr, len) : (int)syscall(SYS_munmap, addr, len);
}

// After MADV_FREE the pages stay until the kernel wants them, which the clock sees.
INTERPOSED int madvise(void *addr, size_t len, int advice) {
    bool discards = advice == MADV_DONTNEED || advice == MADV_REMOVE;
    if (discards)
        record((MappingCall){MAPPING_DISCARD}, addr, len, CALLER);
    int result = next.madvise ? next.madvise(addr, len, advice)
                              : (int)syscall(SYS_madvise, addr, len, (long)advice);
    if (discards)
        record((MappingCall){MAPPING_DISCARDED}, addr, len, CALLER);
    return result;
}

INTERPOSED void *mremap(void *addr, size_t old_len, size_t new_len, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    void *wanted = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(rest, void *) : NULL;
    va_end(rest);
    record((MappingCall){MAPPING_MOVE_FROM}, addr, old_len, CALLER);
    void *start = next.mremap
                      ? next.mremap(addr, old_len, new_len, flags, wanted)
                      : (void *)syscall(SYS_mremap, addr, old_len, new_len, (long)flags, wanted);
    bool failed = start == MAP_FAILED;
    MappingCall arrival = {MAPPING_MOVE_TO, .keeps_source = !failed && flags & MREMAP_DONTUNMAP,
                           .source = (uintptr_t)addr};
    record(arrival, failed ? addr : start, failed ? old_len : new_len, CALLER);
    return start;
}

// System V's segments

// shmdt is not told the size. A segment that finds no free slot here is not recorded.
static struct {
    const void *start;
    size_t size;
} segments[MOST_SEGMENTS];

static void record_segment(int id, const void *start, void *caller) {
    struct shmid_ds status;
    int cause = errno;
    bool has_size = shmctl(id, IPC_STAT, &status) == 0;
    errno = cause;
    for (size_t i = 0; has_size && i < MOST_SEGMENTS; i++) {
        if (__atomic_compare_exchange_n(&segments[i].start, &(const void *){NULL}, start, false,
                                        __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
            segments[i].size = status.shm_segsz;
            record((MappingCall){MAPPING_MAP, MAPPING_SHARED}, start, status.shm_segsz, caller);
            return;
        }
    }
}

INTERPOSED void *shmat(int shmid, const void *shmaddr, int shmflg) {
    void *start = next.shmat ? next.shmat(shmid, shmaddr, shmflg)
                             : (void *)syscall(SYS_shmat, (long)shmid, shmaddr, (long)shmflg);
    if (start != (void *)-1 && is_watched())
        record_segment(shmid, start, CALLER);
    return start;
}

INTERPOSED int shmdt(const void *shmaddr) {
    for (size_t i = 0; shmaddr && i < MOST_SEGMENTS; i++) {
        if (__atomic_load_n(&segments[i].start, __ATOMIC_RELAXED) == shmaddr) {
            record((MappingCall){MAPPING_UNMAP}, shmaddr, segments[i].size, CALLER);
            __atomic_store_n(&segments[i].start, NULL, __ATOMIC_RELEASE);
        }
    }
    return next.shmdt ? next.shmdt(shmaddr) : (int)syscall(SYS_shmdt, shmaddr);
}

// The break

static void *move_break(intptr_t change, void *caller) {
    uintptr_t old = (uintptr_t)library_sbrk(0);
    uintptr_t from = page_end(old), to = page_end(old + (uintptr_t)change);
    if (change < 0)
        record((MappingCall){MAPPING_UNMAP}, (void *)to, from - to, caller);
    void *result = library_sbrk(change);
    if (change > 0 && (uintptr_t)result == old)
        record((MappingCall){MAPPING_MAP, MAPPING_PRIVATE}, (void *)from, to - from, caller);
    return result;
}

INTERPOSED void *sbrk(intptr_t delta) {
    return move_break(delta, CALLER);
}

INTERPOSED int brk(void *addr) {
    intptr_t change = addr ? (char *)addr - (char *)library_sbrk(0) : 0;
    return move_break(change, CALLER) == (void *)-1 ? -1 : 0;
}
