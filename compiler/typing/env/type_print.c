#include "compiler/typing/env/type_print.h"

#include "compiler/typing/env/path_names.h"
#include "compiler/typing/env/predef.h"
#include "compiler/typing/types/object_types.h"
#include "compiler/typing/types/rows.h"

struct TypePrinter {
    Typer *typer;
    bool schemes;
    const Env *env;       // or NULL
    PathNamer *name_path; // or NULL
    void *namer_context;
    Map names; // variable, or the proxy of an aliased type -> Name
    Map taken; // Name -> what has it
    Map paths; // the text of a type's name, as a Name -> PathVec * of the types that have it
    uint32_t next_letter, next_weak;

    // For the type at hand
    Buffer out;
    Map visits; // proxy -> Visit *
};

typedef struct {
    bool in_progress, needs_alias, printed;
} Visit;

typedef enum { AT_TOP, AT_ARROW, AT_TUPLE, AT_ATOM } Precedence;

// Types that share much can be exponentially long as text.
enum { MAX_TEXT_LENGTH = 20000 };

TypePrinter *type_printer_new(Typer *typer) {
    return arena_copy(typer->arena, &(TypePrinter){typer}, sizeof(TypePrinter));
}

TypePrinter *type_printer_for_schemes(Typer *typer, const Env *env) {
    return arena_copy(typer->arena, &(TypePrinter){typer, .schemes = true, .env = env},
                      sizeof(TypePrinter));
}

// ---- Names

// Objects and variants are the same type when they have the same row variable.
static Type *proxy_of(Typer *typer, Type *type) {
    if (type->kind == TYPE_OBJECT && object_is_open(type))
        return object_row_variable(type);
    if (type->kind != TYPE_VARIANT)
        return type;
    Row row = row_of(typer, type);
    return row_is_static(&row) ? type : row.more;
}

static bool is_weak(const TypePrinter *printer, const Type *variable) {
    return printer->schemes && variable->kind == TYPE_VAR && variable->level != LEVEL_GENERIC;
}

static void give_name(TypePrinter *printer, const Type *type, Name name) {
    map_put(printer->typer->arena, &printer->names, type, name);
    map_put(printer->typer->arena, &printer->taken, name, type);
}

static Name next_name(TypePrinter *printer, bool weak) {
    NameTable *names = printer->typer->names;
    if (weak)
        return name_printf(names, "_weak%u", ++printer->next_weak);
    uint32_t index = printer->next_letter++;
    int letter = 'a' + (int)(index % 26);
    return index < 26 ? name_printf(names, "%c", letter)
                      : name_printf(names, "%c%u", letter, index / 26);
}

static void print_variable(TypePrinter *printer, const Type *type) {
    Name name = map_get(&printer->names, type);
    if (!name) {
        do
            name = next_name(printer, is_weak(printer, type));
        while (map_get(&printer->taken, name));
        give_name(printer, type, name);
    }
    buffer_printf(&printer->out, "'%s", name->text);
}

// Distinct types of one name are told apart as t and t/2.
static void print_path(TypePrinter *printer, Path *path, bool is_module_type) {
    Typer *typer = printer->typer;
    if (printer->name_path) {
        buffer_add_text(&printer->out,
                        printer->name_path(printer->namer_context, path, is_module_type));
        return;
    }
    Name text =
        typer_name(typer, printer->env ? path_name_in(typer, printer->env, path, !is_module_type)
                                       : path_text(typer, path));
    buffer_add_text(&printer->out, text->text);
    if (printer->schemes || path->kind != PATH_IDENT)
        return;
    PathVec *homonyms = map_get(&printer->paths, text);
    if (!homonyms)
        map_put(typer->arena, &printer->paths, text, homonyms = ARENA_NEW(typer->arena, PathVec));
    uint32_t index = 0;
    while (index < homonyms->count && homonyms->items[index] != path)
        index++;
    if (index == homonyms->count)
        VEC_PUSH(typer->arena, homonyms, path);
    if (index > 0)
        buffer_printf(&printer->out, "/%u", index + 1);
}

// ---- Finding the types that need `as 'a`

static bool row_shows_alias(const Row *row) {
    if (!row->alias)
        return false;
    VEC_EACH (tag, &row->tags)
        if (tag->field->kind == TAG_EITHER &&
            !(row->closed && tag->field->types.count == !tag->field->constant))
            return false;
    return true;
}

static bool object_shows_alias(const Type *object) {
    const TypeAlias *alias = object->object.alias;
    return alias && alias->arguments.count > 0 &&
           type_repr(alias->arguments.items[0])->kind != TYPE_FIELD;
}

static void survey(void *context, Type *type);

static void survey_all(TypePrinter *printer, TypeVec types, uint32_t first) {
    for (uint32_t i = first; i < types.count; i++)
        survey(printer, types.items[i]);
}

