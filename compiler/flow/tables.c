// What the program tells the runtime about itself, as common/abi/program.h lays it out.
#include "common/abi/mutator.h"
#include "common/abi/program.h"
#include "compiler/flow/assembly.h"

typedef struct {
    Assembly *assembly;
    Buffer *out;
    IndexVec field_names;
    uint32_t closure_shape_count;
} Tables;

static void add_field_name(Tables *tables, Name name) {
    Assembly *assembly = tables->assembly;
    VEC_PUSH(&assembly->arena, &tables->field_names,
             sites_text(&assembly->sites, name ? name->text : NULL));
}

static void emit_globals(const Tables *tables) {
    const FlowProgram *program = tables->assembly->program;
    buffer_printf(tables->out, "\t.data\n\t.p2align 3\n\t.globl %s\n%s:\n\t.fill %u, %u, 1\n",
                  program->globals.name, program->globals.name, program->global_vars.count + 1,
                  program->core->word_bytes);
    buffer_printf(tables->out, "\t.comm %s, %u, 8\n", program->raw_globals.name,
                  8 * (program->raw_global_count + 1));
    if (program->most_extra_arguments > MUTATOR_EXTRA_ARGUMENT_COUNT)
        buffer_printf(tables->out, "\t.comm " ARGUMENT_OVERFLOW_SYMBOL ", %u, 8\n",
                      8 * (program->most_extra_arguments - MUTATOR_EXTRA_ARGUMENT_COUNT));
    buffer_add_text(tables->out, "\t.section .rodata\n\t.p2align 3\n.Lglobal_names:\n");
    VEC_EACH (var, &program->global_vars) {
        Name name = (*var)->path ? (*var)->path : (*var)->name;
        uint32_t text = sites_text(&tables->assembly->sites, name ? name->text : NULL);
        assembly_add_longs(tables->out, &text, 1);
    }
}

static void emit_shapes(Tables *tables) {
    buffer_add_text(tables->out, ".Lshapes:\n");
    VEC_EACH (shape, &tables->assembly->program->core->shapes) {
        assembly_add_longs(tables->out,
                           (uint32_t[]){shape->fields.count, tables->field_names.count}, 2);
        VEC_EACH (field, &shape->fields)
            add_field_name(tables, *field);
    }
}

static void begin_closure_shape(Tables *tables, const Routine *routine) {
    Name name = routine->source->name;
    buffer_printf(tables->out, "%s%s,%u,%u\n", assembly_word(tables->assembly), routine->code.name,
                  sites_text(&tables->assembly->sites, name ? name->text : NULL),
                  tables->field_names.count);
    tables->closure_shape_count++;
}

static void emit_closure_shapes(Tables *tables) {
    const FlowProgram *program = tables->assembly->program;
    buffer_add_text(tables->out, "\t.p2align 3\n.Lclosure_shapes:\n");
    VEC_EACH (leader, &program->closure_leaders) {
        if (!(*leader)->is_compiled)
            continue;
        const Group *group = (*leader)->group;
        begin_closure_shape(tables, *leader);
        VEC_EACH (var, &group->captures)
            add_field_name(tables, (*var)->name);
        for (uint32_t i = group->outer_count; i < group->captures.count; i++) {
            begin_closure_shape(tables,
                                program_variable(program, group->captures.items[i])->routine);
            add_field_name(tables, (*leader)->var->name);
        }
    }
    buffer_add_text(tables->out, ".Lfield_names:\n");
    VEC_EACH (name, &tables->field_names)
        assembly_add_longs(tables->out, name, 1);
}

// Every target is little-endian, like the layout of these structures that is spelled out here.
static void emit_sites(const Tables *tables) {
    enum { LINE_BYTES = 1024 };
    const SiteTable *table = &tables->assembly->sites;
    buffer_add_text(tables->out, ".Lsites:\n");
    VEC_EACH (site, &table->sites) {
        const uint32_t fields[] = {site->file,       site->function,
                                   site->line,       site->end_line,
                                   site->start_char, site->end_char,
                                   site->end_column, site->caller,
                                   site->type,       site->tag | (uint32_t)site->flags << 16};
        _Static_assert(sizeof fields == sizeof *site, "a field of Site is left out");
        assembly_add_longs(tables->out, fields, COUNT_OF(fields));
    }
    buffer_add_text(tables->out, ".Lfiles:\n");
    VEC_EACH (file, &table->files)
        assembly_add_longs(tables->out, (uint32_t[]){file->name, file->path, file->checksum}, 3);
    buffer_add_text(tables->out, ".Ltexts:\n");
    for (size_t start = 0; start < table->texts.length; start += LINE_BYTES) {
        buffer_add_text(tables->out, "\t.ascii\t");
        assembly_add_quoted(tables->out, table->texts.bytes + start,
                            MIN(table->texts.length - start, (size_t)LINE_BYTES));
        buffer_add_char(tables->out, '\n');
    }
}

static void emit_program(const Tables *tables, const Routine *start) {
    const Assembly *assembly = tables->assembly;
    FlowProgram *program = assembly->program;
    const char *word = assembly_word(assembly);
    Buffer *out = tables->out;
    buffer_add_text(out, "\t.p2align 3\n.Lframe_tables:\n");
    for (uint32_t i = 0; i < assembly->shards.count; i++)
        buffer_printf(out, "%scria.frames.%u\n", word, i);
    buffer_printf(out, "\t.globl cria_program\ncria_program:\n%s%d, %s\n", word,
                  program->core->uses_memtrace ? PROGRAM_USES_MEMTRACE : 0, start->code.name);
    for (uint32_t count = 1; count <= PROGRAM_APPLY_COUNT; count++)
        buffer_printf(out, "%s%s\n", word, program_applier(program, count)->code.name);
    buffer_printf(out, "%s.Lframe_tables, %u\n", word, assembly->shards.count);
    buffer_printf(out, "%s%s, .Lglobal_names, %u\n", word, program->globals.name,
                  program->global_vars.count);
    buffer_printf(out, "%s.Ltexts, .Lsites, %u, .Lfiles, %u\n", word, assembly->sites.sites.count,
                  assembly->sites.files.count);
    buffer_printf(out, "%s.Lshapes, %u, .Lclosure_shapes, %u, .Lfield_names\n", word,
                  program->core->shapes.count, tables->closure_shape_count);
}

void tables_emit(Assembly *assembly, Buffer *out, const Routine *start) {
    Tables tables = {.assembly = assembly, .out = out};
    emit_globals(&tables);
    emit_shapes(&tables);
    emit_closure_shapes(&tables);
    emit_sites(&tables);
    emit_program(&tables, start);
}
