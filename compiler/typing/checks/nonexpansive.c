// The value restriction: which expressions surely create no mutable state of their result's type.
#include "compiler/typing/checks/nonexpansive.h"
#include "compiler/typing/tree/typed_class.h"

static bool optional_is_nonexpansive(const TypedExpr *expr) {
    return !expr || expr_is_nonexpansive(expr);
}

static bool all_nonexpansive(TypedExprVec items) {
    VEC_EACH (item, &items)
        if (!expr_is_nonexpansive(*item))
            return false;
    return true;
}

bool bindings_are_nonexpansive(const TypedBindings *bindings) {
    VEC_EACH (binding, &bindings->bindings)
        if (!expr_is_nonexpansive(binding->value))
            return false;
    return true;
}

static bool is_raise(const TypedExpr *function) {
    if (function->kind != TEXP_IDENT || function->ident.value->kind != VALUE_PRIMITIVE)
        return false;
    Name name = function->ident.value->primitive->name;
    return name_is(name, "%raise") || name_is(name, "%reraise") || name_is(name, "%raise_notrace");
}

// An application that lacks its first argument only makes a closure.
static bool apply_is_nonexpansive(const TypedExpr *expr) {
    TypedArgumentVec arguments = expr->apply.arguments;
    if (arguments.items[0].value && !(arguments.count == 1 && is_raise(expr->apply.function)))
        return false;
    VEC_EACH (argument, &arguments)
        if (!optional_is_nonexpansive(argument->value))
            return false;
    return expr_is_nonexpansive(expr->apply.function);
}

static bool match_is_nonexpansive(const TypedExpr *expr) {
    if (expr->match.effects.count > 0 || !expr_is_nonexpansive(expr->match.subject))
        return false;
    VEC_EACH (arm, &expr->match.cases)
        if (arm->exception || !optional_is_nonexpansive(arm->guard) ||
            !expr_is_nonexpansive(arm->body))
            return false;
    return true;
}

static bool record_is_nonexpansive(const TypedExpr *expr) {
    VEC_EACH (field, &expr->record.fields)
        if (field->label->is_mutable || !optional_is_nonexpansive(field->value))
            return false;
    return optional_is_nonexpansive(expr->record.base);
}

static bool object_is_nonexpansive(const TypedObject *object) {
    VEC_EACH (variable, &object->scope->type.variables)
        if (variable->is_mutable)
            return false;
    VEC_EACH (field, &object->fields)
        if (field->kind == TYPED_FIELD_INHERIT ||
            (field->kind != TYPED_FIELD_METHOD && !expr_is_nonexpansive(field->expr)))
            return false;
    return true;
}

bool expr_is_nonexpansive(const TypedExpr *expr) {
    switch (expr->kind) {
    case TEXP_IDENT:
    case TEXP_LITERAL:
    case TEXP_FUNCTION:
    case TEXP_UNREACHABLE:
        return true;
    case TEXP_LET:
        return bindings_are_nonexpansive(expr->let.bindings) &&
               expr_is_nonexpansive(expr->let.body);
    case TEXP_APPLY:
        return apply_is_nonexpansive(expr);
    case TEXP_MATCH:
        return match_is_nonexpansive(expr);
    case TEXP_TUPLE:
        return all_nonexpansive(expr->items);
    case TEXP_CONSTRUCT:
        return all_nonexpansive(expr->construct.arguments);
    case TEXP_LIST:
        return all_nonexpansive(expr->list.items) && expr_is_nonexpansive(expr->list.tail);
    case TEXP_VARIANT:
        return optional_is_nonexpansive(expr->variant.argument);
    case TEXP_RECORD:
        return record_is_nonexpansive(expr);
    case TEXP_FIELD:
        return expr_is_nonexpansive(expr->field.record);
    case TEXP_ARRAY:
        return expr->items.count == 0;
    case TEXP_IF:
        return expr_is_nonexpansive(expr->branch.if_true) &&
               optional_is_nonexpansive(expr->branch.if_false);
    case TEXP_SEQUENCE:
        return expr_is_nonexpansive(VEC_LAST(&expr->items));
    case TEXP_ASSERT:
    case TEXP_LAZY:
        return expr_is_nonexpansive(expr->operand);
    case TEXP_LET_ITEM:
        return item_is_nonexpansive(expr->let_item.item) &&
               expr_is_nonexpansive(expr->let_item.body);
    case TEXP_PACK:
        return module_is_nonexpansive(expr->pack);
    case TEXP_NEW: // a class with parameters is a function
        return type_repr(expr->type)->kind == TYPE_ARROW;
    case TEXP_OBJECT:
        return object_is_nonexpansive(expr->object);
    case TEXP_TRY:
    case TEXP_SET_FIELD:
    case TEXP_WHILE:
    case TEXP_FOR:
    case TEXP_EXTENSION_SLOT:
    case TEXP_SEND:
    case TEXP_INSTANCE_VARIABLE:
    case TEXP_SET_INSTANCE_VARIABLE:
    case TEXP_OVERRIDE:
        return false;
    }
    UNREACHABLE();
}

bool item_is_nonexpansive(const TypedItem *item) {
    switch (item->kind) {
    case TYPED_ITEM_EVAL:
        return true;
    case TYPED_ITEM_LET:
        return bindings_are_nonexpansive(item->let);
    case TYPED_ITEM_EXTENSION:
        return item->extension->rebind != NULL;
    case TYPED_ITEM_MODULE:
        return module_is_nonexpansive(item->module.module);
    case TYPED_ITEM_RECURSIVE_MODULES:
        VEC_EACH (binding, &item->recursive)
            if (!module_is_nonexpansive(binding->module))
                return false;
        return true;
    case TYPED_ITEM_INCLUDE:
        return module_is_nonexpansive(item->include.module);
    case TYPED_ITEM_CLASSES:
        return false;
    }
    UNREACHABLE();
}

bool module_is_nonexpansive(const TypedModule *module) {
    switch (module->kind) {
    case TYPED_MODULE_PATH:
    case TYPED_MODULE_FUNCTOR:
        return true;
    case TYPED_MODULE_STRUCTURE:
        VEC_EACH (item, &module->structure.items)
            if (!item_is_nonexpansive(item))
                return false;
        return true;
    case TYPED_MODULE_APPLY:
        return false;
    case TYPED_MODULE_COERCE:
        return module_is_nonexpansive(module->coerce.module);
    case TYPED_MODULE_UNPACK:
        return expr_is_nonexpansive(module->unpack);
    }
    UNREACHABLE();
}
