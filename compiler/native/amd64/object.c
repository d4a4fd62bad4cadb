// Assembly as object code. What a function says of its labels, lines and frames waits for its end,
// when its jumps are relaxed and so its offsets are known.
#include "common/abi/frames.h"
#include "compiler/native/amd64/encode.h"
#include "compiler/native/amd64/unwind.h"
#include "compiler/object/lines.h"

// In place of the gaps of a label's Spot. The bytes of a constant are its offset in its section.
enum { LABEL_UNDEFINED = -1, LABEL_OF_CONSTANT = -2 };

typedef struct {
    SectionId section;
    Spot spot;
    bool is_to_label; // which stands in place of the symbol
    ObjectReference reference;
} WaitingReference;

typedef struct {
    Spot spot;
    uint32_t file, line;
} WaitingLine;

typedef struct {
    Spot spot;
    uint32_t descriptor;
} WaitingFrame;

typedef struct {
    Object object;
    Map rows;
    Map constant_offsets; // by their bytes
    LineTable line_table;
    Buffer frame_entries, descriptors;

    // Of the function in hand.
    Label first_label;
    OpenCode code;
    Unwind unwind;
    VEC(WaitingReference) references;
    VEC(WaitingLine) lines;
    VEC(WaitingFrame) frames;
} Writer;

static void start_object(Assembly *assembly) {
    Writer *writer = ARENA_NEW(&assembly->arena, Writer);
    assembly->state = writer;
    object_init(&writer->object);
    encode_index_rows(&assembly->arena, &writer->rows);
    unwind_start(&writer->object);
}

static SymbolId symbol_named(Writer *writer, const char *name) {
    return object_symbol(&writer->object, name, strlen(name));
}

static void begin_function(Assembly *assembly, const char *name) {
    (void)name;
    Writer *writer = assembly->state;
    writer->first_label = assembly->label_count;
    buffer_truncate(&writer->code.bytes, 0);
    writer->code.gaps.count = writer->code.labels.count = 0;
    writer->references.count = writer->lines.count = writer->frames.count = 0;
}

// Its index among those of the function.
static uint32_t label_index(Assembly *assembly, Label label) {
    Writer *writer = assembly->state;
    ASSERT(label >= writer->first_label);
    while (writer->code.labels.count <= label - writer->first_label)
        VEC_PUSH(&assembly->arena, &writer->code.labels, (Spot){0, LABEL_UNDEFINED});
    return label - writer->first_label;
}

static void set_label(Assembly *assembly, Label label, Spot spot) {
    Writer *writer = assembly->state;
    uint32_t index = label_index(assembly, label);
    writer->code.labels.items[index] = spot;
}

static void define_label(Assembly *assembly, Label label) {
    const Writer *writer = assembly->state;
    set_label(assembly, label, relax_here(&writer->code));
}

static void add_gap(Assembly *assembly, unsigned kind, uint32_t target) {
    Writer *writer = assembly->state;
    Gap gap = {.bytes = (uint32_t)writer->code.bytes.length, .target = target, .kind = kind};
    VEC_PUSH(&assembly->arena, &writer->code.gaps, gap);
}

static bool add_directive(Assembly *assembly, const Line *line) {
    Writer *writer = assembly->state;
    if (line->mnemonic != mnemonic_hash(".p2align"))
        return unwind_note(&writer->unwind, &assembly->arena, relax_here(&writer->code), line);
    add_gap(assembly, GAP_ALIGNMENT,
            line->count == 3 ? (uint32_t)line->operands[2].number : CODE_ALIGNMENT);
    return 1 << line->operands[0].number == CODE_ALIGNMENT;
}

static void note_hole(Assembly *assembly, const Encoding *encoding, const Hole *hole) {
    Writer *writer = assembly->state;
    const Operand *operand = hole->operand;
    WaitingReference waiting = {SECTION_CODE, relax_here(&writer->code), operand->has_label};
    waiting.spot.bytes += hole->offset;
    waiting.reference.kind = hole->kind;
    waiting.reference.addend = operand->number;
    if (hole->kind >= ADDRESS_RELATIVE)
        waiting.reference.addend -= encoding->length - hole->offset;
    waiting.reference.symbol = operand->has_label ? label_index(assembly, operand->label)
                                                  : object_symbol(&writer->object, operand->symbol,
                                                                  operand->symbol_length);
    VEC_PUSH(&assembly->arena, &writer->references, waiting);
}

