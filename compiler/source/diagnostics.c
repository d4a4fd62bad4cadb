#include "compiler/source/diagnostics.h"

#include <string.h>

enum {
    MAX_QUOTED_LINES = 10,
    // Of a longer line, which a program must have written, only this much is shown.
    MAX_QUOTED_BYTES = 400,
    BYTES_BEFORE_SPAN = 60,
};

void diagnostics_init(Diagnostics *diagnostics, SourceSet *sources) {
    *diagnostics =
        (Diagnostics){.sources = sources, .output = stderr, .warnings = warnings_default()};
}

bool diagnostics_try(Diagnostics *diagnostics, void (*work)(void *data), void *data) {
    jmp_buf outer;
    memcpy(outer, diagnostics->on_error, sizeof outer);
    volatile bool succeeded = false;
    if (!setjmp(diagnostics->on_error)) {
        work(data);
        succeeded = true;
    }
    memcpy(diagnostics->on_error, outer, sizeof outer);
    return succeeded;
}

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

// The part [from, to) of a line that is shown.
typedef struct {
    const char *text;
    uint32_t from, to, length;
} Excerpt;

static Excerpt excerpt_around(const SourceFile *file, uint32_t index, uint32_t column) {
    Excerpt line = {0};
    line.text = source_line_text(file, index, &line.length);
    line.to = line.length;
    if (line.length <= MAX_QUOTED_BYTES)
        return line;
    line.from = MIN(column - MIN(column, BYTES_BEFORE_SPAN), line.length);
    line.to = MIN(line.from + MAX_QUOTED_BYTES / 2, line.length);
    while (line.from < line.to && continues_character(line.text[line.from]))
        line.from++;
    while (line.to > line.from && continues_character(line.text[line.to]))
        line.to--;
    return line;
}

// Control characters would act on the terminal.
static void add_visible(Buffer *out, char byte) {
    if (byte != '\t' && ((unsigned char)byte < ' ' || byte == 0x7F))
        byte = '?';
    buffer_add_char(out, byte);
}

// Adds the line, with dots for the bytes outside [first, last).
static void add_excerpt(Buffer *out, Excerpt line, uint32_t first, uint32_t last) {
    buffer_add_text(out, line.from > 0 ? "..." : "");
    for (uint32_t i = line.from; i < line.to; i++) {
        if (i >= first && i < last)
            add_visible(out, line.text[i]);
        else if (!continues_character(line.text[i]))
            buffer_add_char(out, '.');
    }
    buffer_add_text(out, line.to < line.length ? "...\n" : "\n");
}

static void quote_one_line(Buffer *out, SourcePosition at, uint32_t index) {
    Excerpt line = excerpt_around(at.source, index, at.column);
    if (line.length == 0)
        return;
    size_t before = out->length;
    buffer_printf(out, "%u | ", at.line);
    int margin = (int)(out->length - before) + (line.from > 0 ? 3 : 0);
    add_excerpt(out, line, 0, line.length);
    buffer_printf(out, "%*s", margin, "");
    for (uint32_t i = line.from; i < MIN(at.end_column, line.to); i++) {
        if (i < at.column && line.text[i] == '\t')
            buffer_add_char(out, '\t');
        else if (!continues_character(line.text[i]))
            buffer_add_char(out, i < at.column ? ' ' : '^');
    }
    buffer_add_text(out, at.column >= MIN(at.end_column, line.to) ? "^\n" : "\n");
}

static void quote_lines(Buffer *out, SourcePosition at, uint32_t first, uint32_t last) {
    int width = snprintf(NULL, 0, "%u", at.line + (last - first));
    for (uint32_t index = first; index <= last; index++) {
        if (last - first >= MAX_QUOTED_LINES && index == first + MAX_QUOTED_LINES / 2) {
            buffer_add_text(out, "...\n");
            index = last - (MAX_QUOTED_LINES / 2 - 2);
        }
        uint32_t from = index == first ? at.column : 0;
        buffer_printf(out, "%*u | ", width, at.line + (index - first));
        add_excerpt(out, excerpt_around(at.source, index, from), from,
                    index == last ? at.end_column : UINT32_MAX);
    }
}

