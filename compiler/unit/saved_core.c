// Top-level variables, types, data and shapes are shared by the unit. Other variables, joins and
// places are numbered within a top-level binding, which can so be read alone.
#include "compiler/unit/saved_core.h"

enum { MAX_SHAPES = 1 << HEADER_SHAPE_BITS(8) };

typedef struct CoreWire {
    Wire base;
    Implementation *unit;
    CoreProgram *program;
    Numbering vars, joins, places;

    Map top_vars; // writing: each to itself, or to its SavedNeed

    uint32_t bindings; // reading: their reference
    CoreDestination *destination;
    bool is_library;
} CoreWire;

static CoreWire *state_of(Wire *wire) {
    return (CoreWire *)wire;
}

static Core *code_expr(Wire *wire, Core *expr);

// For the vectors of code, which is read into the destination's own arena.
#define CODE_EACH(item, wire, vec) WIRE_EACH_IN(item, wire, vec, state_of(wire)->destination->code)

// Types

static void *code_identity(Wire *wire, void *object) {
    wire_number(wire, 0);
    return wire_object(wire, object, 1);
}

// A type that every unit can name goes by that name. Any other needs only to be unlike the rest.
static uintptr_t code_type_id(Wire *wire, uintptr_t id) {
    Name name = wire_optional_name(wire, core_type_id_name(id));
    if (name)
        return core_type_id_of(name);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (uintptr_t)wire_shared(wire, code_identity, (const void *)id);
}

static const CoreType *code_type(Wire *wire, const CoreType *type);

static void *code_compound_type(Wire *wire, void *object) {
    CoreType *type = WIRE_OBJECT(wire, CoreType, object);
    WIRE_CHOICE(wire, type->kind, CORE_TYPE_VARIABLE);
    type->id = code_type_id(wire, type->id);
    WIRE_FLAGS(wire, &type->has_variables);
    type->count = wire_count(wire, type->count);
    type->arguments = wire_object(wire, type->arguments, type->count * sizeof(CoreType *));
    for (uint32_t i = 0; i < type->count; i++)
        type->arguments[i] = code_type(wire, type->arguments[i]);
    return type;
}

static const CoreType *code_type(Wire *wire, const CoreType *type) {
    enum { COMPOUND = CORE_TYPE_STRING + 1, UNKNOWN };
    unsigned form =
        wire_choice(wire, type ? MIN((unsigned)type->kind, COMPOUND) : UNKNOWN, UNKNOWN);
    if (form == COMPOUND)
        return wire_shared(wire, code_compound_type, type);
    return form == UNKNOWN ? NULL : core_simple_type(form);
}

// Places and shapes

static const CorePlace *code_place(Wire *wire, const CorePlace *known) {
    CoreWire *state = state_of(wire);
    void *object = (void *)known;
    if (!wire_mention(wire, &state->places, &object))
        return object;
    CorePlace *place = WIRE_OBJECT(wire, CorePlace, object);
    wire_introduce(wire, &state->places, place);
    ASSERT(!place->caller);
    place->span = wire_span(wire, place->span);
    place->function = wire_optional_name(wire, place->function);
    place->type = wire_optional_text(wire, place->type);
    WIRE_NUMBER(wire, place->form);
    WIRE_FLAGS(wire, &place->in_library);
    place->in_library |= state->is_library;
    return place;
}