static bool add_instruction(Assembly *assembly, const Line *line) {
    enum { CALL = 0xE8, JUMP = 0xE9 };
    Writer *writer = assembly->state;
    Encoding encoding;
    if (!encode_line(&writer->rows, line, &encoding))
        return false;
    const Operand *first = line->operands;
    if (line->count == 1 && first->kind == OPERAND_BARE && first->has_label &&
        encoding.bytes[0] != CALL) {
        add_gap(assembly, encoding.bytes[0] == JUMP ? GAP_JUMP : encoding.bytes[1] & 15,
                label_index(assembly, first->label));
        return true;
    }
    for (unsigned i = 0; i < encoding.hole_count; i++)
        note_hole(assembly, &encoding, &encoding.holes[i]);
    buffer_add(&writer->code.bytes, encoding.bytes, encoding.length);
    return true;
}

static void add_line(Emitter *emitter, const char *format, va_list *arguments) {
    Assembly *assembly = emitter->assembly;
    Line line;
    line_parse(&line, assembly, format, arguments);
    if (!(line.is_directive ? add_directive(assembly, &line) : add_instruction(assembly, &line)))
        internal_error(__FILE__, __LINE__,
                       arena_printf(&assembly->arena, "cannot encode '%s'", format));
}

static void mark_source(Assembly *assembly, uint32_t file, uint32_t line) {
    Writer *writer = assembly->state;
    VEC_PUSH(&assembly->arena, &writer->lines,
             (WaitingLine){relax_here(&writer->code), file, line});
}

static void add_descriptor(Assembly *assembly, const uint32_t *words, size_t count) {
    Writer *writer = assembly->state;
    WaitingFrame frame = {relax_here(&writer->code), writer->descriptors.length / sizeof *words};
    VEC_PUSH(&assembly->arena, &writer->frames, frame);
    buffer_add(&writer->descriptors, words, count * sizeof *words);
}

static void add_jump_table(Assembly *assembly, Label table, const Label *targets, size_t count) {
    Writer *writer = assembly->state;
    Buffer *out = object_bytes(&writer->object, SECTION_CONSTANTS);
    set_label(assembly, table, (Spot){(uint32_t)out->length, LABEL_OF_CONSTANT});
    for (size_t i = 0; i < count; i++) {
        ObjectReference entry = {out->length, label_index(assembly, targets[i]), ADDRESS_64};
        VEC_PUSH(&assembly->arena, &writer->references,
                 (WaitingReference){SECTION_CONSTANTS, .is_to_label = true, .reference = entry});
        object_add_number(out, 0, WORD);
    }
}

// Gives its offset.
static uint32_t add_constants(Writer *writer, const void *bytes, size_t length, size_t alignment) {
    Buffer *out = object_bytes(&writer->object, SECTION_CONSTANTS);
    object_align(out, alignment);
    buffer_add(out, bytes, length);
    return (uint32_t)(out->length - length);
}

static Label constant(Assembly *assembly, Name bytes) {
    Writer *writer = assembly->state;
    uint32_t *offset = map_get(&writer->constant_offsets, bytes);
    if (!offset) {
        offset = ARENA_NEW(&assembly->arena, uint32_t);
        *offset = add_constants(writer, bytes->text, bytes->length, bytes->length);
        map_put(&assembly->arena, &writer->constant_offsets, bytes, offset);
    }
    Label label = assembly_new_labels(assembly, 1);
    set_label(assembly, label, (Spot){*offset, LABEL_OF_CONSTANT});
    return label;
}

static void settle_reference(Writer *writer, const WaitingReference *waiting) {
    const OpenCode *code = &writer->code;
    ObjectReference reference = waiting->reference;
    if (waiting->section == SECTION_CODE)
        reference.offset = relax_offset(code, waiting->spot);
    if (waiting->is_to_label) {
        Spot spot = code->labels.items[reference.symbol];
        ASSERT(spot.gaps != (uint32_t)LABEL_UNDEFINED);
        bool is_constant = spot.gaps == (uint32_t)LABEL_OF_CONSTANT;
        reference.symbol = is_constant ? SECTION_CONSTANTS : SECTION_CODE;
        reference.addend += is_constant ? spot.bytes : relax_offset(code, spot);
    }
    object_refer(&writer->object, waiting->section, reference);
}

