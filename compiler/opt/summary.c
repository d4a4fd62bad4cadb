// Measures a simplified function, and finds what knowing its arguments would gain.
#include "compiler/opt/simplify.h"

enum { CALL_SIZE = 3, CLOSURE_SIZE = 3, TRY_SIZE = 6 };

typedef struct {
    Optimiser *opt;
    const KnownFunction *known;
    Summary *summary;
    uint64_t varying_params; // that a call to itself changes
    uint32_t depth;          // of the closures around the code being measured
} Summariser;

// The bit of the parameter that an atom is, or 0.
static uint64_t param_bit(const Summariser *summariser, const Core *atom) {
    const CoreVarVec *params = &summariser->known->function->params;
    for (uint32_t i = 0; atom->kind == CORE_VAR && i < MIN(params->count, (uint32_t)SUMMARY_PARAMS);
         i++)
        if (params->items[i] == atom->var)
            return (uint64_t)1 << i;
    return 0;
}

static void note_costly(Summariser *summariser, const CoreType *type) {
    if (!type || type->kind != CORE_TYPE_VARIABLE)
        return;
    Summary *summary = summariser->summary;
    VEC_EACH (variable, &summary->costly_variables)
        if (*variable == type->id)
            return;
    VEC_PUSH(&summariser->opt->arena, &summary->costly_variables, type->id);
}

static void note_chain(Summary *summary, const CorePlace *place) {
    uint32_t length = 0;
    for (; place; place = place->caller)
        length++;
    summary->chain_length = MAX(summary->chain_length, length);
}

static void note_prim(Summariser *summariser, const CorePrim *prim) {
    Summary *summary = summariser->summary;
    if (prim->op == PRIM_KEEP)
        return;
    CoreEffect effect = core_prim_effect(prim);
    const CoreType *subject = polymorphic_subject(prim);
    bool is_call = effect == EFFECT_CALLS || prim->op == PRIM_C_CALL || prim->op == PRIM_RAISE;
    summary->size += is_call                      ? CALL_SIZE
                     : effect == EFFECT_ALLOCATES ? 1 + (prim->operands.count + 1) / 2
                                                  : prim->op != PRIM_TEST;
    summary->raises |= prim->op == PRIM_RAISE && summariser->depth == 0;
    note_costly(summariser, subject);
    if (effect <= EFFECT_READS || prim->op == PRIM_SET_FIELD || prim->op == PRIM_POLY_TEST) {
        VEC_EACH (operand, &prim->operands)
            summary->inspected_params |= param_bit(summariser, *operand);
    }
}

// What the callee would gain from knowing, this function would too.
static void note_known_call(Summariser *summariser, const Core *expr, KnownFunction *callee) {
    const Summary *inner = summary_of(summariser->opt, callee);
    const CoreVec *arguments = &expr->apply.arguments;
    for (uint32_t i = 0; i < MIN(arguments->count, (uint32_t)SUMMARY_PARAMS); i++)
        if (inner->called_params >> i & 1)
            summariser->summary->called_params |= param_bit(summariser, arguments->items[i]);
    if (inner->costly_variables.count == 0)
        return;
    const TypeMap *types = types_match(summariser->opt, callee, expr->apply.types);
    VEC_EACH (variable, &inner->costly_variables)
        note_costly(summariser, types_find(types, *variable));
}

static void note_call(Summariser *summariser, const Core *expr) {
    const CoreVec *arguments = &expr->apply.arguments;
    KnownFunction *callee = opt_known_function(expr->apply.callee);
    summariser->summary->size += CALL_SIZE + arguments->count / 2;
    summariser->summary->called_params |= param_bit(summariser, expr->apply.callee);
    if (callee == summariser->known) {
        summariser->summary->own_calls += summariser->depth == 0;
        for (uint32_t i = 0; i < MIN(arguments->count, (uint32_t)SUMMARY_PARAMS); i++)
            if (param_bit(summariser, arguments->items[i]) != (uint64_t)1 << i)
                summariser->varying_params |= (uint64_t)1 << i;
    } else if (callee && callee->state == FUNCTION_DONE &&
               arguments->count == callee->function->params.count) {
        note_known_call(summariser, expr, callee);
    }
}

static void measure(void *context, Core **slot) {
    Summariser *summariser = context;
    Summary *summary = summariser->summary;
    const Core *expr = *slot;
    note_chain(summary, expr->place);
    switch (expr->kind) {
    case CORE_PRIM:
        note_prim(summariser, &expr->prim);
        break;
    case CORE_APPLY:
        note_call(summariser, expr);
        break;
    case CORE_FUNCTION:
        summary->size += CLOSURE_SIZE;
        break;
    case CORE_IF:
        summary->size += 2;
        summary->inspected_params |= param_bit(summariser, expr->branch.test);
        break;
    case CORE_SWITCH:
        summary->size += 1 + expr->select.cases.count;
        summary->inspected_params |= param_bit(summariser, expr->select.subject);
        break;
    case CORE_JOIN:
        summary->has_loop |= expr->join.is_loop;
        break;
    case CORE_JUMP:
    case CORE_ASSIGN:
        summary->size++;
        break;
    case CORE_TRY:
        summary->size += TRY_SIZE;
        summary->has_try |= summariser->depth == 0;
        break;
    default:
        break;
    }
    summariser->depth += expr->kind == CORE_FUNCTION;
    core_visit_parts(*slot, measure, summariser);
    summariser->depth -= expr->kind == CORE_FUNCTION;
}

static void note_return(void *context, Core **slot) {
    Summariser *summariser = context;
    const Core *definition = opt_definition(*slot);
    const KnownFunction *function = opt_known_function(*slot);
    bool is_block = definition && core_prim_effect(&definition->prim) == EFFECT_ALLOCATES;
    summariser->summary->returns = true;
    if (is_block || function)
        summariser->summary->returns_fresh_block |=
            opt_info(summariser->opt, (*slot)->var)->block != NULL;
}

const Summary *summary_of(Optimiser *opt, KnownFunction *known) {
    if (known->summary)
        return known->summary;
    // Until it is whole, functions that call this one see a summary that promises nothing.
    known->summary = ARENA_NEW(&opt->arena, Summary);
    *known->summary = (Summary){.size = HUGE_SIZE, .returns = true};
    if (known->rough_size >= HUGE_SIZE)
        return known->summary;
    Core **body = &known->function->body;
    if (known->parent && !known->is_pruned)
        prune(opt, body);
    Summary summary = {0};
    Summariser summariser = {opt, known, &summary};
    measure(&summariser, body);
    opt_visit_returns(body, note_return, &summariser);
    summary.called_params &= ~summariser.varying_params;
    *known->summary = summary;
    return known->summary;
}
