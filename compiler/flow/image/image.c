#include "compiler/flow/image/image.h"

void image_define(Image *image, const Symbol *symbol) {
    VEC_PUSH(&image->program->arena, &image->labels, (ImageLabel){image->bytes.length, symbol});
}

void image_align(Image *image, size_t alignment) {
    while (image->bytes.length % alignment != 0)
        buffer_add_char(&image->bytes, '\0');
}

void image_add_number(Image *image, int64_t number, unsigned width) {
    buffer_add(&image->bytes, &number, width);
}

void image_add_reference(Image *image, const Symbol *symbol, int64_t addend, unsigned width) {
    VEC_PUSH(&image->program->arena, &image->references,
             (ImageReference){image->bytes.length, width, symbol, addend});
    image_add_number(image, 0, width);
}

void image_add_word(Image *image, int64_t word) {
    image_add_number(image, word, image->program->core->word_bytes);
}

void image_add_address(Image *image, const Symbol *symbol) {
    image_add_reference(image, symbol, 0, image->program->core->word_bytes);
}

void image_add_header(Image *image, uint64_t header) {
    const Symbol *renumbered = program_header_symbol(image->program, &header);
    if (renumbered)
        image_add_reference(image, renumbered, (int64_t)header, image->program->core->word_bytes);
    else
        image_add_word(image, (int64_t)header);
}

const Symbol *image_add_table(Image *image, const char *name, const void *bytes, size_t length) {
    Symbol *symbol = ARENA_NEW(&image->program->arena, Symbol);
    symbol->name = name;
    image_align(image, 8);
    image_define(image, symbol);
    buffer_add(&image->bytes, bytes, length);
    return symbol;
}
