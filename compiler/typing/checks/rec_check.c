// The mode system of Reynaud, Scherer and Yallop, "A practical mode system for recursive
// definitions" (2021). The walk carries down how the value of an expression will be used, and
// notes the most demanding use of each variable.
#include "compiler/typing/checks/rec_check.h"

#include "compiler/typing/env/value_layout.h"
#include "compiler/typing/tree/typed_class.h"

typedef enum {
    USE_NONE,
    USE_DELAYED,  // under a function or `lazy`
    USE_STORED,   // put in a block, or dropped
    USE_RETURNED, // it is the value being defined
    USE_READ,
} Use;

typedef struct {
    Typer *typer;
    Arena arena;
    Map uses;    // from an Ident to its Use
    Map statics; // the local variables whose size is known beforehand
} Checker;

// How a part is used, if `inner` is its use by a whole that is itself used as `outer`.
static Use within(Use outer, Use inner) {
    if (outer == USE_READ || outer == USE_DELAYED)
        return outer;
    return inner == USE_RETURNED ? outer : inner;
}

static Use use_of(const Checker *checker, const Ident *ident) {
    const Use *use = map_get(&checker->uses, ident);
    return use ? *use : USE_NONE;
}

static void visit_path(Checker *checker, const Path *path, Use use) {
    static const Use uses[] = {USE_NONE, USE_DELAYED, USE_STORED, USE_RETURNED, USE_READ};
    if (path->kind != PATH_IDENT)
        use = within(use, USE_READ);
    if (use > use_of(checker, path->ident))
        map_put(&checker->arena, &checker->uses, path->ident, &uses[use]);
}

// The use of a value that is matched against `pattern`, once the pattern's scope has been visited.
static Use pattern_use(const Checker *checker, const TypedPattern *pattern, Use outer) {
    Use least = within(outer, USE_STORED);
    if (pattern->kind == TPAT_ANY)
        return least;
    if (pattern->kind == TPAT_VAR)
        return MAX(least, use_of(checker, pattern->var));
    if (pattern->kind == TPAT_ALIAS) {
        Use inner = pattern_use(checker, pattern->alias.pattern, outer);
        return MAX(inner, use_of(checker, pattern->alias.ident));
    }
    if (pattern->kind != TPAT_OR)
        return USE_READ;
    Use left = pattern_use(checker, pattern->either.left, outer);
    Use right = pattern_use(checker, pattern->either.right, outer);
    return MAX(left, right);
}

static void visit(Checker *checker, const TypedExpr *expr, Use use);
static void visit_module(Checker *checker, const TypedModule *module, Use use);
static void visit_class(Checker *checker, const TypedClassExpr *class);

static void visit_all(Checker *checker, TypedExprVec exprs, Use use) {
    VEC_EACH (expr, &exprs)
        visit(checker, *expr, use);
}

// Visiting one right side of a recursive group may raise the use of another.
static void visit_bindings(Checker *checker, const TypedBindings *group, Use outer) {
    Use *visited = ARENA_ARRAY(&checker->arena, Use, group->bindings.count);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < group->bindings.count; i++) {
            Use use = pattern_use(checker, group->bindings.items[i].pattern, outer);
            if (use == visited[i])
                continue;
            visited[i] = use;
            changed = true;
            visit(checker, group->bindings.items[i].value, use);
        }
    }
}

// Returns the use of the subject.
static Use visit_cases(Checker *checker, TypedCaseVec cases, Use use) {
    Use subject = within(use, USE_STORED);
    VEC_EACH (one, &cases) {
        visit(checker, one->guard, USE_READ);
        visit(checker, one->body, use);
        Use by_case = one->pattern ? pattern_use(checker, one->pattern, use) : USE_NONE;
        subject = MAX(subject, by_case);
    }
    return subject;
}

static void visit_item(Checker *checker, const TypedItem *item, Use use) {
    Use stored = within(use, USE_STORED);
    switch (item->kind) {
    case TYPED_ITEM_EVAL:
        visit(checker, item->eval, stored);
        return;
    case TYPED_ITEM_LET:
        visit_bindings(checker, item->let, use);
        return;
    case TYPED_ITEM_EXTENSION:
        if (item->extension->rebind)
            visit_path(checker, item->extension->rebind, use);
        return;
    case TYPED_ITEM_MODULE:
        visit_module(checker, item->module.module,
                     MAX(stored, use_of(checker, item->module.ident)));
        return;
    case TYPED_ITEM_RECURSIVE_MODULES:
        VEC_EACH (binding, &item->recursive)
            visit_module(checker, binding->module, USE_READ);
        return;
    case TYPED_ITEM_INCLUDE:
        VEC_EACH (ident, &item->include.idents)
            use = MAX(use, use_of(checker, *ident));
        // The fields of anything but a structure are read out of its block.
        visit_module(checker, item->include.module,
                     item->include.module->kind == TYPED_MODULE_STRUCTURE ? use : USE_READ);
        return;
    case TYPED_ITEM_CLASSES:
        VEC_EACH (class, &item->classes)
            visit_class(checker, (*class)->expr);
        return;
    }
}

