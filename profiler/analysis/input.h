// The bytes of a trace: from a file or a pipe, gzipped or not, with a progress bar if wanted.
#pragma once
#include "common/base/macros.h"

typedef struct Input Input;

// "-" is standard input. Returns NULL, with errno set, if the file cannot be opened.
Input *input_open(const char *path, bool show_progress);
void input_close(Input *input);

// A TraceInput.
size_t input_read(void *context, uint8_t *bytes, size_t length);

// The next byte, left unread; or -1.
int input_next_byte(Input *input);

// The next byte that is not white space, left unread; or -1.
int input_peek(Input *input);

// Why the input ended early, or NULL. A gzip stream that is merely cut short is no error.
const char *input_error(const Input *input);
bool input_was_cut(const Input *input);
uint64_t input_offset(const Input *input);
