// Appends a plugin's tables to the program's, as runtime/core/program.h promises. Other threads may
// be reading those, so nothing that they can see is changed or freed.
#include "common/abi/values.h"
#include "runtime/core/table.h"
#include "runtime/prims/plugins/plugin.h"

#include <sys/mman.h>

enum { SHAPE_LIMIT = 1 << HEADER_SHAPE_BITS(sizeof(value)) };

// A new field that holds a text, a site or a table must be merged below.
_Static_assert(sizeof(Program) == 23 * sizeof(value) && sizeof(ClosureShape) == 4 * sizeof(value) &&
                   sizeof(Site) == 40 && sizeof(SiteFile) == 12 && sizeof(Shape) == 16,
               "the tables of a program have changed");

// How many items each table has room for. None has any while it is the executable's own.
static struct {
    size_t frame_tables, files, shapes, closure_shapes;
    size_t global_names, global_types, field_names, field_types;
} capacities;

// What is added to the numbers in a plugin. Its site, file and shape 0 stay 0, and are not copied.
typedef struct {
    Program *whole;
    const Program *plugin;
    uint32_t texts, sites, files, field_names;
} Merge;

// Gives a copy of the table, unless it has room for `added` more items.
static void *with_room(const void *items, size_t count, size_t added, size_t item_bytes,
                       size_t *capacity) {
    if (count + added <= *capacity)
        return (void *)items;
    *capacity = 2 * (count + added);
    return memcpy(table_zeroed(*capacity, item_bytes), items, count * item_bytes);
}

// Where the added items go.
#define EXTEND(merge, table, count, added)                                                         \
    ((merge)->whole->table =                                                                       \
         with_room((merge)->whole->table, count, added,                                            \
                   sizeof(__typeof__(*(merge)->whole->table)), &capacities.table),                 \
     (void *)((merge)->whole->table + (count)))

static uint32_t shifted(uintptr_t number, uint32_t base) {
    return number == 0 ? 0 : (uint32_t)number + base;
}

// A shape for which no number is left goes without its names.
uintptr_t plugin_renumber_header(uintptr_t header) {
    uintptr_t shape = (header >> HEADER_SHAPE_SHIFT & (SHAPE_LIMIT - 1));
    uintptr_t number = shape + cria_process.program->shape_count - 1;
    header -= shape << HEADER_SHAPE_SHIFT;
    return number < SHAPE_LIMIT ? header + (number << HEADER_SHAPE_SHIFT) : header;
}

static void add_sites(const Merge *merge) {
    Site *next = cria_plugin_tables.sites + (merge->sites + 1 - cria_plugin_tables.first_site);
    for (size_t i = 1; i < merge->plugin->site_count; i++, next++) {
        *next = merge->plugin->sites[i];
        next->file = shifted(next->file, merge->files);
        next->function = shifted(next->function, merge->texts);
        next->caller = shifted(next->caller, merge->sites);
        next->type = shifted(next->type, merge->texts);
    }
    merge->whole->site_count += merge->plugin->site_count - 1;
}

static void add_files(const Merge *merge) {
    size_t added = merge->plugin->file_count - 1;
    SiteFile *files = EXTEND(merge, files, merge->whole->file_count, added);
    for (size_t i = 0; i < added; i++) {
        files[i] = merge->plugin->files[i + 1];
        files[i].name = shifted(files[i].name, merge->texts);
        files[i].path = shifted(files[i].path, merge->texts);
    }
    merge->whole->file_count += added;
}

static void copy_texts(const Merge *merge, uint32_t *to, const uint32_t *from, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = shifted(from[i], merge->texts);
}

#define ADD_TEXTS(merge, table, count)                                                             \
    copy_texts(merge, EXTEND(merge, table, (merge)->whole->count, (merge)->plugin->count),         \
               (merge)->plugin->table, (merge)->plugin->count)

static void add_globals(const Merge *merge) {
    ADD_TEXTS(merge, global_names, global_count);
    ADD_TEXTS(merge, global_types, global_count);
    for (size_t i = 0; i < merge->plugin->global_count; i++)
        merge->plugin->globals[i] = (uintptr_t)Val_unit;
    merge->whole->global_count += merge->plugin->global_count;
}

