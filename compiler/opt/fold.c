// Emits primitives, folding those on blocks and boxes whose contents are known.
#include "compiler/opt/simplify.h"

Core *fold_unary(Optimiser *opt, CorePrim prim, Core *operand) {
    return fold_prim(opt, opt_unary(opt, prim, operand, NULL));
}

Core *fold_binary(Optimiser *opt, CorePrim prim, Core *left, Core *right) {
    prim.operands = CORE_VEC(opt->program, left, right);
    return fold_prim(opt, core_prim(opt->program, prim, NULL));
}

Core *fold_operand(Optimiser *opt, const Core *definition, uint32_t index) {
    const CoreVec *operands = &definition->prim.operands;
    if (index >= operands->count)
        return NULL;
    Core *operand = operands->items[index];
    if (operand->kind != CORE_VAR || operand->rep == REP_VALUE)
        return operand;
    const Block *home = opt_info(opt, operand->var)->block;
    return home && home->frame == opt->frame ? operand : NULL; // closures hold only values
}

// Part `index` of an immutable block made by `op`, or of the data that stands for one.
static Core *known_part(Optimiser *opt, const Core *expr, CoreOp op, CoreDataKind kind,
                        uint32_t index) {
    const Core *block = expr->prim.operands.items[0], *definition = opt_definition(block);
    Core *part = NULL;
    if (block->kind == CORE_DATA && block->data->kind == kind && index < block->data->fields.count)
        part = block->data->fields.items[index];
    else if (definition && definition->prim.op == op && !definition->prim.is_mutable)
        part = fold_operand(opt, definition, index);
    if (part && definition && opt->program->tracks_access)
        opt_info(opt, block->var)->definition->prim.was_read = true;
    return part && part->rep == expr->rep ? part : NULL;
}

static bool is_static(const Core *atom) {
    const KnownFunction *known = opt_known_function(atom);
    return core_is_constant(atom) || (known && !known->parent);
}

Core *fold_static_block(Optimiser *opt, const CorePrim *prim) {
    bool is_floats = prim->op == PRIM_MAKE_FLOATS;
    if (prim->is_mutable || (!is_floats && prim->tag > TAG_LAST_CONSTRUCTOR))
        return NULL;
    VEC_EACH (operand, &prim->operands)
        if (!is_static(*operand))
            return NULL;
    CoreData *data = core_new_data(opt->program, is_floats ? DATA_FLOATS : DATA_BLOCK);
    data->tag = is_floats ? TAG_FLOAT_ARRAY : prim->tag;
    data->shape = prim->shape;
    data->fields = core_vec(opt->program, prim->operands.items, prim->operands.count);
    return core_data(opt->program, data);
}

// Marshal writes what a closure captures, and not the top-level values that its code uses.
Core *fold_local_name(Optimiser *opt, Core *atom) {
    if (!opt->program->marshals_closures || is_static(atom) || opt_is_local(atom))
        return atom;
    return fold_unary(opt, (CorePrim){.op = PRIM_RELOAD}, atom);
}

static Core *fold_box(Optimiser *opt, const Core *expr) {
    Core *number = expr->prim.operands.items[0];
    if (core_is_constant(number))
        return core_boxed_constant(opt->program, number);
    // A box that a pass added gives way to the one that the number came from.
    const Core *definition = opt_definition(number);
    return definition && definition->prim.op == PRIM_UNBOX ? definition->prim.operands.items[0]
                                                           : NULL;
}

static Core *fold_unbox(Optimiser *opt, const Core *expr) {
    const Core *box = opt_definition(expr->prim.operands.items[0]);
    if (box && box->prim.op == PRIM_OLD_BOX && box->prim.rep == expr->rep)
        return fold_operand(opt, box, 1);
    return known_part(opt, expr, PRIM_BOX, DATA_BOX, 0);
}

static Core *fold_inspection(Optimiser *opt, const Core *expr) {
    // A guard trusts a type that is written. The program's own test may be about Obj.magic.
    if (expr->prim.op == PRIM_IS_INT && expr->prim.guard &&
        opt_is_integer(expr->prim.operands.items[0]))
        return core_int(opt->program, 1);
    Outline outline = fact_outline(opt, expr->prim.operands.items[0]);
    if (expr->prim.op == PRIM_TAG)
        return outline.kind == OUTLINE_BLOCK ? core_int(opt->program, outline.number) : NULL;
    bool is_known = outline.kind == OUTLINE_INT || outline.kind == OUTLINE_BLOCK;
    return is_known ? core_int(opt->program, outline.kind == OUTLINE_INT) : NULL;
}

static Core *fold_length(Optimiser *opt, const Core *expr) {
    const Core *block = expr->prim.operands.items[0], *definition = opt_definition(block);
    if (block->kind == CORE_DATA && block->data->kind == DATA_STRING &&
        expr->prim.op == PRIM_BYTES_LENGTH)
        return core_int(opt->program, block->data->text->length);
    if (block->kind == CORE_DATA && block->data->kind == DATA_BLOCK &&
        expr->prim.op == PRIM_ARRAY_LENGTH)
        return core_int(opt->program, block->data->fields.count);
    CoreOp op = definition ? definition->prim.op : PRIM_OPAQUE;
    if (expr->prim.op == PRIM_ARRAY_LENGTH && op >= PRIM_MAKE_BLOCK && op <= PRIM_MAKE_ARRAY)
        return core_int(opt->program, definition->prim.operands.count);
    return NULL;
}

