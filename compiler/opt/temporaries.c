// A top-level variable that is no root, and that only initialisers use, is a temporary: the subject
// of a pattern, a functor's argument, a value that a signature hides. It is cleared after its last
// use, so that what it held can be collected.
#include "compiler/opt/opt.h"
#include "compiler/opt/optimiser.h"

typedef struct {
    CoreVar *var;
    uint32_t last_use; // the index of a binding
    bool must_last;
} Temporary;

typedef struct {
    Map temporaries; // by variable
    uint32_t binding;
    bool is_lasting; // the code in hand may run at any time
} Finder;

static void find_uses(void *context, Core **slot) {
    Finder *finder = context;
    Temporary *used =
        (*slot)->kind == CORE_VAR ? map_get(&finder->temporaries, (*slot)->var) : NULL;
    if (used) {
        used->last_use = finder->binding;
        used->must_last |= finder->is_lasting;
    }
    bool was_lasting = finder->is_lasting;
    finder->is_lasting |= (*slot)->kind == CORE_FUNCTION;
    core_visit_parts(*slot, find_uses, finder);
    finder->is_lasting = was_lasting;
}

static bool may_be_temporary(const CoreBinding *binding) {
    const CoreVar *var = binding->var;
    return var && !var->is_root && var->rep == REP_VALUE && !core_type_is_int(var->type) &&
           !core_is_atom(binding->bound) && binding->bound->kind != CORE_FUNCTION;
}

static CoreBinding clearing(CoreProgram *program, CoreVar *var) {
    Core *assign = core_new(program, CORE_ASSIGN, REP_VALUE);
    assign->assign.var = var;
    assign->assign.value = core_int(program, 0);
    return (CoreBinding){NULL, assign};
}

// `clearings` has what to run after each binding.
static void insert_clearings(CoreProgram *program, const CoreBindingVec *clearings) {
    CoreBindingVec top = {0};
    for (uint32_t i = 0; i < program->top.count; i++) {
        VEC_PUSH(program->arena, &top, program->top.items[i]);
        if (clearings[i].count > 0)
            VEC_PUSH(program->arena, &top,
                     (CoreBinding){NULL, core_let(program, clearings[i], core_int(program, 0))});
    }
    program->top = top;
}

void opt_clear_temporaries(CoreProgram *program) {
    Arena arena = {0};
    Finder finder = {0};
    uint32_t count = program->top.count;
    Temporary *temporaries = ARENA_ARRAY(&arena, Temporary, count);
    for (uint32_t i = 0; i < count; i++) {
        if (may_be_temporary(&program->top.items[i])) {
            temporaries[i] = (Temporary){program->top.items[i].var, i};
            map_put(&arena, &finder.temporaries, temporaries[i].var, &temporaries[i]);
        }
    }
    for (finder.binding = 0; finder.binding < count; finder.binding++) {
        Core **bound = &program->top.items[finder.binding].bound;
        finder.is_lasting = core_is_atom(*bound); // a second name shares the first one's place
        find_uses(&finder, bound);
    }
    CoreBindingVec *clearings = ARENA_ARRAY(&arena, CoreBindingVec, count);
    for (const Temporary *temporary = temporaries; temporary < temporaries + count; temporary++)
        if (temporary->var && !temporary->must_last)
            VEC_PUSH(program->arena, &clearings[temporary->last_use],
                     clearing(program, temporary->var));
    insert_clearings(program, clearings);
    arena_free(&arena);
}
