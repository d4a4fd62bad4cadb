#include "compiler/native/amd64/operands.h"

#include <stdlib.h>

const char *operand_register_name(Location location, Width width) {
    static const char *const names[][4] = {
        {"rax", "eax", "ax", "al"},      {"rcx", "ecx", "cx", "cl"},
        {"rdx", "edx", "dx", "dl"},      {"rbx", "ebx", "bx", "bl"},
        {"rsp", "esp", "sp", "spl"},     {"rbp", "ebp", "bp", "bpl"},
        {"rsi", "esi", "si", "sil"},     {"rdi", "edi", "di", "dil"},
        {"r8", "r8d", "r8w", "r8b"},     {"r9", "r9d", "r9w", "r9b"},
        {"r10", "r10d", "r10w", "r10b"}, {"r11", "r11d", "r11w", "r11b"},
        {"r12", "r12d", "r12w", "r12b"}, {"r13", "r13d", "r13w", "r13b"},
        {"r14", "r14d", "r14w", "r14b"}, {"r15", "r15d", "r15w", "r15b"},
    };
    ASSERT(location <= R15 && width <= BITS_8);
    return names[location][width];
}

static Operand in_register(int location, Width width) {
    return (Operand){.kind = OPERAND_REGISTER, .base = (Location)location, .width = width};
}

static Operand in_memory(Location base, int64_t offset) {
    return (Operand){.kind = OPERAND_MEMORY, .base = base, .index = NO_REGISTER, .number = offset};
}

static void set_symbol(Operand *operand, const char *name) {
    operand->symbol = name;
    operand->symbol_length = (uint32_t)strlen(name);
}

static void set_label(Operand *operand, Label label) {
    operand->label = label;
    operand->has_label = true;
}

static Operand of_floating(Assembly *assembly, const Inst *value, Width width) {
    static const uint64_t masks[] = {UINT64_MAX, UINT32_MAX, UINT16_MAX, UINT8_MAX};
    Operand operand = {.kind = OPERAND_IMMEDIATE};
    if (value->op == FLOW_CONSTANT) {
        operand.number = (int64_t)((uint64_t)value->number & masks[width]);
    } else if (value->op == FLOW_SYMBOL) {
        set_symbol(&operand, value->symbol->name);
    } else if (value->op == FLOW_REAL) {
        operand = in_memory(RIP, 0);
        set_label(&operand, assembly_real(assembly, value->number));
    } else {
        operand = in_memory(RIP, value->number);
        set_symbol(&operand, value->symbol->name);
    }
    return operand;
}

static Operand of_position(Assembly *assembly, Position position, Width width) {
    if (position.location == IMMEDIATE)
        return of_floating(assembly, position.value, width);
    if (position.location == IN_SLOT)
        return in_memory(RSP, (int64_t)position.value->slot * WORD);
    ASSERT(position.location < REGISTER_COUNT);
    return in_register(position.location, width);
}

static Operand of_address(const Inst *inst) {
    bool has_base = inst->op != FLOW_SUM || inst->count == 2;
    Operand operand = in_memory(has_base ? inst->locations[0] : NO_REGISTER, inst->number);
    if (has_base && inst->locations[0] == IMMEDIATE) {
        set_symbol(&operand, inst->operands[0]->symbol->name);
        operand.base = inst->has_index ? NO_REGISTER : RIP;
    }
    if (inst->has_index) {
        operand.index = inst->locations[has_base];
        operand.scale = inst->scale;
    }
    return operand;
}

Operand operand_of_directive(Assembly *assembly, char letter, va_list *arguments) {
    switch (letter) {
    case 'r':
        return in_register(va_arg(*arguments, int), BITS_64);
    case 'e':
        return in_register(va_arg(*arguments, int), BITS_32);
    case 'y':
        return in_register(va_arg(*arguments, int), BITS_256);
    case 'a':
        return of_address(va_arg(*arguments, const Inst *));
    case 'm':
        return in_memory(R14, (int64_t)va_arg(*arguments, int) * WORD);
    case 'q':
        return of_position(assembly, va_arg(*arguments, Position), BITS_64);
    case 'l':
        return of_position(assembly, va_arg(*arguments, Position), BITS_32);
    case 'w':
        return of_position(assembly, va_arg(*arguments, Position), BITS_16);
    default:
        ASSERT(letter == 'b');
        return of_position(assembly, va_arg(*arguments, Position), BITS_8);
    }
}

typedef struct {
    const char *at;
    Assembly *assembly;
    va_list *arguments;
} Reader;

static bool accept(Reader *reader, char letter) {
    bool is_there = *reader->at == letter;
    reader->at += is_there;
    return is_there;
}

