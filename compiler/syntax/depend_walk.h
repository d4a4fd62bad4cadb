// One walk over the tree, which keeps track of the modules bound inside the file and, as far as
// the file shows them, of their submodules, so that opening one hides the units of those names.
#pragma once
#include "common/base/map.h"
#include "compiler/syntax/depend.h"

struct Outline {
    Map submodules; // from a name to its NamedOutline
    Name unit;      // that it is, or NULL: a use of the module needs that unit
};

typedef struct {
    Arena *arena;
    Map scope;               // from a bound name to its Outline
    VEC(NamedOutline) trail; // what each name in scope meant before, or NULL
    VEC(Name) unpacked;      // by the patterns being walked
    Map seen;                // from a free name to its index in `found`
    Dependencies found;
    Outline unknown;
} Walk;

// depend_scope.c
void walk_bind(Walk *walk, Name name, const Outline *outline);
void walk_leave(Walk *walk, uint32_t mark);
void walk_define(Walk *walk, Outline *parent, Name name, const Outline *outline);
void walk_define_all(Walk *walk, Outline *parent, const Outline *opened);
const Outline *walk_use_module(Walk *walk, const Longident *ident, Span span);
const Outline *walk_use_alias(Walk *walk, AstPath path);
void walk_include(Walk *walk, Outline *parent, const Outline *included, Span span);
void walk_use_member(Walk *walk, AstPath path);
void walk_open_path(Walk *walk, AstPath path);

// depend_core.c
void walk_type(Walk *walk, const AstType *type);
void walk_constructor(Walk *walk, const AstConstructorDecl *constructor);
void walk_type_decl(Walk *walk, const AstTypeDecl *decl);
void walk_type_group(Walk *walk, const AstTypeGroup *group);
void walk_type_extension(Walk *walk, const AstTypeExtension *extension);
void walk_bindings(Walk *walk, const AstBindings *bindings);
void walk_expr(Walk *walk, const AstExpr *expr);
void walk_classes(Walk *walk, const AstClassDecls *decls);

// depend.c
void walk_open_module(Walk *walk, const AstOpen *open);
const Outline *walk_module(Walk *walk, const AstModuleExpr *module);
