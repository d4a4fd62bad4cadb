// The typed tree of classes and objects.
//
// Inside the methods and initialisers of an object:
//  - its self is a TEXP_IDENT of `scope->self`, whatever name the source gave it;
//  - a TEXP_SEND whose object is a TEXP_IDENT of kind VALUE_SELF may call a private method, of the
//    scope `value->object`;
//  - one whose object is a TEXP_IDENT of kind VALUE_ANCESTOR calls, on that scope's self, the
//    method as defined by the `inherit` field whose `ancestor` is that identifier;
//  - the parameters and `let` variables of the class are ordinary variables.
// Objects nest, so all these may belong to an enclosing scope.
#pragma once
#include "compiler/typing/tree/typed_tree.h"

// Every object binds its self under this name too, which no program can write.
#define SELF_NAME "*self*"

typedef struct TypedClassExpr TypedClassExpr;

// One `object ... end`.
typedef struct ObjectScope {
    Ident *self;
    IdentVec variables; // one for each name, inherited ones too, in the order of type.variables
    ClassType type;     // every visible variable and method, private and virtual ones too
} ObjectScope;

typedef enum {
    TYPED_FIELD_INHERIT,
    TYPED_FIELD_VARIABLE,
    TYPED_FIELD_METHOD,
    TYPED_FIELD_INITIALIZER
} TypedClassFieldKind;

// Virtual members leave no field. A later definition of a name overrides an earlier one.
typedef struct {
    TypedClassFieldKind kind;
    Span span;
    Name name;              // of a variable or a method
    Ident *ident;           // a variable's; or the ancestor of `inherit ... as`, else NULL
    TypedExpr *expr;        // a variable's initial value, which cannot see self; or a body
    TypedClassExpr *parent; // its `type` lists the members that the heir shares with it
} TypedClassField;

struct TypedObject {
    ObjectScope *scope;
    VEC(TypedClassField) fields;
};

typedef enum {
    TYPED_CLASS_PATH,
    TYPED_CLASS_OBJECT,
    TYPED_CLASS_FUNCTION,
    TYPED_CLASS_APPLY,
    TYPED_CLASS_LET,
    TYPED_CLASS_CONSTRAINT // the members that `type` lacks are hidden from heirs
} TypedClassKind;

struct TypedClassExpr {
    TypedClassKind kind;
    Span span;
    ClassType type;
    const Env *env;
    TypedClassExpr *inner; // the body, the class applied, or the class constrained
    union {
        Path *path; // see env_class_address
        TypedObject *object;
        TypedParameter parameter;
        TypedArgumentVec arguments; // as in TEXP_APPLY
        TypedBindings *bindings;
    };
};

// `new c` is a function of the class's parameters; without any, it makes an object at once.
struct TypedClass {
    Ident *ident;
    const ClassDeclaration *declaration;
    TypedClassExpr *expr;
    Span span;
};
