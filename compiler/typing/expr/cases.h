// Typing a list of cases: first all the patterns, then, once their variables are generalised,
// each body under the equations of its own pattern.
#pragma once
#include "compiler/typing/expr/goal.h"

typedef struct CaseList CaseList;

// Types the guard and the body of the case at `index`.
typedef void BodyTyper(CaseList *list, uint32_t index, const Env *env, Type *expected);

struct CaseList {
    const Goal *goal; // of every body
    Type *subject;    // its generic parts are instantiated for each pattern
    AstCases syntax;
    bool allow_exceptions;
    bool must_be_total;
    Span span;             // where a missing case is reported
    BodyTyper *infer_body; // NULL stands for case_type_body
    void *context;

    // Results
    TypedCaseVec cases;
    Type *type; // of the bodies
    bool partial, has_gadt;
};

void infer_cases(CaseList *list);
void case_type_body(CaseList *list, uint32_t index, const Env *env, Type *expected);
