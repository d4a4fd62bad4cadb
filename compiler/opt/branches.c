// Simplifies IF, SWITCH and TRY. Each arm is a block, in which the way there is a fact.
#include "compiler/opt/simplify.h"

// Ends the current block with a new node, and returns that block as the parent of its arms.
static Block *end_with_branch(Optimiser *opt, CoreKind kind, const Core *source, Core **node) {
    Block *parent = opt->frame->block;
    *node = core_new(opt->program, kind, opt->frame->result);
    (*node)->place = source->place;
    block_end(opt, *node);
    return parent;
}

static const Core *tagged_test(const Core *atom) {
    const Core *definition = opt_definition(atom);
    bool is_test = definition && definition->prim.op == PRIM_TEST;
    return is_test && definition->prim.rep == REP_VALUE ? definition : NULL;
}

// Looks through `x = 0` and `x <> 0`, which is what a branch tests anyway.
static Core *strip_zero_tests(Core *test, bool *is_negated) {
    for (const Core *definition = tagged_test(test); definition; definition = tagged_test(test)) {
        const CorePrim *prim = &definition->prim;
        const Core *right = prim->operands.items[1];
        if (prim->condition > COND_NE || right->kind != CORE_INT || right->integer != 0)
            break;
        *is_negated ^= prim->condition == COND_EQ;
        test = prim->operands.items[0];
    }
    return test;
}

static void assume_test(Optimiser *opt, Core *test, bool holds) {
    fact_assume(opt, test, (Outline){holds ? OUTLINE_NOT_ZERO : OUTLINE_INT});
    const Core *definition = tagged_test(test);
    if (!definition || definition->prim.condition != (holds ? COND_EQ : COND_NE))
        return;
    Core *const *operands = definition->prim.operands.items;
    if (operands[1]->kind == CORE_INT)
        fact_assume(opt, operands[0], (Outline){OUTLINE_INT, operands[1]->integer});
}

void simplify_if(Optimiser *opt, Env *env, Core *expr, Target *target) {
    Core *test = simplify_value(opt, env, expr->branch.test);
    if (!test)
        return;
    bool is_negated = false;
    test = strip_zero_tests(test, &is_negated);
    Core *if_true = is_negated ? expr->branch.if_false : expr->branch.if_true;
    Core *if_false = is_negated ? expr->branch.if_true : expr->branch.if_false;
    Outline outline = fact_outline(opt, test);
    if (outline.kind != OUTLINE_UNKNOWN) {
        bool is_zero = outline.kind == OUTLINE_INT && outline.number == 0;
        if (outline.kind != OUTLINE_INT)
            fold_keep_alive(opt, test);
        simplify_into(opt, env, is_zero ? if_false : if_true, target);
        return;
    }
    Core *node;
    Block *parent = end_with_branch(opt, CORE_IF, expr, &node);
    node->branch.test = test;
    node->branch.if_true = block_open(opt, parent)->let;
    assume_test(opt, test, true);
    simplify_into(opt, env, if_true, target);
    node->branch.if_false = block_open(opt, parent)->let;
    assume_test(opt, test, false);
    simplify_into(opt, env, if_false, target);
}

// NULL if no arm fits, which happens in code that the types rule out.
static Core *chosen_arm(const Core *expr, Outline outline) {
    VEC_EACH (item, &expr->select.cases)
        if (item->on_tag == (outline.kind == OUTLINE_BLOCK) && item->low <= outline.number &&
            outline.number <= item->high)
            return item->body;
    return expr->select.otherwise;
}

void simplify_switch(Optimiser *opt, Env *env, Core *expr, Target *target) {
    Core *subject = simplify_value(opt, env, expr->select.subject);
    if (!subject)
        return;
    Outline outline = fact_outline(opt, subject);
    if (outline.kind == OUTLINE_INT || outline.kind == OUTLINE_BLOCK) {
        Core *arm = chosen_arm(expr, outline);
        if (outline.kind == OUTLINE_BLOCK)
            fold_keep_alive(opt, subject);
        simplify_into(opt, env, arm ? arm : &(Core){.kind = CORE_UNREACHABLE}, target);
        return;
    }
    Core *node;
    Block *parent = end_with_branch(opt, CORE_SWITCH, expr, &node);
    node->select = expr->select;
    node->select.subject = subject;
    VEC_ALLOC(opt->program->nodes, &node->select.cases, expr->select.cases.count);
    for (uint32_t i = 0; i < expr->select.cases.count; i++) {
        CoreCase item = expr->select.cases.items[i];
        node->select.cases.items[i] = item;
        node->select.cases.items[i].body = block_open(opt, parent)->let;
        if (item.low == item.high)
            fact_assume(opt, subject,
                        (Outline){item.on_tag ? OUTLINE_BLOCK : OUTLINE_INT, item.low});
        simplify_into(opt, env, item.body, target);
    }
    if (expr->select.otherwise) {
        node->select.otherwise = block_open(opt, parent)->let;
        simplify_into(opt, env, expr->select.otherwise, target);
    }
}

void simplify_try(Optimiser *opt, Env *env, Core *expr, Target *target) {
    Core *node;
    Block *parent = end_with_branch(opt, CORE_TRY, expr, &node);
    Block *body = block_open(opt, parent);
    body->try_depth++;
    node->attempt.body = body->let;
    simplify_into(opt, env, expr->attempt.body, target);

    Block *handler = block_open(opt, parent);
    node->attempt.handler = handler->let;
    node->attempt.exception = env_copy_var(opt, env, expr->attempt.exception);
    opt_info(opt, node->attempt.exception)->block = handler;
    env_bind(opt, env, expr->attempt.exception, opt_atom(opt, node->attempt.exception));
    simplify_into(opt, env, expr->attempt.handler, target);
}
