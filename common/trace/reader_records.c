// Location events, and the records of Cria's that some of them carry.
#include "common/trace/reader_state.h"

#include <inttypes.h>

TraceLocation *trace_location_of(TraceReader *reader, uint64_t code) {
    code &= INT64_MAX; // memtrace keeps codes in OCaml integers, so the top bit means nothing
    TraceLocation *location = map_get_int(&reader->locations, code);
    if (!location) {
        location = ARENA_NEW(&reader->arena, TraceLocation);
        location->code = code;
        map_put_int(&reader->arena, &reader->locations, code, location);
    }
    return location;
}

static TraceReaderFile *take_file(TraceReader *reader, unsigned index) {
    TraceDomain *domain = reader->domain;
    if (index == TRACE_NAME_SLOTS) {
        // In a full list the new file takes over the last one's functions: version 1 relies on it.
        if (domain->file_count < TRACE_NAME_SLOTS)
            domain->files[domain->file_count++] = ARENA_NEW(&reader->arena, TraceReaderFile);
        index = domain->file_count - 1;
        domain->files[index]->name = name_of(&reader->names, trace_take_string(reader))->text;
    } else if (index >= domain->file_count) {
        return NULL;
    }
    TraceReaderFile *file = domain->files[index];
    memmove(domain->files + 1, domain->files, index * sizeof(TraceReaderFile *));
    return domain->files[0] = file;
}

static const char *take_function(TraceReader *reader, TraceReaderFile *file, unsigned index) {
    const char *name;
    const char *listed;
    if (index == TRACE_NAME_SLOTS) {
        name = trace_take_string(reader);
        // A record is not worth keeping: no later frame refers to it.
        bool is_record = strcmp(file->name, TRACE_CARRIER_FILE) == 0;
        listed = is_record ? "" : (name = name_of(&reader->names, name)->text);
        if (file->function_count < TRACE_NAME_SLOTS)
            file->function_count++;
        index = file->function_count - 1;
    } else if (index < file->function_count) {
        name = listed = file->functions[index];
    } else {
        return NULL;
    }
    memmove(file->functions + 1, file->functions, index * sizeof name);
    file->functions[0] = listed;
    return name;
}

static bool take_frame(TraceReader *reader, TraceFrame *frame) {
    if (reader->end - reader->at < 6)
        return trace_fail(reader, "a location runs past the end of its packet");
    uint64_t bits = trace_take(reader, 6);
    TraceReaderFile *file = take_file(reader, bits >> 38 & 31);
    const char *function = file ? take_function(reader, file, bits >> 43 & 31) : NULL;
    if (!function)
        return trace_fail(reader, "a location refers to a name that was never given");
    *frame = (TraceFrame){.function = function,
                          .file = file->name,
                          .line = bits & 0xFFFFF,
                          .start_char = bits >> 20 & 0xFF,
                          .end_char = bits >> 28 & 0x3FF};
    return !reader->finished;
}

// Undoes the byte stuffing.
static void open_record(TraceReader *reader, const TraceFrame *carrier) {
    // No entry of a known kind spans carriers, so a record in pieces is a later release's.
    bool in_pieces = reader->record_continues || carrier->start_char;
    reader->record_continues = carrier->start_char;
    if (in_pieces)
        return;
    const uint8_t *from = (const uint8_t *)carrier->function;
    uint8_t *to = reader->record;
    while (*from) {
        unsigned counter = *from++;
        for (unsigned i = 1; i < counter && *from; i++)
            *to++ = *from++;
        if (counter != 255 && *from)
            *to++ = 0;
    }
    reader->record_kind = carrier->line;
    reader->saw_end_record |= carrier->line == TRACE_RECORD_END;
    reader->entry = reader->record;
    reader->entries_end = to;
}

static bool has_frames(const TraceLocation *location, const TraceFrame *frames, uint32_t count) {
    if (location->count != count)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const TraceFrame *known = &location->frames[i];
        if (known->function != frames[i].function || known->file != frames[i].file ||
            known->line != frames[i].line)
            return false;
    }
    return true;
}

void trace_read_location(TraceReader *reader) {
    uint64_t code = trace_take(reader, 8);
    uint32_t count = *reader->at++;
    TraceFrame frames[UINT8_MAX];
    for (uint32_t i = 0; i < count; i++) {
        if (!take_frame(reader, &frames[i]))
            return;
        if (strcmp(frames[i].file, TRACE_CARRIER_FILE) != 0)
            continue;
        if (count == 1)
            open_record(reader, frames);
        else
            trace_fail(reader, "a record of Cria's has several frames");
        return;
    }
    TraceLocation *location = trace_location_of(reader, code);
    if (!location->defined) {
        location->defined = true;
        location->count = count;
        location->frames = arena_copy(&reader->arena, frames, count * sizeof *frames);
    } else if (!has_frames(location, frames, count)) {
        trace_fail(reader, "location %#" PRIx64 " is defined twice, differently", code);
    }
}

// Entries. writer_records.c writes the same fields in the same order.

static uint64_t entry_number(TraceReader *reader) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && reader->entry < reader->entries_end; shift += 7) {
        uint8_t byte = *reader->entry++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
    return trace_fail(reader, "a record of Cria's is damaged");
}

static const char *entry_string(TraceReader *reader) {
    const char *text = (const char *)reader->entry;
    const uint8_t *zero = memchr(text, 0, (size_t)(reader->entries_end - reader->entry));
    if (!zero) {
        trace_fail(reader, "a record of Cria's is damaged");
        return "";
    }
    reader->entry = zero + 1;
    return text;
}

