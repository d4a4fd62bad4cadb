// Which warnings are on, and which are errors, by OCaml's numbers and names.
#pragma once
#include "common/base/macros.h"

// WARNING_PARTIAL_MATCH, WARNING_REDUNDANT_CASE and so on.
typedef enum {
#define WARNING(constant, number, name) WARNING_##constant = (number),
#include "compiler/source/warnings.def"
#undef WARNING
    WARNING_LIMIT,
} Warning;

// Small enough to save by value on entering a scope, and to assign back on leaving it.
typedef struct {
    bool enabled[WARNING_LIMIT], fatal[WARNING_LIMIT];
} WarningSet;

WarningSet warnings_default(void);

// Obeys a list such as "+a-4-40..42@8" or "-partial-match", as `-w` and [@warning] do, or with
// `as_errors` as `-warn-error` and [@warnerror] do. Changes nothing and returns false if the list
// is ill-formed.
bool warnings_apply(WarningSet *set, const char *list, bool as_errors);
const char *warning_name(Warning warning);