static bool accept_directive(Reader *reader, char letter) {
    bool is_there = reader->at[0] == '@' && reader->at[1] == letter;
    reader->at += is_there ? 2 : 0;
    return is_there;
}

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static uint32_t word_length(const char *text) {
    const char *at = text;
    while (is_digit(*at) || ((*at | ' ') >= 'a' && (*at | ' ') <= 'z') || *at == '_' || *at == '.')
        at++;
    return (uint32_t)(at - text);
}

static int64_t read_number(Reader *reader) {
    if (accept_directive(reader, 'd'))
        return va_arg(*reader->arguments, int64_t);
    char *end;
    uint64_t number = strtoull(reader->at, &end, 0);
    reader->at = end;
    return (int64_t)number;
}

static bool is_named(const char *text, uint32_t length, const char *name) {
    return text[0] == name[0] && text[1] == name[1] && strncmp(text, name, length) == 0 &&
           name[length] == '\0';
}

static Operand named_register(const char *text, uint32_t length) {
    if (text[0] == 'x' || text[0] == 'y')
        return in_register(XMM((int)strtol(text + 3, NULL, 10)),
                           text[0] == 'y' ? BITS_256 : BITS_64);
    for (Width width = BITS_64; width <= BITS_8; width++)
        for (int location = R15; location >= RAX; location--)
            if (is_named(text, length, operand_register_name((Location)location, width)))
                return in_register(location, width);
    ASSERT(is_named(text, length, "rip"));
    return in_register(RIP, BITS_64);
}

// A register by its name, or one of the target's directives.
static Operand read_simple(Reader *reader) {
    const char *start = reader->at;
    if (*start == '@') {
        reader->at += 2;
        return operand_of_directive(reader->assembly, start[1], reader->arguments);
    }
    ASSERT(*start == '%');
    uint32_t length = word_length(start + 1);
    reader->at += 1 + length;
    return named_register(start + 1, length);
}

static Location read_register(Reader *reader) {
    Operand operand = read_simple(reader);
    ASSERT(operand.kind == OPERAND_REGISTER);
    return operand.base;
}

// It may be empty.
static void read_sum(Reader *reader, Operand *operand) {
    do {
        if (accept_directive(reader, 'L')) {
            set_label(operand, va_arg(*reader->arguments, Label));
        } else if (accept_directive(reader, 's')) {
            set_symbol(operand, va_arg(*reader->arguments, const char *));
        } else if (accept(reader, '-')) {
            operand->number -= read_number(reader);
        } else if (*reader->at == '@' || is_digit(*reader->at)) {
            operand->number += read_number(reader);
        } else if (word_length(reader->at) > 0) {
            operand->symbol = reader->at;
            operand->symbol_length = word_length(reader->at);
            reader->at += operand->symbol_length;
        }
    } while (accept(reader, '+') || *reader->at == '-');
}

static void read_registers_of_address(Reader *reader, Operand *operand) {
    operand->kind = OPERAND_MEMORY;
    operand->base = *reader->at == ',' ? NO_REGISTER : read_register(reader);
    operand->index = accept(reader, ',') ? read_register(reader) : NO_REGISTER;
    if (accept(reader, ','))
        operand->scale = (uint8_t)__builtin_ctzll((uint64_t)read_number(reader));
    ASSERT(*reader->at == ')');
    reader->at++;
}

static void read_operand(Reader *reader, Operand *operand) {
    bool is_indirect = accept(reader, '*');
    const char *at = reader->at;
    if (*at == '%' || (*at == '@' && at[1] != 'd' && at[1] != 's' && at[1] != 'L')) {
        *operand = read_simple(reader);
    } else {
        *operand = (Operand){.kind = accept(reader, '$') ? OPERAND_IMMEDIATE : OPERAND_BARE};
        read_sum(reader, operand);
        if (accept(reader, '('))
            read_registers_of_address(reader, operand);
    }
    operand->is_indirect = is_indirect;
}

static uint64_t read_mnemonic(Reader *reader) {
    uint64_t hash = 0;
    while (*reader->at && !accept(reader, ' ')) {
        if (accept_directive(reader, 's')) {
            for (const char *part = va_arg(*reader->arguments, const char *); *part; part++)
                hash = mnemonic_step(hash, *part);
        } else {
            hash = mnemonic_step(hash, *reader->at++);
        }
    }
    return hash;
}

void line_parse(Line *line, Assembly *assembly, const char *format, va_list *arguments) {
    Reader reader = {format, assembly, arguments};
    line->is_directive = format[0] == '.';
    line->mnemonic = read_mnemonic(&reader);
    line->is_locked = line->mnemonic == mnemonic_hash("lock");
    if (line->is_locked)
        line->mnemonic = read_mnemonic(&reader);
    for (line->count = 0; *reader.at; line->count++) {
        ASSERT(line->count < MAX_OPERANDS);
        read_operand(&reader, &line->operands[line->count]);
        accept(&reader, ',');
        accept(&reader, ' ');
    }
}
