#include "runtime/stack/continuations.h"
#include "runtime/core/backtrace.h"
#include "runtime/core/process.h"
#include "runtime/gc/allocate.h"
#include "runtime/gc/barrier.h"
#include "runtime/stack/stack.h"
#include <caml/alloc.h>
#include <caml/fail.h>
#include <string.h>

enum { CHUNK_NEXT, CHUNK_IMAGE, CHUNK_FIRST_VALUE };
enum { RETURNED, RAISED, SUSPENDED };    // the tags of CamlinternalEffect.outcome
enum { HANDLER_DISTANCE, HANDLER_CODE }; // the words of a handler record

// A loop that performs an effect on each trip moves its youngest chunk each time, so that one is
// small. Each further chunk may have twice the frames, and ends once it has CHUNK_WORDS.
enum { FIRST_CHUNK_FRAMES = 4, CHUNK_WORDS = 64 };

#define NO_HANDLER SIZE_MAX

typedef struct {
    size_t inner_handler, outer_handler; // indices in `words`
    value words[];                       // for each frame, its return address and then its words
} Image;

enum { IMAGE_HEAD_WORDS = sizeof(Image) / sizeof(value) };

static const Image *image_of(value chunk) {
    return (const Image *)Field(chunk, CHUNK_IMAGE);
}

static size_t words_of(value chunk) {
    return Wosize_val(Field(chunk, CHUNK_IMAGE)) - IMAGE_HEAD_WORDS;
}

static value *outer_handler(value *handler) {
    return (value *)((char *)handler + handler[HANDLER_DISTANCE]);
}

// The entry record of the last call from C, which starts with a handler record.
static value *innermost_entry(void) {
    value *handler = this_mutator->handler;
    while (handler[HANDLER_CODE] != (value)engine_call_handler)
        handler = outer_handler(handler);
    return handler;
}

void continuation_list_sites(value frames, Sites *sites, size_t limit) {
    for (; Is_block(frames) && sites->count < limit; frames = Field(frames, CHUNK_NEXT)) {
        for (size_t at = 0; at < words_of(frames) && sites->count < limit;) {
            const FrameDescriptor *frame =
                stack_find_frame((uintptr_t)image_of(frames)->words[at])->frame;
            if (frame->site != 0)
                TABLE_PUSH(*sites, frame->site);
            at += 1 + frame->frame_words;
        }
    }
}

// Suspending

static inline StackWalk walk_from_top(void) {
    return (StackWalk){.next_base = this_mutator->exit_stack, .next_note = this_mutator->mark_top};
}

static void take_handlers(Image *image, const value *first, const value *end) {
    image->inner_handler = image->outer_handler = NO_HANDLER;
    for (value *handler = this_mutator->handler; handler < end; handler = outer_handler(handler)) {
        image->outer_handler = (size_t)(handler - first);
        image->inner_handler = MIN(image->inner_handler, image->outer_handler);
        this_mutator->handler = outer_handler(handler);
    }
}

// Moves the frames under `end` to the chunk, without their marks. The stack then starts at `end`.
static void take_frames(value chunk, value *end) {
    Image *image = (Image *)Field(chunk, CHUNK_IMAGE);
    const value *first = this_mutator->exit_stack - 1;
    value *kept = &Field(chunk, CHUNK_FIRST_VALUE);
    bool is_young = is_young_block(chunk);
    memcpy(image->words, first, Bsize_wsize(words_of(chunk)));
    StackWalk walk = walk_from_top();
    while (walk.next_base != end && walk_step(&walk)) {
        if (walk.mark)
            image->words[walk.base - 1 - first] = (value)walk.mark->return_address;
        for (uint32_t i = 0; i < walk.frame->live_slot_count; i++, kept++) {
            *kept = walk.base[frame_live_slots(walk.frame)[i]];
            if (UNLIKELY(!is_young))
                caml_initialize(kept, *kept);
        }
    }
    take_handlers(image, first, end);
    this_mutator->mark_top = walk.next_note;
    this_mutator->exit_stack = end;
}

static value new_chunk(size_t words, size_t value_count) {
    value image = allocate_block(IMAGE_HEAD_WORDS + words, Abstract_tag);
    CAMLparam1(image);
    value chunk = allocate_block(CHUNK_FIRST_VALUE + value_count, 0);
    Field(chunk, CHUNK_NEXT) = Val_unit;
    caml_initialize(&Field(chunk, CHUNK_IMAGE), image);
    CAMLreturn(chunk);
}

static value take_chunk(const value *entry, size_t most_frames) {
    size_t value_count = 0;
    StackWalk walk = walk_from_top();
    value *end = this_mutator->exit_stack;
    for (; most_frames > 0 && end != entry && end - this_mutator->exit_stack < CHUNK_WORDS &&
           walk_step(&walk);
         most_frames--) {
        value_count += walk.frame->live_slot_count;
        end = walk.next_base;
    }
    value chunk = new_chunk((size_t)(end - this_mutator->exit_stack), value_count);
    take_frames(chunk, end);
    return chunk;
}

