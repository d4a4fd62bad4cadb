#include "compiler/typing/expr/arguments.h"

#include "compiler/typing/expr/goal.h"

ArrowSummary arrow_summarize(Typer *typer, const Env *env, Type *type) {
    ArrowSummary summary = {0};
    Map seen = {0};
    for (type = type_peek_head(typer, env, type); type->kind == TYPE_ARROW && !map_get(&seen, type);
         type = type_peek_head(typer, env, type->arrow.result)) {
        if (typer->has_recursive_types)
            map_put(typer->arena, &seen, type, type);
        LabelKind kind = type->arrow.label.kind;
        summary.unlabelled += kind == LABEL_NONE;
        summary.labelled += kind == LABEL_NAMED;
        summary.optional += kind == LABEL_OPTIONAL;
    }
    summary.ends_in_variable = type->kind == TYPE_VAR;
    return summary;
}

typedef struct {
    Typer *typer;
    const Env *env;
    Span callee;
    Type *function;
    AstArguments arguments;
    bool *taken;
    uint32_t first;      // the first argument not taken
    uint32_t unlabelled; // among those not taken
    bool by_position;
    ArgumentSlotVec slots;
} Matcher;

static const AstArgument *take(Matcher *matcher, uint32_t index) {
    const AstArgument *argument = &matcher->arguments.items[index];
    matcher->taken[index] = true;
    matcher->unlabelled -= argument->label.kind == LABEL_NONE;
    while (matcher->first < matcher->arguments.count && matcher->taken[matcher->first])
        matcher->first++;
    return argument;
}

static const AstArgument *take_for(Matcher *matcher, ArgLabel label) {
    if (matcher->by_position)
        return label.kind == LABEL_OPTIONAL ? NULL : take(matcher, matcher->first);
    if (label_suits(matcher->typer, label, matcher->arguments.items[matcher->first].label))
        return take(matcher, matcher->first);
    for (uint32_t i = matcher->first; i < matcher->arguments.count; i++)
        if (!matcher->taken[i] && matcher->arguments.items[i].label.name == label.name)
            return take(matcher, i);
    return NULL;
}

static void match_parameter(Matcher *matcher, const Type *arrow) {
    ArgumentSlot slot = {SLOT_GIVEN, arrow->arrow.label, arrow->arrow.parameter, NULL};
    bool optional = slot.label.kind == LABEL_OPTIONAL;
    const AstArgument *argument = take_for(matcher, slot.label);
    if (!argument) {
        slot.use = optional && matcher->unlabelled > 0 ? SLOT_NONE : SLOT_OMITTED;
    } else {
        slot.value = argument->value;
        if (optional && argument->label.kind != LABEL_OPTIONAL)
            slot.use = SLOT_SOME;
        if (!optional && argument->label.kind == LABEL_OPTIONAL)
            diagnostics_warn(matcher->typer->diagnostics, slot.value->span,
                             WARNING_NONOPTIONAL_LABEL, "the label %s is not optional.",
                             slot.label.name->text);
    }
    VEC_PUSH(matcher->typer->arena, &matcher->slots, slot);
}

// The type of the application, if the function gives `result` once it has every slot.
static Type *with_omitted(const Matcher *matcher, Type *result) {
    for (uint32_t i = matcher->slots.count; i-- > 0;) {
        const ArgumentSlot *slot = &matcher->slots.items[i];
        if (slot->use == SLOT_OMITTED)
            result = type_new_arrow(matcher->typer, slot->label, slot->type, result);
    }
    return result;
}

static _Noreturn void reject_argument(const Matcher *matcher, const AstArgument *argument,
                                      Type *rest) {
    Typer *typer = matcher->typer;
    const char *type = type_text(typer, matcher->function);
    if (rest->kind == TYPE_ARROW && rest->arrow.guessed)
        REJECT(typer, matcher->callee,
               "This function is applied to labels in another order than elsewhere.\n"
               "That is allowed only when its type is known: it has been inferred as %s",
               type);
    if (argument->label.kind != LABEL_NONE && matcher->slots.count > 0)
        REJECT(typer, argument->value->span,
               "The function applied to this argument has type %s\n"
               "This argument cannot be applied with label %s",
               type, label_text(typer, argument->label));
    if (type_repr(with_omitted(matcher, rest)) != rest)
        REJECT(typer, argument->value->span,
               "The function applied to this argument has type %s\n"
               "This argument cannot be applied without a label",
               type);
    if (matcher->slots.count == 0)
        REJECT(typer, matcher->callee,
               "This expression has type %s\nIt is not a function, so it cannot be applied.", type);
    diagnostics_note(typer->diagnostics, argument->value->span,
                     "This is the first extra argument. Is a ; missing before it?");
    REJECT(typer, span_join(matcher->callee, VEC_LAST(&matcher->arguments).value->span),
           "This function has type %s\nIt is applied to too many arguments.", type);
}

// Where the type is not known, the arguments decide it, in the order in which they are written.
static Type *guess_parameter(Matcher *matcher, Type *rest) {
    Typer *typer = matcher->typer;
    const AstArgument *argument = take(matcher, matcher->first);
    rest = type_expand_head(typer, matcher->env, rest);
    if (rest->kind == TYPE_VAR) {
        Type *arrow =
            type_new_arrow(typer, argument->label, type_new_var(typer), type_new_var(typer));
        arrow->arrow.guessed = true;
        expr_unify(typer, matcher->env, matcher->callee, rest, arrow);
        rest = arrow;
    }
    if (rest->kind != TYPE_ARROW || !label_suits(typer, rest->arrow.label, argument->label))
        reject_argument(matcher, argument, rest);
    VEC_PUSH(typer->arena, &matcher->slots,
             (ArgumentSlot){SLOT_GUESSED, argument->label, rest->arrow.parameter, argument->value});
    return rest->arrow.result;
}

// A total application may leave out all its labels.
static bool omits_labels(const Matcher *matcher) {
    if (matcher->unlabelled < matcher->arguments.count)
        return false;
    ArrowSummary summary = arrow_summarize(matcher->typer, matcher->env, matcher->function);
    return summary.labelled > 0 && !summary.ends_in_variable &&
           summary.labelled + summary.unlabelled == matcher->arguments.count;
}

ArgumentSlotVec arguments_match(Typer *typer, const Env *env, Span callee, Type *function,
                                AstArguments arguments, Type **result) {
    Matcher matcher = {typer,    env,       callee,
                       function, arguments, ARENA_ARRAY(typer->arena, bool, arguments.count)};
    VEC_ALLOC(typer->arena, &matcher.slots, arguments.count);
    matcher.slots.count = 0;
    VEC_EACH (argument, &arguments)
        matcher.unlabelled += argument->label.kind == LABEL_NONE;
    matcher.by_position = omits_labels(&matcher);
    if (matcher.by_position)
        diagnostics_warn(typer->diagnostics, callee, WARNING_LABELS_OMITTED,
                         "this application leaves out the labels of its function.");
    Type *rest = function;
    while (matcher.first < arguments.count) {
        Type *arrow = type_expand_head(typer, env, rest);
        if (arrow->kind != TYPE_ARROW || arrow->arrow.guessed)
            break;
        match_parameter(&matcher, arrow);
        rest = arrow->arrow.result;
    }
    while (matcher.first < arguments.count)
        rest = guess_parameter(&matcher, rest);
    *result = with_omitted(&matcher, rest);
    return matcher.slots;
}
