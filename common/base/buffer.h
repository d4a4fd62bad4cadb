// Growable text or bytes on the C heap. A zeroed Buffer is empty and ready. Its bytes are always
// followed by a NUL once anything has been added.
#pragma once
#include "common/base/arena.h"

typedef struct {
    char *bytes;
    size_t length, capacity;
} Buffer;

void buffer_add(Buffer *buffer, const void *bytes, size_t length);
void buffer_add_char(Buffer *buffer, char byte);
void buffer_add_text(Buffer *buffer, const char *text);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

// Adds the whole of a file. Returns false, with errno set, if it cannot be read.
bool buffer_add_file(Buffer *buffer, const char *path);

// Keeps the first `length` bytes.
void buffer_truncate(Buffer *buffer, size_t length);

// Moves the text into the arena and frees the buffer.
char *buffer_finish(Buffer *buffer, Arena *arena);
void buffer_free(Buffer *buffer);

static inline const char *buffer_text(const Buffer *buffer) {
    return buffer->bytes ? buffer->bytes : "";
}
