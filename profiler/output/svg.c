// A flame graph as one picture, without scripts. Each box has its figures in a tooltip.
#include "profiler/analysis/call_tree.h"
#include "profiler/output/report.h"
#include "profiler/output/words.h"

#include <stdlib.h>

enum { WIDTH = 1200, MARGIN = 10, HEAD = 56, ROW = 18, MAX_ROWS = 256 };
#define CHARACTER_WIDTH 7.25
#define THINNEST 0.1 // pixels

typedef struct {
    double x, bytes; // in bytes, callees included
    uint32_t row;
} Box;

typedef struct {
    Profile *profile;
    FILE *out;
    CallTree tree;
    Box *boxes;
    bool *is_users; // by name
    uint32_t rows;
    double scale; // pixels a byte
} Picture;

static void put_text(Picture *picture, const char *text, size_t width) {
    Arena arena = {0};
    for (text = words_fit(&arena, text, width); *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(picture->out, "&#%d;", *text);
        else
            fputc(*text, picture->out);
    }
    arena_free(&arena);
}

static int by_parent_and_name(const void *left, const void *right, void *context) {
    const CallTree *tree = context;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    uint32_t x = tree->nodes.items[a].first;
    uint32_t y = tree->nodes.items[b].first;
    return x != y ? (x > y) - (x < y) : name_compare(tree->names[a], tree->names[b]);
}

// Returns the nodes that are wide enough to draw, parents first.
static uint32_t *lay_out(Picture *picture, uint32_t *count) {
    const CallTree *tree = &picture->tree;
    Box *boxes = picture->boxes = array_resize(NULL, tree->nodes.count, sizeof(Box));
    for (uint32_t node = 0; node < tree->nodes.count; node++)
        boxes[node] = (Box){.bytes = tree->bytes[node]};
    for (uint32_t node = tree->nodes.count; node-- > 1;)
        boxes[tree->nodes.items[node].first].bytes += boxes[node].bytes;
    picture->scale = (WIDTH - 2 * MARGIN) / MAX(boxes[0].bytes, 1);

    uint32_t *order = array_resize(NULL, tree->nodes.count, sizeof *order);
    for (uint32_t node = 1; node < tree->nodes.count; node++) {
        boxes[node].row = boxes[tree->nodes.items[node].first].row + 1;
        if (boxes[node].bytes * picture->scale >= THINNEST && boxes[node].row < MAX_ROWS)
            order[(*count)++] = node;
    }
    qsort_r(order, *count, sizeof *order, by_parent_and_name, &picture->tree);
    picture->rows = 1;
    for (uint32_t i = 0; i < *count; i++) {
        uint32_t parent = tree->nodes.items[order[i]].first;
        bool follows = i > 0 && tree->nodes.items[order[i - 1]].first == parent;
        Box *box = &boxes[order[i]];
        box->x = follows ? boxes[order[i - 1]].x + boxes[order[i - 1]].bytes : boxes[parent].x;
        picture->rows = MAX(picture->rows, box->row + 1);
    }
    return order;
}

static void put_box(Picture *picture, uint32_t node) {
    const Box *box = &picture->boxes[node];
    Name name = picture->tree.names[node];
    const char *label = name ? name->text : "all";
    double x = MARGIN + box->x * picture->scale;
    double width = box->bytes * picture->scale;
    uint32_t y = HEAD + (picture->rows - 1 - box->row) * ROW;
    uint32_t shade = name ? name->hash % 16 : 0;
    Arena arena = {0};
    fputs("<g><title>", picture->out);
    put_text(picture, label, SIZE_MAX);
    fprintf(picture->out, ": %s, %.1f%%</title>", words_size(&arena, box->bytes),
            100 * box->bytes / picture->boxes[0].bytes);
    bool is_users = name && picture->is_users[name->id];
    fprintf(
        picture->out,
        "<rect x=\"%.1f\" y=\"%u\" width=\"%.1f\" height=\"%d\" rx=\"2\" fill=\"#%02x%02x%02x\"/>",
        x, y, width, ROW - 1, is_users ? 248 : 176 + shade,
        is_users ? 160 + 4 * shade : 198 + shade, is_users ? 84 + 2 * shade : 226);
    if (width > 4 * CHARACTER_WIDTH) {
        fprintf(picture->out, "<text x=\"%.1f\" y=\"%u\">", x + 3, y + ROW - 5);
        put_text(picture, words_function(&arena, label), (size_t)((width - 5) / CHARACTER_WIDTH));
        fputs("</text>", picture->out);
    }
    fputs("</g>\n", picture->out);
    arena_free(&arena);
}

static void put_head(Picture *picture, Metric metric) {
    Profile *profile = picture->profile;
    uint32_t height = HEAD + picture->rows * ROW + MARGIN;
    fprintf(picture->out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
            "viewBox=\"0 0 %d %u\" font-family=\"monospace\" font-size=\"12\">\n"
            "<style>g:hover rect { stroke: black } g text { pointer-events: none }</style>\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
            "<text x=\"%d\" y=\"24\" font-size=\"16\" font-weight=\"bold\">",
            WIDTH, height, WIDTH, height, MARGIN);
    put_text(picture, basename(profile->processes.items[0]->status.info.executable), 60);
    fprintf(picture->out,
            ": %s %s</text>\n<text x=\"%d\" y=\"43\" fill=\"#555\">%sWidth is bytes, and callers "
            "are below. Your code is orange and the library's is blue.%s</text>\n",
            words_bytes_and_error(&profile->arena, profile->total[metric]),
            words_metric(profile, metric), MARGIN,
            profile->truncated ? "The trace is truncated. " : "",
            picture->rows == MAX_ROWS ? " The deepest frames are not drawn." : "");
}

void report_svg(Profile *profile, const ReportOptions *options, FILE *out) {
    Picture picture = {profile, out,
                       call_tree_build(profile, (CallTreeOptions){options->metric, true})};
    picture.is_users = ARENA_ARRAY(&profile->arena, bool, profile->names.count);
    VEC_EACH (frame, &profile->frames)
        picture.is_users[(*frame)->function->id] |= !(*frame)->library;
    uint32_t count = 0;
    uint32_t *order = lay_out(&picture, &count);
    put_head(&picture, options->metric);
    if (count)
        put_box(&picture, 0);
    for (uint32_t i = 0; i < count; i++)
        put_box(&picture, order[i]);
    fputs("</svg>\n", out);
    free(order);
    free(picture.boxes);
    call_tree_free(&picture.tree);
}
