// The command line of ocamlc and ocamlopt.
#pragma once
#include "compiler/driver/driver.h"

typedef enum {
    OPERAND_BY_NAME,
    OPERAND_IMPLEMENTATION,
    OPERAND_INTERFACE,
    OPERAND_C_LIBRARY
} OperandKind;

// A file, or the value of -cclib: their order matters.
typedef struct {
    OperandKind kind;
    const char *text;
} Operand;

typedef struct {
    BuildRequest request;
    WarningSet warnings;
    VEC(Operand) operands;
    TextVec shared_libraries;
    const char *interface_suffix, *compiled_interface;
    const char *c_compiler; // or NULL
    const char *stop_after; // "parsing", "typing" or NULL
    bool is_native;
    bool only_compiles, makes_archive, makes_pack;
    bool writes_cmt, writes_annot;
    bool omits_current_folder, omits_library_folder;
    bool is_verbose;
} Invocation;

// Takes OCAMLPARAM too. A flag such as -config, or a bad one, exits.
void compiler_flags_parse(Invocation *invocation, int argc, char **argv);
