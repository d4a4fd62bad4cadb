#include "compiler/typing/env/signature_print.h"

#include "compiler/typing/env/path_names.h"
#include "compiler/typing/env/predef.h"
#include "compiler/typing/env/type_print.h"
#include "compiler/typing/types/declaration_map.h"
#include "compiler/typing/types/trail.h"
#include "compiler/typing/types/unit.h"

#include <ctype.h>

typedef struct {
    Typer *typer;
    const Env *env; // where the names must be valid; NULL in a message
    Buffer *out;
    TypePrinter *types; // of the current item
    int indent;
} Printer;

static void put(Printer *printer, const char *text) {
    buffer_add_text(printer->out, text);
}

static void put_type(Printer *printer, Type *type) {
    put(printer, type_printer_text(printer->types, type));
}

static void put_path(Printer *printer, Path *path, bool is_type) {
    put(printer, printer->env ? path_name_in(printer->typer, printer->env, path, is_type)
                              : path_text(printer->typer, path));
}

static void new_line(Printer *printer) {
    buffer_printf(printer->out, "\n%*s", printer->indent, "");
}

static bool is_operator(Name name) {
    static const char *const words[] = {"or", "mod", "land", "lor", "lxor", "lsl", "lsr", "asr"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (name_is(name, words[i]))
            return true;
    unsigned char last = (unsigned char)name->text[name->length - 1];
    return isascii(last) && !isalnum(last) && last != '_' && last != '\'' && !name_is(name, "()") &&
           !name_is(name, "[]");
}

static bool is_keyword(Name name) {
    static const char *const spellings[] = {
#define FIXED_TOKEN(kind, spelling) spelling,
#include "compiler/syntax/tokens.def"
#undef FIXED_TOKEN
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (name_is(name, spellings[i]))
            return !name_is(name, "true") && !name_is(name, "false");
    return false;
}

static void put_name(Printer *printer, Name name) {
    buffer_printf(printer->out,
                  is_operator(name)  ? "( %s )"
                  : is_keyword(name) ? "\\#%s"
                                     : "%s",
                  name->text);
}

// Values and types

static void put_native_type(Printer *printer, Type *type, NativeRepr repr) {
    const char *text = type_printer_atom(printer->types, type);
    if (repr == NATIVE_VALUE)
        put(printer, text);
    else
        buffer_printf(printer->out, "(%s [@%s])", text,
                      repr == NATIVE_UNTAGGED ? "untagged" : "unboxed");
}

// Prints the label, and returns the type as it is written after that label.
static Type *put_label(Printer *printer, ArgLabel label, Type *type) {
    bool is_optional = label.kind == LABEL_OPTIONAL;
    if (label.name)
        buffer_printf(printer->out, "%s%s:", is_optional ? "?" : "", label.name->text);
    if (is_optional && type_is_constr(type, predef_path(printer->typer, PREDEF_OPTION)))
        return type_repr(type)->constr.arguments.items[0];
    return type;
}

static void put_external_type(Printer *printer, const External *external, Type *type) {
    for (uint32_t i = 0; i < external->arity && type_repr(type)->kind == TYPE_ARROW; i++) {
        type = type_repr(type);
        put_native_type(printer, put_label(printer, type->arrow.label, type->arrow.parameter),
                        external->arguments[i]);
        put(printer, " -> ");
        type = type->arrow.result;
    }
    put_native_type(printer, type, external->result);
}

static void put_value(Printer *printer, const SignatureItem *item) {
    const External *external = item->value->primitive;
    put(printer, external ? "external " : "val ");
    put_name(printer, item->ident->name);
    put(printer, " : ");
    if (!external) {
        put_type(printer, item->value->type);
        return;
    }
    put_external_type(printer, external, item->value->type);
    buffer_printf(printer->out, " = \"%s\"", external->name->text);
    if (external->native_name != external->name)
        buffer_printf(printer->out, " \"%s\"", external->native_name->text);
    if (external->noalloc)
        put(printer, " [@@noalloc]");
}

static void put_fields(Printer *printer, FieldDeclarationVec fields) {
    put(printer, "{");
    VEC_EACH (field, &fields) {
        buffer_printf(printer->out, " %s%s : ", field->is_mutable ? "mutable " : "",
                      field->name->text);
        put_type(printer, field->type);
        put(printer, ";");
    }
    put(printer, " }");
}

static void put_constructor(Printer *printer, const ConstructorDeclaration *constructor) {
    put_name(printer, constructor->name);
    bool has_argument = constructor->arguments.count || constructor->fields.count;
    TypePrinter *outer = printer->types;
    if (constructor->result)
        printer->types = type_printer_for_schemes(printer->typer, printer->env);
    if (constructor->result || has_argument)
        put(printer, constructor->result ? " : " : " of ");
    if (constructor->fields.count)
        put_fields(printer, constructor->fields);
    for (uint32_t i = 0; i < constructor->arguments.count; i++)
        buffer_printf(printer->out, "%s%s", i ? " * " : "",
                      type_printer_atom(printer->types, constructor->arguments.items[i]));
    if (constructor->result) {
        put(printer, has_argument ? " -> " : "");
        put(printer, type_printer_atom(printer->types, constructor->result));
    }
    printer->types = outer;
}

static const char *variance_mark(Variance variance) {
    static const char *const marks[2][4] = {{"", "+", "-", ""}, {"!", "+!", "-!", "!"}};
    return marks[(variance & VARIANCE_INJECTIVE) != 0]
                [variance & (VARIANCE_MAY_POS | VARIANCE_MAY_NEG)];
}

// A constrained parameter prints as a new name, which a constraint then defines.
static void put_param(Printer *printer, TypeVec params, uint32_t index) {
    Type *param = type_repr(params.items[index]);
    if (param->kind != TYPE_VAR)
        buffer_printf(printer->out, "'p%u", index + 1);
    else if (name_is(param->name, "_"))
        put(printer, "_");
    else
        put_type(printer, param);
}

static void put_params(Printer *printer, TypeVec params, const Variance *variance) {
    put(printer, params.count > 1 ? "(" : "");
    for (uint32_t i = 0; i < params.count; i++) {
        buffer_printf(printer->out, "%s%s", i ? ", " : "",
                      variance ? variance_mark(variance[i]) : "");
        put_param(printer, params, i);
    }
    put(printer, params.count > 1 ? ") " : params.count ? " " : "");
}

static void put_constraints(Printer *printer, TypeVec params) {
    for (uint32_t i = 0; i < params.count; i++)
        if (!type_is_var(params.items[i]))
            buffer_printf(printer->out, " constraint 'p%u = %s", i + 1,
                          type_printer_text(printer->types, params.items[i]));
}

static void put_declaration(Printer *printer, const SignatureItem *item) {
    const TypeDeclaration *type = item->type;
    bool is_opaque = type->kind == DECL_ABSTRACT && !type->manifest;
    static const char *const keywords[] = {
        [GROUP_NONREC] = "type nonrec ", [GROUP_FIRST] = "type ", [GROUP_NEXT] = "and "};
    put(printer, keywords[item->place]);
    put_params(printer, type->params, is_opaque ? type->variance : NULL);
    put(printer, item->ident->name->text);
    if (type->manifest) {
        put(printer, type->is_private && type->kind == DECL_ABSTRACT ? " = private " : " = ");
        put_type(printer, type->manifest);
    }
    if (type->kind != DECL_ABSTRACT)
        put(printer, type->is_private ? " = private " : " = ");
    if (type->kind == DECL_RECORD)
        put_fields(printer, type->fields);
    else if (type->kind != DECL_ABSTRACT && type->constructors.count == 0)
        put(printer, type->kind == DECL_OPEN ? ".." : "|");
    for (uint32_t i = 0; i < type->constructors.count; i++) {
        put(printer, i ? " | " : "");
        put_constructor(printer, &type->constructors.items[i]);
    }
    put_constraints(printer, type->params);
    if (type->is_unboxed)
        put(printer, " [@@unboxed]");
    if (is_opaque && type->immediacy)
        put(printer, type->immediacy == IMMEDIATE_ALWAYS ? " [@@immediate]" : " [@@immediate64]");
}

static void put_extension(Printer *printer, const ExtensionDeclaration *extension) {
    if (extension->type_path == predef_path(printer->typer, PREDEF_EXN) && !extension->is_private) {
        put(printer, "exception ");
    } else {
        put(printer, "type ");
        put_params(printer, extension->type_params, NULL);
        put_path(printer, extension->type_path, true);
        put(printer, extension->is_private ? " += private " : " += ");
    }
    put_constructor(printer, &extension->constructor);
}

// Classes

static void put_members(Printer *printer, const char *keyword, ClassMemberVec members) {
    VEC_EACH (member, &members) {
        new_line(printer);
        buffer_printf(printer->out, "%s %s%s%s%s : ", keyword, member->is_mutable ? "mutable " : "",
                      member->is_private ? "private " : "", member->is_virtual ? "virtual " : "",
                      member->name->text);
        put_type(printer, member->type);
    }
}

static bool mentions_self(Typer *typer, const ClassDeclaration *class) {
    Type *self = type_repr(class->type.self);
    TypeVec parts = types_append(typer, class->params, (TypeVec){0});
    ClassType without_self = class->type;
    without_self.self = NULL;
    class_type_types(typer, &without_self, &parts);
    VEC_EACH (part, &parts)
        if (type_contains(typer, *part, self))
            return true;
    return false;
}

static void put_class_body(Printer *printer, const ClassDeclaration *class, bool names_self) {
    put(printer, names_self ? "object ('self)" : "object");
    printer->indent += 2;
    for (uint32_t i = 0; i < class->params.count; i++) {
        if (type_is_var(class->params.items[i]))
            continue;
        new_line(printer);
        buffer_printf(printer->out, "constraint 'p%u = ", i + 1);
        put_type(printer, class->params.items[i]);
    }
    put_members(printer, "val", class->type.variables);
    put_members(printer, "method", class->type.methods);
    printer->indent -= 2;
    new_line(printer);
    put(printer, "end");
}

static void put_class(Printer *printer, const SignatureItem *item) {
    const ClassDeclaration *class = item->class;
    bool is_type = item->kind == ITEM_CLASS_TYPE;
    put(printer, item->place == GROUP_NEXT ? "and " : is_type ? "class type " : "class ");
    put(printer, class->is_virtual ? "virtual " : "");
    // While the class is printed, its self is a variable named 'self.
    Typer *typer = printer->typer;
    bool names_self = mentions_self(typer, class);
    Snapshot snapshot = trail_snapshot(typer);
    type_overwrite(typer, type_repr(class->type.self),
                   type_new_named_var(typer, typer_name(typer, "self"), LEVEL_GENERIC));
    for (uint32_t i = 0; i < class->params.count; i++) {
        put(printer, i ? ", " : "[");
        put_param(printer, class->params, i);
    }
    buffer_printf(printer->out, "%s%s %s ", class->params.count ? "] " : "",
                  item->ident->name->text, is_type ? "=" : ":");
    VEC_EACH (parameter, &class->type.parameters) {
        Type *type = put_label(printer, parameter->label, parameter->type);
        buffer_printf(printer->out, "%s -> ", type_printer_atom(printer->types, type));
    }
    put_class_body(printer, class, names_self);
    trail_undo(typer, snapshot);
}

// Modules

static void put_items(Printer *printer, Signature *signature, bool start_lines);

static void put_module_type(Printer *printer, const ModuleType *type) {
    switch (type->kind) {
    case MODULE_TYPE_NAMED:
        put_path(printer, type->path, false);
        return;
    case MODULE_TYPE_ALIAS:
        buffer_printf(printer->out, "(module %s)", path_text(printer->typer, type->path));
        return;
    case MODULE_TYPE_SIGNATURE:
        put(printer, "sig");
        printer->indent += 2;
        put_items(printer, type->signature, true);
        printer->indent -= 2;
        new_line(printer);
        put(printer, "end");
        return;
    case MODULE_TYPE_FUNCTOR:
        put(printer, "functor (");
        if (type->parameter_type) {
            buffer_printf(printer->out,
                          "%s : ", type->parameter ? type->parameter->name->text : "_");
            put_module_type(printer, type->parameter_type);
        }
        put(printer, ") -> ");
        put_module_type(printer, type->result);
        return;
    }
}

static void put_module(Printer *printer, const SignatureItem *item) {
    static const char *const keywords[] = {
        [GROUP_NONREC] = "module", [GROUP_FIRST] = "module rec", [GROUP_NEXT] = "and"};
    buffer_printf(printer->out, "%s %s ", keywords[item->place], item->ident->name->text);
    if (item->module->kind == MODULE_TYPE_ALIAS) {
        put(printer, "= ");
        put_path(printer, item->module->path, false);
    } else {
        put(printer, ": ");
        put_module_type(printer, item->module);
    }
}

static void put_item(Printer *printer, const SignatureItem *item) {
    printer->types = type_printer_for_schemes(printer->typer, printer->env);
    switch (item->kind) {
    case ITEM_VALUE:
        put_value(printer, item);
        return;
    case ITEM_TYPE:
        put_declaration(printer, item);
        return;
    case ITEM_EXTENSION:
        put_extension(printer, item->extension);
        return;
    case ITEM_MODULE:
        put_module(printer, item);
        return;
    case ITEM_MODULE_TYPE:
        buffer_printf(printer->out, "module type %s", item->ident->name->text);
        if (item->module_type) {
            put(printer, " = ");
            put_module_type(printer, item->module_type);
        }
        return;
    case ITEM_CLASS:
    case ITEM_CLASS_TYPE:
        put_class(printer, item);
        return;
    }
}

// A line break goes before each item, or after it.
static void put_items(Printer *printer, Signature *signature, bool start_lines) {
    const SignatureItemVec *items = signature_items(printer->typer, signature);
    const Env *outer = printer->env;
    for (uint32_t i = 0; i < items->count; i++) {
        const SignatureItem *item = &items->items[i];
        if (item_is_row_type(item))
            continue;
        if (start_lines)
            new_line(printer);
        // A type or a recursive module hides its namesake in its own definition too.
        const Env *after = outer ? env_add_item(printer->typer, printer->env, item) : NULL;
        if (item->place != GROUP_NONREC)
            printer->env = after;
        put_item(printer, item);
        printer->env = after;
        if (!start_lines)
            new_line(printer);
        // A class implies the items that follow it.
        i += item->kind == ITEM_CLASS ? 2 : item->kind == ITEM_CLASS_TYPE;
    }
    printer->env = outer;
}

void signature_print(Typer *typer, const Env *env, Signature *signature, Buffer *out) {
    put_items(&(Printer){typer, env, out}, signature, false);
}

const char *signature_item_text(Typer *typer, const SignatureItem *item) {
    Buffer text = {0};
    SignatureItem alone = *item;
    alone.place = GROUP_FIRST;
    put_item(&(Printer){.typer = typer, .out = &text}, &alone);
    return buffer_finish(&text, typer->arena);
}

const char *module_type_summary(Typer *typer, const ModuleType *type) {
    if (type->kind == MODULE_TYPE_SIGNATURE)
        return "sig ... end";
    if (type->kind == MODULE_TYPE_FUNCTOR)
        return type->parameter_type ? "functor (...) -> ..." : "functor () -> ...";
    const char *path = path_text(typer, type->path);
    return type->kind == MODULE_TYPE_ALIAS ? arena_printf(typer->arena, "(module %s)", path) : path;
}
