#include "testsuite/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

const char *fuzz_input_file(const uint8_t *data, size_t size) {
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0) {
        descriptor = memfd_create("input", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    ASSERT(ftruncate(descriptor, 0) == 0);
    ASSERT(pwrite(descriptor, data, size, 0) == (ssize_t)size);
    return path;
}

FILE *fuzz_sink(void) {
    static FILE *sink;
    if (!sink)
        sink = fopen("/dev/null", "w");
    ASSERT(sink);
    return sink;
}
