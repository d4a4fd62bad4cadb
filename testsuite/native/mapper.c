// Maps memory in each way. A function's name has the megabytes that it leaves resident.
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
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

static void *map_in_each_way(void *first_thread) {
    pthread_join((pthread_t)first_thread, NULL);
    brief_0();
    cut_middle_6();
    discard_3();
    move_break_5();
    many_small_4();
    remap_7();
    share_2();
    read_file_4();
    reserve_and_use_8();
    return NULL;
}

int main(int argc, char **argv) {
    (void)argv;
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
