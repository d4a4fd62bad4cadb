#include "profiler/output/page.h"

#include "common/base/buffer.h"
#include "profiler/output/words.h"

enum { GUTTER = 2, LEAST_ROOM = 20 };

void page_put(Page *page, Ink ink, const char *format, ...) {
    static const char *const codes[] = {"", "1", "2", "36", "33", "31", "32"};
    va_list arguments;
    va_start(arguments, format);
    const char *text = words_printable(page->arena, arena_vprintf(page->arena, format, arguments));
    va_end(arguments);
    if (page->colour && ink != INK_PLAIN)
        fprintf(page->out, "\033[%sm%s\033[0m", codes[ink], text);
    else
        fputs(text, page->out);
    page->column += words_width(text);
}

void page_pad(Page *page, size_t column) {
    for (; page->column < column; page->column++)
        fputc(' ', page->out);
}

void page_end_line(Page *page) {
    fputc('\n', page->out);
    page->column = 0;
}

size_t page_room(const Page *page) {
    return page->column + LEAST_ROOM < page->width ? page->width - page->column : LEAST_ROOM;
}

void page_wrap(Page *page, Ink ink, size_t indent, const char *text) {
    text = words_printable(page->arena, text);
    while (*text) {
        page_pad(page, indent);
        const char *end = text;
        const char *space = NULL;
        for (size_t used = 0; *end && (used <= page_room(page) || !space); used++) {
            space = *end == ' ' && end > text ? end : space;
            end += words_character_length(end);
        }
        if (space && words_width(text) > page_room(page))
            end = space;
        page_put(page, ink, "%.*s", (int)(end - text), text);
        page_end_line(page);
        text = end + strspn(end, " ");
    }
}

// Takes from whichever column has the most to spare, until the table fits or none has any.
static void fit_widths(const Page *page, const TableColumn *columns, size_t count, size_t *widths) {
    for (;;) {
        size_t total = 0;
        size_t widest = count;
        size_t most_spare = 0;
        for (size_t i = 0; i < count; i++) {
            total += widths[i] ? widths[i] + GUTTER : 0;
            size_t least = columns[i].least_width;
            if (least && widths[i] > least + most_spare) {
                widest = i;
                most_spare = widths[i] - least;
            }
        }
        if (total <= page->width + GUTTER || widest == count)
            return;
        widths[widest]--;
    }
}

static void put_row(Page *page, const TableColumn *columns, size_t count, const size_t *widths,
                    const TableRow *row) {
    size_t start = 0;
    for (size_t i = 0; i < count; i++) {
        if (widths[i] && row->cells[i] && *row->cells[i]) {
            const char *text = words_fit(page->arena, row->cells[i], widths[i]);
            page_pad(page, start + (columns[i].align_right ? widths[i] - words_width(text) : 0));
            page_put(page, row->ink ? row->ink : columns[i].ink, "%s", text);
        }
        start += widths[i] ? widths[i] + GUTTER : 0;
    }
    page_end_line(page);
}

// Returns the width of the whole table.
static size_t measure_columns(const Page *page, const TableColumn *columns, size_t count,
                              const TableRows *rows, size_t *widths) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        VEC_EACH (row, rows) {
            if (!row->cells[i])
                continue;
            size_t width = words_width(words_fit(page->arena, row->cells[i], page->width));
            widths[i] = MAX(widths[i], MAX(width, words_width(columns[i].title)));
        }
        total += widths[i] + (widths[i] && total ? GUTTER : 0);
    }
    return total;
}

bool page_table_fits(const Page *page, const TableColumn *columns, size_t count,
                     const TableRows *rows) {
    size_t widths[TABLE_MAX_COLUMNS] = {0};
    return measure_columns(page, columns, count, rows, widths) <= page->width;
}

void page_table(Page *page, const TableColumn *columns, size_t count, const TableRows *rows) {
    size_t widths[TABLE_MAX_COLUMNS] = {0};
    TableRow titles = {.ink = INK_FAINT};
    for (size_t i = 0; i < count; i++)
        titles.cells[i] = columns[i].title;
    measure_columns(page, columns, count, rows, widths);
    fit_widths(page, columns, count, widths);
    put_row(page, columns, count, widths, &titles);
    VEC_EACH (row, rows)
        put_row(page, columns, count, widths, row);
}

const char *page_sparkline(Arena *arena, const double *values, size_t count, double top) {
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    Buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        double share = top > 0 ? MIN(values[i] / top, 1) : 0;
        buffer_add_text(&text, bars[(int)(share * 7 + 0.5)]);
    }
    return buffer_finish(&text, arena);
}
