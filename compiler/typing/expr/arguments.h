// Matching the arguments of an application with the parameters of its function.
#pragma once
#include "compiler/typing/tree/typed_tree.h"

typedef enum {
    SLOT_GIVEN,
    SLOT_SOME,    // given with ~ for an optional parameter
    SLOT_NONE,    // optional, and passed over by an argument without a label
    SLOT_OMITTED, // left for a later application
    SLOT_GUESSED, // given to a function whose type is not known
} SlotUse;

typedef struct {
    SlotUse use;
    ArgLabel label;
    Type *type;
    const AstExpr *value;
} ArgumentSlot;

typedef VEC(ArgumentSlot) ArgumentSlotVec;

// The slots, in the order of the parameters. `callee` is where errors about the function go.
ArgumentSlotVec arguments_match(Typer *typer, const Env *env, Span callee, Type *function,
                                AstArguments arguments, Type **result);

// Matches the arguments and types them.
TypedArgumentVec infer_arguments(Typer *typer, const Env *env, Span call, Span callee,
                                 Type *function, AstArguments arguments, Type **result);

// The parameters of a function type, counted by their labels.
typedef struct {
    uint32_t unlabelled, labelled, optional;
    bool ends_in_variable; // so there may be more
} ArrowSummary;

ArrowSummary arrow_summarize(Typer *typer, const Env *env, Type *type);
