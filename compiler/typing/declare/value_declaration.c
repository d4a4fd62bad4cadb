// `val` and `external`.
#include "compiler/typing/declare/declarations.h"
#include "compiler/typing/declare/type_syntax.h"
#include "compiler/typing/env/module_state.h"
#include "compiler/typing/env/predef.h"
#include "compiler/typing/env/representation.h"
#include "compiler/typing/env/type_expand.h"

enum { MOST_DIRECT_ARGUMENTS = 5 }; // OCaml's bytecode passes more as an array

typedef enum { WANT_VALUE, WANT_UNBOXED, WANT_UNTAGGED } Wanted;

static Wanted wanted_by(Typer *typer, const AstAttributes *attributes, Wanted outer) {
    const AstAttribute *unboxed = ast_find_attribute(attributes, "unboxed");
    const AstAttribute *untagged = ast_find_attribute(attributes, "untagged");
    if (!unboxed && !untagged)
        return outer;
    if (outer != WANT_VALUE || (unboxed && untagged))
        REJECT(typer, (untagged ? untagged : unboxed)->span,
               "Too many [@unboxed]/[@untagged] attributes");
    return unboxed ? WANT_UNBOXED : WANT_UNTAGGED;
}

static void reject_nested_attribute(Typer *typer, const AstType *syntax, bool is_nested) {
    if (is_nested && wanted_by(typer, &syntax->attributes, WANT_VALUE) != WANT_VALUE)
        REJECT(typer, syntax->span,
               "[@unboxed] and [@untagged] belong on a direct argument or on the result\n"
               "of the primitive, not deep inside its type.");
    const AstTypes *parts = syntax->kind == AST_TYPE_TUPLE    ? &syntax->tuple
                            : syntax->kind == AST_TYPE_CONSTR ? &syntax->constr.arguments
                                                              : &(AstTypes){0};
    VEC_EACH (part, parts)
        reject_nested_attribute(typer, *part, true);
    if (syntax->kind == AST_TYPE_ARROW) {
        reject_nested_attribute(typer, syntax->arrow.domain, true);
        reject_nested_attribute(typer, syntax->arrow.range, true);
    }
}

static NativeRepr native_repr(Typer *typer, const Env *env, const AstType *syntax, Type *type,
                              Wanted outer) {
    static const PredefType boxes[] = {[NATIVE_FLOAT] = PREDEF_FLOAT,
                                       [NATIVE_INT32] = PREDEF_INT32,
                                       [NATIVE_INT64] = PREDEF_INT64,
                                       [NATIVE_NATIVEINT] = PREDEF_NATIVEINT};
    reject_nested_attribute(typer, syntax, false);
    Wanted wanted = wanted_by(typer, &syntax->attributes, outer);
    if (wanted == WANT_VALUE)
        return NATIVE_VALUE;
    if (wanted == WANT_UNTAGGED) {
        if (type_immediacy(typer, env, type) != IMMEDIATE_ALWAYS)
            REJECT(typer, syntax->span,
                   "Don't know how to untag this type. Only immediate types can be untagged.");
        return NATIVE_UNTAGGED;
    }
    type = type_expand_head_private(typer, env, type);
    for (NativeRepr repr = NATIVE_FLOAT; repr <= NATIVE_NATIVEINT; repr++)
        if (type_is_constr(type, predef_path(typer, boxes[repr])))
            return repr;
    REJECT(typer, syntax->span,
           "Don't know how to unbox this type.\n"
           "Only float, int32, int64 and nativeint can be unboxed.");
}

// The arity is the number of arrows as written.
static void read_arguments(Typer *typer, const Env *env, const AstValueDecl *syntax, Type *type,
                           External *external) {
    Wanted outer = wanted_by(typer, &syntax->attributes, WANT_VALUE);
    const AstType *written = syntax->type;
    VEC(NativeRepr) arguments = {0};
    for (;;) {
        if (written->kind == AST_TYPE_POLY || written->kind == AST_TYPE_ALIAS) {
            written = written->kind == AST_TYPE_POLY ? written->poly.body : written->alias.type;
            continue;
        }
        type = type_repr(type);
        if (written->kind != AST_TYPE_ARROW || type->kind != TYPE_ARROW)
            break;
        if (wanted_by(typer, &written->attributes, WANT_VALUE) != WANT_VALUE)
            REJECT(typer, written->span, "A function type cannot be unboxed or untagged.");
        VEC_PUSH(typer->arena, &arguments,
                 native_repr(typer, env, written->arrow.domain, type->arrow.parameter, outer));
        written = written->arrow.range;
        type = type->arrow.result;
    }
    external->arity = arguments.count;
    external->arguments = arguments.items;
    external->result = native_repr(typer, env, written, type, outer);
}

