#include "compiler/object/lines.h"

enum { DWARF_VERSION = 4, RANGES_VERSION = 2, ADDRESS_BYTES = 8 };

// The instructions of a line program. One from FIRST_SPECIAL on advances both the address and the
// line, the latter by one of LINE_RANGE amounts from LINE_BASE on, and adds a row.
enum { EXTENDED = 0, ADVANCE_ADDRESS = 2, ADVANCE_LINE = 3, SET_FILE = 4, FIRST_SPECIAL = 13 };
enum { END_SEQUENCE = 1, SET_ADDRESS = 2 };
enum { LINE_BASE = -3, LINE_RANGE = 8 };

enum { TAG_UNIT = 0x11, LANGUAGE_ASSEMBLY = 0x8001 };
enum { AT_NAME = 0x03, AT_LINES = 0x10, AT_LOW = 0x11, AT_HIGH = 0x12, AT_LANGUAGE = 0x13 };
enum { FORM_ADDRESS = 0x01, FORM_16 = 0x05, FORM_64 = 0x07, FORM_TEXT = 0x08, FORM_OFFSET = 0x17 };

// The program's registers start at file 1 and line 1.
void lines_add(LineTable *table, uint32_t offset, uint32_t file, uint32_t line) {
    Buffer *out = &table->program;
    int64_t lines = (int64_t)line - (out->length == 0 ? 1 : table->line);
    uint32_t bytes = offset - table->offset;
    if (file != table->file) {
        buffer_add_char(out, SET_FILE);
        object_add_unsigned(out, file + 1);
    }
    if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
        buffer_add_char(out, ADVANCE_LINE);
        object_add_signed(out, lines);
        lines = 0;
    }
    if (bytes >= (UINT8_MAX - FIRST_SPECIAL) / LINE_RANGE) {
        buffer_add_char(out, ADVANCE_ADDRESS);
        object_add_unsigned(out, bytes);
        bytes = 0;
    }
    buffer_add_char(out, (char)(FIRST_SPECIAL + (int64_t)bytes * LINE_RANGE + lines - LINE_BASE));
    table->offset = offset;
    table->file = file;
    table->line = line;
}

static void add_line_header(Buffer *out, const char *const *paths, size_t path_count) {
    // The least length of an instruction, its operations, and that each row starts a statement.
    static const signed char settings[] = {1, 1, true, LINE_BASE, LINE_RANGE, FIRST_SPECIAL};
    static const char operand_counts[FIRST_SPECIAL - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    object_add_number(out, DWARF_VERSION, 2);
    size_t start = out->length;
    object_add_number(out, 0, 4);
    buffer_add(out, settings, sizeof settings);
    buffer_add(out, operand_counts, sizeof operand_counts);
    buffer_add_char(out, '\0'); // no folders
    for (size_t i = 0; i < path_count; i++) {
        buffer_add(out, paths[i], strlen(paths[i]) + 1);
        object_add_number(out, 0, 3); // no folder, time or size
    }
    buffer_add_char(out, '\0');
    object_end_counted(out, start);
}

static void add_line_program(const LineTable *table, Object *object, size_t code_bytes) {
    Buffer *out = object_bytes(object, SECTION_LINES);
    buffer_add(out, (char[]){EXTENDED, 1 + ADDRESS_BYTES, SET_ADDRESS}, 3);
    object_add_address(object, SECTION_LINES, ADDRESS_64, SECTION_CODE, 0);
    buffer_add(out, table->program.bytes, table->program.length);
    buffer_add_char(out, ADVANCE_ADDRESS);
    object_add_unsigned(out, code_bytes - table->offset);
    buffer_add(out, (char[]){EXTENDED, 1, END_SEQUENCE}, 3);
}

static void add_unit(Object *object, const char *name, size_t code_bytes) {
    enum { CODE = 1 };
    static const char attributes[][2] = {{AT_LINES, FORM_OFFSET}, {AT_LOW, FORM_ADDRESS},
                                         {AT_HIGH, FORM_64},      {AT_LANGUAGE, FORM_16},
                                         {AT_NAME, FORM_TEXT},    {0, 0}};
    Buffer *abbreviations = object_bytes(object, SECTION_DEBUG_ABBREVIATIONS);
    buffer_add(abbreviations, (char[]){CODE, TAG_UNIT, false}, 3); // it has no children
    buffer_add(abbreviations, attributes, sizeof attributes);
    buffer_add_char(abbreviations, '\0');

    Buffer *out = object_bytes(object, SECTION_DEBUG_INFO);
    object_add_number(out, 0, 4);
    object_add_number(out, DWARF_VERSION, 2);
    object_add_address(object, SECTION_DEBUG_INFO, ADDRESS_32, SECTION_DEBUG_ABBREVIATIONS, 0);
    buffer_add(out, (char[]){ADDRESS_BYTES, CODE}, 2);
    object_add_address(object, SECTION_DEBUG_INFO, ADDRESS_32, SECTION_LINES, 0);
    object_add_address(object, SECTION_DEBUG_INFO, ADDRESS_64, SECTION_CODE, 0);
    object_add_number(out, code_bytes, 8);
    object_add_number(out, LANGUAGE_ASSEMBLY, 2);
    buffer_add(out, name, strlen(name) + 1);
    object_end_counted(out, 0);
}

static void add_ranges(Object *object, size_t code_bytes) {
    Buffer *out = object_bytes(object, SECTION_DEBUG_RANGES);
    object_add_number(out, 0, 4);
    object_add_number(out, RANGES_VERSION, 2);
    object_add_address(object, SECTION_DEBUG_RANGES, ADDRESS_32, SECTION_DEBUG_INFO, 0);
    buffer_add_char(out, ADDRESS_BYTES);
    object_align(out, (size_t)2 * ADDRESS_BYTES);
    object_add_address(object, SECTION_DEBUG_RANGES, ADDRESS_64, SECTION_CODE, 0);
    buffer_add(out, (uint64_t[]){code_bytes, 0, 0}, 3 * sizeof(uint64_t));
    object_end_counted(out, 0);
}

void lines_finish(LineTable *table, Object *object, const char *const *paths, size_t path_count) {
    size_t code_bytes = object_bytes(object, SECTION_CODE)->length;
    Buffer *out = object_bytes(object, SECTION_LINES);
    object_add_number(out, 0, 4);
    add_line_header(out, paths, path_count);
    add_line_program(table, object, code_bytes);
    object_end_counted(out, 0);
    add_unit(object, paths[path_count - 1], code_bytes);
    add_ranges(object, code_bytes);
    buffer_free(&table->program);
}
