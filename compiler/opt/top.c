// The top level. Module expressions are evaluated here, at compile time: the members of a functor's
// body become top-level bindings at each application. Functions are only declared, so those that
// the program never reaches are never simplified.
#include "common/abi/program.h"
#include "compiler/opt/simplify.h"

// Past these, a functor is applied when the program runs. The second counts the applications that
// one in the source leads to, which may double with each level.
enum { DEEPEST_FUNCTOR_NESTING = 64, MOST_INNER_APPLICATIONS = 1000 };

// Whose value is being made, which is what a retainer path will call it.
typedef struct {
    Name name, path;
    bool is_root;
    bool is_users; // it is inside an application of a functor that the user wrote
    uint32_t functor_depth;
    Name type_name;
} Owner;

static void add_bindings(Optimiser *opt, Env *env, const CoreBindingVec *bindings, Owner module);

static CoreVar *new_global(Optimiser *opt, Owner owner, const CoreType *type) {
    CoreVar *var = core_new_var(opt->program, owner.name, REP_VALUE, type);
    var->path = owner.path;
    var->type_name = owner.type_name;
    var->is_root = owner.is_root;
    return var;
}

static Core *add_initialiser(Optimiser *opt, Owner owner, Core *expr, const CoreType *type) {
    CoreVar *var = new_global(opt, owner, type);
    VEC_PUSH(&opt->arena, &opt->initialisers, (CoreBinding){var, expr});
    return opt_atom(opt, var);
}

static bool holds_its_parts(const Core *expr) {
    return expr->kind == CORE_FUNCTION ||
           (expr->kind == CORE_PRIM && expr->prim.op == PRIM_MAKE_BLOCK && !expr->prim.is_mutable);
}

typedef struct {
    Arena *arena;
    Map vars;
} Held;

static void note_held(void *context, Core **slot) {
    Held *held = context;
    if ((*slot)->kind == CORE_VAR)
        map_put(held->arena, &held->vars, (*slot)->var, *slot);
    core_visit_parts(*slot, note_held, held);
}

// Whether it is a function, or an immutable block of what the same initialiser makes and constants.
static bool is_stateless(const Core *expr) {
    if (expr->kind != CORE_PRIM || !holds_its_parts(expr))
        return expr->kind == CORE_FUNCTION;
    VEC_EACH (part, &expr->prim.operands)
        if ((*part)->kind == CORE_VAR && !opt_is_local(*part) && !opt_known_function(*part))
            return false;
    return true;
}

// Whether a straight initialiser makes a function that is better at the top level, as in
// `let f = let table = ... in fun x -> ...`. Its variables then live for good, so the result must
// hold them anyway. But a closure that may be marshalled has to capture its state.
static bool is_worth_hoisting(Optimiser *opt, Core *let) {
    Held held = {&opt->arena};
    note_held(&held, &let->let.body);
    bool has_function = false;
    for (uint32_t i = let->let.bindings.count; i-- > 0;) {
        CoreBinding *binding = &let->let.bindings.items[i];
        const CoreVar *var = binding->var;
        bool is_held = map_get(&held.vars, var);
        if (var &&
            (var->is_mutable || var->rep != REP_VALUE || !(is_held || core_type_is_int(var->type))))
            return false;
        if (opt->program->marshals_closures && !is_stateless(binding->bound))
            return false;
        has_function |= binding->bound->kind == CORE_FUNCTION;
        if (is_held && holds_its_parts(binding->bound))
            note_held(&held, &binding->bound);
    }
    return has_function;
}

static Core *hoist(Optimiser *opt, Core *let, Owner owner) {
    CoreVar *result = let->let.body->var;
    owner.is_root |= owner.is_users;
    VEC_EACH (binding, &let->let.bindings)
        if (binding->var && binding->var->name && binding->var != result)
            binding->var->role = ROLE_MEMBER;
    Env *env = env_new(opt, NULL);
    add_bindings(opt, env, &let->let.bindings, owner);
    return env_find(opt, env, result);
}

// The static data that stands for an initialiser that only makes constant blocks, or NULL.
static Core *as_static_data(Optimiser *opt, const Core *let) {
    Env *env = env_new(opt, NULL);
    VEC_EACH (binding, &let->let.bindings) {
        if (!opt_is_prim(binding->bound, PRIM_MAKE_BLOCK) &&
            !opt_is_prim(binding->bound, PRIM_MAKE_FLOATS))
            return NULL;
        CorePrim block = binding->bound->prim;
        block.operands = core_vec(opt->program, block.operands.items, block.operands.count);
        VEC_EACH (part, &block.operands)
            *part = (*part)->kind == CORE_VAR ? env_find(opt, env, (*part)->var) : *part;
        Core *data = fold_static_block(opt, &block);
        if (!data)
            return NULL;
        env_bind(opt, env, binding->var, data);
    }
    return env_find(opt, env, let->let.body->var);
}

