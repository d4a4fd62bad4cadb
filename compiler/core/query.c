#include "compiler/core/core.h"

static const struct {
    const char *name;
    CoreEffect effect;
} prims[] = {
#define PRIM(name, text, effect) {text, EFFECT_##effect},
#include "compiler/core/prims.def"
#undef PRIM
};

CoreEffect core_prim_effect(const CorePrim *prim) {
    if (prim->op == PRIM_C_CALL && prim->external->is_pure)
        return prim->external->no_alloc ? EFFECT_PURE : EFFECT_ALLOCATES;
    return prims[prim->op].effect;
}

const char *core_prim_name(CoreOp op) {
    return prims[op].name;
}

bool core_is_constant(const Core *expr) {
    return expr->kind == CORE_INT || expr->kind == CORE_FLOAT || expr->kind == CORE_DATA;
}

bool core_is_literal(const Core *expr) {
    return core_is_constant(expr) && (expr->kind != CORE_DATA || expr->data->kind != DATA_SYMBOL);
}

bool core_is_atom(const Core *expr) {
    return expr->kind == CORE_VAR || core_is_constant(expr);
}

bool core_never_returns(const Core *expr) {
    while (expr->kind == CORE_LET)
        expr = expr->let.body;
    return expr->kind == CORE_JUMP || expr->kind == CORE_UNREACHABLE ||
           (expr->kind == CORE_PRIM && expr->prim.op == PRIM_RAISE);
}

unsigned core_rep_bits(const CoreProgram *program, Rep rep) {
    switch (rep) {
    case REP_VALUE:
        return 8 * program->word_bytes - 1;
    case REP_WORD:
        return 8 * program->word_bytes;
    case REP_INT32:
        return 32;
    case REP_INT64:
    case REP_FLOAT:
        return 64;
    }
    UNREACHABLE();
}

static void visit_all(const CoreVec *nodes, CoreVisitor *visit, void *context) {
    VEC_EACH (node, nodes)
        visit(context, node);
}

void core_visit_parts(Core *expr, CoreVisitor *visit, void *context) {
    switch (expr->kind) {
    case CORE_VAR:
    case CORE_INT:
    case CORE_FLOAT:
    case CORE_DATA:
    case CORE_UNREACHABLE:
        return;
    case CORE_PRIM:
        visit_all(&expr->prim.operands, visit, context);
        return;
    case CORE_FUNCTION:
        visit(context, &expr->function->body);
        return;
    case CORE_APPLY:
        visit_all(&expr->apply.arguments, visit, context);
        visit(context, &expr->apply.callee);
        return;
    case CORE_LET:
        VEC_EACH (binding, &expr->let.bindings)
            visit(context, &binding->bound);
        visit(context, &expr->let.body);
        return;
    case CORE_ASSIGN:
        visit(context, &expr->assign.value);
        return;
    case CORE_IF:
        visit(context, &expr->branch.test);
        visit(context, &expr->branch.if_true);
        visit(context, &expr->branch.if_false);
        return;
    case CORE_SWITCH:
        visit(context, &expr->select.subject);
        VEC_EACH (item, &expr->select.cases)
            visit(context, &item->body);
        if (expr->select.otherwise)
            visit(context, &expr->select.otherwise);
        return;
    case CORE_JOIN:
        visit(context, &expr->join.body);
        VEC_EACH (join, &expr->join.joins)
            visit(context, &(*join)->body);
        return;
    case CORE_JUMP:
        visit_all(&expr->jump.arguments, visit, context);
        return;
    case CORE_TRY:
        visit(context, &expr->attempt.body);
        visit(context, &expr->attempt.handler);
        return;
    }
    UNREACHABLE();
}

typedef struct {
    const char *name;
    bool is_found;
} ExternalSearch;

static void find_external(void *context, Core **slot) {
    ExternalSearch *search = context;
    const Core *expr = *slot;
    search->is_found |= expr->kind == CORE_PRIM && expr->prim.op == PRIM_C_CALL &&
                        name_is(expr->prim.external->name, search->name);
    core_visit_parts(*slot, find_external, search);
}

bool core_calls_external(const CoreProgram *program, const char *name) {
    ExternalSearch search = {name};
    VEC_EACH (binding, &program->top)
        find_external(&search, &binding->bound);
    return search.is_found;
}

Name core_shape_key(NameTable *names, const CoreShape *shape) {
    Buffer text = {0};
    buffer_printf(&text, "%s\n%u %u %d", shape->type ? shape->type->text : "", shape->tag,
                  shape->kind, shape->is_mutable);
    VEC_EACH (field, &shape->fields)
        buffer_printf(&text, "\n%s\n%s", field->name->text, field->type ? field->type->text : "");
    Name key = name_of(names, buffer_text(&text));
    buffer_free(&text);
    return key;
}
