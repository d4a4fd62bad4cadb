// Inclusion: whether what is provided may be used as what is expected.
#pragma once
#include "compiler/typing/tree/typed_module.h"

// Returns the coercion, or reports an error at `span` that starts with `heading`.
const Coercion *include_module_type(Typer *typer, const Env *env, const ModuleType *provided,
                                    const ModuleType *expected, Span span, const char *heading);
const Coercion *include_argument(Typer *typer, const Env *env, const ModuleType *provided,
                                 const ModuleType *expected, Span span);
void include_module_path(Typer *typer, const Env *env, Path *provided, const ModuleType *expected,
                         Span span, const char *heading);

// Whether it is included and has the same layout.
bool module_type_fits_as_is(Typer *typer, const Env *env, const ModuleType *provided,
                            const ModuleType *expected);

// Reports an error unless two items of one kind match. `env` holds the provided one.
void include_item(Typer *typer, const Env *env, const SignatureItem *provided,
                  const SignatureItem *expected, Span span, const char *heading);

// These return NULL, or the reason why the first is not included in the second.
const char *value_mismatch(Typer *typer, const Env *env, const ValueDescription *provided,
                           const ValueDescription *expected);
// `path` names the provided type.
const char *type_declaration_mismatch(Typer *typer, const Env *env, Path *path,
                                      const TypeDeclaration *provided,
                                      const TypeDeclaration *expected);
const char *extension_mismatch(Typer *typer, const Env *env, const ExtensionDeclaration *provided,
                               const ExtensionDeclaration *expected);
const char *class_mismatch(Typer *typer, const Env *env, const ClassDeclaration *provided,
                           const ClassDeclaration *expected);