static void add_place(Buffer *out, const SourceSet *sources, Span span) {
    SourcePosition at = source_position(sources, span);
    if (!at.source)
        return;
    uint32_t first = source_line_index(at.source, span.start);
    uint32_t last = source_line_index(at.source, MAX(span.start, span.end));
    buffer_printf(out, "File \"%s\", ", at.file);
    if (at.source->text ? first == last : at.line >= at.end_line)
        buffer_printf(out, "line %u", at.line);
    else
        buffer_printf(out, "lines %u-%u", at.line, at.end_line);
    buffer_printf(out, ", characters %u-%u:\n", at.column, at.end_column);
    if (!at.source->text)
        return;
    if (first == last)
        quote_one_line(out, at, first);
    else
        quote_lines(out, at, first, last);
}

// Adds a message and a newline, with each line after the first indented.
PRINTF_LIKE(3, 0)
static void add_message(Buffer *out, int indent, const char *format, va_list arguments) {
    Buffer message = {0};
    buffer_vprintf(&message, format, arguments);
    for (size_t i = 0; i < message.length; i++) {
        buffer_add_char(out, message.bytes[i]);
        if (message.bytes[i] == '\n')
            buffer_printf(out, "%*s", indent, "");
    }
    buffer_add_char(out, '\n');
    buffer_free(&message);
}

static void print_with_notes(Diagnostics *diagnostics, Buffer *out) {
    buffer_add_text(out, buffer_text(&diagnostics->notes));
    fwrite(out->bytes, 1, out->length, diagnostics->output);
    fflush(diagnostics->output);
    buffer_free(&diagnostics->notes);
    buffer_free(out);
}

PRINTF_LIKE(3, 0)
static void print_error(Diagnostics *diagnostics, Span span, const char *format,
                        va_list arguments) {
    static const char heading[] = "Error: ";
    Buffer out = {0};
    add_place(&out, diagnostics->sources, span);
    buffer_add_text(&out, heading);
    add_message(&out, (int)strlen(heading), format, arguments);
    print_with_notes(diagnostics, &out);
}

void diagnostics_verror(Diagnostics *diagnostics, Span span, const char *format,
                        va_list arguments) {
    print_error(diagnostics, span, format, arguments);
    longjmp(diagnostics->on_error, 1);
}

void diagnostics_error(Diagnostics *diagnostics, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_error(diagnostics, span, format, arguments);
    va_end(arguments);
    longjmp(diagnostics->on_error, 1);
}

void diagnostics_note(Diagnostics *diagnostics, Span span, const char *format, ...) {
    int indent = span_is_none(span) ? 0 : 2;
    add_place(&diagnostics->notes, diagnostics->sources, span);
    buffer_printf(&diagnostics->notes, "%*s", indent, "");
    va_list arguments;
    va_start(arguments, format);
    add_message(&diagnostics->notes, indent, format, arguments);
    va_end(arguments);
}

bool diagnostics_wants(const Diagnostics *diagnostics, Span span, Warning warning) {
    bool is_about_disuse = warning == WARNING_UNUSED_VAR || warning == WARNING_UNUSED_VAR_STRICT ||
                           warning == WARNING_UNUSED_FOR_INDEX ||
                           warning == WARNING_REDUNDANT_SUBPAT;
    if (is_about_disuse && source_is_ghost(diagnostics->sources, span))
        return false;
    return diagnostics->warnings.enabled[warning] && !source_is_library(diagnostics->sources, span);
}

void diagnostics_warn(Diagnostics *diagnostics, Span span, Warning warning, const char *format,
                      ...) {
    if (!diagnostics_wants(diagnostics, span, warning)) {
        buffer_free(&diagnostics->notes);
        return;
    }
    Buffer out = {0};
    add_place(&out, diagnostics->sources, span);
    if (diagnostics->warnings.fatal[warning]) {
        diagnostics->fatal_warning_count++;
        buffer_printf(&out, "Error (warning %d [%s]): ", (int)warning, warning_name(warning));
    } else {
        diagnostics->warning_count++;
        buffer_printf(&out, "Warning %d [%s]: ", (int)warning, warning_name(warning));
    }
    va_list arguments;
    va_start(arguments, format);
    add_message(&out, 0, format, arguments);
    va_end(arguments);
    print_with_notes(diagnostics, &out);
}
