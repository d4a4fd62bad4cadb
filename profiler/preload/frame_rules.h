// How to get from a frame to its caller's, as libunwind reads that from a module's unwind tables.
#pragma once
#include "profiler/preload/modules.h"

typedef enum { BASE_NONE, BASE_SP, BASE_FP, BASE_CALLER_SP } RuleBase;

// The caller's stack pointer is a register and an offset, or is loaded from there. The return
// address and the caller's frame pointer are loaded likewise.
typedef union {
    struct {
        uint64_t sp_base : 2; // BASE_NONE in the outermost frame
        uint64_t sp_is_loaded : 1;
        int64_t sp_offset : 26;
        uint64_t ip_base : 2;
        int64_t ip_offset : 15;
        uint64_t fp_base : 2; // BASE_NONE if the frame leaves it alone
        int64_t fp_offset : 15;
        uint64_t is_guess : 1; // the code has no tables, and may have no frame pointer either
    };
    uint64_t bits;
} FrameRule;

// Not from inside malloc: it loads a library. False if that fails.
bool frame_rules_load(void);

// For a return address in a module, or with NULL in none. One thread at a time may call it, with
// its signals blocked, and on a stack of FRAME_RULES_STACK_BYTES.
FrameRule frame_rule_of(uintptr_t address, const Module *module);

enum { FRAME_RULES_STACK_BYTES = 1 << 17 };

// In a child of fork, if a thread of the parent may have been in frame_rule_of.
void frame_rules_recover(void);
