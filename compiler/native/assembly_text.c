// Assembly as text, cut into shards that are assembled side by side.
#include "compiler/native/emitter.h"

// The shards take turns, each for this much text. So they end up about equal, and a program that
// is not worth a second assembler has only one.
enum { TURN_BYTES = 192 << 10 };

// One file for the assembler. Its code is one stretch, with one frame table.
typedef struct {
    Buffer code, constants, frame_entries, descriptors;
    uint32_t entry_count, descriptor_words;
    Map constant_labels; // by their bytes
    Map declared_files;  // by their index
} Shard;

typedef struct {
    VEC(Shard *) shards;
    unsigned turn;
    Shard *shard;      // that code goes to
    size_t turn_start; // the length of its code when its turn began
} Shards;

static Shard *current_shard(const Assembly *assembly) {
    return ((const Shards *)assembly->state)->shard;
}

static void next_turn(Assembly *assembly) {
    Shards *all = assembly->state;
    const Target *target = assembly->options->target;
    // Text that stands for object code keeps its order.
    unsigned most = target->object_form ? 1 : MAX(assembly->options->max_shards, 1U);
    unsigned index = all->turn++ % most;
    if (index == all->shards.count) {
        Shard *shard = ARENA_NEW(&assembly->arena, Shard);
        buffer_add_text(&shard->code, target->preamble ? target->preamble : "");
        buffer_add_text(&shard->code, "\t.text\n\t.p2align 6\n.Lcode_start:\n");
        VEC_PUSH(&assembly->arena, &all->shards, shard);
    }
    all->shard = all->shards.items[index];
    all->turn_start = all->shard->code.length;
    assembly->text = &all->shard->code;
}

static void start_text(Assembly *assembly) {
    assembly->state = ARENA_NEW(&assembly->arena, Shards);
    next_turn(assembly);
}

const char *assembly_word(const Assembly *assembly) {
    return assembly->program->core->word_bytes == 8 ? "\t.quad\t" : "\t.long\t";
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

static void begin_function(Assembly *assembly, const char *name) {
    const Shards *all = assembly->state;
    if (all->shard->code.length - all->turn_start > TURN_BYTES)
        next_turn(assembly);
    buffer_printf(assembly->text,
                  "\n\t.p2align 6\n\t.globl %s\n\t.type %s, %%function\n%s:\n\t.cfi_startproc\n",
                  name, name, name);
}

static void end_function(Assembly *assembly, const char *name) {
    buffer_printf(assembly->text, "\t.cfi_endproc\n\t.size %s, .-%s\n", name, name);
}

static void add_line(Emitter *emitter, const char *format, va_list *arguments) {
    Buffer *out = emitter->out;
    buffer_add_char(out, '\t');
    for (const char *at; (at = strchr(format, '@')); format = at + 2) {
        buffer_add(out, format, (size_t)(at - format));
        if (at[1] == 'd')
            assembly_add_number(out, va_arg(*arguments, int64_t));
        else if (at[1] == 's')
            buffer_add_text(out, va_arg(*arguments, const char *));
        else if (at[1] == 'L')
            assembly_add_label(out, va_arg(*arguments, Label));
        else
            emitter->target->spell(emitter, at[1], arguments);
    }
    buffer_add_text(out, format);
    buffer_add_char(out, '\n');
}

static void define_label(Assembly *assembly, Label label) {
    assembly_define_label(assembly->text, label);
}

// The assembler wants the files of a shard numbered from 1, with no gap.
static uint32_t declare_file(Assembly *assembly, uint32_t file) {
    Shard *shard = current_shard(assembly);
    uint32_t *number = map_get_int(&shard->declared_files, file);
    if (!number) {
        number = ARENA_NEW(&assembly->arena, uint32_t);
        map_put_int(&assembly->arena, &shard->declared_files, file, number);
        *number = shard->declared_files.count;
        const char *path = assembly_file_path(assembly, file);
        buffer_printf(&shard->code, "\t.file %u ", *number);
        assembly_add_quoted(&shard->code, path, strlen(path));
        buffer_add_char(&shard->code, '\n');
    }
    return *number;
}

static void mark_source(Assembly *assembly, uint32_t file, uint32_t line) {
    uint32_t number = declare_file(assembly, file);
    Buffer *out = assembly->text;
    buffer_add_text(out, "\t.loc ");
    assembly_add_number(out, number);
    buffer_add_char(out, ' ');
    assembly_add_number(out, line);
    buffer_add_char(out, '\n');
}

static void add_descriptor(Assembly *assembly, const uint32_t *words, size_t count) {
    Shard *shard = current_shard(assembly);
    Label label = assembly_new_labels(assembly, 1);
    assembly_define_label(&shard->code, label);
    buffer_add_text(&shard->frame_entries, "\t.long\t");
    assembly_add_label(&shard->frame_entries, label);
    buffer_add_text(&shard->frame_entries, "-.Lcode_start,");
    assembly_add_number(&shard->frame_entries, shard->descriptor_words);
    buffer_add_char(&shard->frame_entries, '\n');
    shard->entry_count++;
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(&shard->descriptors, i == 0 ? "\t.long\t" : ",");
        assembly_add_number(&shard->descriptors, words[i]);
    }
    buffer_add_char(&shard->descriptors, '\n');
    shard->descriptor_words += (uint32_t)count;
}

