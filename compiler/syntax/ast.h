// The syntax tree of OCaml 5.3, and questions about it. It follows OCaml's Parsetree, and spans
// equal OCaml's locations, except that sequences and list literals are arrays.
//
// The parser expands `s.[i]`, and `a.(i)`, `a.{i}` and their assignments, to calls of Array.get,
// String.get, Bigarray.Array1.get and so on; `a.%(i)` to a call of `.%()`; `-x` to `~-`; and
// `x :: y` to the constructor `::` applied to a pair. Punned fields and labels are filled in.
// Documentation comments are dropped. Pointers are never NULL unless a comment says so.
#pragma once
#include "compiler/source/diagnostics.h"
#include "compiler/syntax/ast_base.h"
#include "compiler/syntax/ast_class.h"
#include "compiler/syntax/ast_core.h"
#include "compiler/syntax/ast_module.h"

// "A.B(C).t"
const char *longident_text(Arena *arena, const Longident *path);

// The first attribute called `name` or "ocaml.`name`"; NULL if there is none.
const AstAttribute *ast_find_attribute(const AstAttributes *attributes, const char *name);
bool ast_attribute_is(const AstAttribute *attribute, const char *name);

// The payload if it is one expression, else NULL.
const AstExpr *ast_payload_expr(const AstPayload *payload);

// The payload if it is one string or one plain identifier (as in [@inline never]), else NULL.
Name ast_payload_word(const AstPayload *payload);

// Obeys [@warning "..."] and [@warnerror "..."], and ignores other attributes. To give them a
// scope, save `diagnostics->warnings` first and assign it back afterwards.
void ast_apply_warning_attribute(Diagnostics *diagnostics, const AstAttribute *attribute);
void ast_apply_warning_attributes(Diagnostics *diagnostics, const AstAttributes *attributes);

// Reports an extension node that no preprocessor has expanded.
_Noreturn void ast_reject_extension(Diagnostics *diagnostics, const AstExtension *extension);

// The value of an integer literal in a type of `bits` bits (63 for int); false if out of range.
bool ast_integer_value(const AstConstant *constant, int bits, int64_t *value);
double ast_float_value(const AstConstant *constant);
