#include "runtime/core/process.h"
#include "runtime/gc/collector.h"
#include "runtime/stack/stack.h"
#include <caml/fail.h>

static value apply(value function, int count, const value *arguments) {
    return engine_call(cria_process.program->apply[count - 1], function, arguments, NULL);
}

void native_slow_path(void) {
    const CachedFrame *entry = stack_find_frame((uintptr_t)this_mutator->exit_stack[-1]);
    if (entry->block_words == 0) {
        if ((uintptr_t)this_mutator->exit_stack < this_mutator->thread->stack_limit)
            caml_raise_stack_overflow();
        collector_poll();
        return;
    }
    __builtin_prefetch(entry->blocks);
    this_mutator->young_pointer += entry->block_words;
    collector_allocate_group(entry->blocks, entry->frame->block_count, entry->block_words);
}

const Engine native_engine = {
    .create_stack = stack_create,
    .destroy_stack = stack_destroy,
    .host = stack_host,
    .apply = apply,
    .raise = engine_raise,
    .scan_stack = stack_scan,
    .list_sites = stack_list_sites,
    .list_new_sites = stack_list_new_sites,
    .limit_stack = stack_limit,
    .trim_stack = stack_trim,
};
