#include "compiler/native/assembly.h"

#include "common/abi/frames.h"
#include "compiler/native/target.h"

// The shards take turns, each for this much text. So they end up about equal, and a program that
// is not worth a second assembler has only one.
enum { TURN_BYTES = 192 << 10 };

static void next_turn(Assembly *assembly) {
    unsigned index = assembly->turn++ % assembly->max_shards;
    if (index == assembly->shards.count) {
        Shard *shard = ARENA_NEW(&assembly->arena, Shard);
        buffer_add_text(&shard->code, assembly->preamble ? assembly->preamble : "");
        buffer_add_text(&shard->code, "\t.text\n\t.p2align 6\n.Lcode_start:\n");
        VEC_PUSH(&assembly->arena, &assembly->shards, shard);
    }
    assembly->shard = assembly->shards.items[index];
    assembly->turn_start = assembly->shard->code.length;
}

void assembly_init(Assembly *assembly, FlowProgram *program, const NativeOptions *options) {
    *assembly = (Assembly){.program = program,
                           .preamble = options->target->preamble,
                           .max_shards = MAX(options->max_shards, 1U)};
    sites_init(&assembly->sites, options->sources, program->core->names);
    next_turn(assembly);
}

const char *assembly_word(const Assembly *assembly) {
    return assembly->program->core->word_bytes == 8 ? "\t.quad\t" : "\t.long\t";
}

static void move_text(Buffer *out, const char *heading, Buffer *text) {
    buffer_add_text(out, heading);
    buffer_add(out, text->bytes, text->length);
    buffer_free(text);
}

static void add_tables(Assembly *assembly, Image *data, const Routine *start) {
    SymbolVec frame_tables = {0};
    for (uint32_t i = 0; i < assembly->shards.count; i++) {
        Symbol *symbol = ARENA_NEW(&assembly->arena, Symbol);
        symbol->name = arena_printf(&assembly->arena, "cria.frames.%u", i);
        VEC_PUSH(&assembly->arena, &frame_tables, symbol);
    }
    tables_add(data, &assembly->sites, start, &frame_tables);
}

void assembly_finish(Assembly *assembly, Image *data, const Routine *start, NativeOutput *output) {
    add_tables(assembly, data, start);
    for (uint32_t i = 0; i < assembly->shards.count; i++) {
        Shard *shard = assembly->shards.items[i];
        Buffer *out = &shard->code;
        move_text(out, ".Lcode_end:\n\t.section .rodata\n\t.p2align 4\n", &shard->constants);
        move_text(out, "\t.p2align 3\n.Lframe_entries:\n", &shard->frame_entries);
        move_text(out, ".Ldescriptors:\n", &shard->descriptors);
        buffer_printf(out,
                      "\t.p2align 3\n\t.globl cria.frames.%u\ncria.frames.%u:\n"
                      "%s.Lcode_start, .Lcode_end, .Lframe_entries, %u, .Ldescriptors\n",
                      i, i, assembly_word(assembly), shard->entry_count);
        if (i + 1 == assembly->shards.count)
            assembly_add_image(assembly, out, data);
        buffer_add_text(out, "\t.section .note.GNU-stack,\"\",%progbits\n");
        VEC_PUSH(assembly->program->core->arena, &output->shards, *out);
    }
    buffer_free(&data->bytes);
    sites_free(&assembly->sites);
    arena_free(&assembly->arena);
}

void assembly_begin_function(Assembly *assembly, const char *name) {
    if (assembly->shard->code.length - assembly->turn_start > TURN_BYTES)
        next_turn(assembly);
    assembly->place = NULL;
    assembly->file = NULL;
    buffer_printf(&assembly->shard->code,
                  "\n\t.p2align 4\n\t.globl %s\n\t.type %s, %%function\n%s:\n\t.cfi_startproc\n",
                  name, name, name);
}

void assembly_end_function(Assembly *assembly, const char *name) {
    buffer_printf(&assembly->shard->code, "\t.cfi_endproc\n\t.size %s, .-%s\n", name, name);
}

Label assembly_new_labels(Assembly *assembly, uint32_t count) {
    assembly->label_count += count;
    return assembly->label_count - count;
}

void assembly_add_number(Buffer *out, int64_t number) {
    char digits[24];
    char *start = digits + sizeof digits;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        *--start = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (number < 0)
        *--start = '-';
    buffer_add(out, start, (size_t)(digits + sizeof digits - start));
}

void assembly_add_label(Buffer *out, Label label) {
    buffer_add(out, ".L", 2);
    assembly_add_number(out, label);
}

void assembly_define_label(Buffer *out, Label label) {
    assembly_add_label(out, label);
    buffer_add(out, ":\n", 2);
}

void assembly_add_longs(Buffer *out, const uint32_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(out, i == 0 ? "\t.long\t" : ",");
        assembly_add_number(out, numbers[i]);
    }
    buffer_add_char(out, '\n');
}

