#include "runtime/core/backtrace.h"
#include "runtime/core/engine.h"
#include <caml/backtrace.h>

static void make_entries(Sites *sites, size_t first, size_t limit, unsigned hidden) {
    Sites *entries = &this_mutator->thread->entries;
    entries->count = 0;
    for (size_t i = first; i < sites->count && first + entries->count < limit; i++)
        for (uint32_t site = sites->items[i]; site != 0; site = site_numbered(site)->caller)
            if (!(site_numbered(site)->flags & hidden))
                TABLE_PUSH(*entries, site);
    sites->count = first;
    for (size_t i = 0; i < entries->count && sites->count < limit; i++)
        TABLE_PUSH(*sites, entries->items[i]);
}

void backtrace_make_entries(Sites *sites, size_t first, size_t limit) {
    make_entries(sites, first, limit, 0);
}

void backtrace_make_written_entries(Sites *sites, size_t first, size_t limit) {
    make_entries(sites, first, limit, SITE_TAIL_CALL);
}

void backtrace_record(value exception, bool again) {
    Thread *thread = this_mutator->thread;
    if (!again || thread->values[THREAD_LAST_EXCEPTION] != exception)
        thread->backtrace.count = 0;
    thread->values[THREAD_LAST_EXCEPTION] = exception;
    thread->backtrace_entry_count = MIN(thread->backtrace_entry_count, thread->backtrace.count);
    cria_engine->list_sites(&thread->backtrace, backtrace_frames_for(MAX_BACKTRACE), true);
}

const Sites *backtrace_entries(void) {
    Thread *thread = this_mutator->thread;
    Sites *trace = &thread->backtrace;
    backtrace_make_written_entries(trace, MIN(thread->backtrace_entry_count, trace->count),
                                   MAX_BACKTRACE);
    thread->backtrace_entry_count = trace->count;
    return trace;
}

static void print_site(FILE *out, uint32_t number, bool first) {
    const Site *site = site_numbered(number);
    const char *event = first ? "Raised by primitive operation at" : "Called from";
    if (site->flags & SITE_RAISES)
        event = first ? "Raised at" : "Re-raised at";
    fprintf(out, "%s %s in file \"%s\", ", event, program_text(site->function),
            site_file_name(site));
    if (site->line == site->end_line)
        fprintf(out, "line %u", site->line);
    else
        fprintf(out, "lines %u-%u", site->line, site->end_line);
    fprintf(out, ", characters %u-%u\n", site->start_char, site->end_column);
}

void backtrace_print(FILE *out) {
    const Sites *trace = backtrace_entries();
    for (size_t i = 0; i < trace->count; i++)
        if (trace->items[i] != 0)
            print_site(out, trace->items[i], i == 0);
}

size_t *caml_backtrace_length_slot(void) {
    return &this_mutator->thread->backtrace.count;
}

value *caml_backtrace_exception_slot(void) {
    return &this_mutator->thread->values[THREAD_LAST_EXCEPTION];
}

void caml_record_backtraces(int on) {
    if (this_mutator->backtrace_active != (on != 0)) {
        this_mutator->backtrace_active = on != 0;
        caml_backtrace_pos = 0;
        caml_backtrace_last_exn = Val_unit;
    }
}
