// The library that `cria profile` preloads into native programs. An allocation that is not sampled
// costs a thread-local countdown, and its free one lookup. C++'s new and Rust's allocator reach
// these functions by themselves.
#include "common/trace/sampler.h"
#include "profiler/preload/recorder.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define OUT_OF_LINE __attribute__((noinline))
#define CALLER __builtin_return_address(0)

// A thread's requests are one stream of bytes, cut into words for the sampler. So sizes that are
// not whole words are counted without bias.
static _Thread_local struct {
    size_t gap; // the next sample is on this byte, from 1; 0 sends a new thread to the slow path
    bool has_sampler;
    bool is_inside; // the profiler's own allocations, and a signal handler's, pass unseen
    Sampler sampler;
} thread;

// The allocator that the program would have had.
static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*valloc)(size_t);
    void *(*pvalloc)(size_t);
    int (*dlclose)(void *);
    void (*free)(void *); // set last
} next;

// False for an allocation that dlsym itself makes, which it can do without.
static bool find_next(void) {
    if (LIKELY(__atomic_load_n(&next.free, __ATOMIC_ACQUIRE)))
        return true;
    if (thread.is_inside)
        return false;
    thread.is_inside = true;
    next.malloc = dlsym(RTLD_NEXT, "malloc");
    next.calloc = dlsym(RTLD_NEXT, "calloc");
    next.realloc = dlsym(RTLD_NEXT, "realloc");
    next.memalign = dlsym(RTLD_NEXT, "memalign");
    next.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
    next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
    next.valloc = dlsym(RTLD_NEXT, "valloc");
    next.pvalloc = dlsym(RTLD_NEXT, "pvalloc");
    next.dlclose = dlsym(RTLD_NEXT, "dlclose");
    __atomic_store_n(&next.free, dlsym(RTLD_NEXT, "free"), __ATOMIC_RELEASE);
    thread.is_inside = false;
    return true;
}

static size_t draw_gap(void) {
    return (size_t)MIN(sampler_draw(&thread.sampler), SIZE_MAX / 16) * sizeof(void *);
}

static uint64_t count_samples(size_t size) {
    if (!thread.has_sampler) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        sampler_init(&thread.sampler, recorder_rate(),
                     (uint64_t)gettid() << 40 ^ (uint64_t)now.tv_sec << 30 ^ (uint64_t)now.tv_nsec);
        thread.has_sampler = true;
        thread.gap = draw_gap();
    }
    uint64_t samples = 0;
    for (; size >= thread.gap; samples++) {
        size -= thread.gap;
        thread.gap = draw_gap();
    }
    thread.gap -= size;
    return samples;
}

// Ends an allocation that did not take the fast path.
OUT_OF_LINE static void *observe(void *block, size_t size, void *caller) {
    if (!block || thread.is_inside)
        return block;
    int cause = errno;
    thread.is_inside = true;
    uint64_t samples = count_samples(size);
    if (samples)
        recorder_allocated(block, size, samples, caller);
    thread.is_inside = false;
    errno = cause;
    return block;
}

static inline bool passes(size_t size) {
    if (UNLIKELY(size >= thread.gap))
        return false;
    thread.gap -= size;
    return true;
}

// Before the block is released: afterwards another thread could be given its address.
OUT_OF_LINE static void observe_free(void *block) {
    if (!block || thread.is_inside)
        return;
    int cause = errno;
    thread.is_inside = true;
    recorder_freed(block);
    thread.is_inside = false;
    errno = cause;
}

OUT_OF_LINE static void *malloc_slowly(size_t size, void *caller) {
    return find_next() ? observe(next.malloc(size), size, caller) : NULL;
}

EXPORTED void *malloc(size_t size) {
    return passes(size) ? next.malloc(size) : malloc_slowly(size, CALLER);
}

OUT_OF_LINE static void free_slowly(void *block) {
    observe_free(block);
    if (find_next())
        next.free(block);
}

EXPORTED void free(void *ptr) {
    if (LIKELY(!__atomic_load_n(recorder_filter_of(ptr), __ATOMIC_RELAXED) && next.free))
        next.free(ptr);
    else
        free_slowly(ptr);
}

EXPORTED void *calloc(size_t nmemb, size_t size) {
    if (passes(nmemb * size))
        return next.calloc(nmemb, size);
    return find_next() ? observe(next.calloc(nmemb, size), nmemb * size, CALLER) : NULL;
}

// A free and an allocation, even in place.
EXPORTED void *realloc(void *ptr, size_t size) {
    if (UNLIKELY(__atomic_load_n(recorder_filter_of(ptr), __ATOMIC_RELAXED)))
        observe_free(ptr);
    if (passes(size))
        return next.realloc(ptr, size);
    return find_next() ? observe(next.realloc(ptr, size), size, CALLER) : NULL;
}

EXPORTED void *memalign(size_t alignment, size_t size) {
    return find_next() ? observe(next.memalign(alignment, size), size, CALLER) : NULL;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return find_next() ? observe(next.aligned_alloc(alignment, size), size, CALLER) : NULL;
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size) {
    int failure = find_next() ? next.posix_memalign(memptr, alignment, size) : ENOMEM;
    if (!failure)
        observe(*memptr, size, CALLER);
    return failure;
}

EXPORTED void *valloc(size_t size) {
    return find_next() ? observe(next.valloc(size), size, CALLER) : NULL;
}

EXPORTED void *pvalloc(size_t size) {
    return find_next() ? observe(next.pvalloc(size), size, CALLER) : NULL;
}

EXPORTED int dlclose(void *handle) {
    int failure = find_next() ? next.dlclose(handle) : -1;
    if (!thread.is_inside) {
        thread.is_inside = true;
        recorder_forget_addresses();
        thread.is_inside = false;
    }
    return failure;
}

static void restart_in_child(void) {
    int cause = errno;
    thread.is_inside = true;
    recorder_restart();
    thread.is_inside = thread.has_sampler = false;
    thread.gap = 0;
    errno = cause;
}

__attribute__((constructor)) static void start(void) {
    int cause = errno;
    find_next();
    thread.is_inside = true;
    recorder_finish_loading();
    pthread_atfork(NULL, NULL, restart_in_child);
    thread.is_inside = false;
    errno = cause;
}
