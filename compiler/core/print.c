// Core as text, for `--dump` and for reports of broken invariants.
#include "compiler/core/core.h"

#include <inttypes.h>

enum { SHOWN_DATA_DEPTH = 3, SHOWN_STRING_BYTES = 40, DEEPEST_INDENT = 40 };

static const char *const rep_suffixes[] = {"", ":f", ":i32", ":i64", ":w"};

static void print_expr(Buffer *out, const Core *expr, int depth);

static void new_line(Buffer *out, int depth) {
    buffer_printf(out, "\n%*s", 2 * MIN(depth, DEEPEST_INDENT), "");
}

static void print_var(Buffer *out, const CoreVar *var) {
    Name name = var->path ? var->path : var->name;
    buffer_printf(out, "%s/%u", name ? name->text : "", var->id);
}

static void print_binder(Buffer *out, const CoreVar *var) {
    buffer_add_text(out, var->is_mutable ? "mutable " : "");
    print_var(out, var);
    buffer_add_text(out, core_type_is_int(var->type) ? ":int" : rep_suffixes[var->rep]);
}

static void print_params(Buffer *out, const CoreVarVec *params) {
    VEC_EACH (param, params) {
        buffer_add_char(out, ' ');
        print_binder(out, *param);
    }
}

static void print_operands(Buffer *out, const CoreVec *operands, int depth) {
    buffer_add_char(out, '(');
    for (uint32_t i = 0; i < operands->count; i++) {
        buffer_add_text(out, i > 0 ? ", " : "");
        print_expr(out, operands->items[i], depth + 1);
    }
    buffer_add_char(out, ')');
}

static void print_data(Buffer *out, const CoreData *data, int nesting) {
    if (data->kind == DATA_SYMBOL) {
        buffer_add_text(out, data->text->text);
    } else if (data->kind == DATA_STRING) {
        buffer_printf(out, "\"%.*s\"", SHOWN_STRING_BYTES, data->text->text);
    } else if (nesting == SHOWN_DATA_DEPTH) {
        buffer_add_text(out, "[...]");
    } else {
        buffer_printf(out, "[%u:", data->tag);
        VEC_EACH (field, &data->fields) {
            buffer_add_char(out, ' ');
            if ((*field)->kind == CORE_DATA)
                print_data(out, (*field)->data, nesting + 1);
            else
                print_expr(out, *field, 0);
        }
        buffer_add_char(out, ']');
    }
}

static void print_prim(Buffer *out, const CorePrim *prim, int depth) {
    static const char *const conditions[] = {"=", "<>", "<", "<=", ">", ">=", "<u", ">=u"};
    buffer_printf(out, "%s%s%s", core_prim_name(prim->op), rep_suffixes[prim->rep],
                  prim->is_mutable ? "!" : "");
    if (prim->op == PRIM_TEST || prim->op == PRIM_POLY_TEST)
        buffer_printf(out, "[%s]", conditions[prim->condition]);
    else if (prim->op >= PRIM_FIELD && prim->op <= PRIM_SET_FLOAT_FIELD)
        buffer_printf(out, "[%u]", prim->index);
    else if (prim->op == PRIM_MAKE_BLOCK)
        buffer_printf(out, "[%u]", prim->tag);
    else if (prim->op == PRIM_C_CALL)
        buffer_printf(out, "[%s]", prim->external->name->text);
    if (prim->guard == GUARD_FAILED)
        buffer_add_text(out, "<guard_failed>");
    else if (prim->op != PRIM_C_CALL && prim->subject && !core_type_may_be_float(prim->subject))
        buffer_add_text(out, core_type_is_int(prim->subject) ? "<int>" : "<value>");
    print_operands(out, &prim->operands, depth);
}

static void print_block(Buffer *out, const Core *body, int depth) {
    new_line(out, depth + 1);
    print_expr(out, body, depth + 1);
}

