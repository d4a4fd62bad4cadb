// A relocatable object file in the making: sections of bytes, the symbols that they define and the
// addresses that they hold. It is written as 64-bit ELF with amd64's relocations.
#pragma once
#include "common/base/buffer.h"
#include "common/base/name.h"
#include "common/base/vec.h"

typedef enum {
    SECTION_CODE,
    SECTION_CONSTANTS,
    SECTION_DATA,
    SECTION_UNWIND,
    SECTION_LINES,
    SECTION_DEBUG_INFO,
    SECTION_DEBUG_ABBREVIATIONS,
    SECTION_DEBUG_RANGES,
    SECTION_STACK_NOTE, // empty: says that no code runs on the stack
    SECTION_COUNT,
    SECTION_UNDEFINED = SECTION_COUNT,
} SectionId;

// The first SECTION_COUNT symbols are the starts of the sections, so a SectionId is one too.
typedef uint32_t SymbolId;

typedef enum {
    SYMBOL_HIDDEN, // is left out of the file
    SYMBOL_TABLE,
    SYMBOL_FUNCTION,
    SYMBOL_EXPORTED,
} SymbolKind;

typedef struct {
    Name name;
    uint32_t offset, size;
    uint32_t file_index; // in the file's table of symbols, once that is made
    uint8_t section;     // SectionId
    uint8_t kind;        // SymbolKind
} ObjectSymbol;

typedef enum {
    ADDRESS_64,
    ADDRESS_32,
    ADDRESS_32_SIGNED,
    ADDRESS_RELATIVE, // 32 bits, less the address of those
    ADDRESS_CALLED,   // likewise, and it may be that of a stub that jumps to the symbol
} AddressKind;

typedef struct {
    uint32_t offset;
    SymbolId symbol : 29;
    AddressKind kind : 3;
    int64_t addend;
} ObjectReference;

typedef struct {
    Buffer bytes;
    Buffer references; // of ObjectReference
} ObjectSection;

typedef struct {
    NameTable names; // the id of a name is its SymbolId
    Buffer symbols;  // of ObjectSymbol
    ObjectSection sections[SECTION_COUNT];
} Object;

// object.c

void object_init(Object *object);

// The symbol of that name, which is undefined at first.
SymbolId object_symbol(Object *object, const char *name, size_t length);
void object_define(Object *object, SymbolId id, SymbolKind kind, SectionId section, size_t offset);

// Says that bytes which the section already has hold an address.
void object_refer(Object *object, SectionId section, ObjectReference reference);

// These add to the end of a section.
void object_add_address(Object *object, SectionId section, AddressKind kind, SymbolId symbol,
                        size_t addend);
void object_add_number(Buffer *out, uint64_t number, unsigned width);
void object_add_unsigned(Buffer *out, uint64_t number); // as LEB128
void object_add_signed(Buffer *out, int64_t number);    // likewise
void object_align(Buffer *out, size_t alignment);

// Fills in the four bytes at `start` with the number of bytes that follow them.
void object_end_counted(Buffer *out, size_t start);

// Fills in the address if it does not depend on where the sections go, and says whether it did.
bool object_resolve(Object *object, SectionId section, const ObjectReference *reference);

// It lasts until the next new symbol.
static inline ObjectSymbol *object_symbol_at(const Object *object, SymbolId id) {
    return (ObjectSymbol *)object->symbols.bytes + id;
}

static inline Buffer *object_bytes(Object *object, SectionId section) {
    return &object->sections[section].bytes;
}

// elf.c

// Gives the file's contents, and frees the object.
Buffer object_finish(Object *object);
