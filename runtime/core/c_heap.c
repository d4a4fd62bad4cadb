// The C heap, as stubs use it.
#include <caml/fail.h>
#include <caml/memory.h>
#include <string.h>

// By this section, the profiler tells these calls of malloc from the runtime's own.
#define FOR_STUBS __attribute__((section("cria_c_heap")))

static void *or_raise(void *memory) {
    if (!memory)
        caml_raise_out_of_memory();
    return memory;
}

FOR_STUBS void *caml_stat_alloc_noexc(asize_t bytes) {
    return malloc(bytes ? bytes : 1);
}

FOR_STUBS void *caml_stat_calloc_noexc(asize_t count, asize_t bytes) {
    return calloc(count, bytes);
}

FOR_STUBS void *caml_stat_resize_noexc(void *memory, asize_t bytes) {
    return realloc(memory, bytes ? bytes : 1);
}

FOR_STUBS char *caml_stat_strdup_noexc(const char *text) {
    return strdup(text);
}

void caml_stat_free(void *memory) {
    free(memory);
}

FOR_STUBS void *caml_stat_alloc(asize_t bytes) {
    return or_raise(caml_stat_alloc_noexc(bytes));
}

FOR_STUBS void *caml_stat_resize(void *memory, asize_t bytes) {
    return or_raise(caml_stat_resize_noexc(memory, bytes));
}

FOR_STUBS char *caml_stat_strdup(const char *text) {
    return or_raise(strdup(text));
}

FOR_STUBS char *caml_stat_strconcat(int count, ...) {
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
