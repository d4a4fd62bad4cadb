#include "profiler/analysis/input.h"

#include "profiler/analysis/pairs.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

enum { BAR_WIDTH = 30, READ_AHEAD = 1 << 17 };
#define QUIET_SECONDS 0.4 // a short read shows no bar
#define REDRAW_SECONDS 0.1

struct Input {
    gzFile file;
    uint64_t size; // 0 for a pipe
    uint64_t offset;
    const char *error;
    bool was_cut, show_progress, has_drawn;
    double next_draw;
};

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

Input *input_open(const char *path, bool show_progress) {
    int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return NULL;
    if (S_ISDIR(status.st_mode)) {
        close(descriptor);
        errno = EISDIR;
        return NULL;
    }
    Input *input = array_resize(NULL, 1, sizeof *input);
    *input = (Input){.file = gzdopen(descriptor, "rb"),
                     .size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0,
                     .show_progress = show_progress,
                     .next_draw = seconds_now() + QUIET_SECONDS};
    if (!input->file)
        out_of_memory();
    gzbuffer(input->file, READ_AHEAD);
    return input;
}

static void draw_progress(Input *input) {
    double now = seconds_now();
    if (now < input->next_draw)
        return;
    input->next_draw = now + REDRAW_SECONDS;
    input->has_drawn = true;
    fputs("\r\033[KReading the trace  ", stderr);
    if (input->size) {
        double done = MIN((double)gzoffset(input->file) / (double)input->size, 1.0);
        for (int i = 0; i < BAR_WIDTH; i++)
            fputs(i < done * BAR_WIDTH ? "█" : "░", stderr);
        fprintf(stderr, " %3.0f%%", done * 100);
    } else {
        fprintf(stderr, "%.0f MB", (double)input->offset / 1e6);
    }
}

size_t input_read(void *context, uint8_t *bytes, size_t length) {
    Input *input = context;
    int got = gzread(input->file, bytes, (unsigned)length);
    if (got < (int)length) {
        int code;
        gzerror(input->file, &code);
        if (code == Z_BUF_ERROR)
            input->was_cut = true;
        else if (code != Z_OK)
            input->error = code == Z_ERRNO ? strerror(errno) : "the gzip data is damaged";
        got = MAX(got, 0);
    }
    input->offset += (size_t)got;
    if (input->show_progress)
        draw_progress(input);
    return (size_t)got;
}

int input_next_byte(Input *input) {
    int byte = gzgetc(input->file);
    return byte < 0 ? byte : gzungetc(byte, input->file);
}

int input_peek(Input *input) {
    int byte = gzgetc(input->file);
    while (byte >= 0 && isspace(byte))
        byte = gzgetc(input->file);
    return byte < 0 ? byte : gzungetc(byte, input->file);
}

const char *input_error(const Input *input) {
    return input->error;
}

bool input_was_cut(const Input *input) {
    return input->was_cut;
}

uint64_t input_offset(const Input *input) {
    return input->offset;
}

void input_close(Input *input) {
    if (input->has_drawn)
        fputs("\r\033[K", stderr);
    gzclose(input->file);
    free(input);
}