static Core *fold_bound_check(Optimiser *opt, const Core *expr) {
    const Core *index = expr->prim.operands.items[0], *length = expr->prim.operands.items[1];
    return for_loop_proves_check(opt, index, length) ? core_int(opt->program, 0) : NULL;
}

static Core *fold(Optimiser *opt, Core *expr) {
    const CorePrim *prim = &expr->prim;
    switch (prim->op) {
    case PRIM_BOX:
        return fold_box(opt, expr);
    case PRIM_UNBOX:
        return fold_unbox(opt, expr);
    case PRIM_RELOAD:
        return core_is_constant(prim->operands.items[0]) ? prim->operands.items[0] : NULL;
    case PRIM_FIELD:
        return fact_is_exposed(opt, prim->operands.items[0])
                   ? NULL
                   : known_part(opt, expr, PRIM_MAKE_BLOCK, DATA_BLOCK, prim->index);
    case PRIM_FLOAT_FIELD:
        return known_part(opt, expr, PRIM_MAKE_FLOATS, DATA_FLOATS, prim->index);
    case PRIM_IS_INT:
    case PRIM_TAG:
        return fold_inspection(opt, expr);
    case PRIM_ARRAY_LENGTH:
    case PRIM_BYTES_LENGTH:
        return fold_length(opt, expr);
    case PRIM_CHECK_BOUND:
        return fold_bound_check(opt, expr);
    default:
        return prim->op < PRIM_BOX ? fold_arithmetic(opt, expr) : fold_polymorphic(opt, expr);
    }
}

// Whether a second evaluation on the same operands can be left out.
static bool is_repeatable(const CorePrim *prim) {
    if (prim->op == PRIM_FIELD || prim->op == PRIM_FLOAT_FIELD || prim->op == PRIM_TAG)
        return !prim->is_mutable;
    if (prim->op == PRIM_C_CALL) { // it may read bytes that have changed
        VEC_EACH (operand, &prim->operands)
            if ((*operand)->rep == REP_VALUE)
                return false;
    }
    return core_prim_effect(prim) == EFFECT_PURE || prim->op == PRIM_CHECK_BOUND;
}

static bool gives_int(CoreOp op) {
    return op < PRIM_BOX || op == PRIM_IS_INT || op == PRIM_TAG || op == PRIM_ARRAY_LENGTH ||
           op == PRIM_BYTES_LENGTH || op == PRIM_LOAD || op == PRIM_POLY_TEST ||
           op == PRIM_POLY_COMPARE;
}

// Whether it looks at its operands as blocks. A box that is made here holds only a number.
static bool looks_at_blocks(const CorePrim *prim) {
    switch (prim->op) {
    case PRIM_FIELD:
    case PRIM_FLOAT_FIELD:
    case PRIM_IS_INT:
    case PRIM_TAG:
    case PRIM_ARRAY_LENGTH:
    case PRIM_BYTES_LENGTH:
    case PRIM_KEEP:
        return true;
    case PRIM_TEST:
        return prim->rep == REP_VALUE && prim->condition <= COND_NE;
    case PRIM_UNBOX:
        return !opt_is_made_here(prim->operands.items[0]);
    default:
        return false;
    }
}

// A KEEP counts for no size, so inlining would multiply those that repeat.
void fold_keep_alive(Optimiser *opt, Core *atom) {
    CorePrim keep = {.op = PRIM_KEEP, .operands = {&atom, 1, 1}};
    if (!keeps_may_matter(atom) || !block_sees(opt, atom) || fact_find(opt, &keep, REP_VALUE))
        return;
    Core *expr = keeps_new(opt, atom);
    block_add(opt, NULL, expr);
    opt->frame->root->size--;
    fact_add(opt, &expr->prim, REP_VALUE, atom);
}

static Core *emit(Optimiser *opt, Core *expr) {
    const CorePrim *prim = &expr->prim;
    CoreEffect effect = core_prim_effect(prim);
    if (gives_int(prim->op))
        expr->type = core_simple_type(CORE_TYPE_INT);
    else if (prim->op == PRIM_BOX)
        expr->type = core_boxed_type(prim->rep);
    if (prim->op == PRIM_C_CALL && effect == EFFECT_CALLS)
        fact_note_call(opt, &prim->operands);
    else if (effect == EFFECT_WRITES)
        fact_expose(opt, prim->operands.items[0]);
    if (effect != EFFECT_WRITES && prim->op != PRIM_CHECK_BOUND)
        return block_add_result(opt, expr);
    block_add(opt, NULL, expr);
    return core_int(opt->program, 0);
}

Core *fold_prim(Optimiser *opt, Core *expr) {
    const CorePrim *prim = &expr->prim;
    Core *atom = prim->op == PRIM_KEEP ? core_int(opt->program, 0) : fold(opt, expr);
    bool may_repeat = !atom && is_repeatable(prim);
    if (may_repeat)
        atom = fact_find(opt, prim, expr->rep);
    if (atom && looks_at_blocks(prim))
        VEC_EACH (operand, &prim->operands)
            fold_keep_alive(opt, *operand);
    if (atom)
        return atom;
    atom = emit(opt, expr);
    if (may_repeat)
        fact_add(opt, prim, expr->rep, atom);
    return atom;
}
