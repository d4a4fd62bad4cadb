// For a stub that keeps values in a structure of its own, such as an interpreter's stack.
#pragma once
#include "memory.h"

CAML_BEGIN_DECLARATIONS

typedef enum { SCANNING_ONLY_YOUNG_VALUES = 1 } scanning_action_flags;
typedef void (*scanning_action)(void *data, value content, volatile value *root);

// Each collection calls the hook, which must pass every root to the action, with `data`. Whoever
// sets it calls the earlier one too.
typedef void (*scan_roots_hook)(scanning_action action, scanning_action_flags flags, void *data,
                                caml_domain_state *state);
extern scan_roots_hook caml_scan_roots_hook;

CAML_END_DECLARATIONS