static void survey_parts(TypePrinter *printer, Type *type) {
    if (type->kind == TYPE_VARIANT) {
        Row row = row_of(printer->typer, type);
        if (row_shows_alias(&row))
            survey_all(printer, row.alias->arguments, 0);
        else
            VEC_EACH (tag, &row.tags)
                survey_all(printer, tag->field->types, 0);
    } else if (type->kind == TYPE_OBJECT && object_shows_alias(type)) {
        survey_all(printer, type->object.alias->arguments, 1);
    } else if (type->kind == TYPE_OBJECT) {
        ObjectFields fields = object_fields(printer->typer, type);
        VEC_EACH (method, &fields.methods)
            survey(printer, method->type);
    } else {
        type_each_child(type, survey, printer);
    }
}

static void survey(void *context, Type *type) {
    TypePrinter *printer = context;
    Typer *typer = printer->typer;
    type = type_repr(type);
    if (type->kind == TYPE_VAR || type->kind == TYPE_UNIVAR) {
        if (type->name && !printer->name_path && !map_get(&printer->names, type) &&
            !map_get(&printer->taken, type->name) && !is_weak(printer, type))
            give_name(printer, type, type->name);
        return;
    }
    Type *proxy = proxy_of(typer, type);
    Visit *visit = map_get(&printer->visits, proxy);
    if (visit) {
        visit->needs_alias |= visit->in_progress || (proxy != type && proxy->kind != TYPE_CONSTR);
        return;
    }
    visit = ARENA_NEW(typer->arena, Visit);
    map_put(typer->arena, &printer->visits, proxy, visit);
    visit->needs_alias =
        proxy->kind == TYPE_UNIVAR || (proxy != type && map_get(&printer->names, proxy));
    visit->in_progress = true;
    survey_parts(printer, type);
    visit->in_progress = false;
}

// ---- Printing

static void print(TypePrinter *printer, Type *type, Precedence context);

static void put(TypePrinter *printer, const char *text) {
    buffer_add_text(&printer->out, text);
}

static void print_all(TypePrinter *printer, TypeVec types, const char *separator,
                      Precedence context) {
    for (uint32_t i = 0; i < types.count; i++) {
        put(printer, i > 0 ? separator : "");
        print(printer, types.items[i], context);
    }
}

static void print_applied(TypePrinter *printer, TypeVec arguments, const char *prefix, Path *path) {
    put(printer, arguments.count > 1 ? "(" : "");
    print_all(printer, arguments, ", ", arguments.count > 1 ? AT_TOP : AT_ATOM);
    put(printer, arguments.count > 1 ? ") " : arguments.count == 1 ? " " : "");
    put(printer, prefix);
    print_path(printer, path, false);
}

static void print_arrow(TypePrinter *printer, const Type *arrow) {
    ArgLabel label = arrow->arrow.label;
    Type *parameter = type_repr(arrow->arrow.parameter);
    if (label.kind != LABEL_NONE)
        buffer_printf(&printer->out, "%s%s:", label.kind == LABEL_OPTIONAL ? "?" : "",
                      label.name->text);
    if (label.kind == LABEL_OPTIONAL &&
        type_is_constr(parameter, predef_path(printer->typer, PREDEF_OPTION)))
        parameter = parameter->constr.arguments.items[0];
    print(printer, parameter, AT_TUPLE);
    put(printer, " -> ");
    print(printer, arrow->arrow.result, AT_ARROW);
}

static void print_object(TypePrinter *printer, Type *type) {
    ObjectFields fields = object_fields(printer->typer, type);
    if (type->kind == TYPE_OBJECT && object_shows_alias(type)) {
        const TypeAlias *alias = type->object.alias;
        TypeVec arguments = {alias->arguments.items + 1, alias->arguments.count - 1, 0};
        print_applied(printer, arguments, fields.rest->kind == TYPE_NIL ? "" : "#", alias->path);
        return;
    }
    const char *separator = " ";
    put(printer, "<");
    VEC_EACH (method, &fields.methods) {
        buffer_printf(&printer->out, "%s%s : ", separator, method->name->text);
        print(printer, method->type, AT_TOP);
        separator = "; ";
    }
    if (fields.rest->kind != TYPE_NIL)
        buffer_printf(&printer->out, "%s%s..", separator, is_weak(printer, fields.rest) ? "_" : "");
    put(printer, " >");
}

static void print_tags(TypePrinter *printer, const Row *row) {
    const char *separator = " ";
    VEC_EACH (tag, &row->tags) {
        if (tag->field->kind == TAG_ABSENT)
            continue;
        buffer_printf(&printer->out, "%s`%s", separator, tag->name->text);
        if (tag->field->types.count > 0)
            put(printer, tag->field->constant ? " of & " : " of ");
        print_all(printer, tag->field->types, " & ", AT_ARROW);
        separator = " | ";
    }
}