void assembly_add_quoted(Buffer *out, const char *bytes, size_t length) {
    buffer_add_char(out, '"');
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        const char octal[] = {'\\', (char)('0' + (byte >> 6)), (char)('0' + (byte >> 3 & 7)),
                              (char)('0' + (byte & 7))};
        if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\')
            buffer_add_char(out, (char)byte);
        else
            buffer_add(out, octal, sizeof octal);
    }
    buffer_add_char(out, '"');
}

Label assembly_real(Assembly *assembly, int64_t bits) {
    Shard *shard = assembly->shard;
    Label *label = map_get_int(&shard->reals, (uint64_t)bits);
    if (!label) {
        label = ARENA_NEW(&assembly->arena, Label);
        *label = assembly_new_labels(assembly, 1);
        map_put_int(&assembly->arena, &shard->reals, (uint64_t)bits, label);
        assembly_define_label(&shard->constants, *label);
        buffer_add_text(&shard->constants, "\t.quad\t");
        assembly_add_number(&shard->constants, bits);
        buffer_add_char(&shard->constants, '\n');
    }
    return *label;
}

// The assembler wants the files of a shard numbered from 1, with no gap.
static uint32_t declare_file(Assembly *assembly, const SourcePosition *position) {
    Shard *shard = assembly->shard;
    uint32_t index = sites_file(&assembly->sites, position);
    uint32_t *number = map_get_int(&shard->declared_files, index);
    if (!number) {
        number = ARENA_NEW(&assembly->arena, uint32_t);
        map_put_int(&assembly->arena, &shard->declared_files, index, number);
        *number = shard->declared_files.count;
        const SiteFile *file = &assembly->sites.files.items[index];
        const char *path = assembly->sites.texts.bytes + (file->path ? file->path : file->name);
        path = *path ? path : "_none_";
        buffer_printf(&shard->code, "\t.file %u ", *number);
        assembly_add_quoted(&shard->code, path, strlen(path));
        buffer_add_char(&shard->code, '\n');
    }
    return *number;
}

void assembly_mark_place(Assembly *assembly, const CorePlace *place) {
    if (!place || place == assembly->place || span_is_none(place->span))
        return;
    assembly->place = place;
    SourcePosition position = source_position(assembly->sites.sources, place->span);
    if (position.file == assembly->file && position.line == assembly->line)
        return;
    assembly->file = position.file;
    assembly->line = position.line;
    uint32_t file = declare_file(assembly, &position);
    Buffer *out = &assembly->shard->code;
    buffer_add_text(out, "\t.loc ");
    assembly_add_number(out, file);
    buffer_add_char(out, ' ');
    assembly_add_number(out, position.line & INT32_MAX);
    buffer_add_char(out, '\n');
}

static void add_frame_entry(Assembly *assembly) {
    Shard *shard = assembly->shard;
    Label label = assembly_new_labels(assembly, 1);
    assembly_define_label(&shard->code, label);
    buffer_add_text(&shard->frame_entries, "\t.long\t");
    assembly_add_label(&shard->frame_entries, label);
    buffer_add_text(&shard->frame_entries, "-.Lcode_start,");
    assembly_add_number(&shard->frame_entries, shard->descriptor_words);
    buffer_add_char(&shard->frame_entries, '\n');
    shard->entry_count++;
}

void assembly_describe_frame(Assembly *assembly, const Inst *inst, uint32_t frame_words) {
    // A leaf call cannot collect, but the profiler walks the stack from a malloc inside it.
    const Roots *roots = inst->op == FLOW_C_LEAF ? &(Roots){0} : inst->roots;
    FrameDescriptor head = {
        .frame_words = frame_words,
        .live_registers = (uint32_t)roots->registers,
        .live_slot_count = roots->in_slots.count,
        .block_count = inst->op == FLOW_RESERVE ? inst->blocks->count : 0,
    };
    FrameBlock blocks[MAX_YOUNG_FIELDS];
    for (uint32_t i = 0; i < head.block_count; i++) {
        const Allocation *block = &inst->blocks->items[i];
        blocks[i] = (FrameBlock){
            block->words, sites_number(&assembly->sites, block->place, SITE_ALLOCATES, block->tag)};
    }
    bool raises = inst->op == FLOW_RAISE;
    head.site = head.block_count > 0
                    ? blocks[0].site
                    : sites_number(&assembly->sites, inst->place, raises ? SITE_RAISES : 0, 0);
    size_t length = frame_descriptor_words(&head);
    if (assembly->words.count < length + head.live_slot_count)
        VEC_ALLOC(&assembly->arena, &assembly->words, 2 * (length + head.live_slot_count));
    uint32_t *slots = assembly->words.items + length;
    for (uint32_t i = 0; i < head.live_slot_count; i++)
        slots[i] = roots->in_slots.items[i]->slot;
    frame_descriptor_write(assembly->words.items, &head, slots, blocks);
    add_frame_entry(assembly);
    assembly_add_longs(&assembly->shard->descriptors, assembly->words.items, length);
    assembly->shard->descriptor_words += (uint32_t)length;
}
