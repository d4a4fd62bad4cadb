// The program's sites, source files and texts, numbered as code asks for them.
#pragma once
#include "common/abi/sites.h"
#include "common/base/map.h"
#include "compiler/core/core.h"

enum { RECENT_SITES = 1024 };

typedef struct {
    uint64_t key;
    uint32_t number;
} RecentSite;

typedef struct {
    Arena arena;
    const SourceSet *sources;
    NameTable names; // of the texts; its own, so that any thread may have the table
    Buffer sites;    // of Site, all different
    uint32_t *slots; // a hash table of their numbers, by their contents
    uint32_t slot_count;
    RecentSite recent[RECENT_SITES]; // by place, which saves working the contents out
    VEC(SiteFile) files;
    Buffer texts;
    VEC(uint32_t) text_offsets; // by the id of a name
    Map file_numbers;           // each to a uint32_t
    Map files_by_address;
} SiteTable;

void sites_init(SiteTable *table, const SourceSet *sources);
void sites_free(SiteTable *table);

static inline uint32_t sites_count(const SiteTable *table) {
    return (uint32_t)(table->sites.length / sizeof(Site));
}

// The offset of `text` in `texts`. NULL counts as "".
uint32_t sites_text(SiteTable *table, const char *text);

// The index in `files` of the file that a position is in.
uint32_t sites_file(SiteTable *table, const SourcePosition *position);

// `flags` is 0, SITE_RAISES, or SITE_ALLOCATES with the block's tag. No place is site 0.
uint32_t sites_number(SiteTable *table, const CorePlace *place, unsigned flags, unsigned tag);
