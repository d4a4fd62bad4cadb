// Cria does not move Thumb instructions, so on this target only the interposer watches an
// allocator.
#include "profiler/preload/detours.h"

bool detour_prepare(Detour *detour, uint8_t *function, size_t length, const void *wrapper,
                    const void *argument) {
    (void)detour, (void)function, (void)length, (void)wrapper, (void)argument;
    return false;
}
