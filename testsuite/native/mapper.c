// Maps memory in each way. A function's name has the megabytes that it leaves resident.
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

enum { MB = 1 << 20, READ_WRITE = PROT_READ | PROT_WRITE, PRIVATE = MAP_PRIVATE | MAP_ANONYMOUS };

static void *volatile sink;

static void touch(char *pages, size_t bytes) {
    madvise(pages, bytes, MADV_NOHUGEPAGE);
    sink = memset(pages, 1, bytes);
}

NOINLINE static void reserve_and_use_8(void) {
    touch(mmap(NULL, 1000 * MB, READ_WRITE, PRIVATE | MAP_NORESERVE, -1, 0), 8 * MB);
}

// The kernel merges these into one region.
NOINLINE static void many_small_4(void) {
    for (int i = 0; i < 16; i++)
        touch(mmap(NULL, MB / 2, READ_WRITE, PRIVATE, -1, 0), MB / 4);
}

NOINLINE static void cut_middle_6(void) {
    char *pages = mmap(NULL, 10 * MB, READ_WRITE, PRIVATE, -1, 0);
    touch(pages, 10 * MB);
    munmap(pages + MB, 4 * MB);
}

NOINLINE static void discard_3(void) {
    char *pages = mmap(NULL, 9 * MB, READ_WRITE, PRIVATE, -1, 0);
    touch(pages, 9 * MB);
    madvise(pages, 6 * MB, MADV_DONTNEED);
}

NOINLINE static void remap_7(void) {
    char *pages = mmap(NULL, MB, READ_WRITE, PRIVATE, -1, 0);
    touch(pages, MB);
    sink = mremap(pages, MB, (size_t)-MB, MREMAP_MAYMOVE); // fails
    touch(mremap(pages, MB, 7 * MB, MREMAP_MAYMOVE), 7 * MB);
}

NOINLINE static char *replaced_in_part_2(void) {
    char *pages = mmap(NULL, 5 * MB, READ_WRITE, PRIVATE, -1, 0);
    touch(pages, 5 * MB);
    return pages;
}

// The two mappings are one to the kernel, and move together.
NOINLINE static void replace_and_move_3(char *pages) {
    touch(mmap(pages + 2 * MB, 3 * MB, READ_WRITE, PRIVATE | MAP_FIXED, -1, 0), 3 * MB);
    sink = mremap(pages, 5 * MB, 50 * MB, MREMAP_MAYMOVE);
}

NOINLINE static void move_and_keep_4(void) {
    char *pages = mmap(NULL, 2 * MB, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    touch(pages, 2 * MB);
    sink = mremap(pages, 2 * MB, 2 * MB, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, NULL);
    touch(pages, 2 * MB);
}

NOINLINE static void zero_device_1(void) {
    touch(mmap(NULL, MB, READ_WRITE, MAP_PRIVATE, open("/dev/zero", O_RDWR), 0), MB);
}

NOINLINE static void attach_segments_1(void) {
    for (int i = 0; i < 3; i++) {
        int id = shmget(IPC_PRIVATE, MB, 0600);
        char *pages = shmat(id, NULL, 0);
        shmctl(id, IPC_RMID, NULL);
        touch(pages, MB);
        if (i > 0)
            shmdt(pages);
    }
}

static void only_read(size_t bytes, int unmaps) {
    char *pages = mmap(NULL, bytes, READ_WRITE, PRIVATE, -1, 0);
    madvise(pages, bytes, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < bytes; i += 4096)
        (void)((volatile char *)pages)[i];
    if (unmaps)
        munmap(pages, bytes);
}

NOINLINE static void brief_0(void) {
    for (int i = 0; i < 20; i++) {
        char *pages = mmap(NULL, MB, READ_WRITE, PRIVATE, -1, 0);
        touch(pages, MB);
        munmap(pages, MB);
    }
}

NOINLINE static void move_break_5(void) {
    sink = memset(sbrk(9 * MB), 1, 9 * MB);
    sink = sbrk(-4 * MB);
}

NOINLINE static void share_2(void) {
    touch(mmap(NULL, 4 * MB, READ_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0), 2 * MB);
}

// The whole file is in the page cache.
NOINLINE static void read_file_4(void) {
    const volatile char *pages =
        mmap(NULL, 16 * MB, PROT_READ, MAP_PRIVATE, open("data", O_RDONLY), 0);
    for (size_t i = 0; i < 4 * MB; i += 4096)
        (void)pages[i];
}

NOINLINE static void skim_file_0(void) {
    for (int round = 0; round < 5; round++) {
        char *pages = mmap(NULL, 16 * MB, PROT_READ, MAP_PRIVATE, open("data", O_RDONLY), 0);
        for (size_t i = 0; i < 8 * MB; i += 4096)
            (void)((volatile char *)pages)[i];
        munmap(pages, 16 * MB);
    }
}

static void *map_in_each_way(void *first_thread) {
    pthread_join((pthread_t)first_thread, NULL);
    brief_0();
    cut_middle_6();
    discard_3();
    move_break_5();
    many_small_4();
    remap_7();
    replace_and_move_3(replaced_in_part_2());
    move_and_keep_4();
    zero_device_1();
    attach_segments_1();
    share_2();
    read_file_4();
    skim_file_0();
    reserve_and_use_8();
    return NULL;
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "reading") == 0) {
        only_read(100 * MB, 0);
        only_read(100 * MB, 1);
        return 0;
    }
    if (argc > 1) {
        long start = syscall(SYS_mmap, NULL, 30L * MB, (long)READ_WRITE, (long)PRIVATE, -1L, 0L);
        touch((char *)start, 30 * MB);
        return 0;
    }
    // Once the first thread has left, /proc shows no memory under the process's own id.
    pthread_t thread;
    pthread_create(&thread, NULL, map_in_each_way, (void *)pthread_self());
    pthread_exit(NULL);
}
