// Blocks that lie in the executable. They are writable, as programs do mutate string literals.
#include "compiler/flow/image/image.h"

static unsigned word_bytes(const Image *image) {
    return image->program->core->word_bytes;
}

static void begin_block(Image *image, const Symbol *symbol, size_t words, unsigned shape,
                        unsigned tag) {
    image_add_header(image, abi_header(word_bytes(image), words, shape, COLOUR_STATIC, tag));
    image_define(image, symbol);
}

static void add_field(Image *image, const Core *field) {
    FlowProgram *program = image->program;
    if (field->kind == CORE_INT) {
        image_add_word(image, (int64_t)((uint64_t)field->integer << 1 | 1));
    } else if (field->kind == CORE_DATA) {
        image_add_address(image, program_data_symbol(program, field->data));
    } else {
        ASSERT(field->kind == CORE_VAR);
        const Variable *variable = program_variable(program, field->var);
        ASSERT(variable->constant || variable->routine);
        if (variable->constant)
            add_field(image, variable->constant);
        else
            image_add_address(image, program_static_closure(program, variable->routine));
    }
}

static void add_string(Image *image, const Symbol *symbol) {
    Name text = symbol->data->text;
    unsigned padding = word_bytes(image) - 1 - text->length % word_bytes(image);
    begin_block(image, symbol, text->length / word_bytes(image) + 1, 0, TAG_STRING);
    buffer_add(&image->bytes, text->text, text->length);
    image_add_number(image, 0, padding);
    image_add_number(image, padding, 1);
}

// A float's bits overlay `integer`.
static void add_box(Image *image, const Symbol *symbol) {
    const Core *number = symbol->data->fields.items[0];
    bool is_wide = number->rep == REP_FLOAT || number->rep == REP_INT64;
    unsigned bytes = is_wide ? sizeof(int64_t) : word_bytes(image);
    if (number->rep == REP_FLOAT) {
        begin_block(image, symbol, bytes / word_bytes(image), 0, TAG_FLOAT);
    } else {
        begin_block(image, symbol, CUSTOM_DATA_FIELD + bytes / word_bytes(image), 0, TAG_CUSTOM);
        image_add_address(image, program_box_operations(image->program, number->rep));
    }
    image_add_number(image, number->integer, bytes);
}

static void add_data(Image *image, const Symbol *symbol) {
    const CoreData *data = symbol->data;
    switch (data->kind) {
    case DATA_BLOCK:
        begin_block(image, symbol, data->fields.count, data->shape, data->tag);
        VEC_EACH (field, &data->fields)
            add_field(image, *field);
        return;
    case DATA_FLOATS:
        begin_block(image, symbol, data->fields.count * sizeof(double) / word_bytes(image), 0,
                    TAG_FLOAT_ARRAY);
        VEC_EACH (field, &data->fields)
            image_add_number(image, (*field)->integer, sizeof(double));
        return;
    case DATA_STRING:
        add_string(image, symbol);
        return;
    case DATA_BOX:
        add_box(image, symbol);
        return;
    case DATA_SYMBOL:
        break;
    }
    UNREACHABLE();
}

void statics_add(Image *image, const Symbol *symbol) {
    if (symbol->data) {
        add_data(image, symbol);
        return;
    }
    begin_block(image, symbol, CLOSURE_FIRST_CAPTURE, 0, TAG_CLOSURE);
    image_add_address(image, &symbol->routine->code);
    image_add_word(image, 2 * (int64_t)symbol->routine->source->params.count + 1);
}
