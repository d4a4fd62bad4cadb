#include "profiler/output/json_writer.h"

#include "profiler/output/words.h"

#include <math.h>

static void put_quoted(FILE *out, const char *text) {
    fputc('"', out);
    while (*text) {
        size_t length = words_character_length(text);
        if (length == 0)
            fputs("\\ufffd", out);
        else if (*text == '"' || *text == '\\')
            fprintf(out, "\\%c", *text);
        else if ((uint8_t)*text < ' ' || *text == '<' || *text == 0x7F)
            fprintf(out, "\\u%04x", *text);
        else
            fwrite_unlocked(text, 1, length, out);
        text += MAX(length, 1U);
    }
    fputc('"', out);
}

static void begin_member(JsonWriter *json, const char *key) {
    if (json->has_member)
        fputc_unlocked(',', json->out);
    if (json->depth > 0 && json->depth <= json->line_depth)
        fprintf(json->out, "\n%*s", 2 * json->depth, "");
    else if (json->has_member && json->line_depth)
        fputc(' ', json->out);
    if (key) {
        put_quoted(json->out, key);
        fputs(json->line_depth ? ": " : ":", json->out);
    }
    json->has_member = true;
}

static void open_bracket(JsonWriter *json, const char *key, char bracket) {
    begin_member(json, key);
    fputc(bracket, json->out);
    json->depth++;
    json->has_member = false;
}

static void close_bracket(JsonWriter *json, char bracket) {
    if (json->has_member && json->depth <= json->line_depth)
        fprintf(json->out, "\n%*s", 2 * json->depth - 2, "");
    fputc(bracket, json->out);
    json->has_member = true;
    if (--json->depth == 0)
        fputc('\n', json->out);
}

void write_object(JsonWriter *json, const char *key) {
    open_bracket(json, key, '{');
}

void write_object_end(JsonWriter *json) {
    close_bracket(json, '}');
}

void write_array(JsonWriter *json, const char *key) {
    open_bracket(json, key, '[');
}

void write_array_end(JsonWriter *json) {
    close_bracket(json, ']');
}

void write_string(JsonWriter *json, const char *key, const char *text) {
    begin_member(json, key);
    put_quoted(json->out, text);
}

void write_bool(JsonWriter *json, const char *key, bool value) {
    begin_member(json, key);
    fputs(value ? "true" : "false", json->out);
}

void write_integer(JsonWriter *json, const char *key, int64_t number) {
    begin_member(json, key);
    fprintf(json->out, "%lld", (long long)number);
}

void write_rounded(JsonWriter *json, const char *key, double number) {
    begin_member(json, key);
    fprintf(json->out, "%.0f", isfinite(number) ? round(number) + 0.0 : 0);
}

void write_real(JsonWriter *json, const char *key, double number, int digits) {
    begin_member(json, key);
    fprintf(json->out, "%.*g", digits, isfinite(number) ? number : 0);
}
