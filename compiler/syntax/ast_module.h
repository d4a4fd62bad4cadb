// Modules, module types, structures and signatures in the syntax tree. See ast.h.
#pragma once
#include "compiler/syntax/ast_class.h"

// (name : type). The name is NULL for `_`, and the type is NULL for `()`.
typedef struct {
    AstName name;
    AstModuleType *type;
} AstFunctorParam;

typedef enum {
    AST_WITH_TYPE,        // with type path = ..., in `decl`
    AST_WITH_MODULE,      // with module path = module
    AST_WITH_MODULE_TYPE, // with module type path = module_type
} AstWithKind;

typedef struct {
    AstWithKind kind;
    bool is_substitution; // written with :=
    AstPath path;
    union {
        AstTypeDecl *decl;
        AstPath module;
        AstModuleType *module_type;
    };
} AstWith;

typedef enum {
    AST_MTY_IDENT,     // S, in `path`
    AST_MTY_SIGNATURE, // sig ... end
    AST_MTY_FUNCTOR,   // functor param -> result
    AST_MTY_WITH,      // type with constraints
    AST_MTY_TYPE_OF,   // module type of module
    AST_MTY_ALIAS,     // the M of `module N = M` in a signature, in `path`
    AST_MTY_EXTENSION, // [%name]
} AstModuleTypeKind;

struct AstModuleType {
    AstModuleTypeKind kind;
    Span span;
    AstAttributes attributes;
    union {
        AstPath path;
        AstSignature signature;
        struct {
            AstFunctorParam param;
            AstModuleType *result;
        } functor;
        struct {
            AstModuleType *type;
            VEC(AstWith) constraints;
        } with;
        AstModuleExpr *module;
        AstExtension *extension;
    };
};

typedef enum {
    AST_MOD_IDENT,      // M, in `path`
    AST_MOD_STRUCTURE,  // struct ... end
    AST_MOD_FUNCTOR,    // functor param -> body
    AST_MOD_APPLY,      // functor (argument)
    AST_MOD_CONSTRAINT, // (module : type)
    AST_MOD_UNPACK,     // (val unpack); `: S` becomes a constraint on the expression
    AST_MOD_EXTENSION,  // [%name]
} AstModuleExprKind;

struct AstModuleExpr {
    AstModuleExprKind kind;
    Span span;
    AstAttributes attributes;
    union {
        AstPath path;
        AstStructure structure;
        struct {
            AstFunctorParam param;
            AstModuleExpr *body;
        } functor;
        struct {
            AstModuleExpr *functor;
            AstModuleExpr *argument; // NULL for F ()
        } apply;
        struct {
            AstModuleExpr *module;
            AstModuleType *type;
        } constraint;
        AstExpr *unpack;
        AstExtension *extension;
    };
};

// `val name : type`, or `external name : type = primitives`
typedef struct {
    AstName name;
    AstType *type; // an AST_TYPE_POLY if its variables are listed
    VEC(Name) primitives;
    Span span;
    AstAttributes attributes;
} AstValueDecl;

// `module name = module` in a structure. `module M : S = E` is `module M = (E : S)`.
typedef struct {
    AstName name; // NULL for `_`
    AstModuleExpr *module;
    Span span;
    AstAttributes attributes;
} AstModuleBinding;

// `module name : type` in a signature, or `module type name = type`.
typedef struct {
    AstName name;        // NULL for `_`
    AstModuleType *type; // NULL for an abstract module type
    Span span;
    AstAttributes attributes;
} AstModuleDecl;

typedef struct {
    bool is_recursive; // false after `nonrec`
    AstTypeDecls decls;
} AstTypeGroup;

typedef enum {
    AST_STR_EVAL,           // expr
    AST_STR_LET,            // let rec bindings
    AST_STR_EXTERNAL,       // external, in `value`
    AST_STR_TYPE,           // type ... and ..., in `types`
    AST_STR_TYPE_EXTENSION, // type t += ...
    AST_STR_EXCEPTION,      // exception C; its [@@attributes] join the constructor's
    AST_STR_MODULE,         // module M = ...
    AST_STR_REC_MODULES,    // module rec ... and ...
    AST_STR_MODULE_TYPE,    // module type S = ...
    AST_STR_OPEN,           // open ...
    AST_STR_CLASS,          // class ... and ..., in `classes`
    AST_STR_CLASS_TYPE,     // class type ... and ..., in `classes`
    AST_STR_INCLUDE,        // include ...
    AST_STR_ATTRIBUTE,      // [@@@name]
    AST_STR_EXTENSION,      // [%%name]
} AstStructureItemKind;

struct AstStructureItem {
    AstStructureItemKind kind;
    Span span;
    AstAttributes attributes; // of EVAL, INCLUDE and EXTENSION; declarations hold their own
    union {
        AstExpr *expr;
        struct {
            bool is_recursive;
            AstBindings bindings;
        } let;
        AstValueDecl *value;
        AstTypeGroup types;
        AstTypeExtension *type_extension;
        AstConstructorDecl *exception;
        AstModuleBinding *module;
        VEC(AstModuleBinding *) rec_modules;
        AstModuleDecl *module_type;
        AstOpen *open;
        AstClassDecls classes;
        AstModuleExpr *include;
        AstAttribute *attribute;
        AstExtension *extension;
    };
};

typedef enum {
    AST_SIG_VALUE,             // val, external
    AST_SIG_TYPE,              // type ... and ..., in `types`
    AST_SIG_TYPE_SUBST,        // type t := ... and ..., in `types`
    AST_SIG_TYPE_EXTENSION,    // type t += ...
    AST_SIG_EXCEPTION,         // exception C
    AST_SIG_MODULE,            // module M : ...
    AST_SIG_MODULE_SUBST,      // module M := N, in `module`, whose type is an AST_MTY_ALIAS
    AST_SIG_REC_MODULES,       // module rec ... and ...
    AST_SIG_MODULE_TYPE,       // module type S = ...
    AST_SIG_MODULE_TYPE_SUBST, // module type S := ..., in `module_type`
    AST_SIG_OPEN,              // open ...
    AST_SIG_INCLUDE,           // include ...
    AST_SIG_CLASS,             // class ... and ..., in `classes`
    AST_SIG_CLASS_TYPE,        // class type ... and ..., in `classes`
    AST_SIG_ATTRIBUTE,         // [@@@name]
    AST_SIG_EXTENSION,         // [%%name]
} AstSignatureItemKind;

struct AstSignatureItem {
    AstSignatureItemKind kind;
    Span span;
    AstAttributes attributes; // of INCLUDE and EXTENSION; declarations hold their own
    union {
        AstValueDecl *value;
        AstTypeGroup types;
        AstTypeExtension *type_extension;
        AstConstructorDecl *exception;
        AstModuleDecl *module;
        VEC(AstModuleDecl *) rec_modules;
        AstModuleDecl *module_type;
        AstOpen *open;
        AstModuleType *include;
        AstClassDecls classes;
        AstAttribute *attribute;
        AstExtension *extension;
    };
};
