// Runs the automata that ocamllex generates. Some libraries call these primitives directly.
#include "runtime/core/access.h"

#include <caml/fail.h>
#include <stdbool.h>
#include <string.h>

enum { END_OF_INPUT = 256, NO_REGISTER = 255 };

// Lexing.lex_tables. Each is a string of 16-bit integers, but `code`, which has bytes.
typedef struct {
    value base, backtrack, fallback, moves, owners;
} Rows;

typedef struct {
    Rows states;   // a state's row, its action if it accepts, and the next states
    Rows programs; // the same, giving offsets in `code`
    value code;
} Tables;

// Lexing.lexbuf, as far as the engine goes. It stores only integers.
typedef struct {
    value refill, buffer, length, offset, start, current, last, last_action, at_end, registers;
} Lexbuf;

static inline int entry(value table, intnat index) {
    int16_t number;
    memcpy(&number, String_val(table) + 2 * index, sizeof number);
    return number;
}

// Rows are overlaid in `moves`, and `owners` tells whose each cell is.
static inline int move(const Rows *rows, intnat state, int c) {
    intnat cell = entry(rows->base, state) + c;
    return entry(rows->owners, cell) == state ? entry(rows->moves, cell)
                                              : entry(rows->fallback, state);
}

// A program is pairs of a register and its source, which without a register is `fresh`.
static void run_program(const Tables *tables, int start, const Lexbuf *in, value fresh) {
    value *registers = Op_val(in->registers);
    for (const uint8_t *pair = Bytes_val(tables->code) + start; pair[0] != NO_REGISTER; pair += 2) {
        if (pair[1] != NO_REGISTER)
            access_part(in->registers, pair[1] * sizeof(value), sizeof(value), false);
        access_part(in->registers, pair[0] * sizeof(value), sizeof(value), true);
        registers[pair[0]] = pair[1] == NO_REGISTER ? fresh : registers[pair[1]];
    }
}

static value backtrack(Lexbuf *in) {
    in->current = in->last;
    if (in->last_action == Val_int(-1))
        caml_failwith("lexing: empty token");
    return in->last_action;
}

// Gives an action, or the complement of the state to resume from once the buffer is refilled.
static inline value run(const Tables *tables, intnat state, Lexbuf *in, bool records) {
    if (state >= 0) {
        in->start = in->last = in->current;
        in->last_action = Val_int(-1);
    }
    state = state >= 0 ? state : ~state;
    intnat position = Long_val(in->current), length = Long_val(in->length);
    while (entry(tables->states.base, state) >= 0) {
        int action = entry(tables->states.backtrack, state);
        if (action >= 0) {
            if (records)
                run_program(tables, entry(tables->programs.backtrack, state), in, Val_int(-1));
            in->last = in->current;
            in->last_action = Val_int(action);
        }
        if (position >= length && in->at_end == Val_false)
            return Val_long(~state);
        int c = position < length ? Byte_u(in->buffer, position++) : END_OF_INPUT;
        int next = move(&tables->states, state, c);
        if (next < 0)
            return backtrack(in);
        in->current = Val_long(position);
        // Once the end has been matched, the source is asked again: a terminal may have more.
        if (c == END_OF_INPUT)
            in->at_end = Val_false;
        int program = records ? move(&tables->programs, state, c) : 0;
        if (program > 0)
            run_program(tables, program, in, in->current);
        state = next;
    }
    if (records)
        run_program(tables, entry(tables->programs.base, state), in, Val_int(-1));
    return Val_int(~entry(tables->states.base, state));
}

static inline value run_and_report(value tables, value state, value lexbuf, bool records) {
    Lexbuf *in = (Lexbuf *)lexbuf;
    value result = run((const Tables *)tables, Long_val(state), in, records);
    size_t start = Unsigned_long_val(in->start);
    access_part(in->buffer, start, Unsigned_long_val(in->current) - start, false);
    return result;
}

value caml_lex_engine(value tables, value state, value lexbuf) {
    return run_and_report(tables, state, lexbuf, false);
}

// This one also records submatches.
value caml_new_lex_engine(value tables, value state, value lexbuf) {
    return run_and_report(tables, state, lexbuf, true);
}