static bool passes_raw_values(const External *external) {
    for (uint32_t i = 0; i < external->arity; i++)
        if (external->arguments[i] != NATIVE_VALUE)
            return true;
    return external->result != NATIVE_VALUE;
}

// The strings are the name, "noalloc", the native name and "float"; the old flags still work.
static void read_names(Typer *typer, const AstValueDecl *syntax, External *external) {
    const Name *next = syntax->primitives.items;
    const Name *end = next + syntax->primitives.count;
    external->name = *next++;
    external->noalloc = ast_find_attribute(&syntax->attributes, "noalloc") != NULL;
    external->is_pure = ast_find_attribute(&syntax->attributes, "cria.pure") != NULL;
    if (next < end && name_is(*next, "noalloc")) {
        if (external->noalloc)
            REJECT(typer, syntax->span, "Cannot use \"noalloc\" in conjunction with [@@noalloc].");
        external->noalloc = true;
        next++;
    }
    if (next < end && (*next)->length)
        external->native_name = *next++;
    if (next < end && name_is(*next, "float")) {
        if (passes_raw_values(external))
            REJECT(typer, syntax->span,
                   "Cannot use \"float\" in conjunction with [@unboxed]/[@untagged].");
        for (uint32_t i = 0; i < external->arity; i++)
            external->arguments[i] = NATIVE_FLOAT;
        external->result = NATIVE_FLOAT;
        external->noalloc = true;
    }
}

static const External *declare_external(Typer *typer, const Env *env, const AstValueDecl *syntax,
                                        Type *type) {
    External *external = ARENA_NEW(typer->arena, External);
    external->span = syntax->span;
    read_arguments(typer, env, syntax, type, external);
    read_names(typer, syntax, external);
    bool is_builtin = external->name->text[0] == '%';
    if (external->arity == 0 && !is_builtin)
        REJECT(typer, syntax->type->span, "External identifiers must be functions");
    if (external->native_name)
        return external;
    external->takes_array = external->arity > MOST_DIRECT_ARGUMENTS && !is_builtin;
    if (external->takes_array && !typer->dialect.is_bytecode)
        REJECT(typer, syntax->span,
               "An external function with more than 5 arguments requires a second stub function\n"
               "for native-code compilation");
    if (passes_raw_values(external))
        REJECT(typer, syntax->span,
               "The native code version of the primitive is mandatory\n"
               "when attributes [@untagged] or [@unboxed] are present.");
    external->native_name = external->name;
    return external;
}

static void read_needs(Typer *typer, const AstValueDecl *syntax, ValueDescription *value) {
    const AstAttribute *attribute = ast_find_attribute(&syntax->attributes, "cria.needs");
    Name feature = attribute ? ast_payload_word(&attribute->payload) : NULL;
    value->needs_memtrace = name_is(feature, "memtrace");
    value->needs_malloc = name_is(feature, "malloc");
    if (attribute && !value->needs_memtrace && !value->needs_malloc)
        REJECT(typer, attribute->span, "A value can need \"memtrace\" or \"malloc\"");
}

SignatureItem declare_value(Typer *typer, const Env *env, const AstValueDecl *syntax) {
    ValueDescription *value = ARENA_NEW(typer->arena, ValueDescription);
    read_needs(typer, syntax, value);
    value->type = type_scheme_from_syntax(typer, env, syntax->type);
    value->span = syntax->span;
    if (syntax->primitives.count) {
        value->kind = VALUE_PRIMITIVE;
        value->primitive = declare_external(typer, env, syntax, value->type);
        if (value->primitive->name->text[0] != '%')
            VEC_PUSH(typer->arena, &typer->externals, value->primitive->native_name);
    }
    return (SignatureItem){ITEM_VALUE, .ident = ident_new(typer, syntax->name.name, SCOPE_GLOBAL),
                           .span = syntax->span, .value = value};
}