static void visit_module(Checker *checker, const TypedModule *module, Use use) {
    if (!module || use == USE_DELAYED)
        return;
    switch (module->kind) {
    case TYPED_MODULE_PATH:
        visit_path(checker, module->path, use);
        return;
    case TYPED_MODULE_STRUCTURE:
        for (uint32_t i = module->structure.items.count; i-- > 0;)
            visit_item(checker, &module->structure.items.items[i], use);
        return;
    case TYPED_MODULE_FUNCTOR:
        visit_module(checker, module->functor.body, within(use, USE_DELAYED));
        return;
    case TYPED_MODULE_APPLY:
        visit_module(checker, module->apply.functor, USE_READ);
        visit_module(checker, module->apply.argument, USE_READ);
        return;
    case TYPED_MODULE_COERCE:
        visit_module(checker, module->coerce.module, module->coerce.coercion ? USE_READ : use);
        return;
    case TYPED_MODULE_UNPACK:
        visit(checker, module->unpack, use);
        return;
    }
}

static void visit_object(Checker *checker, const TypedObject *object) {
    VEC_EACH (field, &object->fields) {
        visit(checker, field->expr, USE_READ);
        visit_class(checker, field->parent);
    }
}

static void visit_class(Checker *checker, const TypedClassExpr *class) {
    for (; class; class = class->inner) {
        if (class->kind == TYPED_CLASS_PATH)
            visit_path(checker, class->path, USE_READ);
        else if (class->kind == TYPED_CLASS_OBJECT)
            visit_object(checker, class->object);
        else if (class->kind == TYPED_CLASS_FUNCTION)
            visit(checker, class->parameter.default_value, USE_READ);
        else if (class->kind == TYPED_CLASS_LET)
            visit_bindings(checker, class->bindings, USE_READ);
        else if (class->kind == TYPED_CLASS_APPLY)
            VEC_EACH (argument, &class->arguments)
                visit(checker, argument->value, USE_READ);
    }
}

static bool makes_reference(const TypedExpr *apply) {
    const TypedExpr *function = apply->apply.function;
    return function->kind == TEXP_IDENT && function->ident.value->kind == VALUE_PRIMITIVE &&
           name_is(function->ident.value->primitive->name, "%makemutable") &&
           apply->apply.arguments.count == 1;
}

// The arguments after one that is left out are only kept in a closure.
static void visit_apply(Checker *checker, const TypedExpr *expr, Use use) {
    bool is_waiting = makes_reference(expr) || !expr->apply.arguments.items[0].value;
    visit(checker, expr->apply.function, is_waiting ? within(use, USE_STORED) : USE_READ);
    VEC_EACH (argument, &expr->apply.arguments) {
        is_waiting |= !argument->value;
        visit(checker, argument->value, is_waiting ? within(use, USE_STORED) : USE_READ);
    }
}

static void visit_record(Checker *checker, const TypedExpr *expr, Use use) {
    RecordKind kind = expr->record.fields.items[0].label->repr.kind;
    if (kind != RECORD_UNBOXED)
        use = within(use, kind == RECORD_FLOAT ? USE_READ : USE_STORED);
    visit(checker, expr->record.base, USE_READ);
    VEC_EACH (field, &expr->record.fields)
        visit(checker, field->value, use);
}

static void visit_construct(Checker *checker, const TypedExpr *expr, Use use) {
    const ConstructorDescription *constructor = expr->construct.constructor;
    if (constructor->kind == CONSTRUCTOR_EXTENSION)
        visit_path(checker, constructor->extension, USE_READ);
    // An inline record is its constructor's block.
    bool is_itself = constructor->kind == CONSTRUCTOR_UNBOXED || constructor->inline_record;
    visit_all(checker, expr->construct.arguments, is_itself ? use : within(use, USE_STORED));
}

// An array that may be one of floats looks at its items.
static Use item_use(Checker *checker, const TypedExpr *array, Use use) {
    if (array->items.count == 0)
        return use;
    Type *head = NULL;
    Holding holding = type_holding(checker->typer, array->env, array->items.items[0]->type, &head);
    return within(use, holding == HELD_UNKNOWN || holding == HELD_FLOAT ? USE_READ : USE_STORED);
}

