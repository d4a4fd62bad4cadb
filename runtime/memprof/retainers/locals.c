#include "runtime/memprof/retainers/locals.h"
#include "runtime/core/engine.h"
#include "runtime/core/program.h"
#include "runtime/core/thread.h"
#include "runtime/memprof/host/scratch.h"
#include <string.h>

typedef struct {
    // A frame may have several functions inlined into it. This is the outermost of the user's,
    // since that one lasts longest; 0 if they are all the library's.
    uint32_t owner;
    bool is_callback; // the owner was inlined into a function of the library's
    size_t first;     // in `blocks`
} Frame;

static struct {
    TABLE(Frame) frames; // of one thread, youngest first
    TABLE(value) blocks;
    WordMap owners; // by its name, the one site that stands for a function
} locals;

static void note_frame(uint32_t number) {
    Frame frame = {.first = locals.blocks.count};
    for (; number != 0; number = program_site(number)->caller) {
        frame.is_callback = program_site(number)->flags & SITE_IN_LIBRARY;
        frame.owner = frame.is_callback ? frame.owner : number;
    }
    if (frame.owner != 0) {
        uint64_t name = pair_key(0, program_site(frame.owner)->function);
        frame.owner = (uint32_t)scratch_map_claim(&locals.owners, name, frame.owner)->content;
    }
    SCRATCH_PUSH(locals.frames, frame);
}

static void note_local(value *root) {
    if (Is_block(*root))
        SCRATCH_PUSH(locals.blocks, *root);
}

// The frames of the library that start a thread or a domain go with the function that they run.
static uint32_t oldest_owner(void) {
    for (size_t i = locals.frames.count; i-- > 0;)
        if (locals.frames.items[i].owner != 0)
            return locals.frames.items[i].owner;
    return 0;
}

// An array or a list, as Array.init or List.map holds while it calls back.
static bool is_sequence(value block) {
    uint32_t shape = header_shape(Hd_val(block));
    if (shape != 0)
        return strcmp(program_text(cria_process.program->shapes[shape].type), "list") == 0;
    return Tag_val(block) == 0 && Wosize_val(block) > MAX_TUPLE_FIELDS;
}

// What a library function holds is put down to the user's function that called it.
static void visit_frames(void (*visit)(value block, Step root), void (*end_frame)(void)) {
    uint32_t owner = oldest_owner();
    for (size_t end = locals.blocks.count; locals.frames.count > 0;) {
        const Frame *frame = &locals.frames.items[--locals.frames.count];
        uint32_t caller = owner;
        owner = frame->owner ? frame->owner : caller;
        for (size_t i = frame->first; i < end; i++) {
            value block = locals.blocks.items[i];
            visit(block,
                  make_step(STEP_STACK, frame->is_callback && is_sequence(block) ? caller : owner));
        }
        end_frame();
        end = frame->first;
    }
}

void locals_each(void (*visit)(value block, Step root), void (*end_frame)(void)) {
    memset(&locals, 0, sizeof locals);
    for (Thread *thread = thread_list; thread; thread = thread->next) {
        locals.blocks.count = 0;
        cria_engine->scan_stack(thread, ROOTS_ALL, note_local, note_frame);
        visit_frames(visit, end_frame);
    }
}
