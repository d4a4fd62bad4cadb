#include "profiler/monitor/session.h"

#include "profiler/analysis/pairs.h"
#include "profiler/monitor/leaks.h"
#include "profiler/monitor/resident.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_MAPPING_CODE = 1 };

// A build may have more processes at once than this one may have descriptors.
static bool append_packet(void *path, const uint8_t *bytes, size_t length) {
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    bool written = file >= 0 && write(file, bytes, length) == (ssize_t)length;
    if (file >= 0)
        close(file);
    return written;
}

void session_note(Session *session, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    trace_write_note(session->writer, arena_vprintf(&session->arena, format, arguments));
    va_end(arguments);
}

// The file that the process has at an address, or NULL.
static const char *file_at(Session *session, uintptr_t address) {
    Arena scratch = {0};
    Regions regions =
        session->is_visible ? procfs_regions(&scratch, session->pid, false) : (Regions){0};
    const Region *region = regions_find(&regions, address);
    const char *path =
        region && *region->name == '/' ? arena_printf(&session->arena, "%s", region->name) : NULL;
    arena_free(&scratch);
    return path;
}

static bool has_channel(const Run *run, pid_t pid, size_t offset) {
    Arena scratch = {0};
    Regions regions = procfs_regions(&scratch, pid, false);
    bool found = false;
    VEC_EACH (region, &regions)
        found |= strstr(region->name, basename(run->board)) &&
                 offset - region->offset < region->end - region->start;
    arena_free(&scratch);
    return found && pid != getpid();
}

// In a namespace of its own, a process has another id than it has here. Returns that, or 0.
static pid_t find_process(const Run *run, pid_t own_id, size_t offset) {
    if (has_channel(run, own_id, offset))
        return own_id;
    Arena scratch = {0};
    ThreadIds ids = procfs_processes(&scratch);
    pid_t found = 0;
    VEC_EACH (id, &ids)
        if (!found && procfs_own_id(*id) == own_id && has_channel(run, *id, offset))
            found = *id;
    arena_free(&scratch);
    return found;
}

Session *session_start(Run *run, const char *path, const Event *hello, size_t offset) {
    Session *session = array_resize(NULL, 1, sizeof *session);
    pid_t pid = find_process(run, hello->hello.pid, offset);
    *session = (Session){run,
                         .pid = pid ? pid : hello->hello.pid,
                         .path = path,
                         .is_fork = hello->hello.is_fork,
                         .is_visible = pid != 0,
                         .time = hello->time + run->clock_offset,
                         .code_count = FIRST_MAPPING_CODE + MAPPING_KINDS - 1};
    const char *name = arena_printf(&session->arena, "%s", (const char *)(hello + 1));
    const char *executable = file_at(session, hello->hello.executable);
    const char *command =
        session->is_visible ? procfs_command(&session->arena, session->pid) : NULL;
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    session->executable = executable ? executable : name;
    TraceInfo info = {.rate = run->rate,
                      .word_bits = sizeof(void *) * CHAR_BIT,
                      .pid = (uint64_t)session->pid,
                      .start_time = session->time,
                      .executable = session->executable,
                      .host = host,
                      .flags = TRACE_MALLOC_ONLY,
                      .parent_pid = (uint64_t)hello->hello.parent,
                      .command = command ? command : name};
    session->writer = ARENA_NEW(&session->arena, TraceWriter);
    trace_writer_start(session->writer, &info, append_packet, (void *)path);
    session->mappings = mappings_new(session->writer, run->rate, FIRST_MAPPING_CODE);
    if (hello->hello.has_sanitizer)
        session_note(session, "%s has a sanitizer's allocator, so only its resident size was seen.",
                     basename(session->executable));
    if (!session->is_visible)
        session_note(session,
                     "The system hides %s from Cria, so its mappings and its resident size were "
                     "not measured.",
                     basename(session->executable));
    return session;
}

// Stacks

static void add_module(Session *session, const Event *event, const char *name) {
    const char *path = !*name         ? session->executable
                       : *name == '/' ? NULL
                                      : file_at(session, event->module.start);
    VEC_PUSH(&session->arena, &session->modules,
             (LoadedModule){event->module.start, event->module.end, event->module.base,
                            path ? path : arena_printf(&session->arena, "%s", name)});
}

static void forget_modules(Session *session) {
    session->modules.count = 0;
    for (uint32_t i = 0; i < session->codes.capacity; i++)
        session->codes.entries[i].value = NULL;
    session->codes.count = 0;
}

static uint32_t code_of(Session *session, uintptr_t address) {
    uint32_t code = (uint32_t)(uintptr_t)map_get_int(&session->codes, address);
    if (code)
        return code;
    LoadedModule owner = {.path = "<unknown>"};
    VEC_EACH (module, &session->modules)
        if (address > module->start && address <= module->end)
            owner = *module;
    char offset[24];
    snprintf(offset, sizeof offset, "%" PRIxPTR, address - 1 - owner.base);
    code = ++session->code_count;
    trace_write_location(session->writer, code, &(TraceFrame){offset, owner.path}, 1, NULL);
    map_put_int(&session->arena, &session->codes, address, (void *)(uintptr_t)code);
    return code;
}

