// A local function with no free variables has one closure, however often inlining copies its code.
// A copy may only be good at some types, so if two are used as values, both give way to the
// function as written, which then moves to the top level.
#include "compiler/opt/simplify.h"

// A `let rec` of the source, or one function alone.
typedef struct Group Group;
struct Group {
    const CoreBinding *bindings;
    uint32_t count;
    Env *env;     // of the top level, or of one application of a functor
    Group *other; // the same source, in another such application
    struct Prototype *members;
};

typedef struct Prototype {
    const Group *group;
    const KnownFunction *first_value; // the first copy to be used as one
    VEC(Core **) first_uses;
    Core *shared; // the top-level function, once there is one
} Prototype;

static const Group *group_of(Optimiser *opt, Env *env, const CoreBinding *bindings,
                             uint32_t count) {
    const CoreFunction *key = bindings->bound->function;
    Group *latest = map_get(&opt->prototypes, key);
    for (const Group *group = latest; group; group = group->other)
        if (group->env == env)
            return group;
    Group *group = ARENA_NEW(&opt->arena, Group);
    *group = (Group){arena_copy(&opt->arena, bindings, count * sizeof *bindings), count, env,
                     latest, ARENA_ARRAY(&opt->arena, Prototype, count)};
    for (uint32_t i = 0; i < count; i++)
        group->members[i].group = group;
    map_put(&opt->arena, &opt->prototypes, key, group);
    return group;
}

void prototypes_note(Optimiser *opt, const CoreBinding *source, const CoreBinding *copy,
                     uint32_t count) {
    // A member of a group with free variables must not pass for closed once it is alone.
    bool has_identity = false;
    for (uint32_t i = 0; i < count; i++)
        has_identity |= source[i].bound->function->has_identity;
    for (uint32_t i = 0; i < count; i++)
        copy[i].bound->function->has_identity = has_identity;
    if (has_identity || source->bound->function->prototype)
        return;
    const Group *group = group_of(opt, opt->frame->root->outer, source, count);
    for (uint32_t i = 0; i < count; i++)
        copy[i].bound->function->prototype = &group->members[i];
}

static void move_to_top_level(Optimiser *opt, const Group *group) {
    for (uint32_t i = 0; i < group->count; i++) {
        const CoreBinding *source = &group->bindings[i];
        CoreVar *var = core_new_var(opt->program, source->bound->function->name, REP_VALUE, NULL);
        function_declare(opt, var, source->bound->function, group->env);
        group->members[i].shared = opt_atom(opt, var);
        if (source->var)
            env_bind(opt, group->env, source->var, group->members[i].shared);
    }
}

void prototypes_share_value(Optimiser *opt, Core **slot) {
    const KnownFunction *known = opt_known_function(*slot);
    Prototype *prototype = known ? known->function->prototype : NULL;
    if (!prototype)
        return;
    if (!prototype->shared && (!prototype->first_value || prototype->first_value == known)) {
        prototype->first_value = known;
        VEC_PUSH(&opt->arena, &prototype->first_uses, slot);
        return;
    }
    if (!prototype->shared)
        move_to_top_level(opt, prototype->group);
    VEC_EACH (use, &prototype->first_uses)
        **use = prototype->shared;
    prototype->first_uses.count = 0;
    *slot = prototype->shared;
}
