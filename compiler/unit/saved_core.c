// Top-level variables, types, data and shapes are shared by the unit. Other variables, joins and
// places are numbered within a top-level binding, which can so be read alone.
#include "compiler/unit/saved_core.h"

enum { MAX_SHAPES = 1 << HEADER_SHAPE_BITS(8) };

typedef struct CoreCodec {
    Codec base;
    Implementation *unit;
    CoreProgram *program;
    Numbering vars, joins, places;

    Map top_vars; // writing: each to itself, or to its SavedNeed

    uint32_t bindings; // reading: their reference
    CoreDestination *destination;
    bool is_library;
} CoreCodec;

static CoreCodec *state_of(Codec *codec) {
    return (CoreCodec *)codec;
}

static Core *code_expr(Codec *codec, Core *expr);

// Types

static void *code_identity(Codec *codec, void *object) {
    codec_number(codec, 0);
    return codec_object(codec, object, 1);
}

// A type that every unit can name goes by that name. Any other needs only to be unlike the rest.
static uintptr_t code_type_id(Codec *codec, uintptr_t id) {
    Name name = codec_optional_name(codec, core_type_id_name(id));
    if (name)
        return core_type_id_of(name);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (uintptr_t)codec_shared(codec, code_identity, (const void *)id);
}

static const CoreType *code_type(Codec *codec, const CoreType *type);

static void *code_compound_type(Codec *codec, void *object) {
    CoreType *type = CODEC_OBJECT(codec, CoreType, object);
    CODEC_CHOICE(codec, type->kind, CORE_TYPE_VARIABLE);
    type->id = code_type_id(codec, type->id);
    CODEC_FLAGS(codec, &type->has_variables);
    type->count = codec_count(codec, type->count);
    type->arguments = codec_object(codec, type->arguments, type->count * sizeof(CoreType *));
    for (uint32_t i = 0; i < type->count; i++)
        type->arguments[i] = code_type(codec, type->arguments[i]);
    return type;
}

static const CoreType *code_type(Codec *codec, const CoreType *type) {
    enum { COMPOUND = CORE_TYPE_STRING + 1, UNKNOWN };
    unsigned form =
        codec_choice(codec, type ? MIN((unsigned)type->kind, COMPOUND) : UNKNOWN, UNKNOWN);
    if (form == COMPOUND)
        return codec_shared(codec, code_compound_type, type);
    return form == UNKNOWN ? NULL : core_simple_type(form);
}

// Places and shapes

static const CorePlace *code_place(Codec *codec, const CorePlace *known) {
    CoreCodec *state = state_of(codec);
    void *object = (void *)known;
    if (!codec_mention(codec, &state->places, &object))
        return object;
    CorePlace *place = CODEC_OBJECT(codec, CorePlace, object);
    codec_introduce(codec, &state->places, place);
    ASSERT(!place->caller);
    place->span = codec_span(codec, place->span);
    place->function = codec_optional_name(codec, place->function);
    place->type = codec_optional_text(codec, place->type);
    CODEC_NUMBER(codec, place->form);
    CODEC_FLAGS(codec, &place->in_library);
    place->in_library |= state->is_library;
    return place;
}

// Units share equal shapes. Once the header's bits are used up, blocks go without.
static unsigned *number_shape(CoreCodec *state, const CoreShape *shape) {
    CoreProgram *program = state->program;
    Name key = core_shape_key(program->names, shape);
    unsigned *number = map_get(&state->destination->shapes, key);
    if (number)
        return number;
    number = ARENA_NEW(state->base.scratch, unsigned);
    map_put(state->base.scratch, &state->destination->shapes, key, number);
    if (program->shapes.count < MAX_SHAPES) {
        *number = program->shapes.count;
        VEC_PUSH(program->arena, &program->shapes, *shape);
    }
    return number;
}