static void print_bindings(Buffer *out, const CoreBindingVec *bindings, int depth) {
    VEC_EACH (binding, bindings) {
        if (binding->var) {
            buffer_add_text(out, "let ");
            if (binding->recursive_count > 0)
                buffer_printf(out, "rec[%u] ", binding->recursive_count);
            print_binder(out, binding->var);
            buffer_add_text(out, " = ");
        }
        print_expr(out, binding->bound, depth + 1);
        buffer_add_char(out, ';');
        new_line(out, depth);
    }
}

static void print_switch(Buffer *out, const Core *expr, int depth) {
    buffer_add_text(out, "switch ");
    print_expr(out, expr->select.subject, depth + 1);
    VEC_EACH (item, &expr->select.cases) {
        new_line(out, depth);
        buffer_printf(out, "| %s%" PRId64, item->on_tag ? "tag " : "", item->low);
        if (item->high != item->low)
            buffer_printf(out, "..%" PRId64, item->high);
        print_block(out, item->body, depth);
    }
    if (expr->select.otherwise) {
        new_line(out, depth);
        buffer_add_text(out, "| _");
        print_block(out, expr->select.otherwise, depth);
    }
}

static void print_join(Buffer *out, const Core *expr, int depth) {
    buffer_add_text(out, expr->join.is_loop ? "loop" : "join");
    print_block(out, expr->join.body, depth);
    VEC_EACH (join, &expr->join.joins) {
        new_line(out, depth);
        buffer_printf(out, "with L%u", (*join)->id);
        print_params(out, &(*join)->params);
        print_block(out, (*join)->body, depth);
    }
}

static void print_expr(Buffer *out, const Core *expr, int depth) {
    switch (expr->kind) {
    case CORE_VAR:
        print_var(out, expr->var);
        return;
    case CORE_INT:
        buffer_printf(out, "%" PRId64 "%s", expr->integer, rep_suffixes[expr->rep]);
        return;
    case CORE_FLOAT:
        buffer_printf(out, "%.17g:f", expr->real);
        return;
    case CORE_DATA:
        print_data(out, expr->data, 0);
        return;
    case CORE_PRIM:
        print_prim(out, &expr->prim, depth);
        return;
    case CORE_FUNCTION:
        buffer_printf(out, "fun%s", rep_suffixes[expr->function->result]);
        print_params(out, &expr->function->params);
        buffer_add_text(out, " ->");
        print_block(out, expr->function->body, depth);
        return;
    case CORE_APPLY:
        buffer_add_text(out, expr->apply.keeps_frame ? "keep " : "");
        print_expr(out, expr->apply.callee, depth + 1);
        print_operands(out, &expr->apply.arguments, depth);
        return;
    case CORE_LET:
        print_bindings(out, &expr->let.bindings, depth);
        print_expr(out, expr->let.body, depth);
        return;
    case CORE_ASSIGN:
        print_var(out, expr->assign.var);
        buffer_add_text(out, " <- ");
        print_expr(out, expr->assign.value, depth + 1);
        return;
    case CORE_IF:
        buffer_add_text(out, "if ");
        print_expr(out, expr->branch.test, depth + 1);
        print_block(out, expr->branch.if_true, depth);
        new_line(out, depth);
        buffer_add_text(out, "else");
        print_block(out, expr->branch.if_false, depth);
        return;
    case CORE_SWITCH:
        print_switch(out, expr, depth);
        return;
    case CORE_JOIN:
        print_join(out, expr, depth);
        return;
    case CORE_JUMP:
        buffer_printf(out, "jump L%u", expr->jump.target->id);
        print_operands(out, &expr->jump.arguments, depth);
        return;
    case CORE_TRY:
        buffer_add_text(out, "try");
        print_block(out, expr->attempt.body, depth);
        new_line(out, depth);
        buffer_add_text(out, "catch ");
        print_binder(out, expr->attempt.exception);
        print_block(out, expr->attempt.handler, depth);
        return;
    case CORE_UNREACHABLE:
        buffer_add_text(out, "unreachable");
        return;
    }
    UNREACHABLE();
}

void core_print(Buffer *out, const Core *expr) {
    print_expr(out, expr, 0);
}

void core_print_program(Buffer *out, const CoreProgram *program) {
    print_bindings(out, &program->top, 0);
}
