#include "common/base/huge_pages.h"

#include <pthread.h>
#include <sys/mman.h>

enum {
    PAGES_BEFORE_FORESIGHT = 16, // so that a small build pays for no page that it does not use
    MOST_READY = 4,
    SMALLEST_PAGE_BYTES = 4 << 10,
    THREAD_STACK_BYTES = 256 << 10,
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool is_on, has_thread;
    pthread_t thread;
    uint32_t requests; // since it began
    uint32_t ready_count;
    void *ready[MOST_READY];
} foresight = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

// NULL if there is no memory. The advice is only that: a kernel may have no huge pages.
static char *map_aligned(size_t size) {
    char *start = mmap(NULL, size + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)start % HUGE_PAGE_BYTES;
    if (before > 0)
        munmap(start, before);
    munmap(start + before + size, HUGE_PAGE_BYTES - before);
    madvise(start + before, size, MADV_HUGEPAGE);
    return start + before;
}

// Gives whether to go on.
static bool wait_for_room(void) {
    pthread_mutex_lock(&foresight.lock);
    while (foresight.is_on && foresight.ready_count == MOST_READY)
        pthread_cond_wait(&foresight.changed, &foresight.lock);
    bool is_on = foresight.is_on;
    pthread_mutex_unlock(&foresight.lock);
    return is_on;
}

static void *prepare_pages(void *unused) {
    for (char *page; wait_for_room() && (page = map_aligned(HUGE_PAGE_BYTES));) {
        for (size_t i = 0; i < HUGE_PAGE_BYTES; i += SMALLEST_PAGE_BYTES)
            ((volatile char *)page)[i] = 0;
        pthread_mutex_lock(&foresight.lock);
        foresight.ready[foresight.ready_count++] = page;
        pthread_mutex_unlock(&foresight.lock);
    }
    return unused;
}

static void start_thread(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    foresight.has_thread = pthread_create(&foresight.thread, &attributes, prepare_pages, NULL) == 0;
    pthread_attr_destroy(&attributes);
}

// NULL if there is none.
static void *take_ready_page(void) {
    pthread_mutex_lock(&foresight.lock);
    if (foresight.is_on && ++foresight.requests == PAGES_BEFORE_FORESIGHT)
        start_thread();
    void *page = foresight.ready_count > 0 ? foresight.ready[--foresight.ready_count] : NULL;
    pthread_cond_signal(&foresight.changed);
    pthread_mutex_unlock(&foresight.lock);
    return page;
}

void *huge_pages_map(size_t size) {
    void *start = size == HUGE_PAGE_BYTES ? take_ready_page() : NULL;
    if (!start)
        start = map_aligned(size);
    if (!start)
        out_of_memory();
    return start;
}

void huge_pages_unmap(void *start, size_t size) {
    munmap(start, size);
}

void huge_pages_begin_foresight(void) {
    pthread_mutex_lock(&foresight.lock);
    foresight.is_on = true;
    foresight.requests = 0;
    pthread_mutex_unlock(&foresight.lock);
}

// The pages that are ready stay so, for whoever maps one next.
void huge_pages_end_foresight(void) {
    pthread_mutex_lock(&foresight.lock);
    bool had_thread = foresight.has_thread;
    foresight.is_on = foresight.has_thread = false;
    pthread_cond_signal(&foresight.changed);
    pthread_mutex_unlock(&foresight.lock);
    if (had_thread)
        pthread_join(foresight.thread, NULL);
}
