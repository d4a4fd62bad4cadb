// The core language in the syntax tree: types, patterns, expressions and type declarations.
// See ast.h.
#pragma once
#include "compiler/syntax/ast_base.h"

// Types

// with type path = type
typedef struct {
    AstPath path;
    AstType *type;
} AstPackageConstraint;

typedef struct {
    AstPath path;
    VEC(AstPackageConstraint) constraints;
} AstPackage;

// `label : type` in an object type. With no label, the methods of `type` are inherited.
typedef struct {
    AstName label;
    AstType *type;
    Span span;
    AstAttributes attributes;
} AstObjectField;

// "`tag of t1 & t2" in a variant type, or another variant type that it inherits.
typedef struct {
    AstType *inherited; // NULL for a tag
    AstName tag;
    bool is_constant; // there is no argument, or they start with `&`
    AstTypes arguments;
    Span span;
    AstAttributes attributes;
} AstRowField;

typedef enum {
    AST_TYPE_ANY,       // _
    AST_TYPE_VAR,       // 'var
    AST_TYPE_ARROW,     // label:domain -> range; `?x:int` has the domain int
    AST_TYPE_TUPLE,     // t1 * t2
    AST_TYPE_CONSTR,    // (t1, t2) path
    AST_TYPE_OBJECT,    // < fields; .. >
    AST_TYPE_CLASS,     // (t1, t2) #path, in `constr`
    AST_TYPE_ALIAS,     // type as 'name
    AST_TYPE_VARIANT,   // [ fields ], [> fields ], [< fields > present ]
    AST_TYPE_POLY,      // 'a 'b. body, with at least one variable
    AST_TYPE_PACKAGE,   // (module S with type t = u)
    AST_TYPE_OPEN,      // M.(body)
    AST_TYPE_EXTENSION, // [%name]
} AstTypeKind;

struct AstType {
    AstTypeKind kind;
    Span span;
    AstAttributes attributes;
    union {
        Name var;
        struct {
            ArgLabel label;
            AstType *domain, *range;
        } arrow;
        AstTypes tuple;
        struct {
            AstPath path;
            AstTypes arguments;
        } constr;
        struct {
            VEC(AstObjectField) fields;
            bool is_open;
        } object;
        struct {
            AstType *type;
            AstName name;
        } alias;
        struct {
            VEC(AstRowField) fields;
            bool is_open;        // [> ]
            bool is_upper_bound; // [< ], where only the tags in `present` are sure
            AstNames present;
        } variant;
        struct {
            AstNames vars;
            AstType *body;
        } poly;
        AstPackage package;
        struct {
            AstPath path;
            AstType *body;
        } open;
        AstExtension *extension;
    };
};

// Type declarations

typedef struct {
    AstType *type; // a variable or `_`
    bool is_covariant, is_contravariant, is_injective;
} AstTypeParam;

typedef VEC(AstTypeParam) AstTypeParams;

typedef struct {
    AstName name;
    bool is_mutable;
    AstType *type; // AST_TYPE_POLY only if it binds a variable
    Span span;
    AstAttributes attributes;
} AstLabelDecl;

typedef VEC(AstLabelDecl) AstLabelDecls;

// A constructor of a variant, of an extensible type, or an exception.
typedef struct {
    AstName name;
    AstNames vars;        // C : 'a 'b. ...
    AstTypes arguments;   // C of t1 * t2
    AstLabelDecls record; // C of { ... }, if not empty
    AstType *result;      // C : ... -> result; or NULL
    AstPath rebind;       // exception C = path; else its ident is NULL
    Span span;
    AstAttributes attributes;
} AstConstructorDecl;

typedef VEC(AstConstructorDecl) AstConstructorDecls;

// constraint left = right
typedef struct {
    AstType *left, *right;
    Span span;
} AstTypeConstraint;

typedef enum {
    AST_DECL_ABSTRACT,
    AST_DECL_VARIANT,
    AST_DECL_RECORD,
    AST_DECL_OPEN, // = ..
} AstTypeDeclKind;

typedef struct {
    AstName name;
    AstTypeParams params;
    AstTypeDeclKind kind;
    AstConstructorDecls constructors;
    AstLabelDecls labels;
    AstType *manifest; // or NULL
    bool is_private;
    VEC(AstTypeConstraint) constraints;
    Span span;
    AstAttributes attributes;
} AstTypeDecl;

typedef VEC(AstTypeDecl *) AstTypeDecls;

// type params path += constructors
typedef struct {
    AstPath path;
    AstTypeParams params;
    AstConstructorDecls constructors;
    bool is_private;
    Span span;
    AstAttributes attributes;
} AstTypeExtension;

// Patterns

typedef struct {
    AstPath label;
    AstPattern *pattern;
} AstPatternField;

