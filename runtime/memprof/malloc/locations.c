#include "runtime/memprof/malloc/locations.h"
#include "runtime/core/program.h"
#include "runtime/memprof/malloc/c_frames.h"
#include <string.h>

// Of a stack too deep for the trace, the middle is left out. Its outer end says who asked for the
// recursion, and stays the same from one sample to the next.
enum { INNER_KEPT = 200, OUTER_KEPT = TRACE_MAX_DEPTH - INNER_KEPT - 1 };

// Codes are sites, then these, then C frames.
enum { CODE_NO_FRAME, CODE_LEFT_OUT, CODE_FLOAT, CODE_STRING, SPECIAL_CODES };

static bool *code_written, *file_written;
static WordMap c_codes; // by return address; 0 for one in an allocator

// The allocation whose stack was last listed here.
static struct {
    const Thread *thread;
    uint64_t id;
    bool was_shortened;
} previous;

static uint32_t special_code(uint32_t number) {
    return (uint32_t)program_site_limit() + number;
}

void locations_reset(void) {
    word_map_free(&c_codes);
    free(code_written);
    free(file_written);
    code_written = table_zeroed(special_code(SPECIAL_CODES), sizeof(bool));
    file_written = table_zeroed(program_file_limit(), sizeof(bool));
    previous.thread = NULL;
}

static bool has_namesake(const SiteFile *file) {
    const SiteFile *files = cria_process.program->files;
    for (size_t i = 0; i < cria_process.program->file_count; i++)
        if (files[i].name == file->name && files[i].checksum != file->checksum)
            return true;
    return false;
}

// Readers know a file by its name, so a library's must not be taken for one of the user's.
static TraceFrame frame_of(TraceWriter *writer, const Site *site) {
    const SiteFile *file = &cria_process.program->files[site->file];
    bool library = site->flags & SITE_IN_LIBRARY;
    if (!file_written[site->file] && !(library && has_namesake(file)))
        trace_write_file(writer, &(TraceFile){program_text(file->name), program_text(file->path),
                                              file->checksum});
    file_written[site->file] = true;
    return (TraceFrame){program_text(site->function),
                        program_text(file->name),
                        site->line,
                        site->start_char,
                        site->end_char,
                        library};
}

static __attribute__((noinline)) void write_location(TraceWriter *writer, uint32_t code) {
    code_written[code] = true;
    if (code >= special_code(CODE_FLOAT)) {
        bool is_float = code == special_code(CODE_FLOAT);
        trace_write_location(writer, code, &(TraceFrame){0}, 0, is_float ? "float" : "string");
        trace_write_form(writer, code, is_float ? HEAD_FLOAT : HEAD_STRING);
        return;
    }
    if (code >= special_code(0)) {
        const char *name = code == special_code(CODE_LEFT_OUT) ? "(frames left out)" : "??";
        trace_write_location(writer, code, &(TraceFrame){name, "<unknown>", 1, 1, 1, true}, 1,
                             NULL);
        return;
    }
    TraceFrame frames[TRACE_MAX_INLINED];
    size_t first = TRACE_MAX_INLINED;
    for (uint32_t site = code; site != 0 && first > 0; site = program_site(site)->caller)
        frames[--first] = frame_of(writer, program_site(site));
    uint32_t type = program_site(code)->type;
    trace_write_location(writer, code, frames + first, TRACE_MAX_INLINED - first,
                         type ? program_text(type) : NULL);
    trace_write_form(writer, code, program_site(code)->form);
}

void locations_define(TraceWriter *writer, uint32_t site) {
    if (!code_written[site])
        write_location(writer, site);
}

size_t locations_lasting_depth(const TraceStack *stack) {
    size_t depth = stack->depth;
    while (stack->codes[depth - 1] >= special_code(SPECIAL_CODES))
        depth--;
    return depth;
}

static uint32_t c_code_of(TraceWriter *writer, uintptr_t address) {
    const WordEntry *known = word_map_find(&c_codes, address);
    if (known)
        return (uint32_t)known->content;
    TraceFrame frame = c_frames_describe(address);
    uint32_t code = special_code(SPECIAL_CODES) + (uint32_t)c_codes.count;
    if (c_frames_is_allocator(frame.function))
        code = 0;
    else
        trace_write_location(writer, code, &frame, 1, NULL);
    word_map_set(&c_codes, address, code);
    return code;
}

// Adds those that lead to an allocator, and returns their number. If none is recognised, the
// profiler's own would follow, so nothing is added.
static __attribute__((noinline)) size_t add_c_frames(TraceWriter *writer, uint32_t *codes) {
    uintptr_t addresses[MAX_C_FRAMES];
    size_t count = c_frames_list(addresses);
    for (size_t i = 0; i < count; i++) {
        codes[i] = c_code_of(writer, addresses[i]);
        if (codes[i] == 0)
            return i;
    }
    return 0;
}

