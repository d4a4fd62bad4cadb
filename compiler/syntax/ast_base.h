// The leaves of the syntax tree: names, labels, constants and attributes. See ast.h.
#pragma once
#include "common/base/name.h"
#include "common/base/vec.h"
#include "compiler/source/source.h"

typedef struct AstType AstType;
typedef struct AstPattern AstPattern;
typedef struct AstExpr AstExpr;
typedef struct AstModuleExpr AstModuleExpr;
typedef struct AstModuleType AstModuleType;
typedef struct AstStructureItem AstStructureItem;
typedef struct AstSignatureItem AstSignatureItem;
typedef struct AstClassStructure AstClassStructure;

typedef VEC(AstType *) AstTypes;
typedef VEC(AstPattern *) AstPatterns;
typedef VEC(AstExpr *) AstExprs;
typedef VEC(AstStructureItem *) AstStructure;
typedef VEC(AstSignatureItem *) AstSignature;

// A name where it is written. Operators have no parentheses, type variables no quote, and
// polymorphic variants no backquote.
typedef struct {
    Name name;
    Span span;
} AstName;

typedef VEC(AstName) AstNames;

typedef enum {
    LONGIDENT_NAME,  // name
    LONGIDENT_DOT,   // prefix.name
    LONGIDENT_APPLY, // prefix(argument)
} LongidentKind;

typedef struct Longident {
    LongidentKind kind;
    Name name;
    const struct Longident *prefix, *argument;
} Longident;

// A qualified name where it is written. "()", "[]", "::", "true" and "false" are constructors.
typedef struct {
    const Longident *ident;
    Span span;
} AstPath;

typedef enum { LABEL_NONE, LABEL_NAMED, LABEL_OPTIONAL } LabelKind;

typedef struct {
    LabelKind kind;
    Name name; // NULL for LABEL_NONE
} ArgLabel;

typedef enum {
    AST_CONST_INTEGER,
    AST_CONST_CHAR,
    AST_CONST_STRING,
    AST_CONST_FLOAT,
} AstConstantKind;

typedef struct {
    AstConstantKind kind;
    char suffix;       // of a number: 'l', 'L', 'n', another letter (an error to type), or 0
    uint8_t character; // of a char
    Name text;         // a string's bytes; a number as written, with any '-' and without suffix
    Span span;
} AstConstant;

typedef enum {
    AST_PAYLOAD_STRUCTURE, // [@name items]
    AST_PAYLOAD_SIGNATURE, // [@name: items]
    AST_PAYLOAD_TYPE,      // [@name: type]
    AST_PAYLOAD_PATTERN,   // [@name? pattern when guard]
} AstPayloadKind;

typedef struct {
    AstPayloadKind kind;
    union {
        AstStructure structure;
        AstSignature signature;
        AstType *type;
        struct {
            AstPattern *pattern;
            AstExpr *guard; // or NULL
        };
    };
} AstPayload;

typedef struct {
    AstName name; // with its dots: "ocaml.inline"
    AstPayload payload;
    Span span;
} AstAttribute;

typedef VEC(AstAttribute) AstAttributes;

// [%name payload]
typedef AstAttribute AstExtension;