typedef enum {
    AST_PAT_ANY,        // _
    AST_PAT_VAR,        // x
    AST_PAT_ALIAS,      // pattern as name
    AST_PAT_CONSTANT,   // 1, 'a', "text"
    AST_PAT_INTERVAL,   // 'a' .. 'z'
    AST_PAT_TUPLE,      // p1, p2, in `items`
    AST_PAT_CONSTRUCT,  // C, C argument, C (type a b) argument
    AST_PAT_LIST,       // [p1; p2], in `items`; never empty, since [] is a constructor
    AST_PAT_VARIANT,    // `Tag argument
    AST_PAT_RECORD,     // { label = pattern; _ }
    AST_PAT_ARRAY,      // [| p1; p2 |], in `items`
    AST_PAT_OR,         // left | right, in `either`; nests to the left
    AST_PAT_CONSTRAINT, // (pattern : type)
    AST_PAT_TYPE,       // #path
    AST_PAT_LAZY,       // lazy inner
    AST_PAT_UNPACK,     // (module M), in `var`, whose name is NULL for `_`; with `: S` it is
                        // inside an AST_PAT_CONSTRAINT
    AST_PAT_EXCEPTION,  // exception inner
    AST_PAT_EFFECT,     // effect pattern, continuation
    AST_PAT_OPEN,       // M.(pattern)
    AST_PAT_EXTENSION,  // [%name]
} AstPatternKind;

struct AstPattern {
    AstPatternKind kind;
    Span span;
    AstAttributes attributes;
    union {
        AstName var;
        struct {
            AstPattern *pattern;
            AstName name;
        } alias;
        AstConstant constant;
        struct {
            AstConstant low, high;
        } interval;
        AstPatterns items;
        struct {
            AstPath path;
            AstNames existentials;
            AstPattern *argument; // or NULL
        } construct;
        struct {
            Name tag;
            AstPattern *argument; // or NULL
        } variant;
        struct {
            VEC(AstPatternField) fields;
            bool is_open;
        } record;
        struct {
            AstPattern *left, *right;
        } either;
        struct {
            AstPattern *pattern;
            AstType *type;
        } constraint;
        AstPath path;
        AstPattern *inner;
        struct {
            AstPattern *pattern, *continuation;
        } effect;
        struct {
            AstPath path;
            AstPattern *pattern;
        } open;
        AstExtension *extension;
    };
};

// Expressions

typedef struct {
    AstPattern *pattern;
    AstExpr *guard; // or NULL
    AstExpr *body;
} AstCase;

typedef VEC(AstCase) AstCases;

// `: type`, `:> coerce_to` or `: type :> coerce_to`. What is not written is NULL.
typedef struct {
    AstType *type, *coerce_to;
} AstAnnotation;

// let pattern : type a b. annotation = expr
//
// `let f x : t = e` is `let f = fun x : t -> e`. In `let f : 'a. t = e` the annotation's type is
// an AST_TYPE_POLY.
typedef struct {
    AstPattern *pattern;
    AstNames abstract_types;
    AstAnnotation annotation;
    AstExpr *expr;
    Span span;
    AstAttributes attributes;
} AstBinding;

typedef VEC(AstBinding) AstBindings;

typedef struct {
    AstName new_type; // (type a), if it has a name: then the rest is unset. `(type a b)` is two.
    ArgLabel label;
    AstExpr *default_value; // or NULL
    AstPattern *pattern;
    Span span;
} AstParam;

typedef VEC(AstParam) AstParams;

// fun params : result -> body, or fun params : result -> function cases. There is at least one
// value parameter, or there are cases: `fun (type a) -> e` is an AST_EXPR_NEW_TYPE.
typedef struct {
    AstParams params;
    AstAnnotation result;
    AstExpr *body; // NULL when there are cases
    AstCases cases;
    Span cases_span;
    AstAttributes cases_attributes;
} AstFunction;

typedef struct {
    ArgLabel label;
    AstExpr *value;
} AstArgument;

typedef VEC(AstArgument) AstArguments;

typedef struct {
    AstPath label;
    AstExpr *value;
} AstExprField;

typedef struct {
    AstName name;
    AstExpr *value;
} AstOverride;

// `let* pattern = expr` or `and* pattern = expr`
typedef struct {
    AstName op; // "let*"
    AstPattern *pattern;
    AstExpr *expr;
    Span span;
} AstBindingOp;

// open! module. In signatures and classes the module is an AST_MOD_IDENT.
typedef struct {
    AstModuleExpr *module;
    bool is_override;
    Span span;
    AstAttributes attributes;
} AstOpen;

