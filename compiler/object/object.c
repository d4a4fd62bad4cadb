#include "compiler/object/object.h"

void object_init(Object *object) {
    static const char *const names[SECTION_COUNT] = {
        [SECTION_CODE] = ".text",
        [SECTION_CONSTANTS] = ".rodata",
        [SECTION_DATA] = ".data",
        [SECTION_UNWIND] = ".eh_frame",
        [SECTION_LINES] = ".debug_line",
        [SECTION_DEBUG_INFO] = ".debug_info",
        [SECTION_DEBUG_ABBREVIATIONS] = ".debug_abbrev",
        [SECTION_DEBUG_RANGES] = ".debug_aranges",
        [SECTION_STACK_NOTE] = ".note.GNU-stack",
    };
    *object = (Object){0};
    for (SectionId section = 0; section < SECTION_COUNT; section++) {
        SymbolId start = object_symbol(object, names[section], strlen(names[section]));
        object_define(object, start, SYMBOL_HIDDEN, section, 0);
    }
}

SymbolId object_symbol(Object *object, const char *name, size_t length) {
    ObjectSymbol symbol = {name_intern(&object->names, name, length), .section = SECTION_UNDEFINED};
    if (symbol.name->id * sizeof symbol == object->symbols.length)
        buffer_add(&object->symbols, &symbol, sizeof symbol);
    return symbol.name->id;
}

void object_define(Object *object, SymbolId id, SymbolKind kind, SectionId section, size_t offset) {
    ObjectSymbol *symbol = object_symbol_at(object, id);
    ASSERT(symbol->section == SECTION_UNDEFINED);
    symbol->kind = (uint8_t)kind;
    symbol->section = (uint8_t)section;
    symbol->offset = (uint32_t)offset;
}

bool object_resolve(Object *object, SectionId section, const ObjectReference *reference) {
    const ObjectSymbol *symbol = object_symbol_at(object, reference->symbol);
    if (reference->kind < ADDRESS_RELATIVE || symbol->section != section)
        return false;
    uint32_t distance = symbol->offset + (uint32_t)reference->addend - reference->offset;
    memcpy(object_bytes(object, section)->bytes + reference->offset, &distance, sizeof distance);
    return true;
}

void object_refer(Object *object, SectionId section, ObjectReference reference) {
    if (!object_resolve(object, section, &reference))
        buffer_add(&object->sections[section].references, &reference, sizeof reference);
}

void object_add_address(Object *object, SectionId section, AddressKind kind, SymbolId symbol,
                        size_t addend) {
    Buffer *out = object_bytes(object, section);
    ObjectReference reference = {(uint32_t)out->length, symbol, kind, (int64_t)addend};
    object_add_number(out, 0, kind == ADDRESS_64 ? 8 : 4);
    object_refer(object, section, reference);
}

void object_add_number(Buffer *out, uint64_t number, unsigned width) {
    buffer_add(out, &number, width);
}

void object_add_unsigned(Buffer *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        buffer_add_char(out, (char)(number | 0x80));
    buffer_add_char(out, (char)number);
}

void object_add_signed(Buffer *out, int64_t number) {
    for (; number < -0x40 || number >= 0x40; number >>= 7)
        buffer_add_char(out, (char)(number | 0x80));
    buffer_add_char(out, (char)(number & 0x7F));
}

void object_align(Buffer *out, size_t alignment) {
    while (out->length % alignment != 0)
        buffer_add_char(out, '\0');
}

void object_end_counted(Buffer *out, size_t start) {
    uint32_t length = (uint32_t)(out->length - start - sizeof length);
    memcpy(out->bytes + start, &length, sizeof length);
}