// Padding may add a zero to the addresses.
static size_t read_stack(Session *session, const Event *event, const uintptr_t *addresses,
                         uint32_t codes[MOST_FRAMES]) {
    size_t depth = MIN((event->length - sizeof *event) / sizeof *addresses, (size_t)MOST_FRAMES);
    depth -= depth && !addresses[depth - 1];
    for (size_t i = 0; i < depth; i++)
        codes[depth - 1 - i] = code_of(session, addresses[i]);
    return depth;
}

// Events

static void end_block(Session *session, uintptr_t address) {
    LiveBlock *block = map_get_int(&session->blocks, address);
    if (!block)
        return;
    trace_write_collect(session->writer, session->time, block->id);
    session->live_samples -= block->samples;
    map_put_int(&session->arena, &session->blocks, address, NULL);
    free(block);
}

static void add_block(Session *session, const Event *event, const uintptr_t *addresses) {
    uint32_t codes[MOST_FRAMES];
    size_t depth = read_stack(session, event, addresses, codes);
    if (depth == 0)
        return;
    end_block(session, event->block.address);
    mappings_note_block(session->mappings, session->time, event->block.address);
    trace_write_thread(session->writer, event->thread);
    LiveBlock *block = array_resize(NULL, 1, sizeof *block);
    *block = (LiveBlock){trace_write_malloc(session->writer, session->time, event->block.size,
                                            event->block.samples, codes, depth),
                         event->block.samples};
    session->live_samples += block->samples;
    map_put_int(&session->arena, &session->blocks, event->block.address, block);
}

// The program can write anything in its channel by accident.
static void change_mappings(Session *session, const Event *event, const uintptr_t *addresses) {
    uint32_t codes[MOST_FRAMES];
    MappingStack stack = {event->thread, codes, read_stack(session, event, addresses, codes)};
    if (event->mapping.kind < MAPPING_KINDS && event->mapping.start < event->mapping.end)
        mappings_apply(session->mappings, session->time, &event->mapping, &stack);
    session->has_new_mappings = true;
}

static void note_unwatched(Session *session, const char *reason) {
    session_note(session,
                 "The allocator of %s was not fully watched, since %s. What it maps is blamed on "
                 "the calls that made it grow.",
                 basename(session->executable), reason);
}

static void find_hooks(Session *session, uintptr_t address, Channel *channel) {
    const char *path = file_at(session, address);
    bool is_library = !path || strcmp(path, session->executable) != 0;
    const Allocator *allocator =
        allocators_inspect(&session->run->allocators, path ? path : "", is_library);
    channel->hook_count = MIN(allocator->hooks.count, (uint32_t)MOST_HOOKS);
    for (uint32_t i = 0; i < channel->hook_count; i++)
        channel->hooks[i] = allocator->hooks.items[i];
    if (allocator->obstacle && !is_library)
        note_unwatched(session, allocator->obstacle);
}

static void take_exit(Session *session, const Event *event) {
    resident_measure_last(session);
    leaks_find(session, event);
    session->has_exited = true;
}

void session_take(Session *session, const Event *event, const void *extra, Channel *channel) {
    if (!session->has_exited) // the time that it then waits is not the program's
        session->time = MAX(session->time, event->time + session->run->clock_offset);
    switch ((EventKind)event->kind) {
    case EVENT_MODULE:
        add_module(session, event, extra);
        return;
    case EVENT_FORGET_MODULES:
        forget_modules(session);
        return;
    case EVENT_FIND_HOOKS:
        find_hooks(session, event->address, channel);
        return;
    case EVENT_NO_HOOKS:
        note_unwatched(session, extra);
        return;
    case EVENT_NO_UNWINDER:
        session_note(session, "libunwind could not be loaded, so each stack is one frame.");
        return;
    case EVENT_THREAD:
        if (session->stack_tops.count < MOST_CHANNELS)
            VEC_PUSH(&session->arena, &session->stack_tops, event->address);
        return;
    case EVENT_ALLOCATED:
        add_block(session, event, extra);
        return;
    case EVENT_FREED:
        end_block(session, event->address);
        return;
    case EVENT_MAPPING:
        change_mappings(session, event, extra);
        return;
    case EVENT_EXEC:
        session->next_program = arena_printf(&session->arena, "%s", (const char *)extra);
        return;
    case EVENT_EXEC_FAILED:
        session->next_program = NULL;
        return;
    case EVENT_EXIT:
        take_exit(session, event);
        return;
    case EVENT_UNFINISHED:
    case EVENT_HELLO:
        return;
    }
}

void session_end(Session *session, bool is_running) {
    if (session->next_program)
        session_note(session,
                     "%s ran %s by exec, which was not traced: it is static or set-uid, or could "
                     "not reach Cria's library.",
                     basename(session->executable), session->next_program);
    else if (!is_running && !session->was_scanned)
        leaks_note_unscanned(session, "it ended too suddenly");
    if (is_running && !session->next_program)
        trace_writer_flush(session->writer);
    else
        trace_writer_finish(session->writer, session->time);
    MAP_EACH (entry, &session->blocks)
        free(entry->value);
    mappings_free(session->mappings);
    arena_free(&session->arena);
    free(session);
}