// Units share equal shapes. Once the header's bits are used up, blocks go without.
static unsigned *number_shape(CoreWire *state, const CoreShape *shape) {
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
static void *code_shape_parts(Wire *wire, void *object) {
    CoreShape shape = object ? *(CoreShape *)object : (CoreShape){0};
    shape.type = wire_optional_name(wire, shape.type);
    WIRE_NUMBER(wire, shape.tag);
    WIRE_FLAGS(wire, &shape.is_mutable);
    WIRE_NUMBER(wire, shape.kind);
    WIRE_EACH (field, wire, &shape.fields) {
        field->name = wire_name(wire, field->name);
        field->type = wire_optional_name(wire, field->type);
    }
    if (state_of(wire)->is_library && shape.kind == HOLDER_PLAIN)
        shape.kind = HOLDER_WRAPPER;
    return object ? object : number_shape(state_of(wire), &shape);
}

static unsigned code_shape(Wire *wire, unsigned shape) {
    const void *saved = wire_shared(wire, code_shape_parts,
                                    shape ? &state_of(wire)->program->shapes.items[shape] : NULL);
    return wire->is_reading && saved ? *(const unsigned *)saved : shape;
}

// Variables

static CoreVar *new_var(Wire *wire, CoreVar *var) {
    return var ? var : core_new_var(state_of(wire)->program, NULL, REP_VALUE, NULL);
}

static void code_var_parts(Wire *wire, CoreVar *var) {
    WIRE_CHOICE(wire, var->rep, REP_WORD);
    WIRE_CHOICE(wire, var->role, ROLE_MODULE);
    WIRE_FLAGS(wire, &var->is_mutable, &var->is_root);
    var->is_root &= !state_of(wire)->is_library;
    var->name = wire_optional_name(wire, var->name);
    var->path = wire_optional_name(wire, var->path);
    var->type_name = wire_optional_name(wire, var->type_name);
    var->type = code_type(wire, var->type);
}

// The unit's own, or the module of a unit that it needs.
static void *code_top_var(Wire *wire, void *var) {
    CoreWire *state = state_of(wire);
    const SavedNeed *needs = state->unit->needs.items, *need = map_get(&state->top_vars, var);
    unsigned number = (void *)need == var ? 0 : (unsigned)(need - needs) + 1;
    number = wire_choice(wire, number, state->unit->needs.count);
    if (number > 0)
        return needs[number - 1].module;
    var = new_var(wire, var);
    code_var_parts(wire, var);
    return var;
}

static CoreVar *code_optional_var(Wire *wire, CoreVar *known) {
    CoreWire *state = state_of(wire);
    void *var = known && !map_get(&state->top_vars, known) ? known : NULL;
    if (wire_mention(wire, &state->vars, &var)) {
        var = new_var(wire, var);
        wire_introduce(wire, &state->vars, var);
        code_var_parts(wire, var);
    }
    return var ? var : wire_shared(wire, code_top_var, known);
}

static CoreVar *code_var(Wire *wire, CoreVar *var) {
    var = code_optional_var(wire, var);
    wire_require(wire, var);
    return var;
}

static void code_vars(Wire *wire, CoreVarVec *vars) {
    CODE_EACH (var, wire, vars)
        *var = code_var(wire, *var);
}

// Expressions

static void code_exprs(Wire *wire, CoreVec *exprs) {
    CODE_EACH (expr, wire, exprs)
        *expr = code_expr(wire, *expr);
}

static void *code_data(Wire *wire, void *object) {
    CoreWire *state = state_of(wire);
    CoreData *data = object ? object : core_new_data(state->program, DATA_BLOCK);
    Numbering places = state->places; // any binding may be the first to read it
    state->places = (Numbering){0};
    WIRE_CHOICE(wire, data->kind, DATA_SYMBOL);
    WIRE_CHOICE(wire, data->tag, UINT8_MAX);
    data->shape = code_shape(wire, data->shape);
    WIRE_EACH (field, wire, &data->fields)
        *field = code_expr(wire, *field);
    data->text = wire_optional_name(wire, data->text);
    state->places = places;
    return data;
}

static Core *code_data_expr(Wire *wire, Core *expr) {
    const CoreData *data = expr->data = wire_shared(wire, code_data, expr->data);
    wire_require(wire, data);
    if (wire->is_reading && data->kind == DATA_SYMBOL && name_is(data->text, CORE_BACKEND_SYMBOL))
        return core_int(state_of(wire)->program, state_of(wire)->destination->is_bytecode);
    return expr;
}

static void *code_external(Wire *wire, void *object) {
    CoreExternal *external = WIRE_OBJECT(wire, CoreExternal, object);
    external->name = wire_name(wire, external->name);
    WIRE_FLAGS(wire, &external->no_alloc, &external->is_pure);
    external->span = wire_span(wire, external->span);
    return external;
}

static const CoreOp operations[] = {
#define PRIM(name, text, effect) PRIM_##name,
#include "compiler/core/prims.def"
#undef PRIM
};

// By name, so that a new operation leaves the format as it is.
static void *code_operation(Wire *wire, void *object) {
    const char *name = wire_optional_text(wire, object ? core_prim_name(*(CoreOp *)object) : NULL);
    for (size_t i = 0; name && i < COUNT_OF(operations); i++)
        if (strcmp(core_prim_name(operations[i]), name) == 0)
            return (void *)&operations[i];
    wire_reject(wire);
}

static void code_prim(Wire *wire, CorePrim *prim) {
    const CoreOp *op = wire_shared(wire, code_operation, &operations[prim->op]);
    wire_require(wire, op);
    prim->op = *op;
    WIRE_CHOICE(wire, prim->rep, REP_WORD);
    WIRE_FLAGS(wire, &prim->is_mutable, &prim->in_bigarray, &prim->was_read);
    WIRE_NUMBER(wire, prim->tag);
    WIRE_NUMBER(wire, prim->scale);
    if (prim->op == PRIM_MAKE_BLOCK || prim->op == PRIM_MAKE_FLOATS)
        prim->shape = code_shape(wire, prim->shape);
    else
        WIRE_NUMBER(wire, prim->index);
    if (prim->op == PRIM_C_CALL) {
        prim->external = wire_shared(wire, code_external, prim->external);
        wire_require(wire, prim->external);
    } else {
        prim->subject = code_type(wire, prim->subject);
    }
    code_exprs(wire, &prim->operands);
}

static CoreFunction *code_function_head(Wire *wire, CoreFunction *object) {
    CoreFunction *function = WIRE_OBJECT(wire, CoreFunction, object);
    code_vars(wire, &function->params);
    WIRE_CHOICE(wire, function->result, REP_WORD);
    function->name = wire_optional_name(wire, function->name);
    function->place = code_place(wire, function->place);
    WIRE_CHOICE(wire, function->inlining, INLINE_NEVER);
    WIRE_FLAGS(wire, &function->is_functor, &function->keeps_caller);
    return function;
}

static void code_apply(Wire *wire, Core *expr) {
    ASSERT(!expr->apply.types);
    expr->apply.callee = code_expr(wire, expr->apply.callee);
    code_exprs(wire, &expr->apply.arguments);
    WIRE_CHOICE(wire, expr->apply.inlining, INLINE_NEVER);
    WIRE_FLAGS(wire, &expr->apply.keeps_frame);
}

static void code_let(Wire *wire, Core *expr) {
    CODE_EACH (binding, wire, &expr->let.bindings) {
        binding->var = code_optional_var(wire, binding->var);
        WIRE_NUMBER(wire, binding->recursive_count);
        binding->bound = code_expr(wire, binding->bound);
    }
    expr->let.body = code_expr(wire, expr->let.body);
}

static void code_switch(Wire *wire, Core *expr) {
    expr->select.subject = code_expr(wire, expr->select.subject);
    CODE_EACH (item, wire, &expr->select.cases) {
        WIRE_FLAGS(wire, &item->on_tag);
        item->low = wire_signed(wire, item->low);
        item->high = wire_signed(wire, item->high);
        item->body = code_expr(wire, item->body);
    }
    if (wire_has(wire, expr->select.otherwise))
        expr->select.otherwise = code_expr(wire, expr->select.otherwise);
    WIRE_FLAGS(wire, &expr->select.may_be_int, &expr->select.may_be_block);
}

static CoreJoin *code_label(Wire *wire, CoreJoin *known) {
    CoreWire *state = state_of(wire);
    void *join = known;
    if (wire_mention(wire, &state->joins, &join)) {
        join = join ? join : core_new_join(state->program);
        wire_introduce(wire, &state->joins, join);
    }
    wire_require(wire, join);
    return join;
}

static void code_join(Wire *wire, Core *expr) {
    CODE_EACH (slot, wire, &expr->join.joins) {
        CoreJoin *join = *slot = code_label(wire, *slot);
        wire_require(wire, !wire->is_reading || (!join->params.items && !join->body));
        code_vars(wire, &join->params);
        join->body = code_expr(wire, join->body);
    }
    expr->join.body = code_expr(wire, expr->join.body);
    WIRE_FLAGS(wire, &expr->join.is_loop);
}

static Core *code_node(Wire *wire, Core *object) {
    CoreKind kind = wire_choice(wire, object ? object->kind : 0, CORE_UNREACHABLE);
    Core *expr = object ? object : core_new(state_of(wire)->program, kind, REP_VALUE);
    WIRE_CHOICE(wire, expr->rep, REP_WORD);
    expr->type = code_type(wire, expr->type);
    expr->place = code_place(wire, expr->place);
    return expr;
}

static Core *code_parts(Wire *wire, Core *expr) {
    switch (expr->kind) {
    case CORE_VAR:
        expr->var = code_var(wire, expr->var);
        break;
    case CORE_INT:
    case CORE_FLOAT: // `integer` overlays its bits
        expr->integer = wire_signed(wire, expr->integer);
        break;
    case CORE_DATA:
        return code_data_expr(wire, expr);
    case CORE_PRIM:
        code_prim(wire, &expr->prim);
        break;
    case CORE_FUNCTION:
        expr->function = code_function_head(wire, expr->function);
        expr->function->body = code_expr(wire, expr->function->body);
        break;
    case CORE_APPLY:
        code_apply(wire, expr);
        break;
    case CORE_LET:
        code_let(wire, expr);
        break;
    case CORE_ASSIGN:
        expr->assign.var = code_var(wire, expr->assign.var);
        expr->assign.value = code_expr(wire, expr->assign.value);
        break;
    case CORE_IF:
        expr->branch.test = code_expr(wire, expr->branch.test);
        expr->branch.if_true = code_expr(wire, expr->branch.if_true);
        expr->branch.if_false = code_expr(wire, expr->branch.if_false);
        break;
    case CORE_SWITCH:
        code_switch(wire, expr);
        break;
    case CORE_JOIN:
        code_join(wire, expr);
        break;
    case CORE_JUMP:
        expr->jump.target = code_label(wire, expr->jump.target);
        code_exprs(wire, &expr->jump.arguments);
        break;
    case CORE_TRY:
        expr->attempt.body = code_expr(wire, expr->attempt.body);
        expr->attempt.exception = code_var(wire, expr->attempt.exception);
        expr->attempt.handler = code_expr(wire, expr->attempt.handler);
        break;
    case CORE_UNREACHABLE:
        break;
    }
    return expr;
}

static Core *code_expr(Wire *wire, Core *expr) {
    return code_parts(wire, code_node(wire, expr));
}

// The top level

static void restart_numbers(CoreWire *state) {
    numbering_restart(&state->vars);
    numbering_restart(&state->joins);
    numbering_restart(&state->places);
}

// Writes the body of a function, or reads and returns it.
static void *code_body(Wire *wire, void *object) {
    CoreWire *state = state_of(wire);
    const CoreFunction *function = object;
    restart_numbers(state);
    VEC_EACH (param, &function->params)
        wire_introduce(wire, &state->vars, *param);
    if (function->place)
        wire_introduce(wire, &state->places, (void *)function->place);
    return code_expr(wire, function->body);
}

typedef struct {
    CoreUnread base;
    Wire *wire;
    CoreFunction *function;
    uint32_t body;
} UnreadBody;

static void *read_code(Wire *wire, uint32_t reference, Coder *coder, void *object) {
    CoreWire *state = state_of(wire);
    Arena *nodes = state->program->nodes;
    state->program->nodes = state->destination->code;
    object = wire_read_later(wire, reference, coder, object);
    state->program->nodes = nodes;
    return object;
}

static Core *read_body(const CoreUnread *base) {
    const UnreadBody *unread = (const UnreadBody *)base;
    CoreFunction *function = unread->function;
    if (!function->body)
        function->body = read_code(unread->wire, unread->body, code_body, function);
    return function->body;
}

static Core *code_top_expr(Wire *wire, Core *object) {
    Core *expr = code_node(wire, object);
    if (expr->kind != CORE_FUNCTION)
        return code_parts(wire, expr);
    CoreFunction *function = expr->function = code_function_head(wire, expr->function);
    UnreadBody unread = {{read_body}, wire, function, wire_deferred(wire, code_body, function)};
    if (wire->is_reading)
        function->unread = arena_copy(wire->scratch, &unread, sizeof unread);
    return expr;
}

static void *code_bindings(Wire *wire, void *object) {
    Implementation *unit = object;
    WIRE_EACH (binding, wire, &unit->bindings) {
        restart_numbers(state_of(wire));
        binding->var = wire_shared(wire, code_top_var, binding->var);
        WIRE_NUMBER(wire, binding->recursive_count);
        binding->bound = code_top_expr(wire, binding->bound);
    }
    unit->module = wire_shared(wire, code_top_var, unit->module);
    return unit;
}

static void *code_implementation(Wire *wire, void *object) {
    Implementation *unit = object;
    wire_unit_name(wire, &unit->unit);
    WIRE_NUMBER(wire, unit->digest);
    WIRE_NUMBER(wire, unit->word_bytes);
    WIRE_FLAGS(wire, &unit->link_all, &unit->is_vendored, &unit->uses_memtrace,
               &unit->marshals_closures, &unit->uses_malloc);
    wire_imports(wire, &unit->imports);
    WIRE_EACH (need, wire, &unit->needs) {
        wire_unit_name(wire, &need->unit);
        WIRE_FLAGS(wire, &need->is_optional);
    }
    WIRE_EACH (name, wire, &unit->externals)
        *name = wire_name(wire, *name);
    WIRE_EACH (member, wire, &unit->members) {
        member->name = wire_name(wire, member->name);
        WIRE_NUMBER(wire, member->digest);
        member->implementation = wire_bytes(wire, member->implementation);
    }
    state_of(wire)->bindings = wire_deferred(wire, code_bindings, unit);
    return unit;
}

void implementation_write(UnitStore *store, CoreProgram *program, const Implementation *unit,
                          Buffer *out) {
    Arena scratch = {0};
    CoreWire state = {wire_writer(store, &scratch), (Implementation *)unit, program};
    VEC_EACH (binding, &unit->bindings)
        if (binding->var)
            map_put(&scratch, &state.top_vars, binding->var, binding->var);
    VEC_EACH (need, &unit->needs)
        if (need->module)
            map_put(&scratch, &state.top_vars, need->module, need);
    wire_write_part(&state.base, PART_IMPLEMENTATION, code_implementation, unit, out);
    arena_free(&scratch);
}

Implementation *implementation_read(UnitStore *store, Arena *arena, Part part) {
    Implementation *unit = ARENA_NEW(arena, Implementation);
    unit->reader = ARENA_NEW(arena, CoreWire);
    *unit->reader = (CoreWire){wire_reader(store, arena, arena), unit};
    wire_read_part(&unit->reader->base, part, PART_IMPLEMENTATION, code_implementation, unit);
    return unit;
}

void implementation_read_core(Implementation *unit, CoreDestination *destination, bool is_library,
                              const char *source_folder) {
    CoreWire *state = unit->reader;
    state->program = destination->program;
    state->destination = destination;
    state->is_library = is_library;
    state->base.results = destination->program->arena;
    state->base.source_folder = source_folder;
    read_code(&state->base, state->bindings, code_bindings, unit);
}
