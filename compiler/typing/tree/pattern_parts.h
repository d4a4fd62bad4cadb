// The parts of a typed pattern.
#pragma once
#include "compiler/syntax/ast.h"
#include "compiler/typing/tree/typed_tree.h"

// The children of a pattern, in order; an alias or a lazy pattern has one, an or-pattern two.
uint32_t pattern_child_count(const TypedPattern *pattern);
TypedPattern **pattern_child(TypedPattern *pattern, uint32_t index);

// The patterns under the head. A record has one for each label, NULL if it is not written.
uint32_t pattern_arity(const TypedPattern *pattern);
TypedPattern *pattern_argument(const TypedPattern *pattern, uint32_t index);

// What the checks of coverage need to know about the place of a match.
typedef struct {
    const Env *env; // outside the cases
    Type *type;     // of the value matched
} MatchSubject;

// What can be told before typing.
typedef struct {
    bool constructors, variants, modules;
} PatternFeatures;

void pattern_add_features(const AstPattern *syntax, PatternFeatures *features);
