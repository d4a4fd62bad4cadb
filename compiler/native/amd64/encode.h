// Encodes one instruction, by the table in instructions.def.
#pragma once
#include "compiler/native/amd64/operands.h"
#include "compiler/object/object.h"

// The traits of a row.
enum {
    P66 = 1, // the three prefixes, numbered as VEX does
    PF3 = 2,
    PF2 = 3,
    PREFIX_MASK = 3,
    WIDE = 4, // REX.W
    BYTE = 8,
    VEX = 16,
};

typedef struct {
    const char *mnemonic;
    char operands[MAX_OPERANDS + 1];
    uint8_t traits, extension;
    uint32_t opcode;
} Row;

extern const Row encode_rows[]; // up to one with no mnemonic

enum { LONGEST_INSTRUCTION = 15 };

// Four bytes of an instruction that hold the sum of a symbolic operand.
typedef struct {
    const Operand *operand;
    uint8_t offset;
    AddressKind kind; // a relative one counts from the end of the instruction
} Hole;

typedef struct {
    uint8_t bytes[LONGEST_INSTRUCTION + sizeof(uint64_t)]; // numbers are copied whole
    uint8_t length, hole_count;
    Hole holes[2];
} Encoding;

// Fills in `rows`, by which encode_line finds a mnemonic.
void encode_index_rows(Arena *arena, Map *rows);

// A jump comes in its long form. Returns false if no row fits.
bool encode_line(const Map *rows, const Line *line, Encoding *encoding);
