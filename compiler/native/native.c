// The native pipeline: what each function goes through, from high Flow to assembly.
//
// Emission is nearly half of the work, and runs on a thread of its own. It takes the functions in
// order, changes only the Assembly, and reads of the program only what no longer changes. So the
// output is the same however the threads interleave.
#include "compiler/native/native.h"

#include "common/abi/mutator.h"
#include "common/base/stage.h"
#include "compiler/flow/image/compile_order.h"
#include "compiler/flow/parking.h"
#include "compiler/native/emitter.h"
#include "compiler/native/passes/passes.h"
#include "compiler/native/regalloc/registers.h"

typedef struct {
    const NativeOptions *options;
    FlowProgram program;
    Assembly assembly;
    Stage emission;
} Compiler;

typedef struct {
    const char *name;
    void (*run)(FlowFunction *function);
    bool is_optional;
} Pass;

static const Pass passes[] = {
    {"build", flow_tidy, false},
    {"dead code", flow_remove_dead_code, false},
    {"cold calls", flow_find_cold_calls, true},
    {"expand", flow_expand, false},
    {"dead code", flow_remove_dead_code, true},
    {"thread", flow_thread_jumps, true},
    {"polls", flow_add_polls, false},
    {"hoist", flow_hoist_invariants, true},
    {"numbering", flow_number_values, true},
    {"dead code", flow_remove_dead_code, false},
    {"fast loops", flow_add_fast_loops, true},
    {"counters", flow_rotate_counters, true},
    {"choose", flow_convert_branches, true},
    {"peephole", flow_peephole, true},
    {"touches", flow_merge_touches, true},
    {"combine", flow_combine_allocations, false},
    {"parking", flow_park_values, false},
};

static void dump(const Compiler *compiler, const FlowFunction *function, const char *pass) {
    if (!compiler->options->dump)
        return;
    Buffer text = {0};
    flow_print(&text, function);
    fprintf(compiler->options->dump, "; after %s\n%s\n", pass, buffer_text(&text));
    buffer_free(&text);
}

static void run_pass(const Compiler *compiler, FlowFunction *function, const Pass *pass) {
    if (pass->is_optional && !compiler->options->optimise)
        return;
    pass->run(function);
    dump(compiler, function, pass->name);
    if (compiler->options->verify)
        flow_verify(function, pass->name);
}

// A function that may outgrow the unchecked room makes its own, and then asks none of its callers.
static uint32_t fit_in_unchecked_room(FlowFunction *function, uint32_t stack_bytes) {
    if (stack_bytes <= STACK_UNCHECKED_BYTES)
        return stack_bytes;
    Inst *ensure = flow_new_inst(function, FLOW_ENSURE_STACK, KIND_NONE, NULL, 0);
    ensure->number = stack_bytes - STACK_UNCHECKED_BYTES;
    flow_insert_before(function->entry->first, ensure);
    return function->word_bytes;
}

// A call to unbounded code follows a stack check, but a tail call does not.
static void summarise(FlowFunction *function) {
    uint32_t deepest = 0;
    bool is_bounded = true;
    bool returns = false;
    EACH_BLOCK (block, function) {
        EACH_INST (inst, block) {
            const Routine *callee =
                inst->op == FLOW_CALL || inst->op == FLOW_TAIL_CALL ? inst->routine : NULL;
            bool calls_bounded = callee && callee->has_bounded_stack;
            deepest = MAX(deepest, calls_bounded ? callee->stack_bytes : 0);
            is_bounded &= calls_bounded || !flow_is_tail_call(inst);
            returns |= inst->op == FLOW_RETURN ||
                       (flow_is_tail_call(inst) && !(callee && callee->never_returns));
        }
    }
    Routine *routine = function->routine;
    routine->stack_bytes = fit_in_unchecked_room(function, deepest + (function->frame_words + 1) *
                                                                         function->word_bytes);
    routine->has_bounded_stack = is_bounded;
    routine->never_returns = !returns;
    routine->is_compiled = true;
}

static void finish_function(void *context, FlowFunction *function) {
    Compiler *compiler = context;
    const Target *target = compiler->options->target;
    function->has_vectors = target->has_vectors;
    for (size_t i = 0; i < COUNT_OF(passes); i++)
        run_pass(compiler, function, &passes[i]);
    run_pass(compiler, function, &(Pass){"select", target->select, false});
    registers_allocate(function, target);
    dump(compiler, function, "registers");
    summarise(function);
    stage_give(&compiler->emission, function, function->arena->total);
}

static void emit_function(void *context, void *item) {
    Compiler *compiler = context;
    FlowFunction *function = item;
    arena_prefetch(function->arena);
    emitter_emit_function(compiler->options->target, &compiler->assembly, function);
    flow_free_function(function);
}

NativeOutput native_compile(CoreProgram *program, const NativeOptions *options) {
    Compiler compiler = {.options = options};
    program_init(&compiler.program, program);
    compiler.program.needs_fences =
        compiler.program.runs_in_parallel && options->target->is_weakly_ordered;
    assembly_init(&compiler.assembly, &compiler.program, options);
    Image data = {.program = &compiler.program};
    stage_init(&compiler.emission, emit_function, &compiler, options->thread_stack_bytes);
    const Routine *start = compile_in_order(&data, finish_function, &compiler);
    stage_finish(&compiler.emission);
    emitter_emit_support(options->target, &compiler.assembly);
    NativeOutput output = {0};
    assembly_finish(&compiler.assembly, &data, start, &output);
    VEC_EACH (external, &compiler.program.externals)
        VEC_PUSH(program->arena, &output.externals, *external);
    arena_free(&compiler.program.arena);
    arena_free(&program->settled);
    return output;
}