static void visit_function(Checker *checker, const TypedFunction *function, Use use) {
    VEC_EACH (parameter, &function->parameters)
        visit(checker, parameter->default_value, use);
    visit(checker, function->body, use);
}

static void visit(Checker *checker, const TypedExpr *expr, Use use) {
    if (!expr || use == USE_DELAYED)
        return;
    Use stored = within(use, USE_STORED);
    switch (expr->kind) {
    case TEXP_IDENT:
        visit_path(checker, expr->ident.path, use);
        return;
    case TEXP_LITERAL:
    case TEXP_UNREACHABLE:
    case TEXP_INSTANCE_VARIABLE:
        return;
    case TEXP_LET:
        visit(checker, expr->let.body, use);
        visit_bindings(checker, expr->let.bindings, use);
        return;
    case TEXP_FUNCTION:
        visit_function(checker, &expr->function, within(use, USE_DELAYED));
        return;
    case TEXP_APPLY:
        visit_apply(checker, expr, use);
        return;
    case TEXP_MATCH:
    case TEXP_TRY: {
        Use subject = visit_cases(checker, expr->match.cases, use);
        visit_cases(checker, expr->match.effects, use);
        visit(checker, expr->match.subject, expr->kind == TEXP_TRY ? use : subject);
        return;
    }
    case TEXP_TUPLE:
        visit_all(checker, expr->items, stored);
        return;
    case TEXP_CONSTRUCT:
        visit_construct(checker, expr, use);
        return;
    case TEXP_LIST:
        visit_all(checker, expr->list.items, stored);
        visit(checker, expr->list.tail, stored);
        return;
    case TEXP_VARIANT:
        visit(checker, expr->variant.argument, stored);
        return;
    case TEXP_RECORD:
        visit_record(checker, expr, use);
        return;
    case TEXP_FIELD:
    case TEXP_SET_FIELD:
        visit(checker, expr->field.record, USE_READ);
        visit(checker, expr->field.value, USE_READ);
        return;
    case TEXP_ARRAY:
        visit_all(checker, expr->items, item_use(checker, expr, use));
        return;
    case TEXP_IF:
        visit(checker, expr->branch.test, USE_READ);
        visit(checker, expr->branch.if_true, use);
        visit(checker, expr->branch.if_false, use);
        return;
    case TEXP_SEQUENCE:
        for (uint32_t i = 0; i < expr->items.count; i++)
            visit(checker, expr->items.items[i], i + 1 < expr->items.count ? stored : use);
        return;
    case TEXP_WHILE:
        visit(checker, expr->loop.test, USE_READ);
        visit(checker, expr->loop.body, stored);
        return;
    case TEXP_FOR:
        visit(checker, expr->range.first, USE_READ);
        visit(checker, expr->range.last, USE_READ);
        visit(checker, expr->range.body, stored);
        return;
    case TEXP_ASSERT:
        visit(checker, expr->operand, USE_READ);
        return;
    case TEXP_LAZY:
        visit(checker, expr->operand,
              lazy_is_ready(expr->operand) ? use : within(use, USE_DELAYED));
        return;
    case TEXP_LET_ITEM:
        visit(checker, expr->let_item.body, use);
        visit_item(checker, expr->let_item.item, use);
        return;
    case TEXP_PACK:
        visit_module(checker, expr->pack, use);
        return;
    case TEXP_EXTENSION_SLOT:
        visit_path(checker, expr->extension, USE_READ);
        return;
    case TEXP_SEND:
        visit(checker, expr->send.object, USE_READ);
        return;
    case TEXP_NEW:
        visit_path(checker, expr->class_path, USE_READ);
        return;
    case TEXP_SET_INSTANCE_VARIABLE:
        visit(checker, expr->instance.value, USE_READ);
        return;
    case TEXP_OVERRIDE:
        VEC_EACH (field, &expr->override.fields)
            visit(checker, field->value, USE_READ);
        return;
    case TEXP_OBJECT:
        visit_object(checker, expr->object);
        return;
    }
}

// ---- Whether the size of a value is known before it is computed

static bool is_static(Checker *checker, const TypedExpr *expr);

static bool is_static_path(const Checker *checker, const Path *path) {
    return path->kind == PATH_IDENT && map_get(&checker->statics, path->ident);
}

static bool is_static_module(Checker *checker, const TypedModule *module) {
    if (module->kind == TYPED_MODULE_PATH)
        return is_static_path(checker, module->path);
    if (module->kind == TYPED_MODULE_COERCE)
        return module->coerce.coercion || is_static_module(checker, module->coerce.module);
    if (module->kind == TYPED_MODULE_UNPACK)
        return is_static(checker, module->unpack);
    return module->kind != TYPED_MODULE_APPLY;
}

