// Lays out text for a terminal: wrapped paragraphs, tables and colour. Whatever it is given is
// made printable first, so a name in a trace cannot drive the terminal.
#pragma once
#include "common/base/vec.h"

#include <stdio.h>

typedef enum { INK_PLAIN, INK_BOLD, INK_FAINT, INK_PLACE, INK_WARNING, INK_BAD, INK_GOOD } Ink;

typedef struct {
    FILE *out;
    Arena *arena;
    size_t width, column;
    bool colour;
} Page;

void page_put(Page *page, Ink ink, const char *format, ...) PRINTF_LIKE(3, 4);
void page_pad(Page *page, size_t column);
void page_end_line(Page *page);

// The columns left on the line, but never so few that nothing would fit.
size_t page_room(const Page *page);

// Continues the line, then wraps at spaces, with new lines indented; and ends the last.
void page_wrap(Page *page, Ink ink, size_t indent, const char *text);

enum { TABLE_MAX_COLUMNS = 8 };

typedef struct {
    const char *title;
    Ink ink;
    bool align_right;
    size_t least_width; // if not 0, it may be cut down to this, to fit the page
} TableColumn;

typedef struct {
    const char *cells[TABLE_MAX_COLUMNS]; // a column with only NULLs is left out
    Ink ink;                              // if not plain, for every cell
} TableRow;

typedef VEC(TableRow) TableRows;

void page_table(Page *page, const TableColumn *columns, size_t count, const TableRows *rows);
bool page_table_fits(const Page *page, const TableColumn *columns, size_t count,
                     const TableRows *rows); // with nothing cut

// One character a value, as tall as its share of `top`.
const char *page_sparkline(Arena *arena, const double *values, size_t count, double top);
