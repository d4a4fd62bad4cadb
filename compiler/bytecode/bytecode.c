// Builds the image: the code from its start, then the data, the tables and the imports.
#include "compiler/bytecode/bytecode.h"

#include "common/abi/program.h"
#include "compiler/bytecode/encoder.h"
#include "compiler/flow/image/compile_order.h"
#include "compiler/object/object.h"

static void finish_function(void *context, FlowFunction *function) {
    Code *code = context;
    Encoder encoder = {.code = code, .function = function};
    prepare_function(function);
    assign_registers(&encoder);
    if (code->dump) {
        Buffer text = {0};
        flow_print(&text, function);
        fprintf(code->dump, "%s\n", buffer_text(&text));
        buffer_free(&text);
    }
    encode_function(&encoder);
    function->routine->is_compiled = true;
    flow_free_function(function);
}

static const Symbol *move_to_image(Image *image, Buffer *table) {
    const Symbol *symbol = image_add_table(image, NULL, table->bytes, table->length);
    buffer_free(table);
    return symbol;
}

static const Symbol *add_frame_table(Code *code, Image *data) {
    size_t count = code->frame_entries.length / sizeof(FrameEntry);
    const Symbol *entries = move_to_image(data, &code->frame_entries);
    const Symbol *descriptors = move_to_image(data, &code->descriptors);
    const Symbol *table = image_add_table(data, NULL, NULL, 0);
    image_add_address(data, code->start);
    image_add_reference(data, code->start, (int64_t)code->image.bytes.length, sizeof(void *));
    image_add_address(data, entries);
    image_add_word(data, (int64_t)count);
    image_add_address(data, descriptors);
    return table;
}

static void add_c_slots(const Code *code, Image *data) {
    image_align(data, sizeof(void *));
    VEC_EACH (function, &code->c_functions) {
        image_define(data, map_get(&code->c_slots, *function));
        image_add_address(data, *function);
    }
}

typedef struct {
    Arena *arena;
    Buffer *out;
    Map addresses, names; // by symbol, each to a uint32_t
    VEC(BytecodeImport) imports;
} Linker;

static uint32_t *remember_address(Linker *linker, Map *map, const Symbol *symbol, size_t offset) {
    uint32_t *address = ARENA_NEW(linker->arena, uint32_t);
    *address = (uint32_t)(BYTECODE_IMAGE_START + offset);
    map_put(linker->arena, map, symbol, address);
    return address;
}

// Gives its offset.
static size_t place_image(Linker *linker, Image *image) {
    image_align(image, sizeof(void *));
    size_t start = linker->out->length;
    VEC_EACH (label, &image->labels)
        remember_address(linker, &linker->addresses, label->symbol, start + label->offset);
    buffer_add(linker->out, image->bytes.bytes, image->bytes.length);
    buffer_free(&image->bytes);
    return start;
}

static void add_import(Linker *linker, size_t offset, const ImageReference *reference) {
    const uint32_t *name = map_get(&linker->names, reference->symbol);
    if (!name) {
        name = remember_address(linker, &linker->names, reference->symbol, linker->out->length);
        buffer_add(linker->out, reference->symbol->name, strlen(reference->symbol->name) + 1);
    }
    VEC_PUSH(linker->arena, &linker->imports,
             (BytecodeImport){BYTECODE_IMAGE_START + offset, reference->width, *name});
}

// What the image does not define is the runtime's, or C's.
static void resolve(Linker *linker, const Image *image, size_t start) {
    VEC_EACH (reference, &image->references) {
        const uint32_t *address = map_get(&linker->addresses, reference->symbol);
        int64_t word = (address ? *address : 0) + reference->addend;
        memcpy(linker->out->bytes + start + reference->offset, &word, reference->width);
        if (!address)
            add_import(linker, start + reference->offset, reference);
    }
}

static void link_images(Image *code, Image *data, const Symbol *program, BytecodeOutput *output) {
    Linker linker = {.arena = &code->program->arena, .out = &output->image};
    size_t code_start = place_image(&linker, code), data_start = place_image(&linker, data);
    resolve(&linker, code, code_start);
    resolve(&linker, data, data_start);
    while (output->image.length % sizeof(void *) != 0)
        buffer_add_char(&output->image, '\0');
    output->trailer = (BytecodeTrailer){.program = *(uint32_t *)map_get(&linker.addresses, program),
                                        .imports = BYTECODE_IMAGE_START + output->image.length,
                                        .import_count = linker.imports.count};
    buffer_add(&output->image, linker.imports.items, linker.imports.count * sizeof(BytecodeImport));
}

static SymbolId symbol_named(Object *object, const char *name) {
    return object_symbol(object, name, strlen(name));
}

static void refer(const Linker *linker, Object *object, const Image *image, size_t start) {
    VEC_EACH (reference, &image->references) {
        const uint32_t *address = map_get(&linker->addresses, reference->symbol);
        ObjectReference open = {
            .offset = start + reference->offset,
            .symbol = address ? SECTION_DATA : symbol_named(object, reference->symbol->name),
            .kind = reference->width == sizeof(uint64_t) ? ADDRESS_64 : ADDRESS_32,
            .addend = reference->addend + (address ? *address - BYTECODE_IMAGE_START : 0)};
        object_refer(object, SECTION_DATA, open);
    }
}

// A plugin's image has no address yet, so it goes in an object file, as data.
static void make_object(Image *code, Image *data, const Symbol *program, BytecodeOutput *output) {
    Object object;
    object_init(&object);
    Linker linker = {.arena = &code->program->arena, .out = object_bytes(&object, SECTION_DATA)};
    size_t code_start = place_image(&linker, code), data_start = place_image(&linker, data);
    refer(&linker, &object, code, code_start);
    refer(&linker, &object, data, data_start);
    object_define(&object, symbol_named(&object, PROGRAM_SYMBOL), SYMBOL_EXPORTED, SECTION_DATA,
                  *(uint32_t *)map_get(&linker.addresses, program) - BYTECODE_IMAGE_START);
    output->image = object_finish(&object);
}

BytecodeOutput bytecode_compile(CoreProgram *program, Diagnostics *diagnostics, FILE *dump) {
    FlowProgram flow;
    program_init(&flow, program);
    Code code = {.image.program = &flow, .diagnostics = diagnostics, .dump = dump};
    sites_init(&code.sites, diagnostics->sources);
    code.start = image_add_table(&code.image, NULL, NULL, 0);
    Image data = {.program = &flow};
    const Routine *start = compile_in_order(&data, finish_function, &code);
    add_c_slots(&code, &data);
    const Symbol *frames = add_frame_table(&code, &data);
    const Symbol *whole = tables_add(&data, &code.sites, start, &(SymbolVec){&frames, 1});
    sites_free(&code.sites);
    arena_free(&program->settled);

    BytecodeOutput output = {0};
    (program->is_plugin ? make_object : link_images)(&code.image, &data, whole, &output);
    VEC_EACH (external, &flow.externals)
        VEC_PUSH(program->arena, &output.externals, *external);
    arena_free(&flow.arena);
    if (output.image.length > BYTECODE_IMAGE_END - BYTECODE_IMAGE_START)
        diagnostics_error(diagnostics, SPAN_NONE, "The program is too large for bytecode");
    return output;
}
