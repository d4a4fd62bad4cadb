// When inlining pays. Sizes are in the units of summary.c, where a call is about 4.
#include "compiler/opt/simplify.h"

enum {
    TINY = 8,   // no larger than the call, so inlined even in cold code
    SMALL = 20, // inlined wherever the code may run more than once
    IN_LOOP = 30,
    PER_CONSTANT = 8,
    PER_FRESH_BLOCK = 25, // that the callee takes apart or makes, and so may never be allocated
    PER_FUNCTION = 100,   // known here, and called by the callee
    // A raise that leaves a function makes the processor mispredict the returns that follow.
    CAUGHT_HERE = 70,
    USED_ONCE = 600,
    LARGEST_UNROLLED = 80,
    MOST_UNROLLING_GROWTH = 240,
    // A function that has grown this large takes only tiny bodies, which keeps growth linear.
    GROWN = 3000,
    DEEPEST_NESTING = 12,
    LONGEST_CHAIN = 24,
};

static uint32_t argument_bonus(Optimiser *opt, const Summary *summary, const Core *argument,
                               uint32_t index) {
    uint64_t bit = index < SUMMARY_PARAMS ? (uint64_t)1 << index : 0;
    if (opt_known_function(argument))
        return summary->called_params & bit ? PER_FUNCTION : 0;
    if (!(summary->inspected_params & bit))
        return 0;
    if (core_is_constant(argument))
        return PER_CONSTANT;
    const Core *definition = opt_definition(argument);
    bool is_local = definition && opt_info(opt, argument->var)->block;
    return is_local && core_prim_effect(&definition->prim) == EFFECT_ALLOCATES ? PER_FRESH_BLOCK
                                                                               : 0;
}

static uint32_t allowance(Optimiser *opt, const Call *call, const Summary *summary, bool is_tail) {
    const Frame *frame = opt->frame;
    uint32_t bonus = 0;
    for (uint32_t i = 0; i < call->arguments.count; i++)
        bonus += argument_bonus(opt, summary, call->arguments.items[i], i);
    if (frame->root->size > GROWN || (frame->runs_once && frame->loop_depth == 0))
        return TINY;
    if (summary->raises && frame->block->try_depth > 0)
        bonus += CAUGHT_HERE;
    if (summary->returns_fresh_block && !is_tail)
        bonus += PER_FRESH_BLOCK;
    return SMALL + bonus + (frame->loop_depth > 0 && !summary->has_loop ? IN_LOOP + bonus : 0);
}

bool inlining_pays(Optimiser *opt, const Call *call, KnownFunction *callee, bool is_tail) {
    CoreInline wish = call->inlining ? call->inlining : callee->function->inlining;
    if (wish == INLINE_NEVER || callee->is_recursive || opt->frame->nesting >= DEEPEST_NESTING)
        return false;
    const Summary *summary = summary_of(opt, callee);
    if (summary->chain_length >= LONGEST_CHAIN || summary->size >= HUGE_SIZE)
        return false;
    // A backtrace ends with the handler's frame, which would then also show the callers.
    if (summary->has_try && wish != INLINE_ALWAYS)
        return false;
    if (callee->is_used_once && summary->size <= USED_ONCE)
        return true;
    if (wish == INLINE_ALWAYS && opt->frame->root->size < 10 * GROWN)
        return true;
    // What never returns is an error path, best kept out of the way.
    return summary->returns && summary->size <= allowance(opt, call, summary, is_tail);
}

bool unrolling_pays(Optimiser *opt, KnownFunction *known) {
    const CoreFunction *function = known->function;
    if (!known->is_recursive || function->is_unrolled || function->inlining == INLINE_NEVER ||
        (known->parent && known->parent->root->size > GROWN))
        return false;
    const Summary *summary = summary_of(opt, known);
    return summary->own_calls > 0 && !summary->has_try && summary->size <= LARGEST_UNROLLED &&
           summary->chain_length < LONGEST_CHAIN / 2 &&
           summary->size * summary->own_calls <= MOST_UNROLLING_GROWTH;
}