// Writes a CoreShape, and reads its number.
static void *code_shape_parts(Codec *codec, void *object) {
    CoreShape shape = object ? *(CoreShape *)object : (CoreShape){0};
    shape.type = codec_optional_name(codec, shape.type);
    CODEC_NUMBER(codec, shape.tag);
    CODEC_FLAGS(codec, &shape.is_mutable);
    CODEC_NUMBER(codec, shape.kind);
    CODEC_EACH (field, codec, &shape.fields) {
        field->name = codec_name(codec, field->name);
        field->type = codec_optional_name(codec, field->type);
    }
    return object ? object : number_shape(state_of(codec), &shape);
}

static unsigned code_shape(Codec *codec, unsigned shape) {
    const void *saved = codec_shared(codec, code_shape_parts,
                                     shape ? &state_of(codec)->program->shapes.items[shape] : NULL);
    return codec->is_reading && saved ? *(const unsigned *)saved : shape;
}

// Variables

static CoreVar *new_var(Codec *codec, CoreVar *var) {
    return var ? var : core_new_var(state_of(codec)->program, NULL, REP_VALUE, NULL);
}

static void code_var_parts(Codec *codec, CoreVar *var) {
    CODEC_CHOICE(codec, var->rep, REP_WORD);
    CODEC_CHOICE(codec, var->role, ROLE_MODULE);
    CODEC_FLAGS(codec, &var->is_mutable, &var->is_root);
    var->is_root &= !state_of(codec)->is_library;
    var->name = codec_optional_name(codec, var->name);
    var->path = codec_optional_name(codec, var->path);
    var->type_name = codec_optional_name(codec, var->type_name);
    var->type = code_type(codec, var->type);
}

// The unit's own, or the module of a unit that it needs.
static void *code_top_var(Codec *codec, void *var) {
    CoreCodec *state = state_of(codec);
    const SavedNeed *needs = state->unit->needs.items, *need = map_get(&state->top_vars, var);
    unsigned number = (void *)need == var ? 0 : (unsigned)(need - needs) + 1;
    number = codec_choice(codec, number, state->unit->needs.count);
    if (number > 0)
        return needs[number - 1].module;
    var = new_var(codec, var);
    code_var_parts(codec, var);
    return var;
}

static CoreVar *code_optional_var(Codec *codec, CoreVar *known) {
    CoreCodec *state = state_of(codec);
    void *var = known && !map_get(&state->top_vars, known) ? known : NULL;
    if (codec_mention(codec, &state->vars, &var)) {
        var = new_var(codec, var);
        codec_introduce(codec, &state->vars, var);
        code_var_parts(codec, var);
    }
    return var ? var : codec_shared(codec, code_top_var, known);
}

static CoreVar *code_var(Codec *codec, CoreVar *var) {
    var = code_optional_var(codec, var);
    codec_require(codec, var);
    return var;
}

static void code_vars(Codec *codec, CoreVarVec *vars) {
    CODEC_EACH (var, codec, vars)
        *var = code_var(codec, *var);
}

// Expressions

static void code_exprs(Codec *codec, CoreVec *exprs) {
    CODEC_EACH (expr, codec, exprs)
        *expr = code_expr(codec, *expr);
}

static void *code_data(Codec *codec, void *object) {
    CoreCodec *state = state_of(codec);
    CoreData *data = object ? object : core_new_data(state->program, DATA_BLOCK);
    Numbering places = state->places; // any binding may be the first to read it
    state->places = (Numbering){0};
    CODEC_CHOICE(codec, data->kind, DATA_SYMBOL);
    CODEC_CHOICE(codec, data->tag, UINT8_MAX);
    data->shape = code_shape(codec, data->shape);
    code_exprs(codec, &data->fields);
    data->text = codec_optional_name(codec, data->text);
    state->places = places;
    return data;
}

