#include "runtime/gc/ephemerons.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/mark.h"
#include "runtime/gc/minor.h"

enum { VISIT_COST = 8 }; // as words of marking

const header_t ephemeron_empty_header[2] = {Caml_out_of_heap_header(0, Abstract_tag)};

typedef struct {
    value ephemeron;
    mlsize_t field;
} YoungField;

static TABLE(YoungField) young_fields;

// While they are cleaned, those before `cleaned` are done and those from `next_to_clean` on are
// not.
static TABLE(value) all;
static size_t cleaned, next_to_clean;

// Marking goes in rounds over the ephemerons whose data is not marked, until one marks nothing.
// Each round turns the order round, so that a chain is followed quickly whichever way it runs.
static struct {
    size_t enlisted; // how many of `all` have joined the rounds
    TABLE(value) due, undecided;
    uintnat live_words_before;
    bool open;
} rounds;

value ephemeron_create(mlsize_t key_count) {
    caml_check_urgent_gc(Val_unit);
    value ephemeron = caml_alloc_shr(EPHEMERON_FIRST_KEY + key_count, Abstract_tag);
    for (mlsize_t i = 0; i < Wosize_val(ephemeron); i++)
        Field(ephemeron, i) = EPHEMERON_EMPTY;
    TABLE_PUSH(all, ephemeron);
    return ephemeron;
}

static void clean_keys(value ephemeron, mlsize_t first, mlsize_t end) {
    for (mlsize_t i = first; i < end; i++)
        if (!mark_is_kept(Field(ephemeron, i)))
            Field(ephemeron, i) = Field(ephemeron, EPHEMERON_DATA) = EPHEMERON_EMPTY;
}

value ephemeron_peek(value ephemeron, mlsize_t field) {
    if (major_cycle.phase == PHASE_CLEAN && field == EPHEMERON_DATA)
        clean_keys(ephemeron, EPHEMERON_FIRST_KEY, Wosize_val(ephemeron));
    else if (major_cycle.phase == PHASE_CLEAN)
        clean_keys(ephemeron, field, field + 1);
    return Field(ephemeron, field);
}

void ephemeron_store(value ephemeron, mlsize_t field, value content) {
    value old = ephemeron_peek(ephemeron, field);
    Field(ephemeron, field) = content;
    // The rounds may have passed this ephemeron by, so its data is given the benefit of the doubt.
    if (major_cycle.phase == PHASE_MARK)
        mark_shade(Field(ephemeron, EPHEMERON_DATA));
    if (is_young_block(content) && !is_young_block(old)) {
        TABLE_PUSH(young_fields, (YoungField){ephemeron, field});
        if (young_fields.count > minor_size() / 4)
            minor_request();
    }
}

void ephemerons_promote_data(void) {
    for (size_t i = 0; i < young_fields.count; i++)
        if (young_fields.items[i].field == EPHEMERON_DATA)
            minor_promote(&Field(young_fields.items[i].ephemeron, EPHEMERON_DATA));
}

void ephemerons_after_minor(void) {
    for (size_t i = 0; i < young_fields.count; i++) {
        value ephemeron = young_fields.items[i].ephemeron;
        value *field = &Field(ephemeron, young_fields.items[i].field);
        *field = minor_survivor(*field);
        if (*field == 0)
            *field = Field(ephemeron, EPHEMERON_DATA) = EPHEMERON_EMPTY;
    }
    young_fields.count = 0;
}

static bool holds_data(value ephemeron, bool (*is_alive)(value v)) {
    if (!is_alive(ephemeron))
        return false;
    for (mlsize_t i = EPHEMERON_FIRST_KEY; i < Wosize_val(ephemeron); i++)
        if (!is_alive(Field(ephemeron, i)))
            return false;
    return true;
}

void ephemerons_start_marking(void) {
    rounds.enlisted = rounds.due.count = rounds.undecided.count = 0;
    rounds.open = false;
}

static void consider(value ephemeron) {
    if (mark_is_kept(Field(ephemeron, EPHEMERON_DATA)))
        return;
    if (holds_data(ephemeron, mark_is_kept))
        mark_shade(Field(ephemeron, EPHEMERON_DATA));
    else
        TABLE_PUSH(rounds.undecided, ephemeron);
}

static void open_round(void) {
    __typeof__(rounds.due) empty = rounds.due;
    rounds.due = rounds.undecided;
    rounds.undecided = empty;
    rounds.live_words_before = mark_live_words;
    rounds.open = true;
}

bool ephemerons_mark(intnat *budget) {
    for (; mark_drain(budget) && *budget > 0; *budget -= VISIT_COST) {
        if (!rounds.open)
            open_round();
        if (rounds.enlisted < all.count) {
            consider(all.items[rounds.enlisted++]);
        } else if (rounds.due.count > 0) {
            consider(rounds.due.items[--rounds.due.count]);
        } else {
            rounds.open = false;
            if (rounds.live_words_before == mark_live_words)
                return true;
        }
    }
    return false;
}

bool ephemerons_clean(intnat *budget) {
    for (; next_to_clean < all.count; *budget -= VISIT_COST) {
        if (*budget <= 0)
            return false;
        value ephemeron = all.items[next_to_clean++];
        if (!mark_is_kept(ephemeron))
            continue;
        clean_keys(ephemeron, EPHEMERON_FIRST_KEY, Wosize_val(ephemeron));
        *budget -= (intnat)Wosize_val(ephemeron);
        all.items[cleaned++] = ephemeron;
    }
    all.count = cleaned;
    cleaned = next_to_clean = 0;
    return true;
}

void ephemerons_scan_weak(RootVisitor *visit) {
    for (size_t i = 0; i < all.count; i++) {
        visit(&all.items[i]);
        for (mlsize_t field = EPHEMERON_DATA; field < Wosize_val(all.items[i]); field++)
            visit(&Field(all.items[i], field));
    }
}

void ephemerons_scan_data(bool (*is_alive)(value v), RootVisitor *visit) {
    for (size_t i = 0; i < all.count; i++) {
        bool stale = i >= cleaned && i < next_to_clean;
        if (!stale && holds_data(all.items[i], is_alive))
            visit(&Field(all.items[i], EPHEMERON_DATA));
    }
}
