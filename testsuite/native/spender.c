// Makes memory resident that no live block or mapping stands for.
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

enum { MB = 1000 * 1000, BLOCKS = 20000, THREADS = 4 };

static void *volatile sink;
static pthread_barrier_t all_are_deep;

NOINLINE static void *passing(void) {
    return sink = memset(malloc(1000), 1, 1000);
}

NOINLINE static void pin(void) {
    sink = memset(malloc(1000), 2, 1000);
}

// Each page keeps a block, under any allocator.
NOINLINE static void leave_20mb_of_holes(void) {
    static void *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) {
        blocks[i] = passing();
        if (i % 3 == 0)
            pin();
    }
    for (int i = 0; i < BLOCKS; i++)
        free(blocks[i]);
}

static void *go_deep(void *unused) {
    char frame[2 * MB];
    sink = memset(frame, 1, sizeof frame);
    pthread_barrier_wait(&all_are_deep);
    pause();
    sink = NULL;
    return unused;
}

NOINLINE static void start_8mb_of_stacks(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 4 << 20);
    pthread_barrier_init(&all_are_deep, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&(pthread_t){0}, &attributes, go_deep, NULL);
    pthread_barrier_wait(&all_are_deep);
}

NOINLINE static void load_12mb_of_data(void) {
    sink = dlopen("./table.so", RTLD_NOW);
}

NOINLINE static void leave_untouched(void) {
    sink = malloc(100 * MB);
}

int main(void) {
    leave_untouched();
    load_12mb_of_data();
    start_8mb_of_stacks();
    leave_20mb_of_holes();
    return 0;
}