static void code_data_expr(Codec *codec, Core *expr) {
    const CoreData *data = expr->data = codec_shared(codec, code_data, expr->data);
    codec_require(codec, data);
    if (codec->is_reading && data->kind == DATA_SYMBOL && name_is(data->text, CORE_BACKEND_SYMBOL))
        *expr = *core_int(state_of(codec)->program, state_of(codec)->destination->is_bytecode);
}

static void *code_external(Codec *codec, void *object) {
    CoreExternal *external = CODEC_OBJECT(codec, CoreExternal, object);
    external->name = codec_name(codec, external->name);
    CODEC_FLAGS(codec, &external->no_alloc, &external->is_pure);
    external->span = codec_span(codec, external->span);
    return external;
}

static const CoreOp operations[] = {
#define PRIM(name, text, effect) PRIM_##name,
#include "compiler/core/prims.def"
#undef PRIM
};

// By name, so that a new operation leaves the format as it is.
static void *code_operation(Codec *codec, void *object) {
    const char *name =
        codec_optional_text(codec, object ? core_prim_name(*(CoreOp *)object) : NULL);
    for (size_t i = 0; name && i < COUNT_OF(operations); i++)
        if (strcmp(core_prim_name(operations[i]), name) == 0)
            return (void *)&operations[i];
    codec_reject(codec);
}

static void code_prim(Codec *codec, CorePrim *prim) {
    const CoreOp *op = codec_shared(codec, code_operation, &operations[prim->op]);
    codec_require(codec, op);
    prim->op = *op;
    CODEC_CHOICE(codec, prim->rep, REP_WORD);
    CODEC_FLAGS(codec, &prim->is_mutable, &prim->in_bigarray, &prim->was_read);
    CODEC_NUMBER(codec, prim->tag);
    CODEC_NUMBER(codec, prim->scale);
    if (prim->op == PRIM_MAKE_BLOCK || prim->op == PRIM_MAKE_FLOATS)
        prim->shape = code_shape(codec, prim->shape);
    else
        CODEC_NUMBER(codec, prim->index);
    if (prim->op == PRIM_C_CALL) {
        prim->external = codec_shared(codec, code_external, prim->external);
        codec_require(codec, prim->external);
    } else {
        prim->subject = code_type(codec, prim->subject);
    }
    code_exprs(codec, &prim->operands);
}

static CoreFunction *code_function_head(Codec *codec, CoreFunction *object) {
    CoreFunction *function = CODEC_OBJECT(codec, CoreFunction, object);
    code_vars(codec, &function->params);
    CODEC_CHOICE(codec, function->result, REP_WORD);
    function->name = codec_optional_name(codec, function->name);
    function->place = code_place(codec, function->place);
    CODEC_CHOICE(codec, function->inlining, INLINE_NEVER);
    CODEC_FLAGS(codec, &function->is_functor, &function->keeps_caller);
    return function;
}

static void code_apply(Codec *codec, Core *expr) {
    ASSERT(!expr->apply.types);
    expr->apply.callee = code_expr(codec, expr->apply.callee);
    code_exprs(codec, &expr->apply.arguments);
    CODEC_CHOICE(codec, expr->apply.inlining, INLINE_NEVER);
    CODEC_FLAGS(codec, &expr->apply.keeps_frame);
}

static void code_let(Codec *codec, Core *expr) {
    CODEC_EACH (binding, codec, &expr->let.bindings) {
        binding->var = code_optional_var(codec, binding->var);
        CODEC_NUMBER(codec, binding->recursive_count);
        binding->bound = code_expr(codec, binding->bound);
    }
    expr->let.body = code_expr(codec, expr->let.body);
}

static void code_switch(Codec *codec, Core *expr) {
    expr->select.subject = code_expr(codec, expr->select.subject);
    CODEC_EACH (item, codec, &expr->select.cases) {
        CODEC_FLAGS(codec, &item->on_tag);
        item->low = codec_signed(codec, item->low);
        item->high = codec_signed(codec, item->high);
        item->body = code_expr(codec, item->body);
    }
    if (codec_has(codec, expr->select.otherwise))
        expr->select.otherwise = code_expr(codec, expr->select.otherwise);
    CODEC_FLAGS(codec, &expr->select.may_be_int, &expr->select.may_be_block);
}

