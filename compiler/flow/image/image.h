// Bytes that will lie in the executable, with the symbols that they define and the addresses that
// they hold. Native code prints an image as assembly, and bytecode fills in the addresses itself.
// Every target is little-endian.
#pragma once
#include "compiler/flow/image/sites.h"
#include "compiler/flow/program.h"

typedef struct {
    uint32_t offset;
    const Symbol *symbol;
} ImageLabel;

// The `width` bytes at `offset` are the address of `symbol`, plus `addend`.
typedef struct {
    uint32_t offset, width;
    const Symbol *symbol;
    int64_t addend;
} ImageReference;

// Labels, and the references of data, are in order of their offsets. The start is 8-aligned.
typedef struct {
    FlowProgram *program;
    Buffer bytes;
    VEC(ImageLabel) labels;
    VEC(ImageReference) references;
} Image;

typedef VEC(const Symbol *) SymbolVec;

// image.c

void image_define(Image *image, const Symbol *symbol);
void image_align(Image *image, size_t alignment);
void image_add_number(Image *image, int64_t number, unsigned width);
void image_add_reference(Image *image, const Symbol *symbol, int64_t addend, unsigned width);
void image_add_word(Image *image, int64_t word);
void image_add_address(Image *image, const Symbol *symbol);
void image_add_header(Image *image, uint64_t header);

// Adds bytes at the next 8-aligned offset, under a new symbol.
const Symbol *image_add_table(Image *image, const char *name, const void *bytes, size_t length);

// statics.c

// Lays out a static block or closure. The blocks that it names join the program's `statics`.
void statics_add(Image *image, const Symbol *symbol);

// tables.c

// Adds the globals, and the Program of common/abi/program.h with its tables. Gives its symbol.
const Symbol *tables_add(Image *image, SiteTable *sites, const Routine *start,
                         const SymbolVec *frame_tables);