static void read_start(TraceReader *reader) {
    TraceInfo *info = &reader->status.info;
    reader->status.from_cria = true;
    uint64_t layout = entry_number(reader); // later ones only add kinds, and fields to this record
    info->flags = (unsigned)entry_number(reader);
    info->parent_pid = entry_number(reader);
    info->command = name_of(&reader->names, entry_string(reader))->text;
    if (layout >= 2) {
        info->run_start_time = entry_number(reader);
        info->file_number = entry_number(reader);
        info->carried = entry_number(reader);
    }
    reader->entry = reader->entries_end;
}

static void read_site(TraceReader *reader) {
    TraceLocation *location = trace_location_of(reader, entry_number(reader));
    uint64_t library_mask = entry_number(reader);
    const char *type = entry_string(reader);
    location->type = *type ? name_of(&reader->names, type)->text : NULL;
    for (uint32_t i = location->count; i-- > 0; library_mask >>= 1)
        location->frames[i].library = library_mask & 1;
}

static void read_form(TraceReader *reader) {
    TraceLocation *location = trace_location_of(reader, entry_number(reader));
    location->form = (uint8_t)entry_number(reader);
}

// False for a later release's record, which is skipped.
static bool read_fact(TraceReader *reader, TraceFact *fact) {
    size_t count = fact_field_count(reader->record_kind);
    if (count == 0) {
        reader->entry = reader->entries_end;
        return false;
    }
    fact->kind = (FactKind)reader->record_kind;
    for (size_t i = 0; i < count; i++)
        fact->fields[i] = entry_number(reader);
    return true;
}

static void read_address(TraceReader *reader) {
    TraceLocation *location = trace_location_of(reader, entry_number(reader));
    TraceAddress address = {.address = entry_number(reader)};
    address.file_offset = entry_number(reader);
    address.build_id = name_of(&reader->names, entry_string(reader))->text;
    if (location->count == 1 && !location->address)
        location->address = arena_copy(&reader->arena, &address, sizeof address);
}

static void read_heap(TraceReader *reader, TraceHeap *heap) {
    heap->heap_bytes = entry_number(reader);
    heap->resident_bytes = entry_number(reader);
    heap->allocated_words = entry_number(reader);
    heap->promoted_words = entry_number(reader);
    heap->minor_collections = entry_number(reader);
    heap->major_collections = entry_number(reader);
}

static void read_access(TraceReader *reader, TraceAccess *access) {
    access->reads = entry_number(reader);
    access->writes = entry_number(reader);
    access->first = entry_number(reader);
    access->last = entry_number(reader);
    access->low = entry_number(reader);
    access->high = entry_number(reader);
    access->shared = entry_number(reader);
}

// False for a later release's kind of cause.
static bool read_cause(TraceReader *reader, TraceCause *cause) {
    uint64_t kind = entry_number(reader);
    cause->kind = (CauseKind)kind;
    cause->account = entry_number(reader);
    cause->resident = entry_number(reader);
    cause->live = entry_number(reader);
    cause->module = entry_string(reader);
    uint64_t depth = entry_number(reader);
    if (depth > TRACE_MAX_CAUSE_DEPTH)
        return trace_fail(reader, "a record of Cria's is damaged");
    for (cause->depth = 0; cause->depth < depth; cause->depth++)
        reader->cause_stack[cause->depth] = trace_location_of(reader, entry_number(reader));
    return kind < CAUSE_KINDS;
}

bool trace_read_entry(TraceReader *reader, TraceItem *item) {
    item->time = reader->domain->time - reader->status.info.start_time;
    item->domain = reader->domain->number;
    switch (reader->record_kind) {
    case TRACE_RECORD_START:
        read_start(reader);
        return false;
    case TRACE_RECORD_SITE:
        read_site(reader);
        return false;
    case TRACE_RECORD_ADDRESS:
        read_address(reader);
        return false;
    case TRACE_RECORD_FORM:
        read_form(reader);
        return false;
    case TRACE_RECORD_HOLDER:
        reader->holder = (uint8_t)entry_number(reader);
        return false;
    case TRACE_RECORD_HELD:
        item->kind = TRACE_HELD;
        item->id = entry_number(reader);
        item->path = (uint32_t)entry_number(reader);
        break;
    case TRACE_RECORD_ACCESS:
        item->kind = TRACE_ACCESS;
        item->id = entry_number(reader);
        read_access(reader, &item->access);
        break;
    case TRACE_RECORD_HEAP:
        item->kind = TRACE_HEAP;
        read_heap(reader, &item->heap);
        break;
    case TRACE_RECORD_FILE:
        item->kind = TRACE_FILE;
        item->file.name = entry_string(reader);
        item->file.path = entry_string(reader);
        item->file.checksum = (uint32_t)entry_number(reader);
        break;
    case TRACE_RECORD_STEP:
        item->kind = TRACE_STEP;
        item->step.path = (uint32_t)entry_number(reader);
        item->step.parent = (uint32_t)entry_number(reader);
        item->step.kind = (TraceStepKind)entry_number(reader);
        item->step.name = entry_string(reader);
        item->step.holder = reader->holder;
        reader->holder = 0;
        break;
    case TRACE_RECORD_NOTE:
        item->kind = TRACE_NOTE;
        item->note = entry_string(reader);
        break;
    case TRACE_RECORD_CAUSE:
        item->kind = TRACE_CAUSE;
        item->cause.stack = reader->cause_stack;
        return read_cause(reader, &item->cause.figures) && !reader->finished;
    case TRACE_RECORD_WALK:
        item->kind = TRACE_WALK;
        item->walk = (TraceWalk)entry_number(reader);
        break;
    case TRACE_RECORD_THREAD:
        item->kind = TRACE_THREAD;
        item->thread = (uint32_t)entry_number(reader);
        break;
    default:
        item->kind = TRACE_FACT;
        return read_fact(reader, &item->fact) && !reader->finished;
    }
    return !reader->finished;
}
