// Each function takes 10 MB from one of mimalloc's heaps, and frees half.
#include <mimalloc.h>
#include <string.h>

static mi_heap_t *heap;
static char text[1000];
static void *volatile sink;

#define DEFINE_USE(name, allocate)                                                                 \
    __attribute__((noinline)) static void name(void) {                                             \
        for (int i = 0; i < 10000; i++) {                                                          \
            sink = allocate;                                                                       \
            if (i % 2)                                                                             \
                mi_free(sink);                                                                     \
        }                                                                                          \
    }

DEFINE_USE(counted, mi_heap_calloc(heap, 4, 250))
DEFINE_USE(aligned, mi_heap_malloc_aligned_at(heap, 1000, 2048, 8))
DEFINE_USE(regrown, mi_heap_realloc(heap, mi_heap_malloc(heap, 8), 1000))
DEFINE_USE(copied, mi_heap_strdup(heap, text))
DEFINE_USE(destroyed, mi_heap_malloc_aligned(heap, 1000, 2048))

int main(void) {
    memset(text, 'a', sizeof text - 1);
    heap = mi_heap_new();
    counted();
    aligned();
    regrown();
    copied();
    mi_heap_delete(heap); // its blocks live on
    heap = mi_heap_new();
    destroyed();
    mi_heap_destroy(heap);
    return 0;
}
