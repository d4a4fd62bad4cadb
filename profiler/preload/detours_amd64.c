#include "profiler/preload/detours.h"

#include <string.h>

enum {
    JUMP_BYTES = 5,
    LONGEST_INSTRUCTION = 15,
    OP_ESCAPE = 0x0F,
    OP_SHORT_BRANCH = 0x70, // plus the condition
    OP_LONG_BRANCH = 0x80,  // likewise, after the escape
    OP_CALL = 0xE8,
    OP_JUMP = 0xE9,
    OP_SHORT_JUMP = 0xEB,
};

typedef enum { FLOW_PLAIN, FLOW_BRANCH, FLOW_JUMP, FLOW_CALL, FLOW_UNMOVABLE } Flow;

typedef struct {
    size_t length;
    Flow flow;
    uint8_t condition;
    const uint8_t *target;  // of a relative branch, jump or call; or NULL
    size_t displacement_at; // where an operand is relative to the next instruction; or 0
} Instruction;

// Decoding: only lengths, and what is relative.

typedef enum { MAP_ONE_BYTE, MAP_0F, MAP_0F38, MAP_0F3A } OpcodeMap;

static bool is_in(uint8_t byte, const char *set) {
    return byte && strchr(set, byte);
}

static bool is_between(uint8_t byte, uint8_t low, uint8_t high) {
    return byte >= low && byte <= high;
}

static bool has_operand_byte(OpcodeMap map, uint8_t op) {
    if (map == MAP_ONE_BYTE)
        return op < 0x40
                   ? op % 8 < 4
                   : is_between(op, 0x80, 0x8F) || is_between(op, 0xD8, 0xDF) ||
                         is_in(op, "\x63\x69\x6B\xC0\xC1\xC6\xC7\xD0\xD1\xD2\xD3\xF6\xF7\xFE\xFF");
    return map != MAP_0F ||
           !(is_between(op, 0x30, 0x37) || is_between(op, 0x80, 0x8F) ||
             is_between(op, 0xC8, 0xCF) ||
             is_in(op, "\x05\x06\x07\x08\x09\x0B\x0E\x77\xA0\xA1\xA2\xA8\xA9\xAA"));
}

// `width` is the operand size in bytes, and `extension` the middle bits of the operand byte.
static size_t immediate_length(OpcodeMap map, uint8_t op, size_t width, unsigned extension) {
    size_t most_4 = MIN(width, 4U);
    if (map == MAP_0F)
        return is_between(op, 0x80, 0x8F)
                   ? 4
                   : is_in(op, "\x70\x71\x72\x73\xA4\xAC\xBA\xC2\xC4\xC5\xC6");
    if (map != MAP_ONE_BYTE)
        return map == MAP_0F3A;
    if (op < 0x40)
        return op % 8 == 4 ? 1 : op % 8 == 5 ? most_4 : 0;
    if (op == 0xF6 || op == 0xF7)
        return extension >= 2 ? 0 : op == 0xF6 ? 1 : most_4;
    if (is_between(op, 0xB8, 0xBF))
        return width;
    if (is_between(op, 0xA0, 0xA3))
        return 8;
    if (is_in(op, "\x68\x69\x81\xA9\xC7"))
        return most_4;
    if (is_between(op, 0x70, 0x7F) || is_between(op, 0xB0, 0xB7) || is_between(op, 0xE0, 0xE7) ||
        is_in(op, "\x6A\x6B\x80\x83\xA8\xC0\xC1\xC6\xCD\xEB"))
        return 1;
    return op == OP_CALL || op == OP_JUMP ? 4 : op == 0xC8 ? 3 : op == 0xC2 || op == 0xCA ? 2 : 0;
}

// Passes the prefixes and escapes, and returns where the opcode is.
static const uint8_t *find_opcode(const uint8_t *at, OpcodeMap *map, size_t *width) {
    const uint8_t *limit = at + LONGEST_INSTRUCTION;
    *width = 4;
    *map = MAP_ONE_BYTE;
    for (; at < limit && is_in(*at, "\x26\x2E\x36\x3E\x64\x65\x66\x67\xF0\xF2\xF3"); at++)
        *width = *at == 0x66 ? 2 : *width;
    if (is_between(*at, 0x40, 0x4F))
        *width = *at++ & 8 ? 8 : *width;
    if (is_in(*at, "\xC5\xC4\x62")) { // VEX of two and three bytes, and EVEX
        *map = *at == 0xC5 ? MAP_0F : at[1] & 3;
        return at + (*at == 0xC5 ? 2 : *at == 0xC4 ? 3 : 4);
    }
    if (*at != OP_ESCAPE)
        return at;
    *map = at[1] == 0x38 ? MAP_0F38 : at[1] == 0x3A ? MAP_0F3A : MAP_0F;
    return at + (*map == MAP_0F ? 1 : 2);
}

