// The census of a running program's heap, as `cria heap` shows it and `cria diff` compares it.
// Sizes are in bytes, with headers. All memory is the arena's.
#pragma once
#include "profiler/analysis/profile.h"

#include <stdio.h>

enum { CENSUS_FORMAT_VERSION = 1 };

// A type, a holder, a group of roots that share, or a type that has duplicates.
typedef struct {
    const char *name; // for a holder or a group, its steps joined
    TextVec steps;    // a holder's path, or a group's roots
    uint64_t bytes, blocks;
    const char *root_kind; // of a holder: "global", "stack" or "other"
    uint64_t distinct;     // of duplicates, whose `bytes` is the saving
    bool is_estimate;      // likewise
} CensusRow;

// By falling bytes.
typedef VEC(CensusRow) CensusRows;

typedef struct {
    const char *key, *words;
} PartName;

extern const PartName census_part_names[PART_COUNT];

typedef struct {
    Arena *arena;
    const char *executable;
    uint64_t pid;
    uint64_t live_bytes, live_blocks;
    uint64_t resident_bytes, parts[PART_COUNT]; // which add up to it
    CensusRows types, holders, shared, duplicates;
} Census;

// model.c

CensusRow census_holder(Arena *arena, TextVec path);
CensusRow census_group(Arena *arena, TextVec roots); // sorts them

// Whether a holder's path goes on from that of `above`.
bool census_is_under(const CensusRow *row, const CensusRow *above);

// Adds up the rows of one name, and sorts each list.
void census_tidy(Census *census);

// lines.c: reads what the program wrote (common/trace/control.h), and changes the text. The last
// two are for a program that could not tell. False if the text is no census.
bool census_from_lines(Census *census, char *text, uint64_t resident_bytes, uint64_t file_bytes);

// saved.c

void census_write_json(const Census *census, FILE *out);

// Whether a file is JSON that calls itself a census.
bool census_is_saved_in(const char *path);

// Returns NULL, or why such a file cannot be read.
const char *census_load(Census *census, const char *path);

// text.c

const char *census_headline(const Census *census);
void census_write_text(const Census *census, size_t rows, FILE *out);

// With commas between the thousands.
const char *census_count_words(Arena *arena, uint64_t count);

// compare.c

typedef struct {
    const Census *before, *after;
    bool has_threshold;
    double percent; // by which the live bytes may grow
} CensusDiff;

bool census_diff_passes(const CensusDiff *diff);
void census_diff_write_text(const CensusDiff *diff, size_t rows, FILE *out);
void census_diff_write_json(const CensusDiff *diff, FILE *out);
