#include "compiler/typing/types/spelling.h"

#include <stdlib.h>

enum { LONGEST_NAME = 64, MOST_SUGGESTIONS = 6 };

Speller speller_start(Typer *typer, Name wanted) {
    return (Speller){typer, wanted, .distance = MIN((wanted->length - 1) / 2, 3)};
}

// Insertions, deletions, replacements and swaps of neighbours count one each.
static uint32_t edit_distance(Name a, Name b) {
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (uint32_t i = 0; i <= a->length; i++) {
        for (uint32_t j = 0; j <= b->length; j++) {
            int best = (int)(i + j);
            if (i && j) {
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN(best, cost[i - 1][j - 1] + (a->text[i - 1] != b->text[j - 1]));
            }
            if (i > 1 && j > 1 && a->text[i - 1] == b->text[j - 2] &&
                a->text[i - 2] == b->text[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a->length][b->length];
}

void speller_consider(Speller *speller, Name candidate) {
    if (candidate == speller->wanted || strchr(candidate->text, '#') ||
        MAX(candidate->length, speller->wanted->length) > LONGEST_NAME)
        return;
    uint32_t distance = edit_distance(speller->wanted, candidate);
    if (distance > speller->distance)
        return;
    if (distance < speller->distance)
        speller->closest.count = 0;
    speller->distance = distance;
    VEC_EACH (name, &speller->closest)
        if (*name == candidate)
            return;
    VEC_PUSH(speller->typer->arena, &speller->closest, candidate);
}

static int compare_names(const void *a, const void *b) {
    return name_compare(*(const Name *)a, *(const Name *)b);
}

void speller_hint(Speller *speller) {
    uint32_t count = MIN(speller->closest.count, MOST_SUGGESTIONS);
    if (count == 0)
        return;
    qsort((void *)speller->closest.items, speller->closest.count, sizeof(Name), compare_names);
    Buffer list = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0)
            buffer_add_text(&list, i + 1 == count ? " or " : ", ");
        buffer_add_text(&list, speller->closest.items[i]->text);
    }
    diagnostics_note(speller->typer->diagnostics, SPAN_NONE, "Hint: Did you mean %s?",
                     buffer_text(&list));
    buffer_free(&list);
}
