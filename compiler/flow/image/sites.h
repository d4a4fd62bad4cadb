// The program's sites, source files and texts, numbered as code asks for them.
#pragma once
#include "common/abi/sites.h"
#include "common/base/map.h"
#include "compiler/core/core.h"

typedef struct {
    Arena arena;
    const SourceSet *sources;
    NameTable names; // of the texts; its own, so that any thread may have the table
    VEC(Site) sites;
    VEC(SiteFile) files;
    Buffer texts;
    VEC(uint32_t) text_offsets;     // by the id of a name
    Map site_numbers, file_numbers; // each to a uint32_t
    Map files_by_address;
} SiteTable;

void sites_init(SiteTable *table, const SourceSet *sources);
void sites_free(SiteTable *table);

// The offset of `text` in `texts`. NULL counts as "".
uint32_t sites_text(SiteTable *table, const char *text);

// The index in `files` of the file that a position is in.
uint32_t sites_file(SiteTable *table, const SourcePosition *position);

// `flags` is 0, SITE_RAISES, or SITE_ALLOCATES with the block's tag. No place is site 0.
uint32_t sites_number(SiteTable *table, const CorePlace *place, unsigned flags, unsigned tag);
