// Replaces the primitives that work on any type, once the type is known.
#include "compiler/opt/simplify.h"

static bool is_hash(const CorePrim *prim) {
    return prim->op == PRIM_C_CALL && prim->operands.count == 4 &&
           name_is(prim->external->name, "caml_hash");
}

const CoreType *polymorphic_subject(const CorePrim *prim) {
    if (prim->guard == GUARD_FAILED)
        return NULL;
    switch (prim->op) {
    case PRIM_POLY_TEST:
    case PRIM_POLY_COMPARE:
    case PRIM_ARRAY_GET:
    case PRIM_ARRAY_SET:
    case PRIM_MAKE_ARRAY:
        return prim->subject;
    default:
        return is_hash(prim) ? prim->operands.items[3]->type : NULL;
    }
}

static Core *call_string_function(Optimiser *opt, const char *name, const Core *expr) {
    CoreExternal *external = ARENA_NEW(opt->program->arena, CoreExternal);
    external->name = name_of(opt->program->names, name);
    external->no_alloc = external->is_pure = true;
    CorePrim prim = {.op = PRIM_C_CALL, .external = external, .operands = expr->prim.operands};
    Core *call = core_prim(opt->program, prim, expr->place);
    call->type = core_simple_type(CORE_TYPE_INT);
    return fold_prim(opt, call);
}

static Core *compare_strings(Optimiser *opt, const Core *expr) {
    CorePrim test = {.op = PRIM_TEST, .condition = expr->prim.condition};
    if (expr->prim.op == PRIM_POLY_COMPARE)
        return call_string_function(opt, "caml_string_compare", expr);
    bool is_equality = test.condition <= COND_NE;
    Core *result =
        call_string_function(opt, is_equality ? "caml_string_equal" : "caml_string_compare", expr);
    if (is_equality)
        test.condition = test.condition == COND_EQ ? COND_NE : COND_EQ;
    return fold_binary(opt, test, result, core_int(opt->program, 0));
}

static bool is_simple(const CoreType *type) {
    return type && type->kind <= CORE_TYPE_STRING;
}

// The static type, or else one that both operands are known to have.
static const CoreType *compared_type(const CorePrim *prim) {
    const CoreType *left = prim->operands.items[0]->type, *right = prim->operands.items[1]->type;
    if (is_simple(prim->subject))
        return prim->subject;
    return is_simple(left) && is_simple(right) && left->kind == right->kind ? left : NULL;
}

// An integer equals nothing but itself, and a lazy value that has been forced to it.
static bool compares_identity(const CorePrim *prim) {
    return prim->op == PRIM_POLY_TEST && prim->condition <= COND_NE &&
           !core_type_may_be_lazy(prim->subject) &&
           (prim->operands.items[0]->kind == CORE_INT || prim->operands.items[1]->kind == CORE_INT);
}

static bool needs_guard(const CorePrim *prim, const CoreType *type) {
    bool is_written = type == prim->subject && !type->is_presumed;
    if (prim->guard != GUARD_NONE || is_written)
        return false;
    if (type->kind != CORE_TYPE_INT)
        return true;
    int sure = opt_is_integer(prim->operands.items[0]) + opt_is_integer(prim->operands.items[1]);
    return sure < (guard_needs_both(prim) ? 2 : 1);
}

static Core *fold_comparison(Optimiser *opt, const Core *expr) {
    const CorePrim *prim = &expr->prim;
    Core *left = prim->operands.items[0], *right = prim->operands.items[1];
    const CoreType *type = compared_type(prim);
    bool is_identity = compares_identity(prim);
    if (!type && !is_identity)
        return tuples_fold_comparison(opt, expr);
    if (!is_identity && needs_guard(prim, type))
        return guard_comparison(opt, expr, type);
    if (!is_identity && type->kind == CORE_TYPE_STRING)
        return compare_strings(opt, expr);
    CorePrim plain = {.op = prim->op == PRIM_POLY_TEST ? PRIM_TEST : PRIM_COMPARE,
                      .rep = is_identity ? REP_VALUE : core_type_unboxed_rep(type),
                      .condition = prim->condition};
    if (plain.rep != REP_VALUE) {
        left = fold_unary(opt, (CorePrim){.op = PRIM_UNBOX, .rep = plain.rep}, left);
        right = fold_unary(opt, (CorePrim){.op = PRIM_UNBOX, .rep = plain.rep}, right);
    }
    return fold_binary(opt, plain, left, right);
}

// Polymorphic code may keep floats in an array that it made with Obj.magic, which is not flat. So
// the test of the tag stays, but now the flat side's box can be removed.
static Core *split_float_access(Optimiser *opt, const Core *expr) {
    static const CoreType boxed = {.kind = CORE_TYPE_DATA};
    CoreProgram *program = opt->program;
    const CoreVec *operands = &expr->prim.operands;
    Core *array = operands->items[0], *index = operands->items[1], *flat;
    if (expr->prim.op == PRIM_ARRAY_GET) {
        CorePrim get = {.op = PRIM_FLOAT_ARRAY_GET, .is_mutable = true, .operands = *operands};
        flat = opt_unary(opt, (CorePrim){.op = PRIM_BOX, .rep = REP_FLOAT},
                         core_prim(program, get, expr->place), expr->place);
    } else if (unbox_rep_of(operands->items[2]) == REP_FLOAT) {
        Core *number = opt_unary(opt, (CorePrim){.op = PRIM_UNBOX, .rep = REP_FLOAT},
                                 operands->items[2], NULL);
        CorePrim set = {.op = PRIM_FLOAT_ARRAY_SET,
                        .operands = CORE_VEC(program, array, index, number)};
        flat = core_prim(program, set, expr->place);
    } else {
        return NULL;
    }
    Core *other = arena_copy(opt->scratch, expr, sizeof *expr);
    other->prim.subject = &boxed;
    Core *tag = opt_unary(opt, (CorePrim){.op = PRIM_TAG}, array, NULL);
    CorePrim is_flat = {.op = PRIM_TEST,
                        .condition = COND_EQ,
                        .operands = CORE_VEC(program, tag, core_int(program, TAG_FLOAT_ARRAY))};
    Core *choice = core_if(program, core_prim(program, is_flat, NULL), flat, other);
    choice->type = expr->prim.op == PRIM_ARRAY_GET ? expr->prim.subject : NULL;
    return simplify_value(opt, env_new(opt, NULL), choice);
}

Core *fold_polymorphic(Optimiser *opt, Core *expr) {
    CorePrim *prim = &expr->prim;
    if (prim->guard == GUARD_FAILED)
        return NULL;
    switch (prim->op) {
    case PRIM_POLY_TEST:
    case PRIM_POLY_COMPARE:
        return fold_comparison(opt, expr);
    case PRIM_ARRAY_GET:
    case PRIM_ARRAY_SET:
        return core_type_unboxed_rep(prim->subject) == REP_FLOAT ? split_float_access(opt, expr)
                                                                 : NULL;
    case PRIM_INSTANCE:
        return specialise_function(opt, prim->operands.items[0], prim->subject);
    case PRIM_MAKE_ARRAY:
        if (!core_type_may_be_float(prim->subject))
            *prim =
                (CorePrim){.op = PRIM_MAKE_BLOCK, .is_mutable = true, .operands = prim->operands};
        return NULL;
    default:
        return is_hash(prim) ? hashing_fold(opt, expr) : NULL;
    }
}
