#include "compiler/core/core.h"

static const CoreType simple_types[] = {
    {.kind = CORE_TYPE_INT},   {.kind = CORE_TYPE_FLOAT},     {.kind = CORE_TYPE_INT32},
    {.kind = CORE_TYPE_INT64}, {.kind = CORE_TYPE_NATIVEINT}, {.kind = CORE_TYPE_STRING},
};

static const CoreTypeKind boxed_kinds[] = {[REP_FLOAT] = CORE_TYPE_FLOAT,
                                           [REP_INT32] = CORE_TYPE_INT32,
                                           [REP_INT64] = CORE_TYPE_INT64,
                                           [REP_WORD] = CORE_TYPE_NATIVEINT};

const CoreType *core_simple_type(CoreTypeKind kind) {
    ASSERT(kind < COUNT_OF(simple_types));
    return &simple_types[kind];
}

const CoreType *core_new_type(Arena *arena, CoreTypeKind kind, uintptr_t id,
                              const CoreType *const *arguments, uint32_t count) {
    CoreType *type = ARENA_NEW(arena, CoreType);
    *type = (CoreType){.kind = kind, .id = id, .count = count};
    type->arguments = arena_copy(arena, arguments, count * sizeof *arguments);
    type->has_variables = kind == CORE_TYPE_VARIABLE;
    for (uint32_t i = 0; i < count; i++)
        type->has_variables |= arguments[i] && arguments[i]->has_variables;
    return type;
}

bool core_type_is_int(const CoreType *type) {
    return type && type->kind == CORE_TYPE_INT && !type->is_presumed;
}

bool core_type_may_be_lazy(const CoreType *type) {
    return !type || type->kind == CORE_TYPE_ABSTRACT || type->kind == CORE_TYPE_VARIABLE;
}

bool core_type_may_be_float(const CoreType *type) {
    return core_type_may_be_lazy(type) || type->kind == CORE_TYPE_FLOAT;
}

Rep core_type_unboxed_rep(const CoreType *type) {
    for (Rep rep = REP_FLOAT; type && rep <= REP_WORD; rep++)
        if (type->kind == boxed_kinds[rep])
            return rep;
    return REP_VALUE;
}

const CoreType *core_boxed_type(Rep rep) {
    ASSERT(rep != REP_VALUE);
    return core_simple_type(boxed_kinds[rep]);
}
