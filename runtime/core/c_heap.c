// The C heap, as stubs use it.
#include <caml/fail.h>
#include <caml/memory.h>
#include <string.h>

static void *or_raise(void *memory) {
    if (!memory)
        caml_raise_out_of_memory();
    return memory;
}

void *caml_stat_alloc_noexc(asize_t bytes) {
    return malloc(bytes ? bytes : 1);
}

void *caml_stat_calloc_noexc(asize_t count, asize_t bytes) {
    return calloc(count, bytes);
}

void *caml_stat_resize_noexc(void *memory, asize_t bytes) {
    return realloc(memory, bytes ? bytes : 1);
}

char *caml_stat_strdup_noexc(const char *text) {
    return strdup(text);
}

void caml_stat_free(void *memory) {
    free(memory);
}

void *caml_stat_alloc(asize_t bytes) {
    return or_raise(caml_stat_alloc_noexc(bytes));
}

void *caml_stat_resize(void *memory, asize_t bytes) {
    return or_raise(caml_stat_resize_noexc(memory, bytes));
}

char *caml_stat_strdup(const char *text) {
    return or_raise(strdup(text));
}

char *caml_stat_strconcat(int count, ...) {
    va_list parts;
    size_t length = 0;
    va_start(parts, count);
    for (int i = 0; i < count; i++)
        length += strlen(va_arg(parts, const char *));
    va_end(parts);

    char *whole = caml_stat_alloc(length + 1), *end = whole;
    *end = '\0';
    va_start(parts, count);
    for (int i = 0; i < count; i++)
        end = stpcpy(end, va_arg(parts, const char *));
    va_end(parts);
    return whole;
}
