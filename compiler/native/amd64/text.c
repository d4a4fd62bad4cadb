// Spells operands in AT&T syntax.
#include "compiler/native/amd64/operands.h"

static void add_register(Buffer *out, Location location, Width width) {
    buffer_add_char(out, '%');
    if (location == RIP) {
        buffer_add_text(out, "rip");
    } else if (location >= FIRST_FLOAT_REGISTER) {
        buffer_add_text(out, width == BITS_256 ? "ymm" : "xmm");
        assembly_add_number(out, location - FIRST_FLOAT_REGISTER);
    } else {
        buffer_add_text(out, operand_register_name(location, width));
    }
}

static void add_sum(Buffer *out, const Operand *operand) {
    if (operand->has_label)
        assembly_add_label(out, operand->label);
    else if (operand->symbol)
        buffer_add(out, operand->symbol, operand->symbol_length);
    if (operand_is_symbolic(operand) && operand->number > 0)
        buffer_add_char(out, '+');
    if (operand->number != 0 || (!operand_is_symbolic(operand) && operand->kind != OPERAND_MEMORY))
        assembly_add_number(out, operand->number);
}

static void add_address(Buffer *out, const Operand *operand) {
    add_sum(out, operand);
    buffer_add_char(out, '(');
    if (operand->base != NO_REGISTER)
        add_register(out, operand->base, BITS_64);
    if (operand->index != NO_REGISTER) {
        buffer_add_char(out, ',');
        add_register(out, operand->index, BITS_64);
        buffer_add_char(out, ',');
        assembly_add_number(out, 1 << operand->scale);
    }
    buffer_add_char(out, ')');
}

void amd64_spell(Emitter *emitter, char letter, va_list *arguments) {
    Operand operand = operand_of_directive(emitter->assembly, letter, arguments);
    if (operand.kind == OPERAND_REGISTER) {
        add_register(emitter->out, operand.base, operand.width);
    } else if (operand.kind == OPERAND_MEMORY) {
        add_address(emitter->out, &operand);
    } else {
        buffer_add_char(emitter->out, '$');
        add_sum(emitter->out, &operand);
    }
}
