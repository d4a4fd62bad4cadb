#include "compiler/core/core.h"

void core_program_init(CoreProgram *program, Arena *arena, NameTable *names, unsigned word_bytes) {
    *program =
        (CoreProgram){.arena = arena, .nodes = arena, .names = names, .word_bytes = word_bytes};
    program->settled.lifespan = LIFESPAN_LONG;
    VEC_PUSH(arena, &program->shapes, (CoreShape){0});
}

CoreVar *core_new_var(CoreProgram *program, Name name, Rep rep, const CoreType *type) {
    CoreVar *var = ARENA_NEW(program->nodes, CoreVar);
    *var = (CoreVar){.id = program->var_count++, .rep = rep, .name = name, .type = type};
    return var;
}

CoreJoin *core_new_join(CoreProgram *program) {
    CoreJoin *join = ARENA_NEW(program->nodes, CoreJoin);
    join->id = program->join_count++;
    return join;
}

CoreData *core_new_data(CoreProgram *program, CoreDataKind kind) {
    CoreData *data = ARENA_NEW(program->arena, CoreData);
    data->kind = kind;
    data->id = program->data_count++;
    return data;
}

Core *core_new(CoreProgram *program, CoreKind kind, Rep rep) {
    bool is_constant = kind == CORE_INT || kind == CORE_FLOAT || kind == CORE_DATA;
    Core *expr = arena_alloc(is_constant ? program->arena : program->nodes, core_size(kind));
    expr->kind = kind;
    expr->rep = rep;
    return expr;
}

CoreVec core_vec(CoreProgram *program, Core *const *nodes, size_t count) {
    return (CoreVec){arena_copy(program->arena, nodes, count * sizeof(Core *)), count, count};
}

Core *core_var(CoreProgram *program, CoreVar *var) {
    Core *expr = core_new(program, CORE_VAR, var->rep);
    expr->var = var;
    expr->type = var->type;
    return expr;
}

Core *core_int(CoreProgram *program, int64_t integer) {
    return core_number(program, REP_VALUE, integer);
}

Core *core_number(CoreProgram *program, Rep rep, int64_t integer) {
    unsigned spare_bits = 64 - core_rep_bits(program, rep);
    Core *expr = core_new(program, CORE_INT, rep);
    expr->integer = (int64_t)((uint64_t)integer << spare_bits) >> spare_bits;
    expr->type = rep == REP_VALUE ? core_simple_type(CORE_TYPE_INT) : NULL;
    return expr;
}

Core *core_float(CoreProgram *program, double real) {
    Core *expr = core_new(program, CORE_FLOAT, REP_FLOAT);
    expr->real = real;
    return expr;
}

Core *core_data(CoreProgram *program, CoreData *data) {
    Core *expr = core_new(program, CORE_DATA, REP_VALUE);
    expr->data = data;
    if (data->kind == DATA_STRING)
        expr->type = core_simple_type(CORE_TYPE_STRING);
    else if (data->kind == DATA_BOX && data->fields.count > 0)
        expr->type = core_boxed_type(data->fields.items[0]->rep);
    return expr;
}

Core *core_string(CoreProgram *program, Name text) {
    CoreData *data = core_new_data(program, DATA_STRING);
    data->tag = TAG_STRING;
    data->text = text;
    return core_data(program, data);
}

Core *core_boxed_constant(CoreProgram *program, Core *raw_constant) {
    CoreData *data = core_new_data(program, DATA_BOX);
    data->tag = raw_constant->rep == REP_FLOAT ? TAG_FLOAT : TAG_CUSTOM;
    data->fields = CORE_VEC(program, raw_constant);
    return core_data(program, data);
}

Core *core_function(CoreProgram *program, CoreFunction *function) {
    Core *expr = core_new(program, CORE_FUNCTION, REP_VALUE);
    expr->function = function;
    expr->place = function->place;
    return expr;
}

Core *core_apply(CoreProgram *program, Core *callee, CoreVec arguments, const CorePlace *place) {
    Core *expr = core_new(program, CORE_APPLY, REP_VALUE);
    expr->apply.callee = callee;
    expr->apply.arguments = arguments;
    expr->place = place;
    return expr;
}

Core *core_let(CoreProgram *program, CoreBindingVec bindings, Core *body) {
    if (bindings.count == 0)
        return body;
    Core *expr = core_new(program, CORE_LET, body->rep);
    expr->type = body->type;
    expr->let.bindings = bindings;
    expr->let.body = body;
    return expr;
}

Core *core_let_one(CoreProgram *program, CoreVar *var, Core *bound, Core *body) {
    CoreBindingVec bindings;
    VEC_ALLOC(program->arena, &bindings, 1);
    bindings.items[0] = (CoreBinding){.var = var, .bound = bound};
    return core_let(program, bindings, body);
}

// What does not return has REP_VALUE or the rep of its context, so a raw alternative decides.
static Rep common_rep(const Core *a, const Core *b) {
    return a->rep != REP_VALUE ? a->rep : b->rep;
}

Core *core_if(CoreProgram *program, Core *test, Core *if_true, Core *if_false) {
    Core *expr = core_new(program, CORE_IF, common_rep(if_true, if_false));
    expr->branch.test = test;
    expr->branch.if_true = if_true;
    expr->branch.if_false = if_false;
    return expr;
}

Core *core_join(CoreProgram *program, CoreJoin *join, Core *body, bool is_loop) {
    Core *expr =
        core_new(program, CORE_JOIN, join->body ? common_rep(body, join->body) : body->rep);
    VEC_ALLOC(program->arena, &expr->join.joins, 1);
    expr->join.joins.items[0] = join;
    expr->join.body = body;
    expr->join.is_loop = is_loop;
    return expr;
}

Core *core_jump(CoreProgram *program, CoreJoin *target, CoreVec arguments) {
    Core *expr = core_new(program, CORE_JUMP, REP_VALUE);
    expr->jump.target = target;
    expr->jump.arguments = arguments;
    return expr;
}

static Rep cell_rep(CoreCell cell) {
    static const Rep reps[] = {[CELL_INT32] = REP_INT32,
                               [CELL_INT64] = REP_INT64,
                               [CELL_WORD] = REP_WORD,
                               [CELL_FLOAT32] = REP_FLOAT,
                               [CELL_FLOAT64] = REP_FLOAT};
    return reps[cell];
}

static Rep result_rep(const CorePrim *prim) {
    if (prim->op <= PRIM_SQRT || prim->op == PRIM_UNBOX)
        return prim->rep;
    if (prim->op == PRIM_REINTERPRET)
        return prim->rep == REP_FLOAT ? REP_INT64 : REP_FLOAT;
    if (prim->op == PRIM_FLOAT_FIELD || prim->op == PRIM_FLOAT_ARRAY_GET)
        return REP_FLOAT;
    if (prim->op == PRIM_OPAQUE)
        return prim->operands.items[0]->rep;
    return prim->op == PRIM_LOAD ? cell_rep(prim->cell) : REP_VALUE;
}

Core *core_prim(CoreProgram *program, CorePrim prim, const CorePlace *place) {
    Core *expr = core_new(program, CORE_PRIM, result_rep(&prim));
    expr->prim = prim;
    expr->place = place;
    if (prim.op == PRIM_BOX)
        expr->type = core_boxed_type(prim.rep);
    return expr;
}
