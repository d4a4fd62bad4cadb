// Collects the items of a structure or a signature, and decides which of them stay visible.
#pragma once
#include "compiler/typing/env/env.h"

typedef enum {
    ORIGIN_DEFINED,  // only a value may be defined again
    ORIGIN_INCLUDED, // a later item may shadow it
    ORIGIN_HIDDEN,   // from `open` or `:=`, or shadowed
} ItemOrigin;

typedef struct {
    SignatureItem item;
    ItemOrigin origin;
    Span hidden_by; // the item that shadows it, or the one that brought it in hidden
} BuiltItem;

typedef struct {
    Typer *typer;
    const Env *env; // with the items so far
    VEC(BuiltItem *) items;
    Map visible; // by kind and name
} SignatureBuilder;

// Records the item, but leaves the environment to the caller.
void builder_record(SignatureBuilder *builder, SignatureItem item, ItemOrigin origin, Span span);

// Records the items, and adds them to the environment. A duplicate is blamed on `span`.
void builder_add(SignatureBuilder *builder, SignatureItemVec items, ItemOrigin origin, Span span);
void builder_add_one(SignatureBuilder *builder, SignatureItem item, ItemOrigin origin);

// The visible items, with the hidden ones erased from them.
Signature *builder_finish(const SignatureBuilder *builder);

// The visible items as they are, after the hidden modules, to which their aliases may lead. NULL
// if no module is hidden: the result of builder_finish then has the same layout.
Signature *builder_unerased(const SignatureBuilder *builder);