static void end_function(Assembly *assembly, const char *name) {
    Writer *writer = assembly->state;
    OpenCode *code = &writer->code;
    VEC_EACH (gap, &code->gaps)
        ASSERT(gap->kind == GAP_ALIGNMENT ||
               code->labels.items[gap->target].gaps <= code->gaps.count);
    Buffer *section = object_bytes(&writer->object, SECTION_CODE);
    relax_place(code, section);
    SymbolId symbol = symbol_named(writer, name);
    object_define(&writer->object, symbol, SYMBOL_FUNCTION, SECTION_CODE, code->start);
    object_symbol_at(&writer->object, symbol)->size = (uint32_t)section->length - code->start;
    VEC_EACH (waiting, &writer->references)
        settle_reference(writer, waiting);
    VEC_EACH (row, &writer->lines)
        lines_add(&writer->line_table, relax_offset(code, row->spot), row->file, row->line);
    VEC_EACH (frame, &writer->frames) {
        FrameEntry entry = {relax_offset(code, frame->spot), frame->descriptor};
        buffer_add(&writer->frame_entries, &entry, sizeof entry);
    }
    unwind_end_function(&writer->unwind, &writer->object, code);
}

static void add_frame_table(Writer *writer, const Symbol *table) {
    Object *object = &writer->object;
    const Buffer *entries = &writer->frame_entries, *descriptors = &writer->descriptors;
    uint32_t entries_at = add_constants(writer, entries->bytes, entries->length, WORD);
    uint32_t descriptors_at = add_constants(writer, descriptors->bytes, descriptors->length, 1);
    object_define(object, symbol_named(writer, table->name), SYMBOL_TABLE, SECTION_CONSTANTS,
                  add_constants(writer, NULL, 0, WORD));
    object_add_address(object, SECTION_CONSTANTS, ADDRESS_64, SECTION_CODE, 0);
    object_add_address(object, SECTION_CONSTANTS, ADDRESS_64, SECTION_CODE,
                       object_bytes(object, SECTION_CODE)->length);
    object_add_address(object, SECTION_CONSTANTS, ADDRESS_64, SECTION_CONSTANTS, entries_at);
    object_add_number(object_bytes(object, SECTION_CONSTANTS), entries->length / sizeof(FrameEntry),
                      WORD);
    object_add_address(object, SECTION_CONSTANTS, ADDRESS_64, SECTION_CONSTANTS, descriptors_at);
    buffer_free(&writer->frame_entries);
    buffer_free(&writer->descriptors);
}

// Takes the image's bytes.
static void add_data(Writer *writer, Image *data, const Symbol *exported) {
    Object *object = &writer->object;
    *object_bytes(object, SECTION_DATA) = data->bytes;
    data->bytes = (Buffer){0};
    VEC_EACH (label, &data->labels) {
        const Symbol *symbol = label->symbol;
        SymbolKind kind = symbol->data || symbol->routine ? SYMBOL_HIDDEN : SYMBOL_TABLE;
        object_define(object, symbol_named(writer, symbol->name),
                      symbol == exported ? SYMBOL_EXPORTED : kind, SECTION_DATA, label->offset);
    }
    VEC_EACH (held, &data->references) {
        ObjectReference reference = {held->offset, symbol_named(writer, held->symbol->name),
                                     held->width == WORD ? ADDRESS_64 : ADDRESS_32, held->addend};
        object_refer(object, SECTION_DATA, reference);
    }
}

static void add_line_table(Assembly *assembly) {
    Writer *writer = assembly->state;
    uint32_t count = assembly->sites.files.count;
    const char **paths = ARENA_ARRAY(&assembly->arena, const char *, count);
    for (uint32_t i = 0; i < count; i++)
        paths[i] = assembly_file_path(assembly, i);
    lines_finish(&writer->line_table, &writer->object, paths, count);
}

static void finish_object(Assembly *assembly, Image *data, const Routine *start,
                          NativeOutput *output) {
    Writer *writer = assembly->state;
    const Symbol *frames = &(Symbol){.name = "cria.frames.0"};
    add_frame_table(writer, frames);
    add_data(writer, data, tables_add(data, &assembly->sites, start, &(SymbolVec){&frames, 1}));
    add_line_table(assembly);
    buffer_free(&writer->code.bytes);
    buffer_free(&writer->unwind.rules);
    VEC_PUSH(assembly->program->core->arena, &output->shards, object_finish(&writer->object));
    output->are_objects = true;
}

const AssemblyForm amd64_object_form = {
    .start = start_object,
    .begin_function = begin_function,
    .end_function = end_function,
    .add_line = add_line,
    .define_label = define_label,
    .mark_source = mark_source,
    .add_descriptor = add_descriptor,
    .add_jump_table = add_jump_table,
    .constant = constant,
    .finish = finish_object,
};
