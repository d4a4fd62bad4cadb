// Typed expressions and patterns. Names are resolved, annotations and local opens of paths are
// gone, and format strings have become constructor applications.
//
// Types are read through type_expand_head in the node's `env`, and are final only once the whole
// unit is typed.
#pragma once
#include "compiler/typing/tree/typed_module.h"

typedef struct TypedPattern TypedPattern;
typedef struct TypedObject TypedObject; // typed_class.h
typedef VEC(TypedPattern *) TypedPatternVec;
typedef VEC(TypedExpr *) TypedExprVec;

typedef enum {
    LITERAL_INT,
    LITERAL_CHAR,
    LITERAL_INT32,
    LITERAL_INT64,
    LITERAL_NATIVEINT,
    LITERAL_FLOAT,
    LITERAL_STRING,
} LiteralKind;

typedef struct {
    LiteralKind kind;
    union {
        int64_t integer; // characters too; in range for a 64-bit target
        double real;
        Name string;
    };
} Literal;

// ---- Patterns

typedef enum {
    TPAT_ANY,
    TPAT_VAR, // also `(module M)`, whose identifier is the module's
    TPAT_ALIAS,
    TPAT_LITERAL,
    TPAT_RANGE, // of characters
    TPAT_TUPLE,
    TPAT_CONSTRUCT,
    TPAT_VARIANT,
    TPAT_RECORD,
    TPAT_ARRAY,
    TPAT_LAZY,
    TPAT_OR, // both sides bind the same Idents
} TypedPatternKind;

typedef struct {
    const LabelDescription *label;
    TypedPattern *pattern;
} TypedFieldPattern;

struct TypedPattern {
    TypedPatternKind kind;
    Span span;
    Type *type;
    const Env *env;
    Type *annotation; // the type written around it, or NULL
    union {
        Ident *var;
        struct {
            TypedPattern *pattern;
            Ident *ident;
        } alias;
        Literal literal;
        struct {
            uint8_t first, last; // first <= last
        } range;
        TypedPatternVec items; // TPAT_TUPLE, TPAT_ARRAY
        struct {
            const ConstructorDescription *constructor;
            TypedPatternVec arguments; // as many as the constructor has
        } construct;
        struct {
            Name tag;               // see tag_hash; the pattern's type lists the other tags
            TypedPattern *argument; // may be NULL
        } variant;
        VEC(TypedFieldPattern) fields; // those written, by position; never empty
        TypedPattern *lazy;
        struct {
            TypedPattern *left, *right;
        } either;
    };
};

// In a `match`, `p | exception q` gives a case with both patterns, which bind the same Idents.
// Everywhere else there is only `pattern`.
typedef struct {
    TypedPattern *pattern;   // NULL for `exception q` alone
    TypedPattern *exception; // usually NULL
    Ident *continuation;     // of an effect case; NULL if it is `_`
    TypedExpr *guard;        // may be NULL
    TypedExpr *body;         // TEXP_UNREACHABLE for `-> .`
} TypedCase;

typedef VEC(TypedCase) TypedCaseVec;

// ---- Expressions

typedef enum { REQUEST_INLINE_DEFAULT, REQUEST_INLINE_ALWAYS, REQUEST_INLINE_NEVER } InlineRequest;

typedef struct {
    TypedPattern *pattern; // a variable, under `let rec`
    TypedExpr *value;
    bool partial;
    Span span;
} TypedBinding;

struct TypedBindings {
    bool recursive;
    VEC(TypedBinding) bindings;
};

// The function takes all its parameters before it matches any, then goes from left to right.
typedef struct {
    ArgLabel label;
    Ident *ident;             // holds the argument; the pattern's own, if that is a variable
    TypedPattern *pattern;    // with a default, it matches the content of the option
    TypedExpr *default_value; // may be NULL
    bool partial;
    Span span; // what Match_failure names
} TypedParameter;

// `function cases` is a last parameter with a variable pattern, and a TEXP_MATCH on it.
typedef struct {
    VEC(TypedParameter) parameters;
    TypedExpr *body;
    InlineRequest inlining; // from the expression, or from the `let` that binds it
    bool hides_frame;       // [@cria.hides_frame]
    bool keeps_caller;      // [@cria.keeps_caller]
    bool tail_mod_cons;     // likewise
} TypedFunction;

typedef struct {
    ArgLabel label;
    TypedExpr *value; // NULL if left out: the application then makes a closure that waits for it
} TypedArgument;

