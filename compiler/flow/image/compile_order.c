#include "compiler/flow/image/compile_order.h"

#include "common/abi/program.h"
#include "compiler/flow/appliers.h"
#include "compiler/flow/closures.h"
#include "compiler/flow/from_core.h"

typedef struct {
    FlowProgram *program;
    FunctionFinisher *finish;
    void *context;
} Schedule;

static void finish_function(const Schedule *schedule, FlowFunction *function) {
    schedule->finish(schedule->context, function);
}

static void compile_routine(Schedule *schedule, Routine *routine);

static void compile_routines(Schedule *schedule, const RoutineVec *routines) {
    VEC_EACH (routine, routines)
        compile_routine(schedule, *routine);
}

static void compile_named(Schedule *schedule, const CoreVarVec *params, Core *body) {
    RoutineVec named = {0};
    closures_analyse(schedule->program, params, body, &named);
    compile_routines(schedule, &named);
}

static void compile_routine(Schedule *schedule, Routine *routine) {
    if (routine->is_started)
        return;
    routine->is_started = true;
    if (routine->is_top_level)
        compile_named(schedule, &routine->source->params, routine->source->body);
    RoutineVec inner = {0};
    FlowFunction *function = flow_new_function(schedule->program, routine);
    build_routine(function, &inner);
    compile_routines(schedule, &inner);
    finish_function(schedule, function);
}

static Routine *compile_initialiser(Schedule *schedule, const CoreBinding *binding) {
    compile_named(schedule, &(CoreVarVec){0}, binding->bound);
    RoutineVec inner = {0};
    Name path = binding->var ? binding->var->path : NULL;
    const char *name =
        path ? arena_printf(&schedule->program->arena, "%s.init", path->text) : "toplevel";
    Routine *routine = program_new_routine(schedule->program, name);
    FlowFunction *function = flow_new_function(schedule->program, routine);
    build_initialiser(function, binding, &inner);
    compile_routines(schedule, &inner);
    finish_function(schedule, function);
    return routine;
}

// Gives the routine that runs it all.
static Routine *compile_top_level(Schedule *schedule) {
    FlowProgram *program = schedule->program;
    closures_declare_top_level(program);
    RoutineVec initialisers = {0};
    VEC_EACH (binding, &program->core->top)
        if (closures_needs_initialiser(binding))
            VEC_PUSH(&program->arena, &initialisers, compile_initialiser(schedule, binding));
    Routine *start = program_new_routine(program, "cria.start");
    FlowFunction *function = flow_new_function(program, start);
    build_start(function, &initialisers);
    finish_function(schedule, function);
    return start;
}

// The list grows as blocks name others, and as the code of their closures does.
static void compile_statics(Schedule *schedule, Image *data) {
    for (uint32_t i = 0; i < schedule->program->statics.count; i++) {
        const Symbol *symbol = schedule->program->statics.items[i];
        statics_add(data, symbol);
        if (symbol->routine)
            compile_routine(schedule, symbol->routine);
    }
}

static void compile_applier(Schedule *schedule, uint32_t count) {
    FlowProgram *program = schedule->program;
    RoutineVec partials = {0};
    for (uint32_t arity = count + 1; count <= APPLY_STEP && arity <= program->largest_arity;
         arity++) {
        Routine *partial = program_new_routine(
            program, arena_printf(&program->arena, "cria.partial%u_of_%u", count, arity));
        VEC_PUSH(&program->arena, &partials, partial);
        FlowFunction *function = flow_new_function(schedule->program, partial);
        appliers_build_partial(function, count, arity - count);
        finish_function(schedule, function);
    }
    FlowFunction *function = flow_new_function(schedule->program, program->appliers.items[count]);
    appliers_build(function, count, &partials);
    finish_function(schedule, function);
}

// Each needs only those for fewer arguments.
static void compile_appliers(Schedule *schedule) {
    FlowProgram *program = schedule->program;
    for (uint32_t count = 1; count <= PROGRAM_APPLY_COUNT; count++)
        program_applier(program, count);
    for (uint32_t count = program->appliers.count; count-- > 1;)
        if (program->appliers.items[count])
            compile_applier(schedule, count);
}

const Routine *compile_in_order(Image *data, FunctionFinisher *finish, void *context) {
    Schedule schedule = {data->program, finish, context};
    const Routine *start = compile_top_level(&schedule);
    compile_statics(&schedule, data);
    compile_appliers(&schedule); // now that all closures, and so all arities, are known
    return start;
}