static void add_jump_table(Assembly *assembly, Label table, const Label *targets, size_t count) {
    Buffer *out = &current_shard(assembly)->constants;
    assembly_define_label(out, table);
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(out, assembly_word(assembly));
        assembly_add_label(out, targets[i]);
        buffer_add_char(out, '\n');
    }
}

static Label constant(Assembly *assembly, Name bytes) {
    Shard *shard = current_shard(assembly);
    Label *label = map_get(&shard->constant_labels, bytes);
    if (label)
        return *label;
    label = ARENA_NEW(&assembly->arena, Label);
    *label = assembly_new_labels(assembly, 1);
    map_put(&assembly->arena, &shard->constant_labels, bytes, label);
    buffer_printf(&shard->constants, "\t.balign %u\n", bytes->length);
    assembly_define_label(&shard->constants, *label);
    for (size_t at = 0; at < bytes->length; at += sizeof(int64_t)) {
        int64_t number;
        memcpy(&number, bytes->text + at, sizeof number);
        buffer_add_text(&shard->constants, "\t.quad\t");
        assembly_add_number(&shard->constants, number);
        buffer_add_char(&shard->constants, '\n');
    }
    return *label;
}

static void move_text(Buffer *out, const char *heading, Buffer *text) {
    buffer_add_text(out, heading);
    buffer_add(out, text->bytes, text->length);
    buffer_free(text);
}

static void add_tables(Assembly *assembly, Image *data, const Routine *start) {
    const Shards *all = assembly->state;
    SymbolVec frame_tables = {0};
    for (uint32_t i = 0; i < all->shards.count; i++) {
        Symbol *symbol = ARENA_NEW(&assembly->arena, Symbol);
        symbol->name = arena_printf(&assembly->arena, "cria.frames.%u", i);
        VEC_PUSH(&assembly->arena, &frame_tables, symbol);
    }
    tables_add(data, &assembly->sites, start, &frame_tables);
}

static void finish_text(Assembly *assembly, Image *data, const Routine *start,
                        NativeOutput *output) {
    const Shards *all = assembly->state;
    add_tables(assembly, data, start);
    for (uint32_t i = 0; i < all->shards.count; i++) {
        Shard *shard = all->shards.items[i];
        Buffer *out = &shard->code;
        move_text(out, ".Lcode_end:\n\t.section .rodata\n\t.p2align 4\n", &shard->constants);
        move_text(out, "\t.p2align 3\n.Lframe_entries:\n", &shard->frame_entries);
        move_text(out, ".Ldescriptors:\n", &shard->descriptors);
        buffer_printf(out,
                      "\t.p2align 3\n\t.globl cria.frames.%u\ncria.frames.%u:\n"
                      "%s.Lcode_start, .Lcode_end, .Lframe_entries, %u, .Ldescriptors\n",
                      i, i, assembly_word(assembly), shard->entry_count);
        if (i + 1 == all->shards.count)
            assembly_add_image(assembly, out, data, i > 0);
        buffer_add_text(out, "\t.section .note.GNU-stack,\"\",%progbits\n");
        VEC_PUSH(assembly->program->core->arena, &output->shards, *out);
    }
}

const AssemblyForm assembly_text_form = {
    .start = start_text,
    .begin_function = begin_function,
    .end_function = end_function,
    .add_line = add_line,
    .define_label = define_label,
    .mark_source = mark_source,
    .add_descriptor = add_descriptor,
    .add_jump_table = add_jump_table,
    .constant = constant,
    .finish = finish_text,
};
