// Machine code that leads the calls of a function through a wrapper. Each target has its own file.
#pragma once
#include "common/base/macros.h"

enum { DETOUR_REACH = 1 << 27 }; // bytes from a function to its detour, on every target

typedef struct {
    _Alignas(16) uint8_t entry[32]; // sets the sixth argument, and jumps to the wrapper
    uint8_t original[96];           // the instructions that the jump replaces, and a jump back
    uint8_t *place;                 // where the jump to `entry` must be written
    uint8_t jump[8];
    size_t jump_length;
} Detour;

// The detour must be where it will run. False if the function's first instructions cannot be moved.
bool detour_prepare(Detour *detour, uint8_t *function, size_t length, const void *wrapper,
                    const void *argument);
