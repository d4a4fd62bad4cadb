#include "compiler/source/warnings.h"

#include <ctype.h>
#include <string.h>

static const char *const names[WARNING_LIMIT] = {
#define WARNING(constant, number, name) [number] = (name),
#include "compiler/source/warnings.def"
#undef WARNING
};

typedef struct {
    int first, last; // empty if first > last
} Range;

// The warnings that each letter stands for; the other letters stand for none.
static const Range letters['z' - 'a' + 1] = {
    ['a' - 'a'] = {1, WARNING_LIMIT - 1},
    ['c' - 'a'] = {1, 2},
    ['d' - 'a'] = {3, 3},
    ['e' - 'a'] = {4, 4},
    ['f' - 'a'] = {5, 5},
    ['k' - 'a'] = {32, 39},
    ['l' - 'a'] = {6, 6},
    ['m' - 'a'] = {7, 7},
    ['p' - 'a'] = {8, 8},
    ['r' - 'a'] = {9, 9},
    ['s' - 'a'] = {10, 10},
    ['u' - 'a'] = {11, 12},
    ['v' - 'a'] = {13, 13},
    ['x' - 'a'] = {14, 24},
    ['y' - 'a'] = {26, 26},
    ['z' - 'a'] = {27, 27},
};

const char *warning_name(Warning warning) {
    return names[warning] ? names[warning] : "";
}

// `sign` is '+', '-' or '@'.
static void change(WarningSet *set, Range range, char sign, bool as_errors) {
    for (int number = range.first; number <= range.last && number < WARNING_LIMIT; number++) {
        if (sign == '@')
            set->enabled[number] = set->fatal[number] = true;
        else if (as_errors)
            set->fatal[number] = sign == '+';
        else
            set->enabled[number] = sign == '+';
    }
}

static bool is_sign(char character) {
    return character == '+' || character == '-' || character == '@';
}

static bool apply_name(WarningSet *set, const char *list, bool as_errors) {
    char sign = '+';
    if (is_sign(*list))
        sign = *list++;
    for (int number = 1; number < WARNING_LIMIT; number++) {
        if (names[number] && strcmp(names[number], list) == 0) {
            change(set, (Range){number, number}, sign, as_errors);
            return true;
        }
    }
    return false;
}

static int read_number(const char **text) {
    int number = 0;
    for (; isdigit((unsigned char)**text); ++*text)
        number = MIN(number * 10 + (**text - '0'), 100000);
    return number;
}

// Obeys one element of a list, and returns what follows it; NULL if it is ill-formed.
static const char *apply_element(WarningSet *set, const char *text, bool as_errors) {
    bool has_sign = is_sign(*text);
    char sign = isupper((unsigned char)*text) ? '+' : '-';
    if (has_sign)
        sign = *text++;
    int letter = *text | 0x20;
    if (letter >= 'a' && letter <= 'z') {
        change(set, letters[letter - 'a'], sign, as_errors);
        if (letter == 'x')
            change(set, (Range){30, 30}, sign, as_errors);
        return text + 1;
    }
    if (!has_sign || !isdigit((unsigned char)*text))
        return NULL;
    Range range;
    range.first = range.last = read_number(&text);
    if (text[0] == '.' && text[1] == '.') {
        text += 2;
        range.last = read_number(&text);
        if (range.last < range.first)
            return NULL;
    }
    change(set, range, sign, as_errors);
    return text;
}

bool warnings_apply(WarningSet *set, const char *list, bool as_errors) {
    if (apply_name(set, list, as_errors))
        return true;
    WarningSet changed = *set;
    while (list && *list)
        list = apply_element(&changed, list, as_errors);
    if (list)
        *set = changed;
    return list != NULL;
}

WarningSet warnings_default(void) {
    WarningSet set = {0};
    warnings_apply(&set, "+a-4-7-9-27-29-30-32..42-44-45-48-50-60-66..70-74", false);
    return set;
}
