// What the program tells the runtime about itself, as common/abi/program.h lays it out.
#include "common/abi/program.h"
#include "compiler/flow/image/image.h"

typedef struct {
    const Symbol *start;
    size_t count;
} Table;

typedef struct {
    Image *image;
    FlowProgram *program;
    SiteTable *sites;
    IndexVec field_names, field_types;
} Tables;

static uint32_t text_of(const Tables *tables, Name name) {
    return sites_text(tables->sites, name ? name->text : NULL);
}

static void add_field(Tables *tables, Name name, Name type) {
    VEC_PUSH(&tables->program->arena, &tables->field_types, text_of(tables, type));
    VEC_PUSH(&tables->program->arena, &tables->field_names, text_of(tables, name));
}

static Table begin_table(const Tables *tables, const char *name, size_t count) {
    return (Table){image_add_table(tables->image, name, NULL, 0), count};
}

// Gives the table of their names.
static Table add_globals(const Tables *tables) {
    const FlowProgram *program = tables->program;
    image_align(tables->image, 8);
    image_define(tables->image, &program->raw_globals);
    for (uint32_t i = 0; i < program->raw_global_count; i++)
        image_add_number(tables->image, 0, 8);
    if (!program->core->is_plugin) {
        image_define(tables->image, &program->globals);
        for (uint32_t i = 0; i < program->global_vars.count; i++)
            image_add_word(tables->image, 1);
    }
    Table names = begin_table(tables, "cria.global_names", program->global_vars.count);
    Name unnamed = name_of(program->core->names, "(an unnamed value)");
    VEC_EACH (var, &program->global_vars) {
        Name name = (*var)->path ? (*var)->path : (*var)->name;
        image_add_number(tables->image, text_of(tables, name ? name : unnamed), 4);
    }
    return names;
}

static Table add_global_types(const Tables *tables) {
    Table types = begin_table(tables, "cria.global_types", tables->program->global_vars.count);
    VEC_EACH (var, &tables->program->global_vars)
        image_add_number(tables->image, text_of(tables, (*var)->type_name), 4);
    return types;
}

static Table add_shapes(Tables *tables) {
    const CoreProgram *core = tables->program->core;
    Table shapes = begin_table(tables, "cria.shapes", core->shapes.count);
    VEC_EACH (shape, &core->shapes) {
        Shape entry = {shape->fields.count,
                       tables->field_names.count,
                       text_of(tables, shape->type),
                       shape->tag,
                       shape->kind,
                       shape->is_mutable};
        buffer_add(&tables->image->bytes, &entry, sizeof entry);
        VEC_EACH (field, &shape->fields)
            add_field(tables, field->name, field->type);
    }
    return shapes;
}

static void begin_closure_shape(const Tables *tables, Table *shapes, const Routine *routine) {
    image_add_address(tables->image, &routine->code);
    image_add_word(tables->image, text_of(tables, routine->source->name));
    image_add_word(tables->image, tables->field_names.count);
    image_add_word(tables->image, sites_number(tables->sites, routine->source->place, 0, 0));
    shapes->count++;
}

static Table add_closure_shapes(Tables *tables) {
    const FlowProgram *program = tables->program;
    Table shapes = begin_table(tables, "cria.closure_shapes", 0);
    VEC_EACH (leader, &program->closure_leaders) {
        if (!(*leader)->is_compiled)
            continue;
        const Group *group = (*leader)->group;
        begin_closure_shape(tables, &shapes, *leader);
        VEC_EACH (var, &group->captures)
            add_field(tables, (*var)->name, NULL);
        for (uint32_t i = group->outer_count; i < group->captures.count; i++) {
            begin_closure_shape(tables, &shapes,
                                program_variable(program, group->captures.items[i])->routine);
            add_field(tables, (*leader)->var->name, NULL);
        }
    }
    return shapes;
}

static Table add_frame_tables(const Tables *tables, const SymbolVec *symbols) {
    Table list = begin_table(tables, "cria.frame_tables", symbols->count);
    VEC_EACH (symbol, symbols)
        image_add_address(tables->image, *symbol);
    return list;
}

static void add_counted(Image *image, Table table) {
    image_add_address(image, table.start);
    image_add_word(image, (int64_t)table.count);
}

static int64_t flags_of(const CoreProgram *core) {
    return (core->uses_memtrace ? PROGRAM_USES_MEMTRACE : 0) |
           (core->tracks_access ? PROGRAM_TRACKS_ACCESS : 0) |
           (core->has_native_stubs ? PROGRAM_HAS_NATIVE_STUBS : 0) |
           (core->loads_plugins ? PROGRAM_LOADS_PLUGINS : 0);
}

// The items have no field that is a word, so they lie alike on the host and on the target.
#define ADD_VECTOR(image, name, vec)                                                               \
    ((Table){image_add_table(image, name, (vec)->items, (vec)->count * sizeof *(vec)->items),      \
             (vec)->count})

const Symbol *tables_add(Image *image, SiteTable *sites, const Routine *start,
                         const SymbolVec *frame_tables) {
    FlowProgram *program = image->program;
    Tables tables = {image, program, sites};
    Table global_names = add_globals(&tables);
    Table global_types = add_global_types(&tables);
    Table frames = add_frame_tables(&tables, frame_tables);
    Table shapes = add_shapes(&tables);
    Table closure_shapes = add_closure_shapes(&tables);
    Table field_names = ADD_VECTOR(image, "cria.field_names", &tables.field_names);
    Table field_types = ADD_VECTOR(image, "cria.field_types", &tables.field_types);
    Table site_list = {
        image_add_table(image, "cria.sites", sites->sites.bytes, sites->sites.length),
        sites_count(sites)};
    Table files = ADD_VECTOR(image, "cria.files", &sites->files);
    const Symbol *texts =
        image_add_table(image, "cria.texts", sites->texts.bytes, sites->texts.length);

    const Symbol *whole = begin_table(&tables, PROGRAM_SYMBOL, 1).start;
    image_add_word(image, flags_of(program->core));
    image_add_address(image, &start->code);
    for (uint32_t count = 1; count <= PROGRAM_APPLY_COUNT; count++)
        image_add_address(image, &program_applier(program, count)->code);
    add_counted(image, frames);
    image_add_address(image, &program->globals);
    add_counted(image, global_names);
    image_add_address(image, texts);
    add_counted(image, site_list);
    add_counted(image, files);
    add_counted(image, shapes);
    add_counted(image, closure_shapes);
    image_add_address(image, field_names.start);
    image_add_address(image, field_types.start);
    image_add_address(image, global_types.start);
    image_add_word(image, (int64_t)field_names.count);
    return whole;
}
