// An engine runs OCaml code: natively, or in the bytecode machine. It has `main`, and fills in this
// table, which is all that the rest of the runtime knows of frames.
#pragma once
#include "runtime/core/thread.h"

typedef void RootVisitor(value *root);
typedef void FrameVisitor(uint32_t site);

typedef enum {
    ROOTS_ALL,
    ROOTS_YOUNG, // may skip roots that cannot be young. The visitor must leave none young.
} RootScope;

// The functions that take no thread work on the running one, which is at a safe point.
typedef struct {
    // Makes a new domain's `stacks`, unless there is no memory for that.
    bool (*prepare_domain)(Domain *domain);

    // Applies a function to 1 to PROGRAM_APPLY_COUNT arguments, and catches what it raises.
    value (*apply)(value function, int count, const value *arguments);

    // Jumps to the innermost handler.
    __attribute__((noreturn)) void (*raise)(value exception);

    // Visits the values in a parked thread's frames, youngest first. With ROOTS_ALL, `enter` is
    // told of each frame before its values, unless it is NULL.
    void (*scan_stack)(Thread *thread, RootScope scope, RootVisitor *visit, FrameVisitor *enter);

    // Appends the sites of the youngest frames, innermost first, until `sites` has `limit` of them.
    // With `to_handler`, it also stops after the frame of the innermost handler.
    void (*list_sites)(Sites *sites, size_t limit, bool to_handler);

    // Appends sites likewise, but may leave out the outermost, if they are as they were at this
    // thread's last call. Returns how many it left out. Its time follows how much has changed.
    size_t (*list_new_sites)(Sites *sites);

    // The same as `scan_stack` with ROOTS_ALL, for the frames of a block of Cont_tag.
    void (*scan_continuation)(value continuation, RootVisitor *visit, FrameVisitor *enter);

    // Shades those frames, unless this cycle has done so. Returns the work that it took.
    size_t (*mark_continuation)(value continuation);

    // Visits the frames of the continuations that a domain has made since the last minor
    // collection, which are among its roots.
    void (*scan_young_continuations)(Domain *domain, RootVisitor *visit);

    // Visits the frames of all continuations, between cycles.
    void (*scan_all_continuations)(RootVisitor *visit);

    // Frees the frames of the continuations that marking has not reached.
    void (*free_dropped_continuations)(void);

    // Gives back the memory of a parked thread's stacks that deeper calls once used.
    void (*trim_stack)(Thread *thread);
} Engine;

extern const Engine *cria_engine;
