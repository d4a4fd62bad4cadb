#include "runtime/core/backtrace.h"
#include "runtime/core/engine.h"
#include "runtime/core/process.h"
#include <caml/alloc.h>
#include <caml/backtrace.h>
#include <caml/fail.h>

enum { MAX_BACKTRACE = 1024 };

static const Site *site_at(uint32_t number) {
    return &cria_process.program->sites[number];
}

static const char *file_of(const Site *site) {
    return program_text(cria_process.program->files[site->file].name);
}

// Entries are private integers, so one that came through Marshal may be anything.
static uint32_t site_of_entry(value entry) {
    uintnat number = Unsigned_long_val(entry);
    return number < cria_process.program->site_count ? (uint32_t)number : 0;
}

// The next frame of the same entry, or 0. That of a recursive call starts an entry of its own.
static uint32_t inlined_into(uint32_t number) {
    uint32_t caller = site_at(number)->caller;
    return caller && site_at(caller)->function != site_at(number)->function ? caller : 0;
}

void backtrace_make_entries(Sites *sites, size_t first, size_t limit) {
    static Sites entries;
    entries.count = 0;
    for (size_t i = first; i < sites->count; i++) {
        TABLE_PUSH(entries, sites->items[i]);
        for (uint32_t site = sites->items[i]; site_at(site)->caller; site = site_at(site)->caller)
            if (!inlined_into(site))
                TABLE_PUSH(entries, site_at(site)->caller);
    }
    sites->count = first;
    for (size_t i = 0; i < entries.count && sites->count < limit; i++)
        TABLE_PUSH(*sites, entries.items[i]);
}

void backtrace_record(value exception, bool again) {
    Thread *thread = cria_mutator.thread;
    if (!again || thread->values[THREAD_LAST_EXCEPTION] != exception)
        thread->backtrace.count = 0;
    thread->values[THREAD_LAST_EXCEPTION] = exception;
    size_t first = thread->backtrace.count;
    cria_engine->list_sites(&thread->backtrace, MAX_BACKTRACE, true);
    backtrace_make_entries(&thread->backtrace, first, MAX_BACKTRACE);
}

static void print_site(FILE *out, uint32_t number, bool first) {
    const Site *site = site_at(number);
    const char *event = first ? "Raised by primitive operation at" : "Called from";
    if (site->flags & SITE_RAISES)
        event = first ? "Raised at" : "Re-raised at";
    fprintf(out, "%s %s in file \"%s\"%s, ", event, program_text(site->function), file_of(site),
            inlined_into(number) ? " (inlined)" : "");
    if (site->line == site->end_line)
        fprintf(out, "line %u", site->line);
    else
        fprintf(out, "lines %u-%u", site->line, site->end_line);
    fprintf(out, ", characters %u-%u\n", site->start_char, site->end_column);
}

void backtrace_print(FILE *out) {
    const Sites *trace = &cria_mutator.thread->backtrace;
    for (size_t i = 0; i < trace->count; i++)
        for (uint32_t site = trace->items[i]; site != 0; site = inlined_into(site))
            print_site(out, site, i == 0 && site == trace->items[0]);
}

value backtrace_of_sites(const uint32_t *sites, size_t count) {
    value trace = caml_alloc(count, 0);
    for (size_t i = 0; i < count; i++)
        Field(trace, i) = Val_long(sites[i]);
    return trace;
}

size_t *caml_backtrace_length_slot(void) {
    return &cria_mutator.thread->backtrace.count;
}

value *caml_backtrace_exception_slot(void) {
    return &cria_mutator.thread->values[THREAD_LAST_EXCEPTION];
}

void caml_record_backtraces(int on) {
    if (cria_mutator.backtrace_active != (on != 0)) {
        cria_mutator.backtrace_active = on != 0;
        caml_backtrace_pos = 0;
        caml_backtrace_last_exn = Val_unit;
    }
}

value caml_record_backtrace(value on) {
    caml_record_backtraces(Bool_val(on));
    return Val_unit;
}