static void note_statics(Checker *checker, const TypedBindings *group) {
    VEC_EACH (binding, &group->bindings)
        if (binding->pattern->kind == TPAT_VAR && is_static(checker, binding->value))
            map_put(&checker->arena, &checker->statics, binding->pattern->var, checker);
}

static bool leaves_argument_out(const TypedExpr *apply) {
    VEC_EACH (argument, &apply->apply.arguments)
        if (!argument->value)
            return true;
    return false;
}

static bool is_static(Checker *checker, const TypedExpr *expr) {
    switch (expr->kind) {
    case TEXP_IDENT:
        return is_static_path(checker, expr->ident.path);
    case TEXP_LET:
        note_statics(checker, expr->let.bindings);
        return is_static(checker, expr->let.body);
    case TEXP_LET_ITEM: {
        const TypedItem *item = expr->let_item.item;
        if (item->kind == TYPED_ITEM_MODULE && is_static_module(checker, item->module.module))
            map_put(&checker->arena, &checker->statics, item->module.ident, checker);
        return is_static(checker, expr->let_item.body);
    }
    case TEXP_SEQUENCE:
        return is_static(checker, VEC_LAST(&expr->items));
    case TEXP_CONSTRUCT:
        return expr->construct.constructor->kind != CONSTRUCTOR_UNBOXED ||
               is_static(checker, expr->construct.arguments.items[0]);
    case TEXP_RECORD: {
        const TypedField *first = expr->record.fields.items;
        return first->label->repr.kind != RECORD_UNBOXED || !first->value ||
               is_static(checker, first->value);
    }
    case TEXP_APPLY:
        return makes_reference(expr) || leaves_argument_out(expr);
    case TEXP_LAZY:
        return !lazy_is_ready(expr->operand) || is_static(checker, expr->operand);
    case TEXP_PACK:
        return is_static_module(checker, expr->pack);
    case TEXP_LITERAL:
    case TEXP_FUNCTION:
    case TEXP_TUPLE:
    case TEXP_LIST:
    case TEXP_VARIANT:
    case TEXP_ARRAY:
    case TEXP_SET_FIELD:
    case TEXP_SET_INSTANCE_VARIABLE:
    case TEXP_WHILE:
    case TEXP_FOR:
    case TEXP_EXTENSION_SLOT:
    case TEXP_UNREACHABLE:
        return true;
    default:
        return false;
    }
}

// Whether it has seen a use that needs the value of one of these identifiers. Frees the checker.
static bool finds_early_use(Checker *checker, const Map *idents) {
    bool is_found = false;
    MAP_EACH (entry, &checker->uses)
        is_found |= *(const Use *)entry->value >= USE_RETURNED && map_get_int(idents, entry->key);
    arena_free(&checker->arena);
    return is_found;
}

static Map idents_of(Arena *arena, const TypedBindings *group) {
    IdentVec all = {0};
    VEC_EACH (binding, &group->bindings)
        typed_pattern_idents(arena, binding->pattern, &all);
    Map idents = {0};
    VEC_EACH (ident, &all)
        map_put(arena, &idents, *ident, *ident);
    return idents;
}

// A value whose size is not known is computed before the others exist: it may not even name them.
void rec_check_bindings(Typer *typer, const TypedBindings *group) {
    Map idents = {0};
    VEC_EACH (binding, &group->bindings) {
        if (binding->value->kind == TEXP_FUNCTION)
            continue;
        if (idents.count == 0)
            idents = idents_of(typer->arena, group);
        Checker checker = {.typer = typer};
        visit(&checker, binding->value,
              is_static(&checker, binding->value) ? USE_RETURNED : USE_READ);
        if (finds_early_use(&checker, &idents))
            diagnostics_error(
                typer->diagnostics, binding->value->span,
                "This kind of expression is not allowed as right-hand side of \"let rec\"");
    }
}

static void visit_outer_lets(Checker *checker, const TypedClassExpr *class) {
    if (class->kind != TYPED_CLASS_LET && class->kind != TYPED_CLASS_CONSTRAINT)
        return;
    visit_outer_lets(checker, class->inner);
    if (class->kind == TYPED_CLASS_LET)
        visit_bindings(checker, class->bindings, USE_RETURNED);
}

void rec_check_classes(Typer *typer, const TypedItem *group) {
    Map idents = {0};
    VEC_EACH (class, &group->classes)
        map_put(typer->arena, &idents, (*class)->ident, *class);
    VEC_EACH (class, &group->classes) {
        Checker checker = {.typer = typer};
        visit_outer_lets(&checker, (*class)->expr);
        if (finds_early_use(&checker, &idents))
            diagnostics_error(typer->diagnostics, (*class)->expr->span,
                              "This kind of recursive class expression is not allowed");
    }
}
