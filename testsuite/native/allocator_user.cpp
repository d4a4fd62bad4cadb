// Uses an allocator by C's names, by C++'s and by its own: -DOWN_ALLOCATE and -DOWN_FREE give those.
// Each function allocates 20 MB, and keeps half.
#include <cstdlib>
#include <cstring>
#include <new>

extern "C" void *OWN_ALLOCATE(size_t size, int flags);
extern "C" void OWN_FREE(void *block, int flags);

static void *volatile sink;

#define DEFINE_USE(name, allocate, release)                                                        \
    [[gnu::noinline]] static void name() {                                                         \
        for (int i = 0; i < 20000; i++) {                                                          \
            char *block = (char *)(allocate);                                                      \
            sink = memset(block, 1, 1000);                                                         \
            if (i % 2)                                                                             \
                release;                                                                           \
        }                                                                                          \
    }

DEFINE_USE(by_malloc, malloc(1000), free(block))
DEFINE_USE(by_calloc, calloc(10, 100), free(block))
DEFINE_USE(by_realloc, realloc(sink = nullptr, 1000), free(block))
DEFINE_USE(by_new, new char[1000], delete[] block)
DEFINE_USE(by_aligned, operator new(1024, std::align_val_t{512}),
           operator delete(block, 1024, std::align_val_t{512}))
DEFINE_USE(by_own_name, OWN_ALLOCATE(1000, 0), OWN_FREE(block, 0))

// A plugin has only this.
extern "C" void use_own_names() {
    by_own_name();
}

int main() {
    by_malloc();
    by_calloc();
    by_realloc();
    by_new();
    by_aligned();
    by_own_name();
}