static void print_variant(TypePrinter *printer, Type *type) {
    Row row = row_of(printer->typer, type);
    bool is_static = row_is_static(&row), named = row_shows_alias(&row);
    if (named && is_static) {
        print_applied(printer, row.alias->arguments, "", row.alias->path);
        return;
    }
    put(printer, !is_static && is_weak(printer, row.more) ? "_" : "");
    put(printer, is_static ? "[" : row.closed ? "[<" : "[>");
    if (named) {
        put(printer, " ");
        print_applied(printer, row.alias->arguments, "", row.alias->path);
    } else {
        print_tags(printer, &row);
    }
    const char *separator = " > ";
    VEC_EACH (tag, &row.tags)
        if (row.closed && !is_static && tag->field->kind == TAG_PRESENT) {
            buffer_printf(&printer->out, "%s`%s", separator, tag->name->text);
            separator = " ";
        }
    put(printer, " ]");
}

static void print_package(TypePrinter *printer, const Type *type) {
    put(printer, "(module ");
    print_path(printer, type->package.path, true);
    const char *keyword = "with";
    VEC_EACH (constraint, &type->package.constraints) {
        buffer_printf(&printer->out, " %s type %s = ", keyword, constraint->name->text);
        print(printer, constraint->type, AT_ARROW);
        keyword = "and";
    }
    put(printer, ")");
}

static void print_node(TypePrinter *printer, Type *type) {
    switch (type->kind) {
    case TYPE_VAR:
    case TYPE_UNIVAR:
        print_variable(printer, type);
        return;
    case TYPE_ARROW:
        print_arrow(printer, type);
        return;
    case TYPE_TUPLE:
        print_all(printer, type->tuple, " * ", AT_ATOM);
        return;
    case TYPE_CONSTR:
        print_applied(printer, type->constr.arguments, "", type->constr.path);
        return;
    case TYPE_OBJECT:
    case TYPE_FIELD:
    case TYPE_NIL:
        print_object(printer, type);
        return;
    case TYPE_VARIANT:
        print_variant(printer, type);
        return;
    case TYPE_POLY:
        print_all(printer, type->poly.variables, " ", AT_ATOM);
        put(printer, ". ");
        print(printer, type->poly.body, AT_TOP);
        return;
    case TYPE_PACKAGE:
        print_package(printer, type);
        return;
    case TYPE_LINK:
        break;
    }
    UNREACHABLE();
}

static void print(TypePrinter *printer, Type *type, Precedence context) {
    type = type_repr(type);
    while (type->kind == TYPE_POLY && type->poly.variables.count == 0)
        type = type_repr(type->poly.body);
    if (printer->out.length > MAX_TEXT_LENGTH) {
        put(printer, "...");
        return;
    }
    Type *proxy = proxy_of(printer->typer, type);
    Visit *visit = type->kind == TYPE_VAR || type->kind == TYPE_UNIVAR
                       ? NULL
                       : map_get(&printer->visits, proxy);
    bool aliased = visit && visit->needs_alias;
    if (aliased && visit->printed) {
        print_variable(printer, proxy);
        return;
    }
    if (aliased)
        visit->printed = true;
    Precedence own = aliased || type->kind == TYPE_POLY ? AT_TOP
                     : type->kind == TYPE_ARROW         ? AT_ARROW
                     : type->kind == TYPE_TUPLE         ? AT_TUPLE
                                                        : AT_ATOM;
    put(printer, own < context ? "(" : "");
    print_node(printer, type);
    if (aliased) {
        put(printer, " as ");
        print_variable(printer, proxy);
    }
    put(printer, own < context ? ")" : "");
}

static const char *text_at(TypePrinter *printer, Type *type, Precedence context) {
    printer->visits = (Map){0};
    survey(printer, type);
    print(printer, type, context);
    return buffer_finish(&printer->out, printer->typer->arena);
}

const char *type_printer_text(TypePrinter *printer, Type *type) {
    return text_at(printer, type, AT_TOP);
}

const char *type_printer_atom(TypePrinter *printer, Type *type) {
    return text_at(printer, type, AT_ATOM);
}

const char *type_text(Typer *typer, Type *type) {
    return type_printer_text(&(TypePrinter){.typer = typer}, type);
}

const char *type_scheme_text(Typer *typer, Type *type) {
    return type_printer_text(&(TypePrinter){.typer = typer, .schemes = true}, type);
}

const char *type_text_with_names(Typer *typer, Type *type, PathNamer *name_path, void *context) {
    TypePrinter printer = {.typer = typer, .name_path = name_path, .namer_context = context};
    return type_printer_text(&printer, type);
}
