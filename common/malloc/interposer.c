// Stands in for malloc and its family, and passes each call on to the allocator that the program
// would have had. An allocation that is not sampled costs a thread-local countdown, and its free
// one lookup. C++'s new and Rust's allocator reach these functions by themselves.
#include "common/malloc/interposer.h"
#include "common/trace/sampler.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define OUT_OF_LINE __attribute__((noinline))

// In the preloaded library, tracing starts only in a process's one thread, which can be told. In
// the runtime it starts at any time, and the fast path must look.
#ifndef INTERPOSER_WATCHES_EPOCH
#define INTERPOSER_WATCHES_EPOCH true
#endif

// A thread's requests are one stream of bytes, cut into words for the sampler. So sizes that are
// not whole words are counted without bias.
static _Thread_local struct {
    size_t room;        // bytes that pass before the next sample
    size_t nested_room; // in its place where calls may nest, which shuts the fast path
    uintptr_t counted;  // the block of an inner call, inverted so that it points to nothing
    unsigned epoch;
    bool has_sampler, has_drawn, may_nest;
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
    mapping_calls_find_next();
    __atomic_store_n(&next.free, dlsym(RTLD_NEXT, "free"), __ATOMIC_RELEASE);
    is_finding = false;
    return true;
}

static void first_free(void *block) {
    if (block && find_next())
        next.free(block);
}

// Later, dlsym could clear an error that the program has yet to read, or wait for a lock.
__attribute__((constructor)) void interposer_find_next(void) {
    find_next();
}

uintptr_t interposer_next_malloc(void) {
    return (uintptr_t)next.malloc;
}

static inline unsigned current_epoch(void) {
    return __atomic_load_n(&recorder_epoch, __ATOMIC_RELAXED);
}

static inline size_t *room(void) {
    return thread.may_nest ? &thread.nested_room : &thread.room;
}

static size_t draw_room(void) {
    if (thread.sampler.rate == 0)
        return SIZE_MAX / 2;
    return (size_t)MIN(sampler_draw(&thread.sampler), SIZE_MAX / 16) * sizeof(void *) - 1;
}

void interposer_restart_thread(void) {
    thread.room = thread.nested_room = 0;
    thread.has_drawn = false;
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
    interposer_restart_thread();
}

static uint64_t count_samples(size_t size) {
    if (!thread.has_sampler || thread.epoch != current_epoch())
        start_sampling();
    size_t left = thread.has_drawn ? *room() : draw_room();
    uint64_t samples = 0;
    for (; size > left; samples++) {
        size -= left + 1;
        left = draw_room();
    }
    *room() = left - size;
    thread.has_drawn = true;
    return samples;
}

