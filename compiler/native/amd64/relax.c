#include "compiler/native/amd64/relax.h"

enum { SHORT_JUMP = 2, LONG_JUMP = 5, LONG_BRANCH = 6 };

// Each jump that grows may push one more out of reach. After this many rounds, all of them grow.
enum { MOST_ROUNDS = 32 };

static uint32_t padding_at(uint32_t offset) {
    return -offset % CODE_ALIGNMENT;
}

static void add_padding(Buffer *out, uint32_t length) {
    static const char *const no_operations[] = {
        "",
        "\x90",
        "\x66\x90",
        "\x0F\x1F\0",
        "\x0F\x1F\x40\0",
        "\x0F\x1F\x44\0\0",
        "\x66\x0F\x1F\x44\0\0",
        "\x0F\x1F\x80\0\0\0\0",
        "\x0F\x1F\x84\0\0\0\0\0",
        "\x66\x0F\x1F\x84\0\0\0\0\0",
        "\x66\x2E\x0F\x1F\x84\0\0\0\0\0",
    };
    while (length > 0) {
        uint32_t piece = MIN(length, (uint32_t)COUNT_OF(no_operations) - 1);
        buffer_add(out, no_operations[piece], piece);
        length -= piece;
    }
}

static void add_up_gaps(OpenCode *code) {
    uint32_t total = 0;
    VEC_EACH (gap, &code->gaps) {
        if (gap->kind == GAP_ALIGNMENT) {
            uint32_t padding = padding_at(gap->bytes + total);
            gap->length = (uint8_t)(padding <= gap->target ? padding : 0);
        } else if (gap->length == 0) {
            gap->length = SHORT_JUMP;
        }
        total += gap->length;
        gap->total = total;
    }
}

static int32_t distance_of(const OpenCode *code, const Gap *jump) {
    uint32_t end = code->start + jump->bytes + jump->total;
    return (int32_t)(relax_offset(code, code->labels.items[jump->target]) - end);
}

// Says whether any did.
static bool grow_jumps(OpenCode *code, bool all) {
    bool has_grown = false;
    VEC_EACH (gap, &code->gaps) {
        if (gap->kind == GAP_ALIGNMENT || gap->length != SHORT_JUMP)
            continue;
        int32_t distance = distance_of(code, gap);
        if (all || distance != (int8_t)distance) {
            gap->length = gap->kind == GAP_JUMP ? LONG_JUMP : LONG_BRANCH;
            has_grown = true;
        }
    }
    return has_grown;
}

static void add_jump(Buffer *out, const Gap *jump, int32_t distance) {
    uint8_t bytes[LONG_BRANCH];
    if (jump->length == SHORT_JUMP) {
        bytes[0] = jump->kind == GAP_JUMP ? 0xEB : 0x70 + jump->kind;
        bytes[1] = (uint8_t)distance;
    } else {
        bytes[0] = jump->kind == GAP_JUMP ? 0xE9 : 0x0F;
        bytes[1] = 0x80 + jump->kind;
        memcpy(bytes + jump->length - sizeof distance, &distance, sizeof distance);
    }
    buffer_add(out, bytes, jump->length);
}

void relax_place(OpenCode *code, Buffer *section) {
    add_padding(section, -(uint32_t)section->length % FUNCTION_ALIGNMENT);
    code->start = (uint32_t)section->length;
    unsigned round = 0;
    do
        add_up_gaps(code);
    while (grow_jumps(code, ++round == MOST_ROUNDS));
    const char *bytes = buffer_text(&code->bytes);
    uint32_t done = 0;
    VEC_EACH (gap, &code->gaps) {
        buffer_add(section, bytes + done, gap->bytes - done);
        done = gap->bytes;
        if (gap->kind == GAP_ALIGNMENT)
            add_padding(section, gap->length);
        else
            add_jump(section, gap, distance_of(code, gap));
    }
    buffer_add(section, bytes + done, code->bytes.length - done);
}