typedef VEC(TypedArgument) TypedArgumentVec;

typedef struct {
    const LabelDescription *label;
    TypedExpr *value; // NULL: copied from the base
    Type *type;       // of the field, in the new record
} TypedField;

typedef enum {
    TEXP_IDENT,
    TEXP_LITERAL,
    TEXP_LET,
    TEXP_FUNCTION,
    TEXP_APPLY,
    TEXP_MATCH,
    TEXP_TRY,
    TEXP_TUPLE,
    TEXP_CONSTRUCT,
    TEXP_LIST, // `[a; b]`
    TEXP_VARIANT,
    TEXP_RECORD,
    TEXP_FIELD,
    TEXP_SET_FIELD,
    TEXP_ARRAY,
    TEXP_IF,
    TEXP_SEQUENCE,
    TEXP_WHILE,
    TEXP_FOR,
    TEXP_ASSERT, // of any type if its operand is the constructor `false`
    TEXP_LAZY,
    TEXP_LET_ITEM, // `let module`, `let exception`, `let open struct ... end`
    TEXP_PACK,
    TEXP_EXTENSION_SLOT, // [%extension_constructor C]
    TEXP_UNREACHABLE,
    TEXP_SEND,
    TEXP_NEW,
    TEXP_INSTANCE_VARIABLE,
    TEXP_SET_INSTANCE_VARIABLE,
    TEXP_OVERRIDE,
    TEXP_OBJECT,
} TypedExprKind;

typedef struct {
    Ident *variable;
    TypedExpr *value;
} TypedOverride;

// Binding operators become applications of the operators to a function.
struct TypedExpr {
    TypedExprKind kind;
    Span span;
    Type *type;
    const Env *env;
    union {
        struct {
            Path *path;
            const ValueDescription *value; // `type` is an instance of its scheme
        } ident;
        Literal literal;
        struct {
            TypedBindings *bindings;
            TypedExpr *body;
        } let;
        TypedFunction function;
        struct {
            TypedExpr *function;
            // In the order of the function's parameters. Optional ones are wrapped in Some, or
            // None. `x |> f` and `f @@ x` are applications of f, where the labels allow it.
            TypedArgumentVec arguments;
            InlineRequest inlining; // [@inlined]
            bool tailcall;          // [@tailcall]
        } apply;
        struct {
            TypedExpr *subject; // the body of a TEXP_TRY
            TypedCaseVec cases;
            TypedCaseVec effects;
            bool partial; // TEXP_MATCH: some value matches no case
        } match;
        TypedExprVec items; // TEXP_TUPLE, TEXP_ARRAY, TEXP_SEQUENCE
        struct {
            const ConstructorDescription *constructor;
            // An inline record is one argument: a TEXP_RECORD, or a variable bound to one.
            TypedExprVec arguments;
        } construct;
        struct {
            TypedExprVec items; // never empty
            TypedExpr *tail;    // the constructor []
        } list;
        struct {
            Name tag;
            TypedExpr *argument; // may be NULL
        } variant;
        struct {
            VEC(TypedField) fields; // all of them, by position
            TypedExpr *base;        // `{ base with ... }`, or NULL
        } record;
        struct {
            TypedExpr *record;
            const LabelDescription *label;
            TypedExpr *value; // TEXP_SET_FIELD
        } field;
        struct {
            TypedExpr *test, *if_true;
            TypedExpr *if_false; // may be NULL
        } branch;
        struct {
            TypedExpr *test, *body;
        } loop;
        struct {
            Ident *index;
            TypedExpr *first, *last, *body;
            bool downward;
        } range;
        TypedExpr *operand; // TEXP_ASSERT, TEXP_LAZY
        struct {
            TypedItem *item;
            TypedExpr *body;
        } let_item;
        TypedModule *pack; // already coerced
        Path *extension;
        struct {
            TypedExpr *object; // its identifier says whether it is self or an ancestor
            Name method;
        } send;
        Path *class_path; // TEXP_NEW
        struct {
            struct ObjectScope *object;
            Ident *variable;
            TypedExpr *value; // TEXP_SET_INSTANCE_VARIABLE
        } instance;
        struct {
            struct ObjectScope *object;
            VEC(TypedOverride) fields;
        } override;
        TypedObject *object;
    };
};

// Adds the identifiers that a pattern binds, from left to right.
void typed_pattern_idents(Arena *arena, const TypedPattern *pattern, IdentVec *idents);
