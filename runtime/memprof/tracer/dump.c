#include "runtime/memprof/tracer/dump.h"
#include "common/base/hash.h"
#include "runtime/core/program.h"
#include "runtime/memprof/host/keeper.h"
#include "runtime/memprof/host/own_files.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DUMP_FILE "memory_profile"

enum { DUMP_SEED = 0x64756D70 };

// A row of the call tree. Row 0 is the total, so 0 also ends a chain of children.
typedef struct {
    uint64_t samples;
    uint32_t site, parent, level;
    uint32_t first_child, next_sibling;
} Row;

static size_t depth_limit;
static uint64_t least_samples;

// While a dump is made:
static TABLE(Row) rows;
static WordMap children; // by parent and place

static void born(Sample *sample, Birthplace place) {
    sample_keep_stack(sample, place, depth_limit);
}

static Consumer dumper = {.born = born};

// Copies of one piece of source, made by inlining, share a row.
static uint64_t child_key(uint32_t parent, uint32_t number) {
    const Site *site = program_site(number);
    uint32_t parts[] = {parent, site->file, site->line, site->start_char, site->end_char};
    uint64_t key = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = hash_add(key, parts[i]);
    return key | 1;
}

static uint32_t add_to_child(uint32_t parent, uint32_t site, uint64_t samples) {
    uint64_t key = child_key(parent, site);
    if (!word_map_find(&children, key)) {
        word_map_set(&children, key, rows.count);
        TABLE_PUSH(rows,
                   (Row){.site = site, .parent = parent, .level = rows.items[parent].level + 1});
    }
    uint32_t child = (uint32_t)word_map_find(&children, key)->content;
    rows.items[child].samples += samples;
    return child;
}

static void add_sample(const Sample *sample) {
    uint32_t row = 0;
    rows.items[0].samples += sample->count;
    for (uint32_t i = 0; i < sample->depth; i++)
        for (uint32_t site = sample->sites[i]; site && rows.items[row].level < depth_limit;
             site = program_site(site)->caller)
            row = add_to_child(row, site, sample->count);
    if (row == 0 && depth_limit > 0)
        add_to_child(0, 0, sample->count);
}

static int by_rising_samples(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (rows.items[a].samples != rows.items[b].samples)
        return rows.items[a].samples < rows.items[b].samples ? -1 : 1;
    return a > b ? -1 : 1;
}

// Each row goes in front of its siblings, so the largest ends up first.
static void link_rows(void) {
    TABLE(uint32_t) shown = {0};
    for (uint32_t i = 1; i < rows.count; i++)
        if (rows.items[i].samples >= least_samples)
            TABLE_PUSH(shown, i);
    if (shown.count > 0)
        qsort(shown.items, shown.count, sizeof(uint32_t), by_rising_samples);
    for (size_t i = 0; i < shown.count; i++) {
        Row *row = &rows.items[shown.items[i]];
        row->next_sibling = rows.items[row->parent].first_child;
        rows.items[row->parent].first_child = shown.items[i];
    }
    TABLE_FREE(shown);
}

static void print_row(FILE *out, const Row *row) {
    const Program *program = cria_process.program;
    const Site *site = program_site(row->site);
    fprintf(out, "%7" PRIu64 " | %*s", row->samples, 2 * (int)(row->level - 1), "");
    if (row->site == 0)
        fputs("?\n", out);
    else
        fprintf(out, "%s:%u %u-%u\n", program_text(program->files[site->file].name), site->line,
                site->start_char, site->end_char);
}

static uint32_t row_after(uint32_t row) {
    if (rows.items[row].first_child)
        return rows.items[row].first_child;
    while (row != 0 && !rows.items[row].next_sibling)
        row = rows.items[row].parent;
    return rows.items[row].next_sibling;
}

static void print_tree(FILE *out) {
    fprintf(out, "%7" PRIu64 " | Total samples\n", rows.items[0].samples);
    for (uint32_t row = row_after(0); row != 0; row = row_after(row))
        print_row(out, &rows.items[row]);
    fputs("-----------------------------------------------\n", out);
}

typedef struct {
    char *text;
    size_t length;
    bool is_written;
} Appendix;

// In one write, so that the dumps of processes that share a directory do not mix.
static void append(void *argument) {
    Appendix *appendix = argument;
    int file = open(DUMP_FILE, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    appendix->is_written = file >= 0 && descriptor_write(file, appendix->text, appendix->length);
    int cause = errno;
    if (file >= 0)
        close(file);
    errno = cause;
}

static bool append_tree(void) {
    Appendix appendix = {0};
    FILE *out = open_memstream(&appendix.text, &appendix.length);
    if (!out)
        return false;
    print_tree(out);
    if (fclose(out) == 0)
        keeper_run(append, &appendix);
    free(appendix.text);
    return appendix.is_written;
}

void dump_write(const Retainers *found) {
    static bool failing;
    TABLE_PUSH(rows, (Row){0});
    for (size_t i = 0; i < found->sample_count; i++) {
        const Sample *sample = found->samples[i];
        if (sample->consumer == &dumper && !sample->dropped &&
            (!found->holdings || found->holdings[i].path != 0))
            add_sample(sample);
    }
    link_rows();
    bool written = append_tree();
    if (!written && !failing)
        process_warn("cannot write " DUMP_FILE ": %s", strerror(errno));
    failing = !written;
    TABLE_FREE(rows);
    word_map_free(&children);
}

void dump_start(double rate, size_t depth, uint64_t threshold) {
    depth_limit = depth;
    least_samples = threshold;
    sampling_forget(&dumper);
    sampling_start(&dumper, rate, DUMP_SEED);
}
