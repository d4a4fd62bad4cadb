// The lines that the emitter writes, taken apart into mnemonics and operands.
#pragma once
#include "compiler/native/amd64/machine.h"

typedef enum { BITS_64, BITS_32, BITS_16, BITS_8, BITS_256 } Width;

typedef enum {
    OPERAND_BARE, // a sum with no sign before it: the target of a jump, or a directive's number
    OPERAND_IMMEDIATE,
    OPERAND_REGISTER,
    OPERAND_MEMORY,
} OperandKind;

// What may stand for the base or the index of an address, besides a register.
enum { NO_REGISTER = REGISTER_COUNT, RIP };

typedef struct {
    // All but a register have this sum: a number, and perhaps a symbol or a label.
    int64_t number;
    const char *symbol;
    uint32_t symbol_length;
    Label label;
    bool has_label;

    bool is_indirect;
    uint8_t kind;         // OperandKind
    uint8_t width;        // of a register; one for floats that is not BITS_256 has 128
    Location base, index; // the first is also the register of OPERAND_REGISTER
    uint8_t scale;        // a shift
} Operand;

enum { MAX_OPERANDS = 4 };

typedef struct {
    uint64_t mnemonic; // its hash
    bool is_directive, is_locked;
    unsigned count;
    Operand operands[MAX_OPERANDS];
} Line;

static inline uint64_t mnemonic_step(uint64_t hash, char letter) {
    return hash * 131 + (unsigned char)letter;
}

static inline uint64_t mnemonic_hash(const char *text) {
    uint64_t hash = 0;
    while (*text)
        hash = mnemonic_step(hash, *text++);
    return hash;
}

static inline bool operand_is_symbolic(const Operand *operand) {
    return operand->symbol || operand->has_label;
}

// The name of an integer register, without its percent sign.
const char *operand_register_name(Location location, Width width);

// What one of the target's directives (machine.h) stands for.
Operand operand_of_directive(Assembly *assembly, char letter, va_list *arguments);

void line_parse(Line *line, Assembly *assembly, const char *format, va_list *arguments);
