// Compares two censuses. Both are exact, so there is no noise to allow for.
#include "common/base/name.h"
#include "profiler/census/census.h"
#include "profiler/output/json_writer.h"
#include "profiler/output/words.h"

#include <stdlib.h>
#include <string.h>

enum { SHOWN_SHARE = 100 }; // a row needs one part in so many of the largest change

typedef struct {
    const CensusRow *row; // in either census
    uint64_t before, after;
} RowChange;

typedef VEC(RowChange) RowChanges;

static int64_t growth(const RowChange *change) {
    return (int64_t)(change->after - change->before);
}

static int by_falling_change(const void *left, const void *right) {
    const RowChange *a = left, *b = right;
    int64_t first = llabs(growth(a)), second = llabs(growth(b));
    return first != second ? (first < second) - (first > second)
                           : strcmp(a->row->name, b->row->name);
}

// A row that one census lacks counts as 0 there.
static RowChanges changes_between(Arena *arena, const CensusRows *before, const CensusRows *after) {
    RowChanges changes = {0};
    NameTable names = {0};
    const CensusRows *sides[] = {before, after};
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        VEC_EACH (row, sides[side]) {
            uint32_t index = name_of(&names, row->name)->id;
            if (index == changes.count)
                VEC_PUSH(arena, &changes, (RowChange){row});
            *(side == 0 ? &changes.items[index].before : &changes.items[index].after) = row->bytes;
        }
    }
    name_table_free(&names);
    if (changes.count > 0)
        qsort(changes.items, changes.count, sizeof(RowChange), by_falling_change);
    while (changes.count > 0 && growth(&changes.items[changes.count - 1]) == 0)
        changes.count--;
    return changes;
}

#define CHANGES(diff, list)                                                                        \
    changes_between((diff)->after->arena, &(diff)->before->list, &(diff)->after->list)

bool census_diff_passes(const CensusDiff *diff) {
    return !diff->has_threshold || (double)diff->after->live_bytes <=
                                       (double)diff->before->live_bytes * (1 + diff->percent / 100);
}

// Text

static const char *signed_size(Arena *arena, int64_t bytes) {
    return arena_printf(arena, "%s%s", bytes < 0 ? "-" : "+",
                        words_size(arena, (double)llabs(bytes)));
}

// The largest change that goes the same way as the total's, or NULL.
static const RowChange *leader_of(RowChanges changes, int64_t total) {
    VEC_EACH (change, &changes)
        if ((growth(change) < 0) == (total < 0))
            return change;
    return NULL;
}

static const char *headline(const CensusDiff *diff) {
    Arena *arena = diff->after->arena;
    RowChange total = {NULL, diff->before->live_bytes, diff->after->live_bytes};
    const char *after = words_size(arena, (double)total.after);
    if (growth(&total) == 0)
        return arena_printf(arena, "Live memory is unchanged, at %s.", after);
    const RowChange *leader = leader_of(CHANGES(diff, holders), growth(&total));
    const RowChange *group = leader_of(CHANGES(diff, shared), growth(&total));
    if (group && (!leader || llabs(growth(group)) / 20 * 19 > llabs(growth(leader))))
        leader = group;
    const char *place =
        leader ? arena_printf(arena, ": %s under %s", signed_size(arena, growth(leader)),
                              words_printable(arena, leader->row->name))
               : "";
    return arena_printf(arena, "Live memory %s by %s, from %s to %s%s.",
                        growth(&total) > 0 ? "grew" : "shrank",
                        words_size(arena, (double)llabs(growth(&total))),
                        words_size(arena, (double)total.before), after, place);
}

// A path says nothing new if one that goes on from it has changed by nearly as much.
static RowChanges without_passages(Arena *arena, RowChanges changes) {
    RowChanges kept = {0};
    VEC_EACH (change, &changes) {
        bool is_passage = false;
        VEC_EACH (other, &changes)
            is_passage |= census_is_under(other->row, change->row) &&
                          llabs(growth(change) - growth(other)) <= llabs(growth(change)) / 100;
        if (!is_passage || change->row->steps.count == 1)
            VEC_PUSH(arena, &kept, *change);
    }
    return kept;
}

static void print_changes(Arena *arena, RowChanges changes, const char *heading, size_t rows,
                          FILE *out) {
    if (changes.count > 0)
        fprintf(out, "\n%10s %9s %9s  %s\n", "change", "before", "after", heading);
    for (uint32_t i = 0; i < MIN(changes.count, rows); i++) {
        const RowChange *change = &changes.items[i];
        if (llabs(growth(change)) < llabs(growth(changes.items)) / SHOWN_SHARE)
            break;
        fprintf(out, "%10s %9s %9s  %s\n", signed_size(arena, growth(change)),
                words_size(arena, (double)change->before), words_size(arena, (double)change->after),
                words_printable(arena, change->row->name));
    }
}

static CensusRows part_rows(const Census *census) {
    CensusRows rows = {0};
    for (MemoryPart part = 0; part < PART_COUNT; part++)
        VEC_PUSH(census->arena, &rows,
                 (CensusRow){.name = census_part_names[part].words, .bytes = census->parts[part]});
    return rows;
}

void census_diff_write_text(const CensusDiff *diff, size_t rows, FILE *out) {
    Arena *arena = diff->after->arena;
    CensusRows parts_before = part_rows(diff->before), parts_after = part_rows(diff->after);
    fprintf(out, "%s\n", headline(diff));
    print_changes(arena, without_passages(arena, CHANGES(diff, holders)), "holder", rows, out);
    print_changes(arena, CHANGES(diff, shared), "shared by", rows, out);
    print_changes(arena, CHANGES(diff, types), "type", rows, out);
    print_changes(arena, changes_between(arena, &parts_before, &parts_after), "resident part", rows,
                  out);
    if (diff->has_threshold)
        fprintf(out, "\n%s: the live bytes grew by %s than %g%%.\n",
                census_diff_passes(diff) ? "OK" : "FAIL",
                census_diff_passes(diff) ? "no more" : "more", diff->percent);
}

// JSON

static void write_change(JsonWriter *json, const RowChange *change) {
    write_integer(json, "before_bytes", (int64_t)change->before);
    write_integer(json, "after_bytes", (int64_t)change->after);
    write_integer(json, "change_bytes", growth(change));
}

static void write_changes(JsonWriter *json, const char *key, const char *steps_key,
                          RowChanges changes) {
    write_array(json, key);
    VEC_EACH (change, &changes) {
        write_object(json, NULL);
        if (steps_key) {
            write_array(json, steps_key);
            VEC_EACH (step, &change->row->steps)
                write_string(json, NULL, *step);
            write_array_end(json);
        } else {
            write_string(json, "name", change->row->name);
        }
        write_change(json, change);
        write_object_end(json);
    }
    write_array_end(json);
}

void census_diff_write_json(const CensusDiff *diff, FILE *out) {
    JsonWriter json = {.out = out, .line_depth = 2};
    write_object(&json, NULL);
    write_string(&json, "kind", "census_diff");
    write_integer(&json, "format_version", CENSUS_FORMAT_VERSION);
    write_string(&json, "headline", headline(diff));
    write_bool(&json, "passes", census_diff_passes(diff));
    write_object(&json, "live");
    write_change(&json, &(RowChange){NULL, diff->before->live_bytes, diff->after->live_bytes});
    write_object_end(&json);
    write_changes(&json, "holders", "path", CHANGES(diff, holders));
    write_changes(&json, "shared", "roots", CHANGES(diff, shared));
    write_changes(&json, "types", NULL, CHANGES(diff, types));
    write_object_end(&json);
    fputc('\n', out);
}
