// What the processor can do, for the code that the compiler emits.
#include <stdbool.h>
#include <sys/platform/x86.h>

bool cria_has_avx2;

// The C library knows whether the kernel saves the wide registers, and heeds GLIBC_TUNABLES.
__attribute__((constructor)) static void find_features(void) {
    cria_has_avx2 = CPU_FEATURE_ACTIVE(AVX2);
}
