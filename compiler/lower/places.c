// Where code is, for profiles and backtraces: the names of functions, and sites.
#include "compiler/lower/lowerer.h"
#include "compiler/typing/units.h"

#include <ctype.h>

Scope lower_enter_scope(Lowerer *lower, Name name) {
    Scope outer = lower->scope;
    unsigned char first = name->text[0];
    bool is_operator = !isalnum(first) && first != '_' && first < 0x80;
    lower->scope =
        (Scope){.name = name_printf(lower->program->names, is_operator ? "%s.(%s)" : "%s.%s",
                                    outer.name->text, name->text)};
    return outer;
}

Scope lower_enter_anonymous(Lowerer *lower) {
    Scope outer = lower->scope;
    if (!outer.is_anonymous)
        lower->scope =
            (Scope){name_printf(lower->program->names, "%s.(fun)", outer.name->text), true};
    return outer;
}

static const CorePlace *new_place(Lowerer *lower, Span span, const char *type, TypeForm form) {
    CorePlace *place = ARENA_NEW(lower->arena, CorePlace);
    *place = (CorePlace){.span = span,
                         .function = lower->scope.name,
                         .type = type,
                         .form = form,
                         .in_library = lower->unit->is_library};
    return place;
}

const CorePlace *lower_place(Lowerer *lower, Span span) {
    return new_place(lower, span, NULL, type_form(HEAD_UNKNOWN, HEAD_UNKNOWN));
}

const CorePlace *lower_named_site(Lowerer *lower, Span span, const char *type) {
    TypeHead head = strcmp(type, "float") == 0 ? HEAD_FLOAT : HEAD_OTHER;
    return new_place(lower, span, type, type_form(head, HEAD_UNKNOWN));
}

const CorePlace *lower_site(Lowerer *lower, Span span, Type *type) {
    Name name = lower_type_name(lower, type);
    return name ? new_place(lower, span, name->text, lower_type_form(lower, type))
                : lower_place(lower, span);
}
