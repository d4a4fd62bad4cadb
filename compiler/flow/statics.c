// Blocks that lie in the executable. They are writable, as programs do mutate string literals.
#include "compiler/flow/assembly.h"

static void add_word(const Assembly *assembly, Buffer *out, int64_t word) {
    buffer_add_text(out, assembly_word(assembly));
    assembly_add_number(out, word);
    buffer_add_char(out, '\n');
}

static void add_address(const Assembly *assembly, Buffer *out, const Symbol *symbol) {
    buffer_add_text(out, assembly_word(assembly));
    buffer_add_text(out, symbol->name);
    buffer_add_char(out, '\n');
}

static void add_eight_bytes(Buffer *out, const Core *number) {
    int64_t bits = number->integer;
    if (number->kind == CORE_FLOAT)
        memcpy(&bits, &number->real, sizeof bits);
    buffer_add_text(out, "\t.quad\t");
    assembly_add_number(out, bits);
    buffer_add_char(out, '\n');
}

static void begin_block(const Assembly *assembly, Buffer *out, const Symbol *symbol, size_t words,
                        unsigned shape, unsigned tag) {
    unsigned word_bytes = assembly->program->core->word_bytes;
    add_word(assembly, out, (int64_t)abi_header(word_bytes, words, shape, COLOUR_STATIC, tag));
    buffer_add_text(out, symbol->name);
    buffer_add_text(out, ":\n");
}

static void add_field(const Assembly *assembly, Buffer *out, const Core *field) {
    FlowProgram *program = assembly->program;
    if (field->kind == CORE_INT) {
        add_word(assembly, out, (int64_t)((uint64_t)field->integer << 1 | 1));
    } else if (field->kind == CORE_DATA) {
        add_address(assembly, out, program_data_symbol(program, field->data));
    } else {
        ASSERT(field->kind == CORE_VAR);
        const Variable *variable = program_variable(program, field->var);
        ASSERT(variable->constant || variable->routine);
        if (variable->constant)
            add_field(assembly, out, variable->constant);
        else
            add_address(assembly, out, program_static_closure(program, variable->routine));
    }
}

static void emit_string(const Assembly *assembly, Buffer *out, const Symbol *symbol) {
    unsigned word_bytes = assembly->program->core->word_bytes;
    Name text = symbol->data->text;
    unsigned padding = word_bytes - 1 - text->length % word_bytes;
    begin_block(assembly, out, symbol, text->length / word_bytes + 1, 0, TAG_STRING);
    buffer_add_text(out, "\t.ascii\t");
    assembly_add_quoted(out, text->text, text->length);
    buffer_add_text(out, "\n\t.byte\t");
    for (unsigned i = 0; i < padding; i++)
        buffer_add_text(out, "0,");
    assembly_add_number(out, padding);
    buffer_add_char(out, '\n');
}

static void emit_box(const Assembly *assembly, Buffer *out, const Symbol *symbol) {
    const Core *number = symbol->data->fields.items[0];
    bool is_wide = number->rep == REP_FLOAT || number->rep == REP_INT64;
    size_t words = is_wide ? sizeof(int64_t) / assembly->program->core->word_bytes : 1;
    if (number->rep == REP_FLOAT) {
        begin_block(assembly, out, symbol, words, 0, TAG_FLOAT);
    } else {
        begin_block(assembly, out, symbol, CUSTOM_DATA_FIELD + words, 0, TAG_CUSTOM);
        add_address(assembly, out, program_box_operations(assembly->program, number->rep));
    }
    if (is_wide)
        add_eight_bytes(out, number);
    else
        add_word(assembly, out, number->integer);
}

static void emit_data(const Assembly *assembly, Buffer *out, const Symbol *symbol) {
    const CoreData *data = symbol->data;
    switch (data->kind) {
    case DATA_BLOCK:
        begin_block(assembly, out, symbol, data->fields.count, data->shape, data->tag);
        VEC_EACH (field, &data->fields)
            add_field(assembly, out, *field);
        return;
    case DATA_FLOATS:
        begin_block(assembly, out, symbol,
                    data->fields.count * sizeof(double) / assembly->program->core->word_bytes, 0,
                    TAG_FLOAT_ARRAY);
        VEC_EACH (field, &data->fields)
            add_eight_bytes(out, *field);
        return;
    case DATA_STRING:
        emit_string(assembly, out, symbol);
        return;
    case DATA_BOX:
        emit_box(assembly, out, symbol);
        return;
    case DATA_SYMBOL:
        break;
    }
    UNREACHABLE();
}

void statics_emit(const Assembly *assembly, Buffer *out, const Symbol *symbol) {
    if (symbol->data) {
        emit_data(assembly, out, symbol);
        return;
    }
    begin_block(assembly, out, symbol, CLOSURE_FIRST_CAPTURE, 0, TAG_CLOSURE);
    add_address(assembly, out, &symbol->routine->code);
    add_word(assembly, out, 2 * (int64_t)symbol->routine->source->params.count + 1);
}
