// Ephemerons, of which weak arrays are those with no data. One is an abstract block of the major
// heap, [unused, data, keys...], and keeps its data alive only while it and all its keys are alive.
//
// A minor collection clears dead young keys, but takes young data for a root.
#pragma once
#include "runtime/core/engine.h"

enum { EPHEMERON_DATA = 1, EPHEMERON_FIRST_KEY = 2 };

// What an empty field holds: a static block that the program never sees.
extern const header_t ephemeron_empty_header[2];
#define EPHEMERON_EMPTY Val_hp(ephemeron_empty_header)

value ephemeron_create(mlsize_t key_count);

// The content of a field, or EPHEMERON_EMPTY. The caller must shade it before the program sees it.
value ephemeron_peek(value ephemeron, mlsize_t field);
void ephemeron_store(value ephemeron, mlsize_t field, value content);

// For the collector.

void ephemerons_promote_data(void);
void ephemerons_after_minor(void);

void ephemerons_end_marking(void);

// These work until the budget is spent, and say whether they are done. The first drains the marker
// too, and is done when nothing more can be marked; the second clears the keys that are not.
bool ephemerons_mark(intnat *budget);
bool ephemerons_clean(intnat *budget);

// Visits every pointer to an ephemeron and in one, between cycles.
void ephemerons_scan_weak(RootVisitor *visit);

// Visits every ephemeron, some that are dead too, in any phase.
void ephemerons_each(void (*visit)(value ephemeron));
