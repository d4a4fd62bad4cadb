// Each row of amd64's table of instructions, with operands of every kind, against the assembler.
#include "compiler/native/amd64/encode.h"
#include "testsuite/unit/unit.h"

#include <stdlib.h>
#include <unistd.h>

enum { VARIANTS = 48, SLOT_BYTES = 16 };

#define PICK(state, ...)                                                                           \
    ((const char *[]){__VA_ARGS__})[unit_random(state) % COUNT_OF(((const char *[]){__VA_ARGS__}))]

static bool starts_with(const Row *row, const char *prefix) {
    return strncmp(row->mnemonic, prefix, strlen(prefix)) == 0;
}

static Width width_of(const Row *row, char letter) {
    if (letter == 'm' && (starts_with(row, "movs") || starts_with(row, "movz")))
        return row->mnemonic[4] == 'b' ? BITS_8 : row->mnemonic[4] == 'w' ? BITS_16 : BITS_32;
    if (row->traits & BYTE || starts_with(row, "set"))
        return BITS_8;
    if (row->traits & WIDE || letter == '*' || row->mnemonic[0] == 'p')
        return BITS_64;
    return row->traits & P66 ? BITS_16 : BITS_32;
}

static void add_memory(Buffer *out, uint64_t *state) {
    const char *base = operand_register_name(unit_random(state) % 16, BITS_64);
    const char *index = PICK(state, "rax", "rbp", "rdi", "r8", "r12", "r13");
    const char *scale = PICK(state, "1", "2", "4", "8");
    buffer_add_text(out, PICK(state, "", "", "8", "127", "128", "-128", "-129", "2147483647"));
    uint64_t form = unit_random(state) % 6;
    if (form < 2)
        buffer_printf(out, "(%%%s)", base);
    else if (form < 5)
        buffer_printf(out, "(%s%s,%%%s,%s)", form < 4 ? "%" : "", form < 4 ? base : "", index,
                      scale);
    else
        buffer_add_text(out, "(%rip)");
}

static const char *immediate(const Row *row, char letter, uint64_t *state) {
    if (letter == 'Q')
        return PICK(state, "$4294967296", "$-9223372036854775807");
    if (letter == 'u' || letter == '1')
        return PICK(state, "$1", "$2", "$63");
    if (letter == 'i' || row->traits & BYTE)
        return PICK(state, "$0", "$127", "$-128");
    return row->traits & P66 ? "$65535" : PICK(state, "$128", "$-129", "$2147483647");
}

static void add_operand(Buffer *out, const Row *row, char letter, bool is_wide, uint64_t *state) {
    unsigned number = letter == 'a' ? RAX : unit_random(state) % 16;
    if (letter == 'X' && starts_with(row, "vmov"))
        number %= 8; // or the assembler turns the move round, to save a byte
    bool may_be_memory = strchr("m*", letter) || (letter == 'X' && row->operands[0] != 'u');
    buffer_add_text(out, letter == '*' ? "*" : "");
    if (letter == 'M' || (may_be_memory && unit_random(state) % 3 > 0))
        add_memory(out, state);
    else if (strchr("xXv", letter))
        buffer_printf(out, "%%%cmm%u", is_wide ? 'y' : 'x', number);
    else if (strchr("rmoa*", letter))
        buffer_printf(out, "%%%s", operand_register_name(number, width_of(row, letter)));
    else
        buffer_add_text(out, letter == 'c' ? "%cl" : immediate(row, letter, state));
}

static void add_instruction(Buffer *out, const Row *row, uint64_t *state) {
    bool broadcasts = strstr(row->mnemonic, "broadcast");
    bool is_scalar = strstr(row->mnemonic, "sd") || starts_with(row, "vmovq");
    bool is_wide = row->traits & VEX && !is_scalar && unit_random(state) % 2;
    buffer_add_text(out, row->mnemonic);
    for (const char *letter = row->operands; *letter; letter++) {
        buffer_add_text(out, letter == row->operands ? " " : ", ");
        add_operand(out, row, *letter, broadcasts ? *letter == 'x' : is_wide, state);
    }
}

typedef VEC(const char *) LineVec;

static Buffer assemble(const LineVec *lines) {
    char path[] = "/tmp/cria-encode-XXXXXX", command[256];
    close(mkstemp(path));
    snprintf(command, sizeof command,
             "x86_64-linux-gnu-as -o %s && x86_64-linux-gnu-objcopy -O binary -j .text %s", path,
             path);
    FILE *assembler = popen(command, "w"); // NOLINT(cert-env33-c): the command is ours
    VEC_EACH (line, lines)
        fprintf(assembler, "%s\n.balign %d, 0\n", *line, SLOT_BYTES);
    ck_assert_int_eq(pclose(assembler), 0);
    Buffer code = {0};
    ck_assert(buffer_add_file(&code, path));
    unlink(path);
    return code;
}

START_TEST(rows_agree_with_the_assembler) {
    Arena arena = {0};
    LineVec lines = {0};
    VEC_PUSH(&arena, &lines, "lock cmpxchgq %r9, 8(%r12)");
    uint64_t state = 1;
    for (const Row *row = encode_rows; *row->mnemonic; row++) {
        for (int i = 0; i < VARIANTS && row->operands[0] != 'j'; i++) {
            Buffer text = {0};
            add_instruction(&text, row, &state);
            VEC_PUSH(&arena, &lines, buffer_finish(&text, &arena));
        }
    }
    Buffer expected = assemble(&lines);
    ck_assert_uint_eq(expected.length, (size_t)lines.count * SLOT_BYTES);
    Map rows = {0};
    encode_index_rows(&arena, &rows);
    for (size_t i = 0; i < lines.count; i++) {
        Line line;
        Encoding encoding;
        line_parse(&line, NULL, lines.items[i], NULL);
        ck_assert_msg(encode_line(&rows, &line, &encoding), "no row fits %s", lines.items[i]);
        char slot[SLOT_BYTES] = {0};
        memcpy(slot, encoding.bytes, encoding.length);
        ck_assert_msg(memcmp(slot, expected.bytes + i * SLOT_BYTES, SLOT_BYTES) == 0, "%s differs",
                      lines.items[i]);
    }
    buffer_free(&expected);
    arena_free(&arena);
}

START_TEST(what_does_not_fit_is_refused) {
    static const char *const lines[] = {"frobq %rax",        "addq $2147483648, %rax",
                                        "movb $256, %al",    "movq (%rax), (%rbx)",
                                        "addsd %rax, %xmm0", "ret %rax"};
    Arena arena = {0};
    Map rows = {0};
    encode_index_rows(&arena, &rows);
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        Line line;
        line_parse(&line, NULL, lines[i], NULL);
        ck_assert_msg(!encode_line(&rows, &line, &(Encoding){0}), "%s is encoded", lines[i]);
    }
    arena_free(&arena);
}

Suite *unit_suite(void) {
    return unit_suite_of("encode", (const TTest *[]){rows_agree_with_the_assembler,
                                                     what_does_not_fit_is_refused, NULL});
}
