// The types and exceptions that exist before any unit does.
#pragma once
#include "compiler/typing/env/env.h"

typedef enum {
    PREDEF_INT,
    PREDEF_CHAR,
    PREDEF_STRING,
    PREDEF_BYTES,
    PREDEF_FLOAT,
    PREDEF_BOOL,
    PREDEF_UNIT,
    PREDEF_EXN,
    PREDEF_NATIVEINT,
    PREDEF_INT32,
    PREDEF_INT64,
    PREDEF_EXTENSION_CONSTRUCTOR,
    PREDEF_FLOATARRAY,
    PREDEF_ARRAY, // from here on they take parameters
    PREDEF_LIST,
    PREDEF_OPTION,
    PREDEF_LAZY,
    PREDEF_EFF,
    PREDEF_CONTINUATION, // two of them
    PREDEF_COUNT
} PredefType;

Path *predef_path(const Typer *typer, PredefType type);

// The predefined names alone. Its exceptions are Match_failure, Out_of_memory, Invalid_argument,
// Failure, Not_found, Sys_error, End_of_file, Division_by_zero, Stack_overflow, Sys_blocked_io,
// Assert_failure and Undefined_recursive_module.
const Env *predef_env(const Typer *typer);

// Creates them. It uses the type constructors of types.h.
void predef_init(Typer *typer);
