// The pipeline. Routines are compiled one at a time, each after those that it defines or names,
// so that only calls within a cycle go to code that is not yet known. What nothing names is left
// out.
#include "compiler/flow/native.h"

#include "common/abi/mutator.h"
#include "common/abi/program.h"
#include "compiler/flow/appliers.h"
#include "compiler/flow/build.h"
#include "compiler/flow/closures.h"
#include "compiler/flow/passes.h"
#include "compiler/flow/registers.h"

typedef struct {
    const NativeOptions *options;
    FlowProgram program;
    Assembly assembly;
} Compiler;

typedef struct {
    const char *name;
    void (*run)(FlowFunction *function);
    bool is_optional;
} Pass;

static const Pass passes[] = {
    {"build", flow_tidy, false},
    {"dead code", flow_remove_dead_code, false},
    {"expand", flow_expand, false},
    {"polls", flow_add_polls, false},
    {"hoist", flow_hoist_invariants, true},
    {"numbering", flow_number_values, true},
    {"dead code", flow_remove_dead_code, false},
    {"counters", flow_rotate_counters, true},
    {"choose", flow_convert_branches, true},
    {"combine", flow_combine_allocations, false},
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

// A call to unbounded code follows a stack check, but a tail call does not.
static void summarise(const FlowFunction *function) {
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
    routine->stack_bytes = deepest + (function->frame_words + 1) * function->word_bytes;
    routine->has_bounded_stack = is_bounded && routine->stack_bytes <= STACK_UNCHECKED_BYTES / 2;
    routine->never_returns = !returns;
    routine->is_compiled = true;
}

// Takes high Flow to assembly, and frees it.
static void finish_function(Compiler *compiler, FlowFunction *function) {
    const Target *target = compiler->options->target;
    for (size_t i = 0; i < COUNT_OF(passes); i++)
        run_pass(compiler, function, &passes[i]);
    run_pass(compiler, function, &(Pass){"select", target->select, false});
    registers_allocate(function, target);
    dump(compiler, function, "registers");
    summarise(function);
    emitter_emit_function(target, &compiler->assembly, function);
    arena_free(function->arena);
}

static void compile_routine(Compiler *compiler, Routine *routine);

static void compile_routines(Compiler *compiler, const RoutineVec *routines) {
    VEC_EACH (routine, routines)
        compile_routine(compiler, *routine);
}

static void compile_named(Compiler *compiler, const CoreVarVec *params, Core *body) {
    RoutineVec named = {0};
    closures_analyse(&compiler->program, params, body, &named);
    compile_routines(compiler, &named);
}

static void compile_routine(Compiler *compiler, Routine *routine) {
    if (routine->is_started)
        return;
    routine->is_started = true;
    if (routine->is_top_level)
        compile_named(compiler, &routine->source->params, routine->source->body);
    Arena arena = {0};
    RoutineVec inner = {0};
    FlowFunction *function = flow_new_function(&arena, &compiler->program, routine);
    build_routine(function, &inner);
    compile_routines(compiler, &inner);
    finish_function(compiler, function);
}

static Routine *compile_initialiser(Compiler *compiler, const CoreBinding *binding) {
    compile_named(compiler, &(CoreVarVec){0}, binding->bound);
    Arena arena = {0};
    RoutineVec inner = {0};
    Name path = binding->var ? binding->var->path : NULL;
    const char *name = path ? arena_printf(&arena, "%s.init", path->text) : "toplevel";
    Routine *routine = program_new_routine(&compiler->program, name);
    FlowFunction *function = flow_new_function(&arena, &compiler->program, routine);
    build_initialiser(function, binding, &inner);
    compile_routines(compiler, &inner);
    finish_function(compiler, function);
    return routine;
}

// Gives the routine that runs it all.
static Routine *compile_top_level(Compiler *compiler) {
    FlowProgram *program = &compiler->program;
    closures_declare_top_level(program);
    RoutineVec initialisers = {0};
    VEC_EACH (binding, &program->core->top)
        if (closures_needs_initialiser(binding))
            VEC_PUSH(&program->arena, &initialisers, compile_initialiser(compiler, binding));
    Arena arena = {0};
    Routine *start = program_new_routine(program, "cria.start");
    FlowFunction *function = flow_new_function(&arena, program, start);
    build_start(function, &initialisers);
    finish_function(compiler, function);
    return start;
}

// The list grows as blocks name others, and as the code of their closures does.
static void compile_statics(Compiler *compiler, Buffer *data) {
    buffer_add_text(data, "\t.data\n\t.p2align 3\n");
    for (uint32_t i = 0; i < compiler->program.statics.count; i++) {
        const Symbol *symbol = compiler->program.statics.items[i];
        statics_emit(&compiler->assembly, data, symbol);
        if (symbol->routine)
            compile_routine(compiler, symbol->routine);
    }
    VEC_EACH (symbol, &compiler->program.statics)
        if ((*symbol)->is_named_by_code && compiler->assembly.max_shards > 1)
            buffer_printf(data, "\t.globl %s\n", (*symbol)->name);
}

static void compile_applier(Compiler *compiler, uint32_t count) {
    FlowProgram *program = &compiler->program;
    RoutineVec partials = {0};
    Arena arena = {0};
    for (uint32_t arity = count + 1; count <= APPLY_STEP && arity <= program->largest_arity;
         arity++) {
        Routine *partial = program_new_routine(
            program, arena_printf(&arena, "cria.partial%u_of_%u", count, arity));
        VEC_PUSH(&program->arena, &partials, partial);
        FlowFunction *function = flow_new_function(&arena, &compiler->program, partial);
        appliers_build_partial(function, count, arity - count);
        finish_function(compiler, function);
    }
    FlowFunction *function =
        flow_new_function(&arena, &compiler->program, program->appliers.items[count]);
    appliers_build(function, count, &partials);
    finish_function(compiler, function);
}

// Each needs only those for fewer arguments.
static void compile_appliers(Compiler *compiler) {
    FlowProgram *program = &compiler->program;
    for (uint32_t count = 1; count <= PROGRAM_APPLY_COUNT; count++)
        program_applier(program, count);
    for (uint32_t count = program->appliers.count; count-- > 1;)
        if (program->appliers.items[count])
            compile_applier(compiler, count);
}

NativeOutput native_compile(CoreProgram *program, const NativeOptions *options) {
    Compiler compiler = {.options = options};
    program_init(&compiler.program, program);
    assembly_init(&compiler.assembly, &compiler.program, options);
    const Routine *start = compile_top_level(&compiler);
    Buffer data = {0};
    compile_statics(&compiler, &data);
    compile_appliers(&compiler); // now that all closures, and so all arities, are known
    emitter_emit_support(options->target, &compiler.assembly);
    tables_emit(&compiler.assembly, &data, start);
    NativeOutput output = {0};
    assembly_finish(&compiler.assembly, &data, &output);
    VEC_EACH (external, &compiler.program.externals)
        VEC_PUSH(program->arena, &output.externals, *external);
    arena_free(&compiler.program.arena);
    return output;
}
