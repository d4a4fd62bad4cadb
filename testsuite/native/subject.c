// A native program to profile. Its argument says how it behaves; each function's bytes are known.
#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

static void *volatile sink;

static inline void *checked_malloc(size_t size) {
    void *block = malloc(size);
    if (!block)
        abort();
    return block;
}

NOINLINE static void leak_10mb(void) {
    for (int i = 0; i < 100000; i++)
        sink = checked_malloc(100);
}

NOINLINE static void *churn_6mb(void *unused) {
    for (int i = 0; i < 2000000; i++)
        free(sink = malloc(3));
    return unused;
}

NOINLINE static void *churn_in_thread(void *unused) {
    for (int i = 0; i < 100000; i++) {
        void *volatile block = calloc(5, 10);
        free(block);
    }
    return unused;
}

NOINLINE static void align_12mb(void) {
    for (int i = 0; i < 31250; i++) {
        void *block = NULL;
        if (posix_memalign(&block, 64, 128) == 0)
            free(sink = block);
        free(sink = aligned_alloc(64, 128));
        free(sink = memalign(64, 128));
    }
}

NOINLINE static void grow_to_1mb(void) {
    for (size_t size = 10000; size <= 1000000; size += 10000) {
        static void *volatile block;
        block = realloc(block, size);
    }
}

static void everything(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, churn_in_thread, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    churn_6mb(NULL);
    align_12mb();
    grow_to_1mb();
    dlclose(dlopen("libz.so.1", RTLD_NOW));
    printf("first free descriptor: %d\n", open("/dev/null", O_RDONLY));
}

static void have_children(char *self) {
    if (fork() == 0) {
        align_12mb();
        _exit(0);
    }
    if (fork() == 0)
        execl(self, self, "leak", (char *)NULL);
    while (wait(NULL) > 0)
        continue;
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    if (strcmp(mode, "daemon") == 0)
        closefrom(3);
    leak_10mb();
    if (strcmp(mode, "all") == 0)
        everything();
    if (strcmp(mode, "family") == 0)
        have_children(argv[0]);
    if (strcmp(mode, "killed") == 0)
        raise(SIGKILL);
    if (strcmp(mode, "waiting") == 0) {
        close(creat("ready", 0600));
        pause();
    }
    return strcmp(mode, "daemon") == 0 ? 7 : 0;
}