static CoreJoin *code_label(Codec *codec, CoreJoin *known) {
    CoreCodec *state = state_of(codec);
    void *join = known;
    if (codec_mention(codec, &state->joins, &join)) {
        join = join ? join : core_new_join(state->program);
        codec_introduce(codec, &state->joins, join);
    }
    codec_require(codec, join);
    return join;
}

static void code_join(Codec *codec, Core *expr) {
    CODEC_EACH (slot, codec, &expr->join.joins) {
        CoreJoin *join = *slot = code_label(codec, *slot);
        codec_require(codec, !codec->is_reading || (!join->params.items && !join->body));
        code_vars(codec, &join->params);
        join->body = code_expr(codec, join->body);
    }
    expr->join.body = code_expr(codec, expr->join.body);
    CODEC_FLAGS(codec, &expr->join.is_loop);
}

static Core *code_node(Codec *codec, Core *object) {
    Core *expr = CODEC_OBJECT(codec, Core, object);
    CODEC_CHOICE(codec, expr->kind, CORE_UNREACHABLE);
    CODEC_CHOICE(codec, expr->rep, REP_WORD);
    expr->type = code_type(codec, expr->type);
    expr->place = code_place(codec, expr->place);
    return expr;
}

static Core *code_parts(Codec *codec, Core *expr) {
    switch (expr->kind) {
    case CORE_VAR:
        expr->var = code_var(codec, expr->var);
        break;
    case CORE_INT:
    case CORE_FLOAT: // `integer` overlays its bits
        expr->integer = codec_signed(codec, expr->integer);
        break;
    case CORE_DATA:
        code_data_expr(codec, expr);
        break;
    case CORE_PRIM:
        code_prim(codec, &expr->prim);
        break;
    case CORE_FUNCTION:
        expr->function = code_function_head(codec, expr->function);
        expr->function->body = code_expr(codec, expr->function->body);
        break;
    case CORE_APPLY:
        code_apply(codec, expr);
        break;
    case CORE_LET:
        code_let(codec, expr);
        break;
    case CORE_ASSIGN:
        expr->assign.var = code_var(codec, expr->assign.var);
        expr->assign.value = code_expr(codec, expr->assign.value);
        break;
    case CORE_IF:
        expr->branch.test = code_expr(codec, expr->branch.test);
        expr->branch.if_true = code_expr(codec, expr->branch.if_true);
        expr->branch.if_false = code_expr(codec, expr->branch.if_false);
        break;
    case CORE_SWITCH:
        code_switch(codec, expr);
        break;
    case CORE_JOIN:
        code_join(codec, expr);
        break;
    case CORE_JUMP:
        expr->jump.target = code_label(codec, expr->jump.target);
        code_exprs(codec, &expr->jump.arguments);
        break;
    case CORE_TRY:
        expr->attempt.body = code_expr(codec, expr->attempt.body);
        expr->attempt.exception = code_var(codec, expr->attempt.exception);
        expr->attempt.handler = code_expr(codec, expr->attempt.handler);
        break;
    case CORE_UNREACHABLE:
        break;
    }
    return expr;
}

static Core *code_expr(Codec *codec, Core *expr) {
    return code_parts(codec, code_node(codec, expr));
}

// The top level

static void restart_numbers(CoreCodec *state) {
    numbering_restart(&state->vars);
    numbering_restart(&state->joins);
    numbering_restart(&state->places);
}

// Writes the body of a function, or reads and returns it.
static void *code_body(Codec *codec, void *object) {
    CoreCodec *state = state_of(codec);
    const CoreFunction *function = object;
    restart_numbers(state);
    VEC_EACH (param, &function->params)
        codec_introduce(codec, &state->vars, *param);
    if (function->place)
        codec_introduce(codec, &state->places, (void *)function->place);
    return code_expr(codec, function->body);
}

