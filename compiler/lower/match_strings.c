// A match on strings switches on the length, then on the bytes that best tell the candidates
// apart. When one candidate is left, it compares that a word at a time.
#include "compiler/lower/match_matrix.h"

// Longer strings are compared by a call.
enum { MAX_INLINE_LENGTH = 32 };

typedef struct {
    Lowerer *lower;
    CoreVar *subject;
    Exit *otherwise;
} Search;

static Name text_of(const Head *head) {
    return head->pattern->literal.string;
}

static Core *load(const Search *search, CoreCell cell, uint32_t offset) {
    Lowerer *lower = search->lower;
    CorePrim prim = {
        .op = PRIM_LOAD,
        .cell = cell,
        .scale = 1,
        .operands = OPERANDS(lower, emit_var(lower, search->subject), emit_int(lower, offset))};
    return core_prim(lower->program, prim, NULL);
}

// Whether the subject has the bytes of `text` from `offset` on. Every target is little-endian.
static Core *has_bytes(const Search *search, Name text, uint32_t offset) {
    static const CoreCell cells[] = {
        [1] = CELL_UINT8, [2] = CELL_UINT16, [4] = CELL_INT32, [8] = CELL_INT64};
    Lowerer *lower = search->lower;
    uint32_t size = lower->program->word_bytes;
    while (size > text->length)
        size /= 2;
    offset = MIN(offset, text->length - size); // the last piece may overlap the one before
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < size; i++)
        bytes |= (uint64_t)(uint8_t)text->text[offset + i] << (8 * i);
    Core *actual = load(search, cells[size], offset);
    Core *test =
        emit_test(lower, COND_EQ, actual, core_number(lower->program, actual->rep, (int64_t)bytes));
    if (offset + size == text->length)
        return test;
    return core_if(lower->program, test, has_bytes(search, text, offset + size),
                   emit_int(lower, 0));
}

static Core *confirm(const Search *search, const Head *head) {
    Lowerer *lower = search->lower;
    Name text = text_of(head);
    if (text->length == 0)
        return exit_jump(lower, head->exit);
    Core *test = NULL;
    if (text->length <= MAX_INLINE_LENGTH) {
        test = has_bytes(search, text, 0);
    } else {
        CoreVec operands =
            OPERANDS(lower, emit_var(lower, search->subject), core_string(lower->program, text));
        test = emit_noalloc_call(lower, "caml_string_equal", operands,
                                 lower_place(lower, head->pattern->span));
    }
    return core_if(lower->program, test, exit_jump(lower, head->exit),
                   exit_jump(lower, search->otherwise));
}

// The offset at which strings of one length take the most values.
static uint32_t telling_offset(Heads heads) {
    uint32_t best = 0;
    uint32_t best_count = 0;
    for (uint32_t offset = 0; offset < text_of(heads.items)->length; offset++) {
        bool seen[256] = {false};
        uint32_t count = 0;
        VEC_EACH (head, &heads) {
            uint8_t byte = text_of(head)->text[offset];
            count += !seen[byte];
            seen[byte] = true;
        }
        if (count > best_count) {
            best = offset;
            best_count = count;
        }
    }
    return best;
}

static Core *search_same_length(const Search *search, Heads heads);

// Switches on `value`, which equals the key of the head that the subject is, if it is any.
static Core *search_by_key(const Search *search, Core *value, Heads heads) {
    Lowerer *lower = search->lower;
    heads_sort(heads);
    Heads outcomes = {0};
    VEC(Heads) groups = {0};
    VEC_EACH (head, &heads) {
        if (outcomes.count == 0 || VEC_LAST(&outcomes).key != head->key) {
            VEC_PUSH(lower->scratch, &outcomes, (Head){head->key, NULL, exit_new(lower)});
            VEC_PUSH(lower->scratch, &groups, (Heads){.items = head});
        }
        VEC_LAST(&groups).count++;
    }
    Core *code = switch_on_ints(lower, value, outcomes, search->otherwise);
    CoreJoinVec joins = {0};
    for (uint32_t i = 0; i < groups.count; i++)
        exit_define(lower, outcomes.items[i].exit, search_same_length(search, groups.items[i]),
                    &joins);
    return exit_enclose(lower, joins, code);
}

static Core *search_same_length(const Search *search, Heads heads) {
    if (heads.count == 1)
        return confirm(search, heads.items);
    uint32_t offset = telling_offset(heads);
    VEC_EACH (head, &heads)
        head->key = (uint8_t)text_of(head)->text[offset];
    return search_by_key(search, load(search, CELL_UINT8, offset), heads);
}

Core *match_strings(Lowerer *lower, CoreVar *subject, Heads heads, Exit *otherwise) {
    VEC_EACH (head, &heads)
        head->key = text_of(head)->length;
    Core *length = emit_unary(lower, PRIM_BYTES_LENGTH, REP_VALUE, emit_var(lower, subject));
    return search_by_key(&(Search){lower, subject, otherwise}, length, heads);
}