static void add_fields(const Merge *merge) {
    ADD_TEXTS(merge, field_names, field_count);
    ADD_TEXTS(merge, field_types, field_count);
    merge->whole->field_count += merge->plugin->field_count;
}

static void add_shapes(const Merge *merge) {
    size_t added = MIN(merge->plugin->shape_count - 1, SHAPE_LIMIT - merge->whole->shape_count);
    Shape *shapes = EXTEND(merge, shapes, merge->whole->shape_count, added);
    for (size_t i = 0; i < added; i++) {
        shapes[i] = merge->plugin->shapes[i + 1];
        shapes[i].type = shifted(shapes[i].type, merge->texts);
        shapes[i].first_field += merge->field_names;
    }
    merge->whole->shape_count += added;
}

static void add_closure_shapes(const Merge *merge) {
    size_t added = merge->plugin->closure_shape_count;
    ClosureShape *shapes = EXTEND(merge, closure_shapes, merge->whole->closure_shape_count, added);
    for (size_t i = 0; i < added; i++) {
        shapes[i] = merge->plugin->closure_shapes[i];
        shapes[i].function = shifted(shapes[i].function, merge->texts);
        shapes[i].site = shifted(shapes[i].site, merge->sites);
        shapes[i].first_field += merge->field_names;
    }
    merge->whole->closure_shape_count += added;
}

// A plugin has one table, whose entries each have a descriptor of their own.
static void add_frame_table(const Merge *merge) {
    const FrameTable *table = merge->plugin->frame_tables[0];
    for (size_t i = 0; i < table->entry_count; i++) {
        FrameDescriptor *frame =
            (FrameDescriptor *)(table->descriptors + table->entries[i].descriptor);
        FrameBlock *blocks = (FrameBlock *)frame_blocks(frame);
        frame->site = shifted(frame->site, merge->sites);
        for (size_t k = 0; k < frame->block_count; k++)
            blocks[k].site = shifted(blocks[k].site, merge->sites);
    }
    const FrameTable **added = EXTEND(merge, frame_tables, merge->whole->frame_table_count, 1);
    *added = table;
    merge->whole->frame_table_count++;
}

static bool has_room_for_sites(const Program *plugin) {
    const Program *whole = cria_process.program;
    if (!cria_plugin_tables.sites) {
        void *sites = mmap(NULL, PLUGIN_SITE_ROOM * sizeof(Site), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        cria_plugin_tables.sites = sites == MAP_FAILED ? NULL : sites;
    }
    return cria_plugin_tables.sites &&
           whole->site_count + plugin->site_count <= program_site_limit() &&
           whole->file_count + plugin->file_count <= program_file_limit();
}

bool plugin_add_tables(Plugin *plugin) {
    const Program *old = cria_process.program;
    if (old->flags & ~plugin->program->flags & PROGRAM_TRACKS_ACCESS)
        return plugin_fail(plugin, PLUGIN_CANNOT_OPEN,
                           "the program tracks accesses, and it does not; build both alike");
    if (!has_room_for_sites(plugin->program))
        return plugin_fail(plugin, PLUGIN_CANNOT_OPEN, "no room is left for plugins");
    Merge merge = {.whole = table_zeroed(1, sizeof(Program)),
                   .plugin = plugin->program,
                   .texts = (uint32_t)(plugin->program->texts - old->texts),
                   .sites = (uint32_t)old->site_count - 1,
                   .files = (uint32_t)old->file_count - 1,
                   .field_names = (uint32_t)old->field_count};
    *merge.whole = *old;
    merge.whole->flags |= plugin->program->flags & PROGRAM_HAS_NATIVE_STUBS;
    add_sites(&merge);
    add_files(&merge);
    add_globals(&merge);
    add_fields(&merge);
    add_shapes(&merge);
    add_closure_shapes(&merge);
    add_frame_table(&merge);
    __atomic_store_n(&cria_process.program, merge.whole, __ATOMIC_RELEASE);
    return true;
}
