// Stands in for libFuzzer: runs a harness once on each of the files named.
#include "common/base/buffer.h"
#include "testsuite/fuzz/fuzz.h"

#include <stdlib.h>

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        Buffer input = {0};
        printf("%s\n", argv[i]);
        fflush(stdout);
        ASSERT(buffer_add_file(&input, argv[i]));
        LLVMFuzzerTestOneInput((const uint8_t *)input.bytes, input.length);
        buffer_free(&input);
    }
    return argc > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
