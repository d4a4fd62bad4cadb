#include "common/base/buffer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Makes room for `extra` bytes and a NUL, and returns where they go.
static char *reserve(Buffer *buffer, size_t extra) {
    if (UNLIKELY(buffer->capacity - buffer->length <= extra)) {
        buffer->capacity = 2 * buffer->capacity + extra + 64;
        buffer->bytes = realloc(buffer->bytes, buffer->capacity);
        if (!buffer->bytes)
            out_of_memory();
    }
    return buffer->bytes + buffer->length;
}

void buffer_add(Buffer *buffer, const void *bytes, size_t length) {
    char *end = reserve(buffer, length);
    if (length > 0)
        memcpy(end, bytes, length);
    end[length] = '\0';
    buffer->length += length;
}

void buffer_add_char(Buffer *buffer, char byte) {
    char *end = reserve(buffer, 1);
    end[0] = byte;
    end[1] = '\0';
    buffer->length++;
}

void buffer_add_text(Buffer *buffer, const char *text) {
    buffer_add(buffer, text, strlen(text));
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) {
    char *end = reserve(buffer, 0);
    size_t room = buffer->capacity - buffer->length;
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(end, room, format, again);
    va_end(again);
    if (length >= room)
        vsnprintf(reserve(buffer, length), length + 1, format, arguments);
    buffer->length += length;
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

bool buffer_add_file(Buffer *buffer, const char *path) {
    enum { PIECE = 64 << 10 };
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    size_t length;
    do {
        length = fread(reserve(buffer, PIECE), 1, PIECE, file);
        buffer->length += length;
    } while (length == PIECE);
    buffer->bytes[buffer->length] = '\0';
    int cause = errno;
    bool whole = !ferror(file);
    fclose(file);
    errno = cause;
    return whole;
}

void buffer_truncate(Buffer *buffer, size_t length) {
    if (length < buffer->length) {
        buffer->length = length;
        buffer->bytes[length] = '\0';
    }
}

char *buffer_finish(Buffer *buffer, Arena *arena) {
    char *text = arena_string(arena, buffer->bytes, buffer->length);
    buffer_free(buffer);
    return text;
}

void buffer_free(Buffer *buffer) {
    free(buffer->bytes);
    *buffer = (Buffer){0};
}