value caml_backtrace_status(value unit CAMLunused) {
    return Val_bool(cria_mutator.backtrace_active);
}

// 0 says that nothing is missing: a program always has its sites.
value caml_ml_debug_info_status(value unit CAMLunused) {
    return Val_int(0);
}

value caml_get_exception_raw_backtrace(value unit CAMLunused) {
    const Sites *trace = &cria_mutator.thread->backtrace;
    return backtrace_of_sites(trace->items, trace->count);
}

value caml_restore_raw_backtrace(value exception, value trace) {
    Thread *thread = cria_mutator.thread;
    if (!cria_mutator.backtrace_active)
        return Val_unit;
    thread->values[THREAD_LAST_EXCEPTION] = exception;
    thread->backtrace.count = 0;
    for (mlsize_t i = 0; i < MIN(Wosize_val(trace), MAX_BACKTRACE); i++)
        TABLE_PUSH(thread->backtrace, site_of_entry(Field(trace, i)));
    return Val_unit;
}

value caml_get_current_callstack(value limit) {
    static Sites sites;
    sites.count = 0;
    size_t most = (size_t)MAX(Long_val(limit), 0);
    cria_engine->list_sites(&sites, most, false);
    backtrace_make_entries(&sites, 0, most);
    return backtrace_of_sites(sites.items, sites.count);
}

value caml_raw_backtrace_length(value trace) {
    return Val_long(Wosize_val(trace));
}

value caml_raw_backtrace_slot(value trace, value index) {
    if (Unsigned_long_val(index) >= Wosize_val(trace))
        caml_invalid_argument("Printexc.get_raw_backtrace_slot: index out of bounds");
    return Field(trace, Long_val(index));
}

value caml_raw_backtrace_next_slot(value slot) {
    uint32_t number = site_of_entry(slot);
    uint32_t caller = number ? inlined_into(number) : 0;
    return caller ? caml_alloc_some(Val_long(caller)) : Val_none;
}

// Makes Printexc's Known_location, or for site 0 its Unknown_location.
value caml_convert_raw_backtrace_slot(value slot) {
    uint32_t number = site_of_entry(slot);
    if (number == 0)
        return caml_alloc_1(1, Val_false);
    CAMLparam0();
    CAMLlocal2(file, function);
    const Site *site = site_at(number);
    file = caml_copy_string(file_of(site));
    function = caml_copy_string(program_text(site->function));
    value location = caml_alloc_small(9, 0);
    Field(location, 0) = Val_bool(site->flags & SITE_RAISES);
    Field(location, 1) = file;
    Field(location, 2) = Val_long(site->line);
    Field(location, 3) = Val_long(site->start_char);
    Field(location, 4) = Val_long(site->end_char);
    Field(location, 5) = Val_long(site->end_line);
    Field(location, 6) = Val_long(site->end_column);
    Field(location, 7) = Val_bool(inlined_into(number));
    Field(location, 8) = function;
    CAMLreturn(location);
}

// An entry gives a slot for its site, and one for each call that was inlined to make it.
value caml_convert_raw_backtrace(value trace) {
    CAMLparam1(trace);
    CAMLlocal1(slots);
    mlsize_t count = 0;
    for (mlsize_t i = 0; i < Wosize_val(trace); i++)
        for (uint32_t site = site_of_entry(Field(trace, i)); site; site = inlined_into(site))
            count++;
    slots = caml_alloc(count, 0);
    count = 0;
    for (mlsize_t i = 0; i < Wosize_val(trace); i++)
        for (uint32_t site = site_of_entry(Field(trace, i)); site; site = inlined_into(site))
            Store_field(slots, count++, caml_convert_raw_backtrace_slot(Val_long(site)));
    CAMLreturn(slots);
}

// The entry of older libraries, which get the slots at once.
value caml_get_exception_backtrace(value unit) {
    return caml_alloc_some(caml_convert_raw_backtrace(caml_get_exception_raw_backtrace(unit)));
}
