#include "compiler/flow/image/sites.h"

#include "common/base/hash.h"

#include <stdlib.h>

void sites_init(SiteTable *table, const SourceSet *sources) {
    *table = (SiteTable){.sources = sources};
    buffer_add_char(&table->texts, '\0');
    buffer_add(&table->sites, &(Site){0}, sizeof(Site));
    SourcePosition nowhere = source_position(sources, SPAN_NONE);
    sites_file(table, &nowhere);
}

void sites_free(SiteTable *table) {
    buffer_free(&table->sites);
    free(table->slots);
    buffer_free(&table->texts);
    name_table_free(&table->names);
    arena_free(&table->arena);
}

uint32_t sites_text(SiteTable *table, const char *text) {
    if (!text || !*text)
        return 0;
    Name name = name_of(&table->names, text);
    if (name->id == table->text_offsets.count) {
        VEC_PUSH(&table->arena, &table->text_offsets, (uint32_t)table->texts.length);
        buffer_add(&table->texts, name->text, name->length + 1);
    }
    return table->text_offsets.items[name->id];
}

static uint32_t number_file(SiteTable *table, const SourcePosition *position) {
    uint32_t name = sites_text(table, position->file), path = sites_text(table, position->path);
    uint64_t key = (uint64_t)path << 32 | name;
    const uint32_t *known = map_get_int(&table->file_numbers, key);
    if (known)
        return *known;
    SiteFile file = {.name = name, .path = path, .checksum = position->checksum};
    uint32_t number = table->files.count;
    VEC_PUSH(&table->arena, &table->files, file);
    map_put_int(&table->arena, &table->file_numbers, key,
                arena_copy(&table->arena, &number, sizeof number));
    return number;
}

// Hashing the names is slow, and one address nearly always goes with one path.
uint32_t sites_file(SiteTable *table, const SourcePosition *position) {
    typedef struct {
        const char *path;
        uint32_t number;
    } Seen;
    Seen *seen = map_get(&table->files_by_address, position->file);
    if (!seen || seen->path != position->path) {
        seen = seen ? seen : ARENA_NEW(&table->arena, Seen);
        *seen = (Seen){position->path, number_file(table, position)};
        map_put(&table->arena, &table->files_by_address, position->file, seen);
    }
    return seen->number;
}

// Library code that is inlined takes its type from the user's call, as a report would have it do
// if that were a frame of its own.
static const CorePlace *typed_place(const CorePlace *place, unsigned flags) {
    const CorePlace *user = place;
    while (user && user->in_library)
        user = user->caller;
    if (!user || !user->type)
        return place;
    if (!place->type)
        return flags & SITE_ALLOCATES ? place : user;
    static const CorePlace string = {.type = "string", .form = HEAD_STRING};
    if (form_is_element_string(place->form, user->form))
        return &string;
    return form_is_refined(place->form, user->form) ? user : place;
}

static const Site *site_at(const SiteTable *table, uint32_t number) {
    return (const Site *)table->sites.bytes + number;
}

// The slot that has the number of this site, or the free one where that belongs.
static uint32_t *find_slot(const SiteTable *table, const Site *site) {
    uint64_t hash = hash_add((uint64_t)site->function << 32 | site->line, 0);
    hash = hash_add(hash, (uint64_t)site->start_char << 32 | site->end_char);
    size_t at =
        hash_home(hash_add(hash, (uint64_t)site->caller << 32 | site->type), table->slot_count);
    while (table->slots[at] && memcmp(site_at(table, table->slots[at]), site, sizeof *site) != 0)
        at = (at + 1) & (table->slot_count - 1);
    return &table->slots[at];
}

static void grow_slots(SiteTable *table) {
    free(table->slots);
    table->slot_count = MAX(4 * table->slot_count, 256U);
    table->slots = calloc(table->slot_count, sizeof *table->slots);
    if (!table->slots)
        out_of_memory();
    for (uint32_t number = 1; number < sites_count(table); number++)
        *find_slot(table, site_at(table, number)) = number;
}

// Copies of one piece of code share their sites.
static uint32_t number_site(SiteTable *table, const Site *site) {
    if (sites_count(table) >= table->slot_count / 2)
        grow_slots(table);
    uint32_t *slot = find_slot(table, site);
    if (!*slot) {
        *slot = sites_count(table);
        buffer_add(&table->sites, site, sizeof *site);
    }
    return *slot;
}

static Site site_of(SiteTable *table, const CorePlace *place, unsigned flags, unsigned tag) {
    SourcePosition position = source_position(table->sources, place->span);
    Site site = {
        .line = position.line,
        .end_line = position.end_line,
        .start_char = position.column,
        .end_char = position.end_offset,
        .end_column = position.end_column,
        .tag = (uint8_t)tag,
        .flags = (uint16_t)(flags | (place->in_library ? SITE_IN_LIBRARY : 0) |
                            (place->is_tail_call ? SITE_TAIL_CALL : 0)),
    };
    site.file = sites_file(table, &position);
    site.function = sites_text(table, place->function ? place->function->text : NULL);
    site.caller = sites_number(table, place->caller, 0, 0);
    const CorePlace *typed = typed_place(place, flags);
    site.type = sites_text(table, typed->type);
    site.form = typed->form;
    return site;
}

uint32_t sites_number(SiteTable *table, const CorePlace *place, unsigned flags, unsigned tag) {
    if (!place)
        return 0;
    // An address leaves the highest bits free.
    uint64_t key = (uintptr_t)place ^ (uint64_t)tag << 56 ^ (uint64_t)flags << 52;
    RecentSite *recent = &table->recent[hash_home(key, RECENT_SITES)];
    if (recent->key != key) {
        Site site = site_of(table, place, flags, tag);
        *recent = (RecentSite){key, number_site(table, &site)};
    }
    return recent->number;
}
