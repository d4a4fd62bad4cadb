// Stubs that use malloc in each way that the profiler must follow. Each function has its amount.
#include <caml/alloc.h>
#include <caml/bigarray.h>
#include <caml/custom.h>
#include <caml/memory.h>
#include <caml/threads.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { SMALL = 1000, LARGE = 1000000, PARTS = 10 };

static void *volatile kept;

static inline void keep_small(void) {
    kept = malloc(SMALL); // the leak
}

value leak(value unit) {
    keep_small();
    return unit;
}

value leak_noalloc(value unit) {
    kept = caml_stat_alloc(SMALL);
    return unit;
}

value leak_in_libc(value text) {
    kept = strdup(String_val(text));
    return Val_unit;
}

value leak_unlocked(value unit) {
    caml_release_runtime_system();
    kept = calloc(1, SMALL);
    caml_acquire_runtime_system();
    return unit;
}

static void *leak_10mb_in_thread(void *given) {
    for (void **block = given, **next; block; block = next) {
        next = *block;
        free(block);
    }
    for (int i = 0; i < 10000; i++)
        kept = malloc(SMALL);
    return NULL;
}

value hand_10mb_to_thread(value unit) {
    void **list = NULL;
    for (int i = 0; i < 10000; i++) {
        void **block = malloc(SMALL);
        *block = list;
        list = block;
    }
    pthread_t thread;
    pthread_create(&thread, NULL, leak_10mb_in_thread, list);
    pthread_join(thread, NULL);
    return unit;
}

static void free_parts(value block) {
    void **parts = Data_custom_val(block);
    for (int i = 0; i < PARTS; i++)
        free(parts[i]);
}

value declared_in_parts(value unit CAMLunused) {
    static struct custom_operations operations = {"parts", free_parts};
    value block = caml_alloc_custom_mem(&operations, PARTS * sizeof(void *), SMALL);
    for (int i = 0; i < PARTS; i++)
        ((void **)Data_custom_val(block))[i] = malloc(SMALL / PARTS);
    return block;
}

// It takes so long that its block is in the trace before it is declared.
value declared_late(value unit CAMLunused) {
    caml_release_runtime_system();
    void *data = malloc(10 * LARGE);
    usleep(1200 * 1000);
    caml_acquire_runtime_system();
    return caml_ba_alloc_dims(CAML_BA_CHAR | CAML_BA_MANAGED, 1, data, (intnat)10 * LARGE);
}

value declared_whole(value unit CAMLunused) {
    return caml_ba_alloc_dims(CAML_BA_CHAR | CAML_BA_MANAGED, 1, malloc(SMALL), (intnat)SMALL);
}

value leak_beside_bigarray(value unit CAMLunused) {
    kept = malloc(SMALL);
    return caml_ba_alloc_dims(CAML_BA_CHAR, 1, NULL, (intnat)SMALL);
}

value large_string(value unit CAMLunused) {
    return caml_alloc_string(LARGE);
}

static char *map_and_touch(size_t touched) {
    char *pages = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, 1 << 20, MADV_NOHUGEPAGE);
    return memset(pages, 1, touched);
}

value map_half_used(value unit) {
    kept = map_and_touch(1 << 19);
    return unit;
}

// Uses 8 MB of far more, and only reads as much again elsewhere.
value map_sparsely(value unit) {
    enum { USED = 8 << 20, FLAGS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };
    size_t reserved = (size_t)1 << (sizeof(void *) == 8 ? 35 : 28);
    kept = memset(mmap(NULL, reserved, PROT_READ | PROT_WRITE, FLAGS, -1, 0), 1, USED);
    const volatile char *zeros = mmap(NULL, USED, PROT_READ, FLAGS, -1, 0);
    for (size_t i = 0; i < USED; i += 4096)
        (void)zeros[i];
    return unit;
}

value map_briefly(value unit) {
    munmap(map_and_touch(1 << 20), 1 << 20);
    return unit;
}

value map_declared(value unit) {
    (void)unit;
    static const struct custom_operations operations = {"mapped"};
    kept = map_and_touch(1 << 20);
    return caml_alloc_custom_mem(&operations, sizeof(void *), 1 << 20);
}

static void allocate_on_coroutine(void) {
    kept = malloc(10 * LARGE);
}

value leak_on_small_stack(value unit) {
    enum { GUARD = 1 << 16, STACK = 2048 }; // the loader must not bind lazily on it
    static ucontext_t home, coroutine;
    char *pages = mmap(NULL, 2 * GUARD, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages, GUARD, PROT_NONE);
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = pages + GUARD, .ss_size = STACK};
    coroutine.uc_link = &home;
    makecontext(&coroutine, allocate_on_coroutine, 0);
    swapcontext(&home, &coroutine);
    return unit;
}
