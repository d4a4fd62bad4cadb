#include "compiler/native/amd64/encode.h"

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8, REX = 0x40 };

const Row encode_rows[] = {
#define ROW(mnemonic, operands, traits, opcode, extension)                                         \
    {mnemonic, operands, traits, extension, opcode},
#include "compiler/native/amd64/instructions.def"
    {""},
};

// Where the operands of an instruction go.
typedef struct {
    const Row *row;
    const Operand *in_rm, *immediate;
    unsigned immediate_bytes;
    unsigned in_reg, in_opcode, in_vvvv; // numbers of registers
    uint8_t rex;
    bool has_256_bits;
} Fields;

void encode_index_rows(Arena *arena, Map *rows) {
    for (const Row *row = encode_rows; *row->mnemonic; row++) {
        if (row > encode_rows && strcmp(row->mnemonic, row[-1].mnemonic) == 0)
            continue;
        ASSERT(!map_get_int(rows, mnemonic_hash(row->mnemonic)));
        map_put_int(arena, rows, mnemonic_hash(row->mnemonic), row);
    }
}

static unsigned immediate_bytes(const Row *row) {
    return row->traits & BYTE ? 1 : (row->traits & PREFIX_MASK) == P66 ? 2 : 4;
}

static bool fits_immediate(const Row *row, char letter, const Operand *operand) {
    int64_t number = operand->number;
    if (operand_is_symbolic(operand))
        return letter == 'I' && immediate_bytes(row) == 4;
    if (letter == 'I' && !(row->traits & WIDE)) {
        int64_t limit = (int64_t)1 << 8 * immediate_bytes(row);
        return number >= -limit / 2 && number < limit;
    }
    return (letter == 'I' && number == (int32_t)number) || letter == 'Q' ||
           (letter == 'i' && number == (int8_t)number) ||
           (letter == 'u' && number == (uint8_t)number) || (letter == '1' && number == 1);
}

static bool fits(const Row *row, char letter, const Operand *operand) {
    if (operand->is_indirect || letter == '*')
        return operand->is_indirect && letter == '*';
    switch ((OperandKind)operand->kind) {
    case OPERAND_BARE:
        return letter == 'j';
    case OPERAND_IMMEDIATE:
        return fits_immediate(row, letter, operand);
    case OPERAND_MEMORY:
        return letter == 'm' || letter == 'X' || letter == 'M';
    case OPERAND_REGISTER:
        if (operand->base >= FIRST_FLOAT_REGISTER)
            return letter == 'x' || letter == 'X' || letter == 'v';
        return letter == 'r' || letter == 'm' || letter == 'o' ||
               (letter == 'a' && operand->base == RAX) || (letter == 'c' && operand->base == RCX);
    }
    UNREACHABLE();
}

static bool row_fits(const Row *row, const Line *line) {
    for (unsigned i = 0; i < line->count; i++)
        if (!fits(row, row->operands[i], &line->operands[i]))
            return false;
    return row->operands[line->count] == '\0';
}

static const Row *find_row(const Map *rows, const Line *line) {
    const Row *row = map_get_int(rows, line->mnemonic);
    while (row && !row_fits(row, line)) {
        bool is_same = row->mnemonic == row[1].mnemonic || !strcmp(row->mnemonic, row[1].mnemonic);
        row = is_same ? row + 1 : NULL;
    }
    return row;
}

static unsigned number_of(Location location) {
    return location >= FIRST_FLOAT_REGISTER ? location - FIRST_FLOAT_REGISTER : location;
}

// `bit` if REX must extend the register's number.
static uint8_t extension_of(Location location, uint8_t bit) {
    return location < REGISTER_COUNT && number_of(location) >= 8 ? bit : 0;
}

static void place_operand(Fields *fields, char letter, const Operand *operand) {
    if (operand->kind == OPERAND_REGISTER) {
        fields->has_256_bits |= operand->width == BITS_256;
        if (operand->width == BITS_8 && operand->base >= RSP)
            fields->rex |= REX; // without it, these numbers mean ah to bh
    }
    switch (letter) {
    case 'r':
    case 'x':
        fields->in_reg = number_of(operand->base) & 7;
        fields->rex |= extension_of(operand->base, REX_R);
        break;
    case 'o':
        fields->in_opcode = operand->base & 7;
        fields->rex |= extension_of(operand->base, REX_B);
        break;
    case 'v':
        fields->in_vvvv = number_of(operand->base);
        break;
    case 'm':
    case 'M':
    case 'X':
    case '*':
        fields->in_rm = operand;
        fields->rex |= extension_of(operand->base, REX_B);
        if (operand->kind == OPERAND_MEMORY)
            fields->rex |= extension_of(operand->index, REX_X);
        break;
    case 'a':
    case 'c':
    case '1':
        break;
    default:
        fields->immediate = operand;
        fields->immediate_bytes = letter == 'I'   ? immediate_bytes(fields->row)
                                  : letter == 'Q' ? 8
                                  : letter == 'j' ? 4
                                                  : 1;
    }
}

static void add_byte(Encoding *encoding, unsigned byte) {
    encoding->bytes[encoding->length++] = (uint8_t)byte;
}

