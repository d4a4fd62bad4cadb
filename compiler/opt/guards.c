// OCaml's generic comparison and hash cope with any value, and programs rely on that when they
// keep a placeholder from Obj.magic. So code that takes their place first tests that each operand
// looks like its type, and otherwise makes the generic call.
#include "compiler/opt/simplify.h"

typedef struct {
    Optimiser *opt;
    CoreJoin *failed;
} Guard;

static Core *unless(const Guard *guard, Core *is_wrong, Core *rest) {
    CoreProgram *program = guard->opt->program;
    return core_if(program, is_wrong, core_jump(program, guard->failed, (CoreVec){0}), rest);
}

// Whether `inspection` of the value gives another number than expected.
static Core *differs(Optimiser *opt, CoreOp inspection, Core *value, int64_t expected) {
    static const CoreType no_floats = {.kind = CORE_TYPE_DATA};
    CorePrim inspect = {.op = inspection, .subject = &no_floats, .guard = GUARD_PASSED};
    Core *found = opt_unary(opt, inspect, value, NULL);
    CorePrim test = {.op = PRIM_TEST,
                     .condition = COND_NE,
                     .operands = CORE_VEC(opt->program, found, core_int(opt->program, expected))};
    return core_prim(opt->program, test, NULL);
}

static unsigned tag_of(const CoreType *type) {
    switch (type->kind) {
    case CORE_TYPE_FLOAT:
        return TAG_FLOAT;
    case CORE_TYPE_STRING:
        return TAG_STRING;
    case CORE_TYPE_TUPLE:
        return 0;
    default:
        return TAG_CUSTOM;
    }
}

static Core *require_integer_parts(const Guard *guard, Core *tuple, uint32_t count, Core *rest) {
    Optimiser *opt = guard->opt;
    for (uint32_t i = count; i-- > 0;) {
        Core *part = opt_unary(opt, (CorePrim){.op = PRIM_FIELD, .index = i}, tuple, NULL);
        rest = unless(guard, differs(opt, PRIM_IS_INT, part, 1), rest);
    }
    return rest;
}

static Core *require_type(const Guard *guard, Core *atom, const CoreType *type, Core *rest) {
    Optimiser *opt = guard->opt;
    if (type->kind == CORE_TYPE_INT)
        return unless(guard, differs(opt, PRIM_IS_INT, atom, 1), rest);
    if (type->kind == CORE_TYPE_TUPLE)
        rest = unless(guard, differs(opt, PRIM_ARRAY_LENGTH, atom, type->count), rest);
    rest = unless(guard, differs(opt, PRIM_TAG, atom, tag_of(type)), rest);
    return unless(guard, differs(opt, PRIM_IS_INT, atom, 0), rest);
}

static Core *copy_with(Optimiser *opt, const Core *expr, CoreGuard verdict) {
    Core *copy = arena_copy(opt->scratch, expr, sizeof *expr);
    copy->prim.guard = verdict;
    return copy;
}

static Core *finish(const Guard *guard, const Core *expr, Core *tested) {
    Optimiser *opt = guard->opt;
    guard->failed->body = copy_with(opt, expr, GUARD_FAILED);
    Core *whole = core_join(opt->program, guard->failed, tested, false);
    whole->type = core_simple_type(CORE_TYPE_INT);
    return simplify_value(opt, env_new(opt, NULL), whole);
}

bool guard_needs_both(const CorePrim *comparison) {
    return comparison->op == PRIM_POLY_COMPARE || comparison->condition > COND_NE;
}

Core *guard_comparison(Optimiser *opt, const Core *expr, const CoreType *type) {
    Guard guard = {opt, core_new_join(opt->program)};
    Core *code = copy_with(opt, expr, GUARD_PASSED);
    if (type->kind != CORE_TYPE_INT || guard_needs_both(&expr->prim))
        code = require_type(&guard, expr->prim.operands.items[0], type, code);
    code = require_type(&guard, expr->prim.operands.items[1], type, code);
    return finish(&guard, expr, code);
}

Core *guard_hash(Optimiser *opt, const Core *expr, Core *subject) {
    Guard guard = {opt, core_new_join(opt->program)};
    Core *code = copy_with(opt, expr, GUARD_PASSED);
    code = require_integer_parts(&guard, subject, subject->type->count, code);
    return finish(&guard, expr, require_type(&guard, subject, subject->type, code));
}

Core *guard_tuple(Optimiser *opt, Core *atom, uint32_t count) {
    CoreProgram *program = opt->program;
    Guard guard = {opt, core_new_join(program)};
    CoreData *zeros = core_new_data(program, DATA_BLOCK);
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(program->arena, &zeros->fields, core_int(program, 0));
    guard.failed->body = core_data(program, zeros);
    CoreType tuple = {.kind = CORE_TYPE_TUPLE, .count = count};
    return core_join(program, guard.failed, require_type(&guard, atom, &tuple, atom), false);
}
