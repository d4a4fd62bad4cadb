#include "compiler/native/amd64/unwind.h"

// DWARF's instructions. The last three hold a small operand in their own byte.
enum {
    CFA_ADVANCE_8 = 0x02,
    CFA_ADVANCE_16 = 0x03,
    CFA_ADVANCE_32 = 0x04,
    CFA_UNDEFINED = 0x07,
    CFA_REMEMBER = 0x0A,
    CFA_RECALL = 0x0B,
    CFA_DEFINE = 0x0C,
    CFA_DEFINE_REGISTER = 0x0D,
    CFA_DEFINE_OFFSET = 0x0E,
    CFA_ADVANCE = 0x40,
    CFA_SAVED_AT = 0x80,
};

enum { DWARF_RSP = 7, DWARF_RIP = 16, RELATIVE_32_BITS = 0x1B };

static uint64_t dwarf_number(const Operand *operand) {
    static const uint8_t first_eight[] = {0, 2, 1, 3, DWARF_RSP, 6, 4, 5};
    if (operand->kind != OPERAND_REGISTER)
        return (uint64_t)operand->number;
    if (operand->base == RIP)
        return DWARF_RIP;
    ASSERT(operand->base <= R15);
    return operand->base < R8 ? first_eight[operand->base] : operand->base;
}

void unwind_start(Object *object) {
    enum { VERSION = 1, CODE_UNIT = 1 };
    Buffer *out = object_bytes(object, SECTION_UNWIND);
    object_add_number(out, 0, 8); // its length, and the mark of a common entry
    buffer_add(out, (char[]){VERSION, 'z', 'R', '\0', CODE_UNIT}, 5);
    object_add_signed(out, -WORD);
    buffer_add(out, (char[]){DWARF_RIP, 1, RELATIVE_32_BITS}, 3);
    buffer_add(out, (uint8_t[]){CFA_DEFINE, DWARF_RSP, WORD, CFA_SAVED_AT | DWARF_RIP, 1}, 5);
    object_align(out, 4);
    object_end_counted(out, 0);
}

static bool add_rule(Buffer *out, const Line *line) {
    static const struct {
        const char *name;
        char instruction;
    } directives[] = {
        {".cfi_def_cfa_offset", CFA_DEFINE_OFFSET},
        {".cfi_def_cfa_register", CFA_DEFINE_REGISTER},
        {".cfi_def_cfa", CFA_DEFINE},
        {".cfi_undefined", CFA_UNDEFINED},
        {".cfi_remember_state", CFA_REMEMBER},
        {".cfi_restore_state", CFA_RECALL},
    };
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (line->mnemonic != mnemonic_hash(directives[i].name))
            continue;
        buffer_add_char(out, directives[i].instruction);
        for (unsigned k = 0; k < line->count; k++)
            object_add_unsigned(out, dwarf_number(&line->operands[k]));
        return true;
    }
    for (unsigned k = 0; k < line->count; k++)
        buffer_add_char(out, (char)line->operands[k].number);
    return line->mnemonic == mnemonic_hash(".cfi_escape");
}

bool unwind_note(Unwind *unwind, Arena *arena, Spot spot, const Line *line) {
    bool is_known = add_rule(&unwind->rules, line);
    VEC_PUSH(arena, &unwind->notes, (UnwindNote){spot, (uint32_t)unwind->rules.length});
    return is_known;
}

static void add_advance(Buffer *out, uint32_t bytes) {
    if (bytes >= CFA_ADVANCE) {
        unsigned width = bytes <= UINT8_MAX ? 1 : bytes <= UINT16_MAX ? 2 : 4;
        buffer_add_char(out, width == 1   ? CFA_ADVANCE_8
                             : width == 2 ? CFA_ADVANCE_16
                                          : CFA_ADVANCE_32);
        object_add_number(out, bytes, width);
    } else if (bytes > 0) {
        buffer_add_char(out, (char)(CFA_ADVANCE | bytes));
    }
}

void unwind_end_function(Unwind *unwind, Object *object, const OpenCode *code) {
    Buffer *out = object_bytes(object, SECTION_UNWIND);
    size_t start = out->length;
    object_add_number(out, 0, 4);
    object_add_number(out, out->length, 4); // back to the common entry
    object_add_address(object, SECTION_UNWIND, ADDRESS_RELATIVE, SECTION_CODE, code->start);
    object_add_number(out, relax_offset(code, relax_here(code)) - code->start, 4);
    buffer_add_char(out, '\0'); // nothing augments it
    uint32_t offset = code->start, done = 0;
    VEC_EACH (note, &unwind->notes) {
        add_advance(out, relax_offset(code, note->spot) - offset);
        offset = relax_offset(code, note->spot);
        buffer_add(out, unwind->rules.bytes + done, note->end - done);
        done = note->end;
    }
    object_align(out, 4);
    object_end_counted(out, start);
    unwind->notes.count = 0;
    buffer_truncate(&unwind->rules, 0);
}