// Moves a fixed number at a time, which the compiler turns into vector instructions.
static void copy_reversed(uint32_t *restrict to, const uint32_t *restrict from, size_t count) {
    enum { STRIDE = 4 };
    for (; count >= STRIDE; count -= STRIDE, to += STRIDE)
        for (size_t i = 0; i < STRIDE; i++)
            to[i] = from[count - 1 - i];
    for (; count > 0; count--)
        *to++ = from[count - 1];
}

// Brings the running thread's `call_stack` up to date, and returns how many of its outermost sites
// have stayed the same. Defines the others, unless the stack will have to be shortened.
static inline size_t update_call_stack(TraceWriter *writer, Birthplace place) {
    static Sites fresh;
    TABLE_RESERVE(fresh, 2);
    fresh.count = 1;
    size_t depth = cria_engine->list_new_sites(&fresh);
    const uint32_t *innermost = fresh.items + birthplace_apply(place, fresh.items);
    uint32_t *next = fresh.items + fresh.count;
    if (UNLIKELY(depth == 0 && next == innermost))
        *next++ = special_code(CODE_NO_FRAME);

    Sites *stack = &this_mutator->thread->call_stack;
    size_t new_depth = depth + (size_t)(next - innermost);
    TABLE_RESERVE(*stack, new_depth + MAX_C_FRAMES + 1);
    uint32_t *codes = stack->items;
    for (size_t end = MIN(stack->count, new_depth); depth < end && codes[depth] == next[-1]; next--)
        depth++;
    stack->count = new_depth;
    if (UNLIKELY(new_depth > TRACE_MAX_DEPTH)) {
        copy_reversed(codes + depth, innermost, new_depth - depth);
        return depth;
    }
    const bool *is_written = code_written;
    for (size_t i = depth; i < new_depth; i++) {
        codes[i] = *--next;
        if (UNLIKELY(!is_written[*next]))
            write_location(writer, *next);
    }
    return depth;
}

static void define_codes(TraceWriter *writer, TraceStack stack) {
    for (size_t i = stack.common; i < stack.depth; i++)
        if (stack.codes[i] < special_code(SPECIAL_CODES))
            locations_define(writer, stack.codes[i]);
}

static TraceStack shorten(TraceStack whole) {
    static uint32_t codes[TRACE_MAX_DEPTH];
    uint32_t *inner = codes + OUTER_KEPT + 1;
    const uint32_t *new_inner = whole.codes + whole.depth - INNER_KEPT;
    size_t common = MIN(whole.common, (size_t)OUTER_KEPT);
    memcpy(codes + common, whole.codes + common, (OUTER_KEPT - common) * sizeof *codes);
    codes[OUTER_KEPT] = special_code(CODE_LEFT_OUT);
    if (common == OUTER_KEPT && previous.was_shortened)
        common += 1 + trace_common_depth(inner, new_inner, INNER_KEPT);
    memcpy(inner, new_inner, INNER_KEPT * sizeof *codes);
    return (TraceStack){codes, TRACE_MAX_DEPTH, common};
}

// For a stack that cannot simply be written as a change to the thread's last. Sites that it had
// before this trace began, or in its hidden middle, may be undefined.
static __attribute__((noinline)) TraceStack rebase(TraceWriter *writer, TraceStack stack,
                                                   bool follows_on) {
    bool is_too_deep = stack.depth > TRACE_MAX_DEPTH;
    stack.common = follows_on ? MIN(stack.common, (size_t)OUTER_KEPT) : 0;
    if (is_too_deep)
        stack = shorten(stack);
    previous.was_shortened = is_too_deep;
    define_codes(writer, stack);
    return stack;
}

// A call of C has the type of its result, which is not that of the floats and strings inside it.
// Those get their own from a last location that has no frames. Returns its code, or 0.
static uint32_t code_of_part(uint32_t call, unsigned tag) {
    TypeHead head = call < special_code(0) ? form_head(program_site(call)->form) : HEAD_UNKNOWN;
    if (tag == Double_tag && head != HEAD_FLOAT)
        return special_code(CODE_FLOAT);
    if (tag == String_tag && head != HEAD_STRING && head != HEAD_BYTES)
        return special_code(CODE_STRING);
    return 0;
}

TraceStack locations_of_stack(TraceWriter *writer, Birthplace place, unsigned tag) {
    const Thread *thread = this_mutator->thread;
    size_t common = update_call_stack(writer, place);
    TraceStack stack = {thread->call_stack.items, thread->call_stack.count, common};
    uint32_t part = place.site == 0 ? code_of_part(stack.codes[stack.depth - 1], tag) : 0;
    if (place.site == 0 && (cria_process.program->flags & PROGRAM_HAS_NATIVE_STUBS))
        stack.depth += add_c_frames(writer, thread->call_stack.items + stack.depth);
    if (part) {
        locations_define(writer, part);
        thread->call_stack.items[stack.depth++] = part;
    }

    bool follows_on = previous.thread == thread && previous.id + 1 == writer->next_id;
    previous.thread = thread;
    previous.id = writer->next_id;
    if (UNLIKELY(!follows_on || previous.was_shortened || stack.depth > TRACE_MAX_DEPTH))
        return rebase(writer, stack, follows_on);
    return stack;
}