value cria_effect_is_handled(value unit CAMLunused) {
    return Val_bool(innermost_entry()[ENTRY_PROMPT] != 0);
}

// Leaves the innermost entry, which must be a prompt, with `Suspended (frames, request)`.
value cria_effect_suspend(value request) {
    CAMLparam1(request);
    CAMLlocal2(first, last);
    value *entry = innermost_entry();
    Prompt *prompt = (Prompt *)entry[ENTRY_PROMPT];
    size_t frames = FIRST_CHUNK_FRAMES;
    last = take_chunk(entry, frames);
    first = last;
    while (this_mutator->exit_stack != entry) {
        frames = MIN(2 * frames, (size_t)CHUNK_WORDS);
        value chunk = take_chunk(entry, frames);
        field_store(&Field(last, CHUNK_NEXT), chunk);
        last = chunk;
    }
    field_store(&Field(last, CHUNK_NEXT), prompt->pending);
    value outcome = caml_alloc_2(SUSPENDED, first, request);
    prompt->suspended = true;
    caml_local_roots = this_mutator->thread->entry_roots;
    engine_raise(outcome);
}

// Resuming

static void set_pending(Prompt *prompt, value frames) {
    prompt->pending = frames;
    prompt->next_bytes = Is_block(frames) ? Bsize_wsize(words_of(frames)) : 0;
}

static void put_back_values(value chunk, value *first, const value *end) {
    const value *kept = &Field(chunk, CHUNK_FIRST_VALUE);
    for (value *at = first; at < end;) {
        const FrameDescriptor *frame = stack_find_frame((uintptr_t)*at++)->frame;
        for (uint32_t i = 0; i < frame->live_slot_count; i++)
            at[frame_live_slots(frame)[i]] = *kept++;
        at += frame->frame_words;
    }
}

void native_fetch_frames(value *entry) {
    Prompt *prompt = (Prompt *)entry[ENTRY_PROMPT];
    value chunk = prompt->pending, *first = entry - 1 - words_of(chunk);
    const Image *image = image_of(chunk);
    memcpy(first, image->words, prompt->next_bytes);
    put_back_values(chunk, first, entry - 1);
    if (image->inner_handler != NO_HANDLER) {
        value *outer = first + image->outer_handler;
        outer[HANDLER_DISTANCE] = (char *)entry - (char *)outer;
        this_mutator->handler = first + image->inner_handler;
    }
    set_pending(prompt, Field(chunk, CHUNK_NEXT));
    entry[-1] = (value)(Is_block(prompt->pending) ? engine_fetch_return : engine_call_return);

    const value *exception = prompt->exception;
    if (!exception)
        return;
    prompt->exception = NULL;
    this_mutator->exit_stack = first + 1;
    if (prompt->raises_again)
        caml_raise_if_exception(Make_exception_result(*exception));
    caml_raise(*exception);
}

// An exception that leaves the frames on the stack goes on through those that are pending.
static value run(Prompt *prompt, const void *code, value closure, value argument) {
    Thread *thread = this_mutator->thread;
    if ((uintptr_t)this_mutator->exit_stack < thread->stack_limit)
        caml_raise_stack_overflow();
    CAMLparam2(prompt->pending, argument);
    struct caml_root_group *outer_roots = thread->entry_roots;
    thread->entry_roots = caml_local_roots;
    value outcome = engine_call(code, closure, (value[PROGRAM_APPLY_COUNT]){argument}, prompt);
    while (Is_exception_result(outcome) && !prompt->suspended && Is_block(prompt->pending)) {
        argument = Extract_exception(outcome);
        prompt->exception = &argument;
        prompt->raises_again = true;
        outcome =
            engine_call(engine_resume, Val_unit, (value[PROGRAM_APPLY_COUNT]){Val_unit}, prompt);
    }
    thread->entry_roots = outer_roots;
    CAMLdrop;
    if (!Is_exception_result(outcome))
        return caml_alloc_1(RETURNED, outcome);
    return prompt->suspended ? Extract_exception(outcome)
                             : caml_alloc_1(RAISED, Extract_exception(outcome));
}

value cria_effect_start(value function, value argument) {
    return run(&(Prompt){.pending = Val_unit}, cria_process.program->apply[0], function, argument);
}

value cria_effect_resume(value frames, value result) {
    Prompt prompt = {0};
    set_pending(&prompt, frames);
    return run(&prompt, engine_resume, Val_unit, result);
}

// Nothing is allocated before the exception is raised, so it needs no root.
value cria_effect_resume_raising(value frames, value exception, value again) {
    Prompt prompt = {.exception = &exception, .raises_again = Bool_val(again)};
    set_pending(&prompt, frames);
    return run(&prompt, engine_resume, Val_unit, Val_unit);
}

value cria_effect_call_stack(value frames_list, value limit) {
    static Sites sites;
    sites.count = 0;
    size_t most = (size_t)MAX(Long_val(limit), 0);
    for (; frames_list != Val_emptylist; frames_list = Field(frames_list, 1))
        continuation_list_sites(Field(frames_list, 0), &sites, most);
    backtrace_make_entries(&sites, 0, most);
    return backtrace_of_sites(sites.items, sites.count);
}
