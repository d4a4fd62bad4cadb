// Spells instructions in AT&T syntax.
#include "compiler/native/amd64/machine.h"

typedef enum { BITS_64, BITS_32, BITS_16, BITS_8 } Width;

static void add_register(Buffer *out, Location location, Width width) {
    static const char *const names[][4] = {
        {"%rax", "%eax", "%ax", "%al"},      {"%rcx", "%ecx", "%cx", "%cl"},
        {"%rdx", "%edx", "%dx", "%dl"},      {"%rbx", "%ebx", "%bx", "%bl"},
        {"%rsp", "%esp", "%sp", "%spl"},     {"%rbp", "%ebp", "%bp", "%bpl"},
        {"%rsi", "%esi", "%si", "%sil"},     {"%rdi", "%edi", "%di", "%dil"},
        {"%r8", "%r8d", "%r8w", "%r8b"},     {"%r9", "%r9d", "%r9w", "%r9b"},
        {"%r10", "%r10d", "%r10w", "%r10b"}, {"%r11", "%r11d", "%r11w", "%r11b"},
        {"%r12", "%r12d", "%r12w", "%r12b"}, {"%r13", "%r13d", "%r13w", "%r13b"},
        {"%r14", "%r14d", "%r14w", "%r14b"}, {"%r15", "%r15d", "%r15w", "%r15b"},
    };
    ASSERT(location < REGISTER_COUNT);
    if (location >= FIRST_FLOAT_REGISTER) {
        buffer_add_text(out, "%xmm");
        assembly_add_number(out, location - FIRST_FLOAT_REGISTER);
    } else {
        buffer_add_text(out, names[location][width]);
    }
}

static void add_symbol_plus(Buffer *out, const Symbol *symbol, int64_t offset) {
    buffer_add_text(out, symbol->name);
    if (offset > 0)
        buffer_add_char(out, '+');
    if (offset != 0)
        assembly_add_number(out, offset);
}

static void add_floating(Emitter *emitter, const Inst *value, Width width) {
    static const uint64_t masks[] = {UINT64_MAX, UINT32_MAX, UINT16_MAX, UINT8_MAX};
    Buffer *out = emitter->out;
    if (value->op == FLOW_CONSTANT) {
        buffer_add_char(out, '$');
        assembly_add_number(out, (int64_t)((uint64_t)value->number & masks[width]));
    } else if (value->op == FLOW_SYMBOL) {
        buffer_add_char(out, '$');
        buffer_add_text(out, value->symbol->name);
    } else {
        if (value->op == FLOW_REAL)
            assembly_add_label(out, assembly_real(emitter->assembly, value->number));
        else
            add_symbol_plus(out, value->symbol, value->number);
        buffer_add_text(out, "(%rip)");
    }
}

static void add_position(Emitter *emitter, Position position, Width width) {
    if (position.location == IMMEDIATE) {
        add_floating(emitter, position.value, width);
    } else if (position.location == IN_SLOT) {
        assembly_add_number(emitter->out, (int64_t)position.value->slot * WORD);
        buffer_add_text(emitter->out, "(%rsp)");
    } else {
        add_register(emitter->out, position.location, width);
    }
}

static void add_address(Buffer *out, const Inst *inst) {
    bool has_base = inst->op != FLOW_SUM || inst->count == 2;
    bool is_absolute = has_base && inst->locations[0] == IMMEDIATE;
    if (is_absolute)
        add_symbol_plus(out, inst->operands[0]->symbol, inst->number);
    else if (inst->number != 0)
        assembly_add_number(out, inst->number);
    buffer_add_text(out, is_absolute && !inst->has_index ? "(%rip" : "(");
    if (has_base && !is_absolute)
        add_register(out, inst->locations[0], BITS_64);
    if (inst->has_index) {
        buffer_add_char(out, ',');
        add_register(out, inst->locations[has_base], BITS_64);
        buffer_add_char(out, ',');
        assembly_add_number(out, 1 << inst->scale);
    }
    buffer_add_char(out, ')');
}

void amd64_spell(Emitter *emitter, char letter, va_list *arguments) {
    static const char widths[] = "qlwb";
    Buffer *out = emitter->out;
    switch (letter) {
    case 'r':
    case 'e':
        add_register(out, (Location)va_arg(*arguments, int), letter == 'r' ? BITS_64 : BITS_32);
        break;
    case 'a':
        add_address(out, va_arg(*arguments, const Inst *));
        break;
    case 'm':
        assembly_add_number(out, (int64_t)va_arg(*arguments, int) * WORD);
        buffer_add_text(out, "(%r14)");
        break;
    default:
        add_position(emitter, va_arg(*arguments, Position),
                     (Width)(strchr(widths, letter) - widths));
    }
}