static Flow flow_of(OpcodeMap map, uint8_t op, unsigned extension) {
    if (map != MAP_ONE_BYTE)
        return map == MAP_0F && op / 16 == OP_LONG_BRANCH / 16 ? FLOW_BRANCH : FLOW_PLAIN;
    if (op / 16 == OP_SHORT_BRANCH / 16)
        return FLOW_BRANCH;
    // A moved indirect call would return to code without unwind tables; `loop` has no long form.
    if ((op == 0xFF && extension == 2) || is_between(op, 0xE0, 0xE3))
        return FLOW_UNMOVABLE;
    return op == OP_CALL                          ? FLOW_CALL
           : op == OP_JUMP || op == OP_SHORT_JUMP ? FLOW_JUMP
                                                  : FLOW_PLAIN;
}

static int32_t read_offset(const uint8_t *at) {
    int32_t offset;
    memcpy(&offset, at, sizeof offset);
    return offset;
}

static Instruction decode(const uint8_t *start) {
    Instruction instruction = {0};
    OpcodeMap map;
    size_t width;
    const uint8_t *at = find_opcode(start, &map, &width);
    uint8_t op = *at++;
    unsigned extension = 0;
    if (has_operand_byte(map, op)) {
        unsigned mode = *at >> 6, base = *at & 7;
        extension = *at++ >> 3 & 7;
        if (mode == 0 && base == 5)
            instruction.displacement_at = (size_t)(at - start);
        if (mode != 3 && base == 4)
            base = *at++ & 7;
        at += mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
    }
    size_t immediate = immediate_length(map, op, width, extension);
    instruction.length = (size_t)(at - start) + immediate;
    instruction.flow = flow_of(map, op, extension);
    instruction.condition = op % 16;
    if (instruction.flow != FLOW_PLAIN && immediate)
        instruction.target = at + immediate + (immediate == 1 ? (int8_t)*at : read_offset(at));
    return instruction;
}

// Writing

static uint8_t *put(uint8_t *at, const void *bytes, size_t length) {
    return mempcpy(at, bytes, length);
}

// The offset ends the instruction, which will run at `at` + `shift`.
static uint8_t *put_offset(uint8_t *at, const uint8_t *target, ptrdiff_t shift) {
    int32_t offset = (int32_t)(target - (at + shift + sizeof offset));
    return put(at, &offset, sizeof offset);
}

static uint8_t *put_jump(uint8_t *at, const uint8_t *target) {
    *at = OP_JUMP;
    return put_offset(at + 1, target, 0);
}

static uint8_t *move(uint8_t *to, const uint8_t *from, Instruction instruction) {
    const uint8_t *next = from + instruction.length;
    switch (instruction.flow) {
    case FLOW_BRANCH:
        to = put(to, (uint8_t[]){OP_ESCAPE, OP_LONG_BRANCH + instruction.condition}, 2);
        return put_offset(to, instruction.target, 0);
    case FLOW_JUMP:
        return put_jump(to, instruction.target);
    case FLOW_CALL: // it must return to the function itself, so push that address and jump
        to = put(to, (uint8_t[]){0xFF, 0x35, JUMP_BYTES, 0, 0, 0}, 6);
        return put(put_jump(to, instruction.target), &next, sizeof next);
    case FLOW_PLAIN:
    case FLOW_UNMOVABLE:
        break;
    }
    put(to, from, instruction.length);
    if (instruction.displacement_at) {
        int32_t offset = read_offset(from + instruction.displacement_at) + (int32_t)(from - to);
        put(to + instruction.displacement_at, &offset, sizeof offset);
    }
    return to + instruction.length;
}

// Whether the function decodes to its very end, with no jump into the bytes that are replaced.
static bool is_safe(const uint8_t *place, const uint8_t *end) {
    const uint8_t *at = place;
    while (at < end) {
        Instruction instruction = decode(at);
        if (instruction.target > place && instruction.target < place + JUMP_BYTES)
            return false;
        at += instruction.length;
    }
    return at == end;
}

bool detour_prepare(Detour *detour, uint8_t *function, size_t length, const void *wrapper,
                    const void *argument) {
    static const uint8_t landing_pad[] = {0xF3, 0x0F, 0x1E, 0xFA}; // endbr64, which stays first
    uint8_t *end = function + length;
    uint8_t *place = function + (memcmp(function, landing_pad, 4) == 0 ? 4 : 0);
    *detour = (Detour){.place = place};
    // A function that is one short jump leads to another, which is left to see the call.
    if (end - place < JUMP_BYTES)
        return decode(place).flow == FLOW_JUMP;
    if (!is_safe(place, end))
        return false;
    uint8_t *to = detour->original, *from = place;
    while (from < place + JUMP_BYTES) {
        Instruction instruction = decode(from);
        if (instruction.flow == FLOW_UNMOVABLE)
            return false;
        to = move(to, from, instruction);
        from += instruction.length;
    }
    put_jump(to, from);

    to = put(detour->entry, (uint8_t[]){0x49, 0xB9}, 2); // movabs $argument, %r9
    to = put(to, &argument, sizeof argument);
    to = put(to, (uint8_t[]){0xFF, 0x25, 0, 0, 0, 0}, 6); // jmp *0(%rip)
    put(to, &wrapper, sizeof wrapper);

    detour->jump[0] = OP_JUMP;
    put_offset(detour->jump + 1, detour->entry, place - detour->jump);
    detour->jump_length = JUMP_BYTES;
    return true;
}
