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

bool core_is_literal(const Core *expr) {
    return core_is_constant(expr) && (expr->kind != CORE_DATA || expr->data->kind != DATA_SYMBOL);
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
