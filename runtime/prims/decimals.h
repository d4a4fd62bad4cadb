// The usual cases of printf's and strtod's work on floats, with exactly their results. The C
// library gets those with numbers of many words; here two words are enough.
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { DECIMAL_TEXT_BYTES = 96 };

// Writes what printf would for "%f", "%e" or "%g", with or without a precision, and gives its
// length. Gives 0 for any other format, and for numbers that are very large or very small.
size_t decimal_print(char text[DECIMAL_TEXT_BYTES], const char *format, double number);

// Reads up to 15 digits, with a minus sign or a dot or both. False for any other text.
bool decimal_read(const char *text, size_t length, double *number);
