// Classes and class types in the syntax tree. See ast.h.
#pragma once
#include "compiler/syntax/ast_core.h"

typedef struct AstClassType AstClassType;
typedef struct AstClassExpr AstClassExpr;

typedef enum {
    AST_FIELD_INHERIT,     // inherit! parent as name
    AST_FIELD_VAL,         // val! mutable virtual name
    AST_FIELD_METHOD,      // method! private virtual name
    AST_FIELD_CONSTRAINT,  // constraint left = right
    AST_FIELD_INITIALIZER, // initializer expr; not in class types
    AST_FIELD_ATTRIBUTE,   // [@@@name]
    AST_FIELD_EXTENSION,   // [%%name]
} AstClassFieldKind;

// A field of a class or of a class type.
typedef struct {
    AstClassFieldKind kind;
    Span span;
    AstAttributes attributes;
    AstName name; // of a value or method, or after `as` (there it may be NULL)
    bool is_override, is_mutable, is_private, is_virtual;
    union {
        AstClassExpr *parent;      // inherited by a class
        AstClassType *parent_type; // inherited by a class type
        AstExpr *expr;             // an initializer, a concrete value, or a concrete method,
                                   // which is an AST_EXPR_POLY
        AstType *type;             // a value or method that is virtual or in a class type
        AstTypeConstraint constraint;
        AstAttribute *attribute;
        AstExtension *extension;
    };
} AstClassField;

typedef VEC(AstClassField) AstClassFields;

struct AstClassStructure {
    AstPattern *self; // `_` if not written
    AstClassFields fields;
};

typedef enum {
    AST_CLASS_TYPE_CONSTR,    // [t1, t2] path
    AST_CLASS_TYPE_SIGNATURE, // object (self) fields end
    AST_CLASS_TYPE_ARROW,     // label:domain -> range
    AST_CLASS_TYPE_OPEN,      // let open M in body
    AST_CLASS_TYPE_EXTENSION, // [%name]
} AstClassTypeKind;

struct AstClassType {
    AstClassTypeKind kind;
    Span span;
    AstAttributes attributes;
    union {
        struct {
            AstPath path;
            AstTypes arguments;
        } constr;
        struct {
            AstType *self; // `_` if not written
            AstClassFields fields;
        } signature;
        struct {
            ArgLabel label;
            AstType *domain;
            AstClassType *range;
        } arrow;
        struct {
            AstOpen *open;
            AstClassType *body;
        } open;
        AstExtension *extension;
    };
};

typedef enum {
    AST_CLASS_CONSTR,     // [t1, t2] path
    AST_CLASS_STRUCTURE,  // object (self) fields end
    AST_CLASS_FUN,        // fun param -> body
    AST_CLASS_APPLY,      // function arguments
    AST_CLASS_LET,        // let rec bindings in body
    AST_CLASS_CONSTRAINT, // (expr : type)
    AST_CLASS_OPEN,       // let open M in body
    AST_CLASS_EXTENSION,  // [%name]
} AstClassExprKind;

struct AstClassExpr {
    AstClassExprKind kind;
    Span span;
    AstAttributes attributes;
    union {
        struct {
            AstPath path;
            AstTypes arguments;
        } constr;
        AstClassStructure *structure;
        struct {
            AstParam param;
            AstClassExpr *body;
        } fun;
        struct {
            AstClassExpr *function;
            AstArguments arguments;
        } apply;
        struct {
            bool is_recursive;
            AstBindings bindings;
            AstClassExpr *body;
        } let;
        struct {
            AstClassExpr *expr;
            AstClassType *type;
        } constraint;
        struct {
            AstOpen *open;
            AstClassExpr *body;
        } open;
        AstExtension *extension;
    };
};

// `class name = expr`, `class name : type` or `class type name = type`
typedef struct {
    AstName name;
    bool is_virtual;
    AstTypeParams params;
    AstClassExpr *expr; // the one or the other is NULL
    AstClassType *type;
    Span span;
    AstAttributes attributes;
} AstClassDecl;

typedef VEC(AstClassDecl) AstClassDecls;
