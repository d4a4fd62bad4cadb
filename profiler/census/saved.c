// A census as JSON. docs/heap.adoc describes the fields.
#include "profiler/census/census.h"
#include "profiler/output/json_writer.h"

#include <jansson.h>
#include <string.h>
#include <sys/stat.h>

static void write_texts(JsonWriter *json, const char *key, TextVec texts) {
    write_array(json, key);
    VEC_EACH (text, &texts)
        write_string(json, NULL, *text);
    write_array_end(json);
}

static void write_type(JsonWriter *json, const CensusRow *row) {
    write_string(json, "name", row->name);
    write_integer(json, "blocks", (int64_t)row->blocks);
    write_integer(json, "bytes", (int64_t)row->bytes);
}

static void write_holder(JsonWriter *json, const CensusRow *row) {
    write_texts(json, "path", row->steps);
    write_string(json, "kind", row->root_kind);
    write_integer(json, "retained_bytes", (int64_t)row->bytes);
    write_integer(json, "blocks", (int64_t)row->blocks);
}

static void write_group(JsonWriter *json, const CensusRow *row) {
    write_texts(json, "roots", row->steps);
    write_integer(json, "bytes", (int64_t)row->bytes);
}

static void write_duplicates(JsonWriter *json, const CensusRow *row) {
    write_string(json, "type", row->name);
    write_integer(json, "blocks", (int64_t)row->blocks);
    write_integer(json, "distinct", (int64_t)row->distinct);
    write_integer(json, "saving_bytes", (int64_t)row->bytes);
    write_bool(json, "estimated", row->is_estimate);
}

static void write_rows(JsonWriter *json, const char *key, const CensusRows *rows,
                       void (*write_row)(JsonWriter *json, const CensusRow *row)) {
    write_array(json, key);
    VEC_EACH (row, rows) {
        write_object(json, NULL);
        write_row(json, row);
        write_object_end(json);
    }
    write_array_end(json);
}

void census_write_json(const Census *census, FILE *out) {
    JsonWriter json = {.out = out, .line_depth = 2};
    write_object(&json, NULL);
    write_string(&json, "kind", "census");
    write_integer(&json, "format_version", CENSUS_FORMAT_VERSION);
    write_string(&json, "headline", census_headline(census));
    write_string(&json, "executable", census->executable);
    write_integer(&json, "pid", (int64_t)census->pid);
    write_integer(&json, "live_bytes", (int64_t)census->live_bytes);
    write_integer(&json, "live_blocks", (int64_t)census->live_blocks);
    write_object(&json, "memory");
    write_integer(&json, "resident_bytes", (int64_t)census->resident_bytes);
    for (MemoryPart part = 0; part < PART_COUNT; part++)
        write_integer(&json, census_part_names[part].key, (int64_t)census->parts[part]);
    write_object_end(&json);
    write_rows(&json, "types", &census->types, write_type);
    write_rows(&json, "holders", &census->holders, write_holder);
    write_rows(&json, "shared", &census->shared, write_group);
    write_rows(&json, "duplicates", &census->duplicates, write_duplicates);
    write_object_end(&json);
    fputc('\n', out);
}

// Reading

// An editor may have put a byte order mark in front.
static json_t *load(const char *path, json_error_t *error) {
    FILE *in = fopen(path, "re");
    char mark[3];
    if (!in)
        return NULL;
    if (fread(mark, 1, sizeof mark, in) != sizeof mark || memcmp(mark, "\xEF\xBB\xBF", 3) != 0)
        rewind(in);
    json_t *root = json_loadf(in, 0, error);
    fclose(in);
    return root;
}

// A pipe is not looked into, since it can be read only once.
bool census_is_saved_in(const char *path) {
    struct stat status;
    json_t *root = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? load(path, NULL) : NULL;
    const char *kind = json_string_value(json_object_get(root, "kind"));
    bool is_census = kind && strcmp(kind, "census") == 0;
    json_decref(root);
    return is_census;
}

static uint64_t number_at(const json_t *object, const char *key) {
    return (uint64_t)MAX(json_integer_value(json_object_get(object, key)), 0);
}

static const char *text_of(Arena *arena, const json_t *string) {
    return arena_printf(arena, "%s", json_is_string(string) ? json_string_value(string) : "?");
}

static TextVec texts_at(Arena *arena, const json_t *object, const char *key) {
    TextVec texts = {0};
    const json_t *array = json_object_get(object, key);
    for (size_t i = 0; i < json_array_size(array); i++)
        VEC_PUSH(arena, &texts, text_of(arena, json_array_get(array, i)));
    return texts;
}

static CensusRow read_type(Arena *arena, const json_t *item) {
    return (CensusRow){.name = text_of(arena, json_object_get(item, "name")),
                       .bytes = number_at(item, "bytes"),
                       .blocks = number_at(item, "blocks")};
}

static CensusRow read_holder(Arena *arena, const json_t *item) {
    CensusRow row = census_holder(arena, texts_at(arena, item, "path"));
    row.root_kind = text_of(arena, json_object_get(item, "kind"));
    row.bytes = number_at(item, "retained_bytes");
    row.blocks = number_at(item, "blocks");
    return row;
}

static CensusRow read_group(Arena *arena, const json_t *item) {
    CensusRow row = census_group(arena, texts_at(arena, item, "roots"));
    row.bytes = number_at(item, "bytes");
    return row;
}

static CensusRow read_duplicates(Arena *arena, const json_t *item) {
    return (CensusRow){.name = text_of(arena, json_object_get(item, "type")),
                       .bytes = number_at(item, "saving_bytes"),
                       .blocks = number_at(item, "blocks"),
                       .distinct = number_at(item, "distinct"),
                       .is_estimate = json_is_true(json_object_get(item, "estimated"))};
}

static CensusRows rows_at(Arena *arena, const json_t *root, const char *key,
                          CensusRow (*read_row)(Arena *arena, const json_t *item)) {
    CensusRows rows = {0};
    const json_t *array = json_object_get(root, key);
    for (size_t i = 0; i < json_array_size(array); i++)
        VEC_PUSH(arena, &rows, read_row(arena, json_array_get(array, i)));
    return rows;
}

static const char *read_census(Census *census, const json_t *root) {
    Arena *arena = census->arena;
    if (number_at(root, "format_version") != CENSUS_FORMAT_VERSION)
        return "its format is that of a later release of Cria";
    if (!json_is_integer(json_object_get(root, "live_bytes")))
        return "it has no live_bytes";
    census->executable = text_of(arena, json_object_get(root, "executable"));
    census->pid = number_at(root, "pid");
    census->live_bytes = number_at(root, "live_bytes");
    census->live_blocks = number_at(root, "live_blocks");
    const json_t *memory = json_object_get(root, "memory");
    census->resident_bytes = number_at(memory, "resident_bytes");
    for (MemoryPart part = 0; part < PART_COUNT; part++)
        census->parts[part] = number_at(memory, census_part_names[part].key);
    census->types = rows_at(arena, root, "types", read_type);
    census->holders = rows_at(arena, root, "holders", read_holder);
    census->shared = rows_at(arena, root, "shared", read_group);
    census->duplicates = rows_at(arena, root, "duplicates", read_duplicates);
    census_tidy(census);
    return NULL;
}

const char *census_load(Census *census, const char *path) {
    json_error_t error = {.text = "it cannot be opened"};
    json_t *root = load(path, &error);
    const char *fault =
        root ? read_census(census, root) : arena_printf(census->arena, "%s", error.text);
    json_decref(root);
    return fault;
}
