// The typed tree of modules and structures. It keeps only what exists at run time: types, module
// types, externals, aliases and the opening of a named module leave no item.
#pragma once
#include "compiler/typing/types/signature.h"

typedef struct TypedExpr TypedExpr;
typedef struct TypedBindings TypedBindings; // typed_tree.h: one `let [rec] ... and ...`
typedef struct TypedClass TypedClass;       // typed_class.h
typedef struct TypedModule TypedModule;
typedef struct Coercion Coercion;

// A coercion turns a module's block into the one that a signature asks for. NULL is the identity.
typedef enum {
    COERCE_STRUCTURE,
    COERCE_FUNCTOR,
    COERCE_PRIMITIVE, // only as a field: a closure for an external; it reads nothing
    COERCE_INSTANCE,  // only as a field: the same function, but used only at `primitive.type`
    COERCE_ALIAS      // the module at `path`, coerced by `then`; it ignores its input
} CoercionKind;

typedef struct {
    uint32_t position; // in the source block; meaningless under COERCE_PRIMITIVE and COERCE_ALIAS
    const Coercion *coercion;
} CoercedField;

// The address of an alias under a COERCE_STRUCTURE may have `ident` as its root. If the code
// around does not bind that, it stands for this field of the source block.
typedef struct {
    Ident *ident;
    uint32_t position;
} SourceModule;

struct Coercion {
    CoercionKind kind;
    union {
        struct {
            VEC(CoercedField) fields; // those of the new block
            VEC(SourceModule) modules;
        } structure;
        struct {
            const Coercion *argument, *result;
        } functor;
        struct {
            const ValueDescription *value;
            Type *type; // as the signature gives it
            const Env *env;
        } primitive;
        struct {
            Path *path;
            const Env *env;
            const Coercion *then;
        } alias;
    };
};

// Binds `ident` to a new constructor slot, or to the slot at `rebind`.
typedef struct TypedExtension {
    Ident *ident;
    const ExtensionDeclaration *declaration;
    Path *rebind;
    const Env *env;
    Span span;
} TypedExtension;

// What stands in for a recursive module until it is defined.
typedef enum { SHAPE_FUNCTION, SHAPE_LAZY, SHAPE_CLASS, SHAPE_MODULE } ShapeKind;

typedef struct ModuleShape {
    ShapeKind kind;
    VEC(struct ModuleShape) fields;
} ModuleShape;

typedef struct {
    Ident *ident; // named "_" if the source has no name
    TypedModule *module;
    const ModuleShape *shape; // in `module rec` only; NULL if nothing can stand in for it
    Span span;
} TypedModuleBinding;

typedef enum {
    TYPED_ITEM_EVAL,
    TYPED_ITEM_LET,
    TYPED_ITEM_EXTENSION,
    TYPED_ITEM_MODULE,
    TYPED_ITEM_RECURSIVE_MODULES,
    TYPED_ITEM_INCLUDE, // also `open` of anything but a path
    TYPED_ITEM_CLASSES
} TypedItemKind;

typedef struct {
    TypedItemKind kind;
    Span span;
    union {
        TypedExpr *eval;
        TypedBindings *let;
        const TypedExtension *extension;
        TypedModuleBinding module;
        // In the order of evaluation: make every stand-in; bind the modules without a shape, in
        // order; then evaluate the others, in order, and patch their stand-ins.
        VEC(TypedModuleBinding) recursive;
        struct {
            TypedModule *module;
            IdentVec idents; // bound to its fields 0, 1, ...
        } include;
        VEC(TypedClass *) classes; // mutually recursive
    };
} TypedItem;

typedef struct {
    VEC(TypedItem) items;
    IdentVec fields; // what its block holds; the items bind them all
} TypedStructure;

typedef enum {
    TYPED_MODULE_PATH,
    TYPED_MODULE_STRUCTURE,
    TYPED_MODULE_FUNCTOR,
    TYPED_MODULE_APPLY,
    TYPED_MODULE_COERCE,
    TYPED_MODULE_UNPACK
} TypedModuleKind;

struct TypedModule {
    TypedModuleKind kind;
    const ModuleType *type;
    const Env *env;
    Span span;
    union {
        Path *path; // see env_module_address
        TypedStructure structure;
        struct {
            Ident *parameter; // never NULL, even for `()` and `_`
            TypedModule *body;
        } functor;
        struct {
            TypedModule *functor;
            TypedModule *argument; // already coerced; NULL for `()`, which passes unit
        } apply;
        struct {
            TypedModule *module;
            const Coercion *coercion; // may be NULL
        } coerce;
        TypedExpr *unpack;
    };
};

typedef struct TypedUnit {
    Unit *unit;
    TypedStructure structure;
    const Coercion *coercion; // from the structure's block to the unit's: NULL or COERCE_STRUCTURE
    Signature *signature;     // inferred, before any interface hides parts of it
} TypedUnit;
