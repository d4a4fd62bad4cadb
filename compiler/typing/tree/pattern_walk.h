// Walks over typed patterns.
#pragma once
#include "compiler/typing/tree/typed_tree.h"

typedef void PatternVisitor(void *context, const TypedPattern *part);

// Calls `visit` on each direct part of `pattern`, from left to right.
void pattern_each_part(const TypedPattern *pattern, PatternVisitor *visit, void *context);

// Whether `holds` is true of the pattern or of any part of it, however deep.
bool pattern_contains(const TypedPattern *pattern, bool (*holds)(const TypedPattern *));

typedef VEC(const TypedPattern *) Patterns;

// Adds the alternatives of an or-pattern, or else the pattern itself.
void pattern_alternatives(Arena *arena, const TypedPattern *pattern, Patterns *alternatives);
