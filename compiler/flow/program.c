#include "compiler/flow/program.h"

#include "common/abi/plugin.h"

#include <ctype.h>

void program_init(FlowProgram *program, CoreProgram *core) {
    *program = (FlowProgram){
        .core = core, .globals.name = GLOBALS_SYMBOL, .raw_globals.name = "cria.raw_globals"};
    if (core->is_plugin || core->loads_plugins)
        program->largest_arity = PLUGIN_LARGEST_ARITY;
    program->runs_in_parallel =
        core->is_plugin || core->loads_plugins || core_calls_external(core, "cria_domain_spawn");
    program->variables = ARENA_ARRAY(&program->arena, Variable *, core->var_count);
    program->data_symbols = ARENA_ARRAY(&program->arena, Symbol *, core->data_count);
}

// Spells `text` with the characters that any assembler takes in a symbol.
static void add_symbol_text(Buffer *out, const char *text, size_t length) {
    if (length == 0 || !isalpha((unsigned char)text[0]))
        if (length == 0 || text[0] != '_')
            buffer_add_char(out, '_');
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        if ((byte < 128 && isalnum(byte)) || byte == '_' || byte == '.')
            buffer_add_char(out, (char)byte);
        else
            buffer_printf(out, "$%02x", byte);
    }
}

Routine *program_new_routine(FlowProgram *program, const char *name) {
    enum { LONGEST_NAME = 120 };
    char plain[LONGEST_NAME];
    size_t length = 0;
    for (; *name && length < LONGEST_NAME; name++)
        if (*name != '(' && *name != ')')
            plain[length++] = *name;
    Buffer text = {0};
    add_symbol_text(&text, plain, length);
    // The number makes it unique, and its dot keeps it apart from the names of C.
    buffer_printf(&text, ".%u", program->routine_count++);
    Routine *routine = ARENA_NEW(&program->arena, Routine);
    routine->code.name = buffer_finish(&text, &program->arena);
    return routine;
}

Routine *program_applier(FlowProgram *program, uint32_t count) {
    while (program->appliers.count <= count)
        VEC_PUSH(&program->arena, &program->appliers, NULL);
    if (!program->appliers.items[count])
        program->appliers.items[count] =
            program_new_routine(program, arena_printf(&program->arena, "cria.apply%u", count));
    return program->appliers.items[count];
}

static Symbol *foreign_symbol(FlowProgram *program, Name name) {
    Symbol *symbol = map_get(&program->runtime_symbols, name);
    if (!symbol) {
        Buffer text = {0};
        add_symbol_text(&text, name->text, name->length);
        symbol = ARENA_NEW(&program->arena, Symbol);
        symbol->name = buffer_finish(&text, &program->arena);
        map_put(&program->arena, &program->runtime_symbols, name, symbol);
    }
    return symbol;
}

Symbol *program_runtime_symbol(FlowProgram *program, const char *name) {
    return foreign_symbol(program, name_of(program->core->names, name));
}

Symbol *program_header_symbol(FlowProgram *program, uint64_t *header) {
    enum { SHAPE_MASK = (1 << HEADER_SIZE_SHIFT(8)) - (1 << HEADER_SHAPE_SHIFT) };
    if (!program->core->is_plugin || !(*header & SHAPE_MASK))
        return NULL;
    unsigned low_bits = *header & INT32_MAX;
    *header -= low_bits;
    return foreign_symbol(program,
                          name_printf(program->core->names, HEADER_SYMBOL_PREFIX "%u", low_bits));
}

Symbol *program_box_operations(FlowProgram *program, Rep rep) {
    static const char *const names[] = {[REP_INT32] = "caml_int32_ops",
                                        [REP_INT64] = "caml_int64_ops",
                                        [REP_WORD] = "caml_nativeint_ops"};
    return program_runtime_symbol(program, names[rep]);
}

Symbol *program_comparison_symbol(FlowProgram *program, const CorePrim *prim) {
    static const char *const tests[] = {
        [COND_EQ] = "caml_equal",       [COND_NE] = "caml_notequal",
        [COND_LT] = "caml_lessthan",    [COND_LE] = "caml_lessequal",
        [COND_GT] = "caml_greaterthan", [COND_GE] = "caml_greaterequal",
    };
    bool is_test = prim->op == PRIM_POLY_TEST;
    return program_runtime_symbol(program, is_test ? tests[prim->condition] : "caml_compare");
}

Symbol *program_external_symbol(FlowProgram *program, const CoreExternal *external) {
    if (!map_get(&program->used_externals, external->name)) {
        map_put(&program->arena, &program->used_externals, external->name, external);
        VEC_PUSH(&program->arena, &program->externals, external);
    }
    return foreign_symbol(program, external->name);
}

Symbol *program_data_symbol(FlowProgram *program, const CoreData *data) {
    if (data->kind == DATA_SYMBOL)
        return foreign_symbol(program, data->text);
    Symbol **symbol = &program->data_symbols[data->id];
    if (!*symbol) {
        *symbol = ARENA_NEW(&program->arena, Symbol);
        (*symbol)->name = arena_printf(&program->arena, "cria.data.%u", data->id);
        (*symbol)->data = data;
        VEC_PUSH(&program->arena, &program->statics, *symbol);
    }
    return *symbol;
}

Symbol *program_byte_table(FlowProgram *program, const Buffer *bytes) {
    Name text = name_intern(program->core->names, bytes->bytes, bytes->length);
    Symbol *symbol = map_get(&program->byte_tables, text);
    if (!symbol) {
        symbol = ARENA_NEW(&program->arena, Symbol);
        symbol->name = arena_printf(&program->arena, "cria.table.%u", program->byte_tables.count);
        symbol->data = arena_copy(&program->arena, &(CoreData){.kind = DATA_STRING, .text = text},
                                  sizeof(CoreData));
        map_put(&program->arena, &program->byte_tables, text, symbol);
        VEC_PUSH(&program->arena, &program->statics, symbol);
    }
    return symbol;
}

Symbol *program_static_closure(FlowProgram *program, Routine *routine) {
    if (!routine->static_closure) {
        Symbol *symbol = ARENA_NEW(&program->arena, Symbol);
        symbol->name = arena_printf(&program->arena, "%s.closure", routine->code.name);
        symbol->routine = routine;
        routine->static_closure = symbol;
        program->largest_arity = MAX(program->largest_arity, routine->source->params.count);
        VEC_PUSH(&program->arena, &program->statics, symbol);
    }
    return routine->static_closure;
}

void program_add_global(FlowProgram *program, const CoreVar *var) {
    Variable *variable = program_variable(program, var);
    variable->is_global = true;
    if (var->rep == REP_VALUE) {
        variable->index = program->global_vars.count;
        VEC_PUSH(&program->arena, &program->global_vars, var);
    } else {
        variable->index = program->raw_global_count++;
    }
}
