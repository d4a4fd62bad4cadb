// The primitives of Printexc.
#include "runtime/core/backtrace.h"
#include "runtime/core/engine.h"
#include "runtime/gc/allocate.h"
#include <caml/alloc.h>
#include <caml/backtrace.h>
#include <caml/fail.h>

// Entries are private integers, so one that came through Marshal may be anything.
static uint32_t site_of_entry(value entry) {
    uintnat number = Unsigned_long_val(entry);
    return number < cria_process.program->site_count ? (uint32_t)number : 0;
}

value caml_record_backtrace(value on) {
    caml_record_backtraces(Bool_val(on));
    return Val_unit;
}

value caml_backtrace_status(value unit CAMLunused) {
    return Val_bool(this_mutator->backtrace_active);
}

// 0 says that nothing is missing: a program always has its sites.
value caml_ml_debug_info_status(value unit CAMLunused) {
    return Val_int(0);
}

value caml_get_exception_raw_backtrace(value unit CAMLunused) {
    const Sites *trace = backtrace_entries();
    return backtrace_of_sites(trace->items, trace->count);
}

value caml_restore_raw_backtrace(value exception, value trace) {
    Thread *thread = this_mutator->thread;
    if (!this_mutator->backtrace_active)
        return Val_unit;
    thread->values[THREAD_LAST_EXCEPTION] = exception;
    thread->backtrace.count = 0;
    for (mlsize_t i = 0; i < MIN(Wosize_val(trace), MAX_BACKTRACE); i++)
        TABLE_PUSH(thread->backtrace, site_of_entry(Field(trace, i)));
    thread->backtrace_entry_count = thread->backtrace.count;
    return Val_unit;
}

value caml_get_current_callstack(value limit) {
    Sites *sites = &this_mutator->thread->listed;
    sites->count = 0;
    size_t most = (size_t)MAX(Long_val(limit), 0);
    cria_engine->list_sites(sites, backtrace_frames_for(most), false);
    backtrace_make_written_entries(sites, 0, most);
    return backtrace_of_sites(sites->items, sites->count);
}

value caml_raw_backtrace_length(value trace) {
    return Val_long(Wosize_val(trace));
}

value caml_raw_backtrace_slot(value trace, value index) {
    if (Unsigned_long_val(index) >= Wosize_val(trace))
        caml_invalid_argument("Printexc.get_raw_backtrace_slot: index out of bounds");
    return Field(trace, Long_val(index));
}

// An inlined call has an entry of its own.
value caml_raw_backtrace_next_slot(value slot CAMLunused) {
    return Val_none;
}

// Makes Printexc's Known_location, or for site 0 its Unknown_location.
value caml_convert_raw_backtrace_slot(value slot) {
    uint32_t number = site_of_entry(slot);
    if (number == 0)
        return caml_alloc_1(1, Val_false);
    CAMLparam0();
    CAMLlocal2(file, function);
    const Site *site = site_numbered(number);
    file = caml_copy_string(site_file_name(site));
    function = caml_copy_string(program_text(site->function));
    value location = caml_alloc_small(9, 0);
    Field(location, 0) = Val_bool(site->flags & SITE_RAISES);
    Field(location, 1) = file;
    Field(location, 2) = Val_long(site->line);
    Field(location, 3) = Val_long(site->start_char);
    Field(location, 4) = Val_long(site->end_char);
    Field(location, 5) = Val_long(site->end_line);
    Field(location, 6) = Val_long(site->end_column);
    Field(location, 7) = Val_false;
    Field(location, 8) = function;
    CAMLreturn(location);
}

value caml_convert_raw_backtrace(value trace) {
    CAMLparam1(trace);
    CAMLlocal1(slots);
    slots = caml_alloc(Wosize_val(trace), 0);
    for (mlsize_t i = 0; i < Wosize_val(trace); i++)
        Store_field(slots, i, caml_convert_raw_backtrace_slot(Field(trace, i)));
    CAMLreturn(slots);
}

// The entry of older libraries, which get the slots at once.
value caml_get_exception_backtrace(value unit) {
    return caml_alloc_some(caml_convert_raw_backtrace(caml_get_exception_raw_backtrace(unit)));
}
