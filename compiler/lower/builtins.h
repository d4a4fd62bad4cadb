// The tables of `%` primitives.
#pragma once
#include "compiler/lower/primitives.h"

typedef struct Builtin Builtin;

// A primitive applied to all its operands.
typedef struct {
    Lowerer *lower;
    const PrimitiveUse *use;
    const Builtin *builtin;
    CoreVec operands;
    Span span;
    Block block; // runs before the code that the handler returns
} Call;

struct Builtin {
    const char *name; // NULL at the end of a table
    uint32_t arity;
    Core *(*handler)(Call *call);
    int what, how; // for the handler
};

extern const Builtin number_builtins[], memory_builtins[], bigarray_builtins[], control_builtins[];

typedef struct {
    const char *function, *builtin; // NULL at the end of the table
} Synonym;

extern const Synonym builtin_synonyms[];

// The declared type of an operand or, at the index after the last, of the result. May be NULL.
Type *call_source_type(const Call *call, uint32_t index);
const CoreType *call_type(const Call *call, uint32_t index);

// Evaluates all the operands, so that call_operand may be asked for one several times.
void call_evaluate(Call *call);
Core *call_operand(const Call *call, uint32_t index);

// Raises Invalid_argument unless 0 <= index < length.
void call_check_bound(Call *call, Core *index, Core *length);

// A number in the string or the Bigarray that is the first operand, as a value.
Core *call_load(Call *call, CorePrim access, Core *index);
// Stores the last operand there.
Core *call_store(Call *call, CorePrim access, Core *index);
// Checks that `access` at the byte offset in the second operand stays within `length` bytes.
void call_check_bytes(Call *call, CoreCell cell, Core *length);

// externals.c
Core *lower_c_call(Call *call);