// Ends an allocation that did not take the fast path.
OUT_OF_LINE static void *observe(void *block, size_t size, void *caller) {
    if (!block || recorder_is_inside) {
        interposer_restart_thread(); // to keep a room because it is small would favour the next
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

// A size of 0 never passes.
static inline bool passes_in(size_t *left, size_t size) {
    if (UNLIKELY(size - 1 >= *left ||
                 (INTERPOSER_WATCHES_EPOCH && thread.epoch != current_epoch())))
        return false;
    *left -= size;
    return true;
}

static inline bool passes(size_t size) {
    return passes_in(&thread.room, size);
}

void interposer_begin(void) {
    if (UNLIKELY(!thread.may_nest)) {
        thread.may_nest = true;
        thread.nested_room = thread.room;
        thread.room = 0;
    }
    thread.counted = 0;
}

static bool begin(void) {
    thread.counted = 0;
    return find_next();
}

void *interposer_allocated(void *block, size_t size, void *caller) {
    if (thread.counted == ~(uintptr_t)block)
        return block;
    size += size == 0; // or it would have no chance of a sample
    if (!passes_in(room(), size))
        observe(block, size, caller);
    thread.counted = ~(uintptr_t)block;
    return block;
}

OUT_OF_LINE static void observe_free(void *block, size_t before) {
    if (!block || !filter_count(&recorder_filter, block) || recorder_is_inside)
        return;
    int cause = errno;
    recorder_is_inside = true;
    recorder_freed(block, before);
    recorder_is_inside = false;
    errno = cause;
}

void interposer_freeing(void *block) {
    observe_free(block, SIZE_MAX);
}

void interposer_freeing_all(char *start, size_t bytes) {
    for (char *block = start; block < start + bytes; block += sizeof(void *))
        if (interposer_may_have_sampled(block))
            interposer_freeing(block);
}

// A free and an allocation, even in place. A failure is neither, but a size of 0 may only free.
void *interposer_reallocated(void *old, size_t serial, void *block, size_t size, void *caller) {
    if ((block || size == 0) && interposer_may_have_sampled(old))
        observe_free(old, serial);
    return interposer_allocated(block, size, caller);
}

OUT_OF_LINE static void *malloc_slowly(size_t size, void *caller) {
    return begin() ? interposer_allocated(next.malloc(size), size, caller) : NULL;
}

static void *sampled_malloc(size_t size) {
    return passes(size) ? next.malloc(size) : malloc_slowly(size, CALLER);
}

OUT_OF_LINE static void free_slowly(void *block) {
    interposer_freeing(block);
    next.free(block);
}

static void sampled_free(void *block) {
    if (interposer_may_have_sampled(block))
        free_slowly(block);
    else
        next.free(block);
}

INTERPOSED void *malloc(size_t size) __attribute__((alias("sampled_malloc")));
INTERPOSED void free(void *ptr) __attribute__((alias("sampled_free")));

bool interposer_is_whole(void) {
    // Volatile, since the compiler takes an alias for its target.
    void *(*volatile linked_malloc)(size_t) = malloc;
    void (*volatile linked_free)(void *) = free;
    return linked_malloc == sampled_malloc && linked_free == sampled_free;
}

INTERPOSED void *calloc(size_t nmemb, size_t size) {
    if (passes(nmemb * size))
        return next.calloc(nmemb, size);
    return begin() ? interposer_allocated(next.calloc(nmemb, size), nmemb * size, CALLER) : NULL;
}

INTERPOSED void *realloc(void *ptr, size_t size) {
    if (!interposer_may_have_sampled(ptr) && passes(size))
        return next.realloc(ptr, size);
    size_t serial = interposer_serial();
    return begin() ? interposer_reallocated(ptr, serial, next.realloc(ptr, size), size, CALLER)
                   : NULL;
}

INTERPOSED void *memalign(size_t alignment, size_t size) {
    return begin() ? interposer_allocated(next.memalign(alignment, size), size, CALLER) : NULL;
}

INTERPOSED void *aligned_alloc(size_t alignment, size_t size) {
    return begin() ? interposer_allocated(next.aligned_alloc(alignment, size), size, CALLER) : NULL;
}

INTERPOSED int posix_memalign(void **memptr, size_t alignment, size_t size) {
    int failure = begin() ? next.posix_memalign(memptr, alignment, size) : ENOMEM;
    if (!failure)
        interposer_allocated(*memptr, size, CALLER);
    return failure;
}

INTERPOSED void *valloc(size_t size) {
    return begin() ? interposer_allocated(next.valloc(size), size, CALLER) : NULL;
}

INTERPOSED void *pvalloc(size_t size) {
    return begin() ? interposer_allocated(next.pvalloc(size), size, CALLER) : NULL;
}

INTERPOSED int dlclose(void *handle) {
    int failure = find_next() ? next.dlclose(handle) : -1;
    if (!recorder_is_inside && current_epoch()) {
        int cause = errno;
        recorder_is_inside = true;
        recorder_forget_addresses();
        recorder_is_inside = false;
        errno = cause;
    }
    return failure;
}