typedef enum {
    AST_EXPR_IDENT,         // M.x, in `path`
    AST_EXPR_CONSTANT,      // 1, 'a', "text"
    AST_EXPR_LET,           // let rec bindings in body
    AST_EXPR_FUNCTION,      // fun, function
    AST_EXPR_APPLY,         // function arguments; infix operators too
    AST_EXPR_MATCH,         // match subject with cases
    AST_EXPR_TRY,           // try subject with cases, in `match`
    AST_EXPR_TUPLE,         // e1, e2, in `items`
    AST_EXPR_CONSTRUCT,     // C, C argument
    AST_EXPR_LIST,          // [e1; e2], in `items`; never empty, since [] is a constructor. It
                            // stands for whatever `::` and `[]` are in scope. Each cell but the
                            // first spans from its item to the end of the list.
    AST_EXPR_VARIANT,       // `Tag argument
    AST_EXPR_RECORD,        // { base with fields }
    AST_EXPR_FIELD,         // record.label
    AST_EXPR_SET_FIELD,     // record.label <- value, in `field`
    AST_EXPR_ARRAY,         // [| e1; e2 |], in `items`
    AST_EXPR_IF,            // if test then if_true else if_false, in `branch`
    AST_EXPR_SEQUENCE,      // e1; e2; e3, in `items`: two or more
    AST_EXPR_WHILE,         // while test do body done
    AST_EXPR_FOR,           // for index = first to last do body done
    AST_EXPR_CONSTRAINT,    // (expr : type), in `constraint`
    AST_EXPR_COERCE,        // (expr : type :> coerce_to), in `constraint`; `type` may be NULL
    AST_EXPR_SEND,          // object#method
    AST_EXPR_NEW,           // new path
    AST_EXPR_SET_VARIABLE,  // name <- value
    AST_EXPR_OVERRIDE,      // {< name = value >}
    AST_EXPR_LET_MODULE,    // let module name = module in body
    AST_EXPR_LET_EXCEPTION, // let exception constructor in body
    AST_EXPR_ASSERT,        // assertion
    AST_EXPR_LAZY,          // lazy inner
    AST_EXPR_POLY,          // the body of a method, in `constraint`; `type` may be NULL
    AST_EXPR_OBJECT,        // object ... end
    AST_EXPR_NEW_TYPE,      // fun (type name) -> body
    AST_EXPR_PACK,          // (module M); with `: S` it is inside an AST_EXPR_CONSTRAINT
    AST_EXPR_OPEN,          // let open M in body, M.(body)
    AST_EXPR_LET_OP,        // let* ... and* ... in body
    AST_EXPR_EXTENSION,     // [%name]
    AST_EXPR_UNREACHABLE,   // the `.` of a refutation case
} AstExprKind;

struct AstExpr {
    AstExprKind kind;
    Span span;
    AstAttributes attributes;
    union {
        AstPath path;
        AstConstant constant;
        struct {
            bool is_recursive;
            AstBindings bindings;
            AstExpr *body;
        } let;
        AstFunction *function;
        struct {
            AstExpr *function;
            AstArguments arguments;
        } apply;
        struct {
            AstExpr *subject;
            AstCases cases;
        } match;
        AstExprs items;
        struct {
            AstPath path;
            AstExpr *argument; // or NULL
        } construct;
        struct {
            Name tag;
            AstExpr *argument; // or NULL
        } variant;
        struct {
            VEC(AstExprField) fields;
            AstExpr *base; // or NULL
        } record;
        struct {
            AstExpr *record;
            AstPath label;
            AstExpr *value;
        } field;
        struct {
            AstExpr *test, *if_true;
            AstExpr *if_false; // or NULL
        } branch;
        struct {
            AstExpr *test, *body;
        } while_loop;
        struct {
            AstPattern *index;
            AstExpr *first, *last, *body;
            bool is_downto;
        } for_loop;
        struct {
            AstExpr *expr;
            AstType *type, *coerce_to;
        } constraint;
        struct {
            AstExpr *object;
            AstName method;
        } send;
        AstOverride set_variable;
        VEC(AstOverride) overrides;
        struct {
            AstName name; // NULL for `_`
            AstModuleExpr *module;
            AstExpr *body;
        } let_module;
        struct {
            AstConstructorDecl *constructor;
            AstExpr *body;
        } let_exception;
        AstExpr *inner;
        struct {
            AstExpr *test;
            Span span; // without the parentheses around it, as Assert_failure reports it
        } assertion;
        AstClassStructure *object;
        struct {
            AstName name;
            AstExpr *body;
        } new_type;
        AstModuleExpr *pack;
        struct {
            AstOpen *open;
            AstExpr *body;
        } open;
        struct {
            VEC(AstBindingOp) bindings; // the `let`, then each `and`
            AstExpr *body;
        } let_op;
        AstExtension *extension;
    };
};