static void add_sum(Encoding *encoding, const Operand *operand, unsigned bytes, AddressKind kind) {
    int64_t number = operand->number;
    if (operand_is_symbolic(operand)) {
        encoding->holes[encoding->hole_count++] = (Hole){operand, encoding->length, kind};
        number = 0;
    }
    memcpy(encoding->bytes + encoding->length, &number, sizeof number);
    encoding->length += bytes;
}

static void add_escape(Encoding *encoding, const Fields *fields) {
    static const uint8_t prefixes[] = {[P66] = 0x66, [PF3] = 0xF3, [PF2] = 0xF2};
    const Row *row = fields->row;
    if (row->traits & PREFIX_MASK)
        add_byte(encoding, prefixes[row->traits & PREFIX_MASK]);
    if (fields->rex)
        add_byte(encoding, REX | fields->rex);
    if (row->opcode >> 16)
        add_byte(encoding, row->opcode >> 16);
    if (row->opcode >> 8)
        add_byte(encoding, row->opcode >> 8);
}

// VEX holds the prefix, the escape and REX's bits. It inverts R, X, B and vvvv.
static void add_vex(Encoding *encoding, const Fields *fields) {
    uint32_t escape = fields->row->opcode >> 8;
    unsigned map = escape == 0x0F ? 1 : escape == 0x0F38 ? 2 : 3;
    unsigned last = (~fields->in_vvvv & 15) << 3 | (fields->has_256_bits ? 4 : 0) |
                    (fields->row->traits & PREFIX_MASK);
    if (map == 1 && !(fields->rex & (REX_W | REX_X | REX_B))) {
        add_byte(encoding, 0xC5);
        add_byte(encoding, (fields->rex & REX_R ? 0 : 0x80) | last);
    } else {
        add_byte(encoding, 0xC4);
        add_byte(encoding, (~fields->rex & 7U) << 5 | map);
        add_byte(encoding, (fields->rex & REX_W ? 0x80 : 0) | last);
    }
}

// In ModRM, rsp's number means that an SIB byte follows, and rbp's with no offset means rip. In
// that byte they mean no index, and no base.
static void add_address(Encoding *encoding, unsigned reg, const Operand *address) {
    enum { NO_OFFSET = 0x00, BYTE_OFFSET = 0x40, LONG_OFFSET = 0x80 };
    ASSERT(amd64_fits_immediate(address->number) && address->index != RSP);
    if (address->base == RIP) {
        add_byte(encoding, NO_OFFSET | reg << 3 | RBP);
        add_sum(encoding, address, 4, ADDRESS_RELATIVE);
        return;
    }
    bool has_base = address->base != NO_REGISTER, has_index = address->index != NO_REGISTER;
    unsigned base = has_base ? address->base & 7 : RBP;
    bool is_short = !operand_is_symbolic(address) && address->number == (int8_t)address->number;
    unsigned bytes = !has_base || !is_short ? 4 : address->number != 0 || base == RBP ? 1 : 0;
    unsigned mode = !has_base || bytes == 0 ? NO_OFFSET : bytes == 1 ? BYTE_OFFSET : LONG_OFFSET;
    if (has_index || !has_base || base == RSP) {
        unsigned index = has_index ? address->index & 7 : RSP;
        add_byte(encoding, mode | reg << 3 | RSP);
        add_byte(encoding, (unsigned)address->scale << 6 | index << 3 | base);
    } else {
        add_byte(encoding, mode | reg << 3 | base);
    }
    add_sum(encoding, address, bytes, ADDRESS_32_SIGNED);
}

static void add_operands(Encoding *encoding, const Fields *fields) {
    enum { IN_REGISTER = 0xC0 };
    const Operand *in_rm = fields->in_rm, *immediate = fields->immediate;
    if (in_rm && in_rm->kind == OPERAND_REGISTER)
        add_byte(encoding, IN_REGISTER | fields->in_reg << 3 | (number_of(in_rm->base) & 7));
    else if (in_rm)
        add_address(encoding, fields->in_reg, in_rm);
    if (immediate)
        add_sum(encoding, immediate, fields->immediate_bytes,
                immediate->kind == OPERAND_BARE ? ADDRESS_CALLED
                : fields->row->traits & WIDE    ? ADDRESS_32_SIGNED
                                                : ADDRESS_32);
}

bool encode_line(const Map *rows, const Line *line, Encoding *encoding) {
    enum { LOCK = 0xF0 };
    const Row *row = find_row(rows, line);
    if (!row)
        return false;
    Fields fields = {.row = row, .in_reg = row->extension, .rex = row->traits & WIDE ? REX_W : 0};
    for (unsigned i = 0; i < line->count; i++)
        place_operand(&fields, row->operands[i], &line->operands[i]);
    encoding->length = encoding->hole_count = 0;
    if (line->is_locked)
        add_byte(encoding, LOCK);
    if (row->traits & VEX)
        add_vex(encoding, &fields);
    else
        add_escape(encoding, &fields);
    add_byte(encoding, row->opcode + fields.in_opcode);
    add_operands(encoding, &fields);
    return true;
}