// Gives a constant or a top-level variable for the result of an optimised initialiser.
static Core *add_optimised(Optimiser *opt, Core *body, Owner owner, const CoreType *type) {
    if (core_is_atom(body))
        return body;
    Core *result = body->kind == CORE_LET ? body->let.body : body;
    if (!core_is_atom(result))
        return add_initialiser(opt, owner, body, type);
    if (result->kind != CORE_VAR || !opt_info(opt, result->var)->block) {
        VEC_PUSH(&opt->arena, &opt->initialisers, (CoreBinding){NULL, body});
        return result;
    }
    Core *data = as_static_data(opt, body);
    if (data)
        return data;
    if (is_worth_hoisting(opt, body))
        return hoist(opt, body, owner);
    Core *atom = add_initialiser(opt, owner, body, type ? type : result->type);
    const Core *made = opt_definition(result);
    opt_info(opt, atom->var)->is_slot = made && opt_makes_slot(made);
    Core *only = body->let.bindings.count == 1 ? body->let.bindings.items[0].bound : NULL;
    if (only && only->kind == CORE_PRIM && only->prim.op == PRIM_MAKE_BLOCK)
        opt_info(opt, atom->var)->definition = only;
    return atom;
}

static Core *add_value(Optimiser *opt, Env *env, Core *expr, Owner owner) {
    if (expr->kind == CORE_VAR)
        return env_find(opt, env, expr->var);
    if (expr->kind != CORE_FUNCTION)
        return add_optimised(opt, function_optimise_initialiser(opt, env, expr), owner, expr->type);
    return opt_atom(opt,
                    function_declare(opt, new_global(opt, owner, NULL), expr->function, env)->var);
}

static Core *add_module(Optimiser *opt, Env *env, Core *expr, Owner owner);

static CoreVec add_modules(Optimiser *opt, Env *env, const CoreVec *parts, Owner owner) {
    CoreVec atoms;
    VEC_ALLOC(&opt->arena, &atoms, parts->count);
    for (uint32_t i = parts->count; i-- > 0;)
        atoms.items[i] = add_module(opt, env, parts->items[i], owner);
    return atoms;
}

static bool is_static(const Core *atom) {
    return core_is_constant(atom) || opt_known_function(atom);
}

// The block of a module is seldom made, so its members are roots in its place.
static void make_root(Optimiser *opt, const Core *atom) {
    if (atom->kind != CORE_VAR)
        return;
    VarInfo *info = opt_info(opt, atom->var);
    if (!info->has_members) {
        atom->var->is_root = true;
    } else if (!info->has_rooted_members) {
        info->has_rooted_members = true;
        VEC_EACH (member, &info->definition->prim.operands)
            make_root(opt, *member);
    }
}

typedef struct {
    Optimiser *opt;
    const Env *env;
    uint32_t depth; // of functions
} Captures;

// What the functions of a module use lives as long as they do, even if they all get inlined.
static void root_captures(void *context, Core **slot) {
    Captures *captures = context;
    const Core *expr = *slot;
    if (expr->kind == CORE_VAR && captures->depth > 0 && !expr->var->path) {
        const Core *atom = env_lookup(captures->env, expr->var);
        if (atom)
            make_root(captures->opt, atom);
    }
    bool is_function = expr->kind == CORE_FUNCTION && !expr->function->is_functor;
    captures->depth += is_function;
    core_visit_parts(*slot, root_captures, captures);
    captures->depth -= is_function;
}

// Gives NULL if the functor must run instead, because its closures have state to capture and may be
// marshalled.
static Core *instantiate(Optimiser *opt, const KnownFunction *functor, const Core *call,
                         Owner owner) {
    bool captures_state = opt->program->marshals_closures;
    uint32_t before = opt->initialisers.count;
    Env *inner = env_new(opt, functor->written_env);
    for (uint32_t i = 0; i < call->apply.arguments.count; i++) {
        if (captures_state && !is_static(call->apply.arguments.items[i]))
            return NULL;
        env_bind(opt, inner, functor->written->params.items[i], call->apply.arguments.items[i]);
    }
    owner.functor_depth++;
    owner.is_root = false; // that is for the members that a signature leaves
    owner.is_users |= call->place && !call->place->in_library;
    Core *body = core_function_body(functor->written);
    Core *module = add_module(opt, inner, body, owner);
    if (captures_state && opt->initialisers.count != before) {
        opt->initialisers.count = before;
        return NULL;
    }
    if (owner.is_users)
        root_captures(&(Captures){opt, inner}, &body);
    return module;
}

