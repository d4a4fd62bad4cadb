// Writes JSON as a stream. Bytes that are not UTF-8 become U+FFFD, and `<` is escaped, so the
// result is valid anywhere, inside an HTML <script> too.
//
// Each function takes the member's key, or NULL inside an array and at the top.
#pragma once
#include "common/base/macros.h"

#include <stdio.h>

typedef struct {
    FILE *out;
    int depth;
    int line_depth; // members down to this depth get a line each; 0 also saves the spaces
    bool has_member;
} JsonWriter;

void write_object(JsonWriter *json, const char *key);
void write_object_end(JsonWriter *json);
void write_array(JsonWriter *json, const char *key);
void write_array_end(JsonWriter *json);

void write_string(JsonWriter *json, const char *key, const char *text);
void write_bool(JsonWriter *json, const char *key, bool value);
void write_integer(JsonWriter *json, const char *key, int64_t number);
void write_rounded(JsonWriter *json, const char *key, double number);          // to an integer
void write_real(JsonWriter *json, const char *key, double number, int digits); // significant ones
