// Prints the program's image as assembly.
#include "compiler/native/assembly.h"

enum { LINE_BYTES = 1024 };

static void add_bytes(Buffer *out, const Image *image, size_t start, size_t end) {
    for (; start < end; start += LINE_BYTES) {
        buffer_add_text(out, "\t.ascii\t");
        assembly_add_quoted(out, image->bytes.bytes + start, MIN(end - start, (size_t)LINE_BYTES));
        buffer_add_char(out, '\n');
    }
}

static void add_label(Buffer *out, const Symbol *symbol, bool is_shared) {
    bool is_block = symbol->data || symbol->routine;
    if (!is_block || (symbol->is_named_by_code && is_shared))
        buffer_printf(out, "\t.globl %s\n", symbol->name);
    buffer_add_text(out, symbol->name);
    buffer_add_text(out, ":\n");
}

static void add_reference(const Assembly *assembly, Buffer *out, const ImageReference *reference) {
    ASSERT(reference->addend == 0 && reference->width == assembly->program->core->word_bytes);
    buffer_add_text(out, assembly_word(assembly));
    buffer_add_text(out, reference->symbol->name);
    buffer_add_char(out, '\n');
}

void assembly_add_image(const Assembly *assembly, Buffer *out, const Image *image, bool is_shared) {
    buffer_add_text(out, "\t.data\n\t.p2align 3\n");
    size_t done = 0;
    for (uint32_t label = 0, reference = 0; done < image->bytes.length;) {
        size_t label_at =
            label < image->labels.count ? image->labels.items[label].offset : SIZE_MAX;
        size_t reference_at = reference < image->references.count
                                  ? image->references.items[reference].offset
                                  : SIZE_MAX;
        size_t next = MIN(MIN(label_at, reference_at), image->bytes.length);
        add_bytes(out, image, done, next);
        done = next;
        if (label_at == done) {
            add_label(out, image->labels.items[label++].symbol, is_shared);
        } else if (reference_at == done) {
            done += image->references.items[reference].width;
            add_reference(assembly, out, &image->references.items[reference++]);
        }
    }
}
