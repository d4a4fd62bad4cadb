// What names stand for: descriptions of values, declarations of types, and module types.
// All are immutable once they have left the code that builds them.
#pragma once
#include "compiler/source/source.h"
#include "compiler/typing/types/path.h"
#include "compiler/typing/types/types.h"

typedef struct ModuleType ModuleType;
typedef struct Signature Signature;
typedef struct Subst Subst;
typedef struct TypeDeclaration TypeDeclaration;

// Values

// How an argument or a result crosses to C in native code.
typedef enum {
    NATIVE_VALUE,
    NATIVE_FLOAT,
    NATIVE_INT32,
    NATIVE_INT64,
    NATIVE_NATIVEINT,
    NATIVE_UNTAGGED
} NativeRepr;

typedef struct {
    Name name;        // "%addint", or the C function of bytecode
    Name native_name; // the C function of native code; `name` if only one was given
    uint32_t arity;
    bool noalloc;
    bool takes_array; // its one C function gets an array of the arguments, and their count
    bool is_pure;     // [@@cria.pure]: equal arguments give equal results, and it has no effect
    NativeRepr *arguments; // `arity` of them
    NativeRepr result;
    Span span;
} External;

typedef enum {
    VALUE_REGULAR,
    VALUE_PRIMITIVE, // an `external`: it has no field in its module
    VALUE_INSTANCE_VARIABLE,
    VALUE_SELF,
    VALUE_ANCESTOR, // `inherit c as super`
    VALUE_UNBOUND   // hides an outer name: instance variables and self, seen from an initialiser
} ValueKind;

typedef struct {
    ValueKind kind;
    Type *type; // a scheme
    Span span;
    const External *primitive;         // VALUE_PRIMITIVE
    struct ObjectScope *object;        // instance variables, self and ancestors
    const struct ClassType *ancestor;  // VALUE_ANCESTOR
    bool is_mutable;                   // VALUE_INSTANCE_VARIABLE
    bool needs_memtrace, needs_malloc; // [@@cria.needs]: see the uses_* of CoreProgram
} ValueDescription;

// Types

// What is known of the way a type depends on a parameter. MAY bits are upper bounds, the others
// lower bounds.
typedef enum {
    VARIANCE_MAY_POS = 1,
    VARIANCE_MAY_NEG = 2,
    VARIANCE_MAY_WEAK = 4, // the relaxed value restriction must not generalise through it
    VARIANCE_INJECTIVE = 8,
    VARIANCE_POS = 16,
    VARIANCE_NEG = 32,

    VARIANCE_UNUSED = 0,
    VARIANCE_UNKNOWN = 7,
    VARIANCE_COVARIANT = 1 | 8 | 16,
    VARIANCE_CONTRAVARIANT = 2 | 4 | 8 | 32,
    VARIANCE_FULL = 63
} VarianceBit;

typedef uint8_t Variance;

typedef struct {
    Name name;
    bool is_mutable;
    Type *type; // a polymorphic type node only if the field is written 'a. t
    Span span;
} FieldDeclaration;

typedef VEC(FieldDeclaration) FieldDeclarationVec;

typedef struct {
    Name name;
    TypeVec arguments;          // empty if it has an inline record
    FieldDeclarationVec fields; // the inline record, if not empty
    Type *result;               // NULL unless written in GADT syntax
    Span span;
} ConstructorDeclaration;

typedef VEC(ConstructorDeclaration) ConstructorDeclarationVec;

typedef enum {
    RECORD_BOXED,    // a block of tag 0
    RECORD_FLOAT,    // flat floats
    RECORD_UNBOXED,  // the value of its one field; an inline record of an unboxed variant too
    RECORD_INLINE,   // it is its constructor's block, of tag `tag`
    RECORD_EXTENSION // it is its constructor's block: field 0 is the slot of `extension`
} RecordKind;

typedef struct {
    RecordKind kind;
    uint32_t tag;
    Path *extension;
} RecordRepr;

// What a type needs of a parameter for its own values to be all floats, or none.
typedef enum {
    NEEDS_NOTHING,
    NEEDS_SEPARABLE,       // the same of the argument
    NEEDS_DEEPLY_SEPARABLE // and of every part of the argument
} SeparabilityNeed;

typedef enum { DECL_ABSTRACT, DECL_RECORD, DECL_VARIANT, DECL_OPEN } DeclKind;
typedef enum { IMMEDIATE_UNKNOWN, IMMEDIATE_ON_64_BITS, IMMEDIATE_ALWAYS } Immediacy;

// A zeroed one is an abstract type without parameters.
struct TypeDeclaration {
    DeclKind kind;
    TypeVec params;
    Variance *variance;      // one for each parameter
    SeparabilityNeed *needs; // likewise; NULL if only its kind is known
    Type *manifest;          // what it abbreviates, or NULL
    FieldDeclarationVec fields;
    RecordRepr record;
    ConstructorDeclarationVec constructors;
    bool is_private;
    bool is_unboxed;       // [@@unboxed]
    bool is_newtype;       // locally abstract, or an existential: it may gain equations
    bool is_inline_record; // it may not escape its constructor
    int expansion_scope;   // of a local equation: the scope of the types that expand through it
    Immediacy immediacy;
    Name container; // the word of [@@cria.container], for profiles; known only in its own unit
    Span span;
};

// An exception, or a constructor added to an open type.
typedef struct {
    Path *type_path;
    TypeVec type_params;
    ConstructorDeclaration constructor;
    bool is_private;
} ExtensionDeclaration;

// Constructors and labels, as expressions and patterns use them. Their types are schemes that
// share variables, to be instantiated together.

