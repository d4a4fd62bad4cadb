// Lets AddressSanitizer see the bounds of the pieces that Cria cuts from larger blocks. In any
// other build this costs nothing.
#pragma once
#include "common/base/macros.h"

#if defined(__has_feature)
#define SANITIZER_HAS(feature) __has_feature(feature)
#else
#define SANITIZER_HAS(feature) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || SANITIZER_HAS(address_sanitizer)
#include <sanitizer/asan_interface.h>
enum { SANITIZER_IS_ON = true, SANITIZER_GAP = 8 }; // bytes to leave forbidden after each piece
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
enum { SANITIZER_IS_ON = false, SANITIZER_GAP = 0 };
#endif

static inline void sanitizer_forbid(void *start, size_t size) {
    ASAN_POISON_MEMORY_REGION(start, size);
}

static inline void *sanitizer_allow(void *start, size_t size) {
    ASAN_UNPOISON_MEMORY_REGION(start, size);
    return start;
}
