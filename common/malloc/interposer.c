// Stands in for malloc and its family, and passes each call on to the allocator that the program
// would have had. An allocation that is not sampled costs a thread-local countdown, and its free
// one lookup. C++'s new and Rust's allocator reach these functions by themselves.
#include "common/malloc/recorder.h"
#include "common/trace/sampler.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

// Weak, so that a program may define its own.
#define EXPORTED __attribute__((visibility("default"), weak))
#define OUT_OF_LINE __attribute__((noinline))
#define CALLER __builtin_return_address(0)

// A thread's requests are one stream of bytes, cut into words for the sampler. So sizes that are
// not whole words are counted without bias.
static _Thread_local struct {
    size_t gap; // the next sample is on this byte, from 1; 0 if it is yet to be drawn
    unsigned epoch;
    bool has_sampler;
    Sampler sampler;
} thread;

static void first_free(void *block);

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
} next = {.free = first_free};

// False for an allocation that dlsym itself makes, which it can do without.
static bool find_next(void) {
    static _Thread_local bool is_finding;
    if (LIKELY(__atomic_load_n(&next.free, __ATOMIC_ACQUIRE) != first_free))
        return true;
    if (is_finding)
        return false;
    is_finding = true;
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
    is_finding = false;
    return true;
}

static void first_free(void *block) {
    if (block && find_next())
        next.free(block);
}

// Later, dlsym could clear an error that the program has yet to read, or wait for a lock.
__attribute__((constructor)) static void find_next_early(void) {
    find_next();
}

static inline unsigned current_epoch(void) {
    return __atomic_load_n(&recorder_epoch, __ATOMIC_RELAXED);
}

static size_t draw_gap(void) {
    if (thread.sampler.rate == 0)
        return SIZE_MAX / 2;
    return (size_t)MIN(sampler_draw(&thread.sampler), SIZE_MAX / 16) * sizeof(void *);
}

static uint64_t choose_seed(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)gettid() << 40 ^ (uint64_t)now.tv_sec << 30 ^ (uint64_t)now.tv_nsec;
}

// While nothing is traced it calls no library: a sanitizer may not be ready for that.
static void start_sampling(void) {
    thread.epoch = __atomic_load_n(&recorder_epoch, __ATOMIC_ACQUIRE);
    double rate = thread.epoch ? recorder_rate() : 0;
    if (rate > 0)
        sampler_init(&thread.sampler, rate, choose_seed());
    else
        thread.sampler.rate = 0;
    thread.has_sampler = true;
    thread.gap = 0;
}

static uint64_t count_samples(size_t size) {
    if (!thread.has_sampler || thread.epoch != current_epoch())
        start_sampling();
    if (thread.gap == 0)
        thread.gap = draw_gap();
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
    if (!block || recorder_is_inside) {
        thread.gap = 0; // to keep a gap because it is short would favour the next allocation
        return block;
    }
    int cause = errno;
    recorder_is_inside = true;
    uint64_t samples = count_samples(size);
    if (samples && thread.sampler.rate > 0)
        recorder_allocated(block, size, samples, caller);
    recorder_is_inside = false;
    errno = cause;
    return block;
}

static inline bool passes(size_t size) {
    if (UNLIKELY(size >= thread.gap || thread.epoch != current_epoch()))
        return false;
    thread.gap -= size;
    return true;
}

static inline bool may_be_sample(const void *block) {
    return UNLIKELY(filter_may_have_neighbour(&recorder_filter, block));
}

OUT_OF_LINE static void observe_free(void *block) {
    if (!block || !filter_may_have(&recorder_filter, block) || recorder_is_inside)
        return;
    int cause = errno;
    recorder_is_inside = true;
    recorder_freed(block);
    recorder_is_inside = false;
    errno = cause;
}

OUT_OF_LINE static void *malloc_slowly(size_t size, void *caller) {
    return find_next() ? observe(next.malloc(size), size, caller) : NULL;
}

static void *sampled_malloc(size_t size) {
    return passes(size) ? next.malloc(size) : malloc_slowly(size, CALLER);
}

OUT_OF_LINE static void free_slowly(void *block) {
    observe_free(block);
    next.free(block);
}

static void sampled_free(void *block) {
    if (may_be_sample(block))
        free_slowly(block);
    else
        next.free(block);
}

EXPORTED void *malloc(size_t size) __attribute__((alias("sampled_malloc")));
EXPORTED void free(void *ptr) __attribute__((alias("sampled_free")));

bool interposer_is_whole(void) {
    // Volatile, since the compiler takes an alias for its target.
    void *(*volatile linked_malloc)(size_t) = malloc;
    void (*volatile linked_free)(void *) = free;
    return linked_malloc == sampled_malloc && linked_free == sampled_free;
}

EXPORTED void *calloc(size_t nmemb, size_t size) {
    if (passes(nmemb * size))
        return next.calloc(nmemb, size);
    return find_next() ? observe(next.calloc(nmemb, size), nmemb * size, CALLER) : NULL;
}

// A free and an allocation, even in place.
EXPORTED void *realloc(void *ptr, size_t size) {
    if (may_be_sample(ptr))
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
    if (!recorder_is_inside && current_epoch()) {
        recorder_is_inside = true;
        recorder_forget_addresses();
        recorder_is_inside = false;
    }
    return failure;
}