static Core *apply_functor(Optimiser *opt, Env *env, const Core *expr, Owner owner) {
    Core *call = arena_copy(&opt->arena, expr, sizeof *expr);
    CoreVec arguments = call->apply.arguments =
        add_modules(opt, env, &expr->apply.arguments, owner);
    call->apply.callee = add_module(opt, env, expr->apply.callee, owner);
    call->apply.types = ARENA_ARRAY(opt->program->arena, const CoreType *, arguments.count);
    const KnownFunction *functor = opt_known_function(call->apply.callee);
    opt->inner_applications = owner.functor_depth == 0 ? 0 : opt->inner_applications + 1;
    bool is_plain = opt->inner_applications < MOST_INNER_APPLICATIONS && functor &&
                    functor->written->is_functor &&
                    functor->written->params.count == arguments.count &&
                    owner.functor_depth < DEEPEST_FUNCTOR_NESTING;
    Core *module = is_plain ? instantiate(opt, functor, call, owner) : NULL;
    return module ? module : add_value(opt, env, call, owner);
}

// The `let` of an unpacked expression is no structure: its variables must not outlive it.
static bool is_structure(const Core *expr) {
    if (expr->kind != CORE_LET)
        return false;
    VEC_EACH (binding, &expr->let.bindings)
        if (binding->var && binding->var->role != ROLE_LOCAL)
            return true;
    return expr->let.bindings.count == 0;
}

// `expr` makes the block of a module, or reads a field of one.
static Core *add_module_prim(Optimiser *opt, Env *env, const Core *expr, Owner owner) {
    Core *copy = arena_copy(&opt->arena, expr, sizeof *expr);
    copy->prim.operands = add_modules(opt, env, &expr->prim.operands, owner);
    owner.is_root = false; // its members are
    if (expr->prim.op == PRIM_FIELD)
        return add_value(opt, env, copy, owner);
    owner.type_name = name_of(opt->program->names, STRUCTURE_TYPE);
    Core *module = add_value(opt, env, copy, owner);
    if (opt_definition(module))
        opt_info(opt, module->var)->has_members = true;
    return module;
}

static Core *add_module(Optimiser *opt, Env *env, Core *expr, Owner owner) {
    if (is_structure(expr)) {
        add_bindings(opt, env, &expr->let.bindings, owner);
        return add_module(opt, env, expr->let.body, owner);
    }
    if (expr->kind == CORE_APPLY && expr->rep == REP_VALUE)
        return apply_functor(opt, env, expr, owner);
    if (opt_is_prim(expr, PRIM_MAKE_BLOCK) || opt_is_prim(expr, PRIM_FIELD))
        return add_module_prim(opt, env, expr, owner);
    return add_value(opt, env, expr, owner);
}

static Owner owner_of(Optimiser *opt, const CoreVar *var, Owner module) {
    if (!var || (var->role == ROLE_LOCAL && !var->path))
        return module;
    Owner owner = module;
    owner.name = var->name;
    owner.path = var->path;
    owner.type_name = var->type_name;
    owner.is_root |= var->is_root;
    if (!owner.path && module.path && var->name && !name_is(var->name, "_"))
        owner.path = name_printf(opt->program->names, "%s.%s", module.path->text, var->name->text);
    owner.path = owner.path ? owner.path : module.path;
    return owner;
}

static void add_binding(Optimiser *opt, Env *env, const CoreBinding *binding, Owner module) {
    const CoreVar *var = binding->var;
    if (!var && binding->bound->kind == CORE_FUNCTION)
        return; // its body may be unread
    if (!var) {
        Core *body = function_optimise_initialiser(opt, env, binding->bound);
        VEC_PUSH(&opt->arena, &opt->initialisers, (CoreBinding){NULL, body});
        return;
    }
    Owner owner = owner_of(opt, var, module);
    Core *atom =
        (var->role == ROLE_MODULE ? add_module : add_value)(opt, env, binding->bound, owner);
    if (owner.is_root)
        make_root(opt, atom);
    env_bind(opt, env, var, atom);
}

// A function may mention a later one, since none is simplified until all of its group are declared.
static void add_bindings(Optimiser *opt, Env *env, const CoreBindingVec *bindings, Owner module) {
    VEC_EACH (binding, bindings)
        add_binding(opt, env, binding, module);
}

void top_simplify(Optimiser *opt) {
    add_bindings(opt, env_new(opt, NULL), &opt->program->top, (Owner){0});
}