typedef struct {
    CoreUnread base;
    Codec *codec;
    CoreFunction *function;
    uint32_t body;
} UnreadBody;

static Core *read_body(const CoreUnread *base) {
    const UnreadBody *unread = (const UnreadBody *)base;
    CoreFunction *function = unread->function;
    if (!function->body)
        function->body = codec_read_later(unread->codec, unread->body, code_body, function);
    return function->body;
}

static Core *code_top_expr(Codec *codec, Core *object) {
    Core *expr = code_node(codec, object);
    if (expr->kind != CORE_FUNCTION)
        return code_parts(codec, expr);
    CoreFunction *function = expr->function = code_function_head(codec, expr->function);
    UnreadBody unread = {{read_body}, codec, function, codec_deferred(codec, code_body, function)};
    if (codec->is_reading)
        function->unread = arena_copy(codec->scratch, &unread, sizeof unread);
    return expr;
}

static void *code_bindings(Codec *codec, void *object) {
    Implementation *unit = object;
    CODEC_EACH (binding, codec, &unit->bindings) {
        restart_numbers(state_of(codec));
        binding->var = codec_shared(codec, code_top_var, binding->var);
        CODEC_NUMBER(codec, binding->recursive_count);
        binding->bound = code_top_expr(codec, binding->bound);
    }
    unit->module = codec_shared(codec, code_top_var, unit->module);
    return unit;
}

static void *code_implementation(Codec *codec, void *object) {
    Implementation *unit = object;
    codec_unit_name(codec, &unit->unit);
    CODEC_NUMBER(codec, unit->digest);
    CODEC_NUMBER(codec, unit->word_bytes);
    CODEC_FLAGS(codec, &unit->link_all, &unit->is_vendored, &unit->uses_memtrace, &unit->marshals_closures);
    codec_imports(codec, &unit->imports);
    CODEC_EACH (need, codec, &unit->needs) {
        codec_unit_name(codec, &need->unit);
        CODEC_FLAGS(codec, &need->is_optional);
    }
    CODEC_EACH (member, codec, &unit->members) {
        member->name = codec_name(codec, member->name);
        CODEC_NUMBER(codec, member->digest);
        member->implementation = codec_bytes(codec, member->implementation);
    }
    state_of(codec)->bindings = codec_deferred(codec, code_bindings, unit);
    return unit;
}

void implementation_write(UnitStore *store, CoreProgram *program, const Implementation *unit,
                          Buffer *out) {
    Arena scratch = {0};
    CoreCodec state = {codec_writer(store, &scratch), (Implementation *)unit, program};
    VEC_EACH (binding, &unit->bindings)
        if (binding->var)
            map_put(&scratch, &state.top_vars, binding->var, binding->var);
    VEC_EACH (need, &unit->needs)
        if (need->module)
            map_put(&scratch, &state.top_vars, need->module, need);
    codec_write_part(&state.base, PART_IMPLEMENTATION, code_implementation, unit, out);
    arena_free(&scratch);
}

Implementation *implementation_read(UnitStore *store, Arena *arena, Part part) {
    Implementation *unit = ARENA_NEW(arena, Implementation);
    unit->reader = ARENA_NEW(arena, CoreCodec);
    *unit->reader = (CoreCodec){codec_reader(store, arena, arena), unit};
    codec_read_part(&unit->reader->base, part, PART_IMPLEMENTATION, code_implementation, unit);
    return unit;
}

void implementation_read_core(Implementation *unit, CoreDestination *destination, bool is_library,
                              const char *source_folder) {
    CoreCodec *state = unit->reader;
    state->program = destination->program;
    state->destination = destination;
    state->is_library = is_library;
    state->base.results = destination->program->arena;
    state->base.source_folder = source_folder;
    codec_read_later(&state->base, state->bindings, code_bindings, unit);
}