typedef enum {
    CONSTRUCTOR_CONSTANT, // the integer `tag`
    CONSTRUCTOR_BLOCK,    // a block of tag `tag`
    CONSTRUCTOR_UNBOXED,  // its argument
    CONSTRUCTOR_EXTENSION // without arguments, the slot at `extension`; else a block that starts
                          // with that slot
} ConstructorKind;

typedef struct ConstructorDescription ConstructorDescription;
typedef VEC(const ConstructorDescription *) ConstructorVec;

struct ConstructorDescription {
    Name name;
    ConstructorKind kind;
    uint32_t tag;
    Path *extension;
    Path *type_path;
    Type *result;
    TypeVec arguments;    // an inline record is one argument
    TypeVec existentials; // the variables of the arguments that the result lacks
    const TypeDeclaration *inline_record;
    ConstructorVec all; // the constructors of its type, in order; empty for an extension
    uint32_t constant_count, block_count;
    bool is_generalized; // written in GADT syntax
    bool is_private;
    Span span;
};

typedef struct LabelDescription LabelDescription;
typedef VEC(const LabelDescription *) LabelVec;

struct LabelDescription {
    Name name;
    Path *type_path;
    Type *record;      // the record's type
    Type *type;        // the field's
    uint32_t position; // among `all`; RECORD_EXTENSION blocks hold it one field later
    LabelVec all;
    RecordRepr repr;
    bool is_mutable;
    bool is_private;
    Span span;
};

// Classes

typedef struct {
    ArgLabel label;
    Type *type;
} ClassParameter;

// An instance variable or a method.
typedef struct {
    Name name;
    Type *type; // a method's is a TYPE_POLY
    bool is_mutable, is_private, is_virtual;
} ClassMember;

typedef VEC(ClassMember) ClassMemberVec;

typedef struct ClassType {
    VEC(ClassParameter) parameters; // none in a `class type`
    Type *self;                     // an open object type, with the public methods only
    ClassMemberVec variables, methods;
} ClassType;

// A class or a class type. Its types are one scheme.
typedef struct ClassDeclaration {
    TypeVec params;
    Variance *variance;
    ClassType type;
    Path *object_path; // the type of its objects
    Type *constructor; // the type of `new`; NULL if it is virtual, or a class type
    bool is_virtual;
    bool is_pending; // its group is being read and it has not been: it cannot be inherited yet
    const struct ClassDeclaration *stand_in; // what `#c` means until its whole group is read
    Span span;
} ClassDeclaration;

// Modules

typedef enum {
    MODULE_TYPE_NAMED, // the module type at `path`
    MODULE_TYPE_SIGNATURE,
    MODULE_TYPE_FUNCTOR,
    MODULE_TYPE_ALIAS // the module at `path` itself
} ModuleTypeKind;

struct ModuleType {
    ModuleTypeKind kind;
    Path *path;
    Signature *signature;
    Ident *parameter;                 // NULL for `()` and `_`
    const ModuleType *parameter_type; // NULL for `()`: the functor is generative
    const ModuleType *result;
    const ModuleType *weaker; // a named module type that this signature strengthens, or NULL
};

typedef enum {
    ITEM_VALUE,
    ITEM_TYPE,
    ITEM_EXTENSION,
    ITEM_MODULE,
    ITEM_MODULE_TYPE,
    ITEM_CLASS,     // followed by its class type and its object type
    ITEM_CLASS_TYPE // followed by its object type
} ItemKind;

// The place of an item in a group joined by `and`, or of an extension constructor in its `+=`.
typedef enum { GROUP_NONREC, GROUP_FIRST, GROUP_NEXT } GroupPlace;

typedef struct {
    ItemKind kind;
    GroupPlace place;
    bool is_absent; // a module alias without a field: uses go straight to its target
    Ident *ident;
    Span span;
    union {
        const ValueDescription *value;
        const TypeDeclaration *type;
        const ExtensionDeclaration *extension;
        const ModuleType *module;
        const ModuleType *module_type; // NULL if abstract
        const ClassDeclaration *class;
    };
} SignatureItem;

typedef VEC(SignatureItem) SignatureItemVec;

// Substitution in a signature waits until its items are asked for, with signature_items. So does
// reading them from a compiled file.
struct Signature {
    SignatureItemVec items;
    Signature *source;
    const Subst *pending;
    void (*read_items)(Signature *signature);
};

const SignatureItemVec *signature_items(Typer *typer, Signature *signature);

// The items before any pending substitution, for a question that none can change.
const SignatureItemVec *signature_source_items(Signature *signature);

// At run time a module is a block with a field for each of these items, in order.
static inline bool item_has_field(const SignatureItem *item) {
    return item->kind == ITEM_VALUE    ? item->value->kind != VALUE_PRIMITIVE
           : item->kind == ITEM_MODULE ? !item->is_absent
                                       : item->kind == ITEM_EXTENSION || item->kind == ITEM_CLASS;
}

// The hidden type `t#row` that comes before a private row type `t`.
bool item_is_row_type(const SignatureItem *item);

// "value", "module type" and so on.
const char *item_kind_text(ItemKind kind);

Signature *signature_new(Typer *typer, SignatureItemVec items);
const ModuleType *module_type_named(Typer *typer, Path *path);
const ModuleType *module_type_alias(Typer *typer, Path *path);
const ModuleType *module_type_signature(Typer *typer, Signature *signature);
const ModuleType *module_type_functor(Typer *typer, Ident *parameter,
                                      const ModuleType *parameter_type, const ModuleType *result);

// The result lasts until the next addition.
ClassMember *class_find_member(Typer *typer, ClassMemberVec members, Name name);
