#include "profiler/monitor/session.h"

#include "profiler/analysis/pairs.h"
#include "profiler/monitor/leaks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_MAPPING_CODE = 1, LEAST_TO_NOTE = 1000 * 1000 };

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

void session_note_unwatched(Session *session, const char *path, const char *reason) {
    session_note(session,
                 "The allocator of %s was not fully watched, since %s. What it maps is blamed on "
                 "the calls that made it grow.",
                 basename(path ? path : session->executable), reason);
}

const char *session_file_at(Session *session, uintptr_t address) {
    Arena scratch = {0};
    ProcessStatus status;
    Regions regions = session->is_visible && procfs_status(session->pid, &status)
                          ? procfs_regions(&scratch, status.thread, false)
                          : (Regions){0};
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

static void start_trace(Session *session, const char *name, pid_t parent) {
    const char *command =
        session->is_visible ? procfs_command(&session->arena, session->pid) : NULL;
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    TraceInfo info = {.rate = session->run->rate,
                      .word_bits = sizeof(void *) * CHAR_BIT,
                      .pid = (uint64_t)session->pid,
                      .start_time = session->time,
                      .executable = session->executable,
                      .host = host,
                      .flags = TRACE_MALLOC_ONLY,
                      .parent_pid = (uint64_t)parent,
                      .command = command ? command : name};
    session->writer = ARENA_NEW(&session->arena, TraceWriter);
    trace_writer_start(session->writer, &info, append_packet, (void *)session->path);
    session->mappings = mappings_new(session->writer, info.rate, FIRST_MAPPING_CODE);
    session->stacks = (CallStacks){session->writer, FIRST_MAPPING_CODE + MAPPING_KINDS - 1};
    session->blocks = blocks_new(&session->stacks, info.rate);
}

Session *session_start(Run *run, const char *path, const Event *hello, size_t offset) {
    Session *session = array_resize(NULL, 1, sizeof *session);
    pid_t pid = find_process(run, hello->hello.pid, offset);
    *session = (Session){run,
                         .pid = pid ? pid : hello->hello.pid,
                         .path = path,
                         .is_fork = hello->hello.is_fork,
                         .is_visible = pid != 0,
                         .time = hello->time + run->clock_offset};
    const char *name = arena_printf(&session->arena, "%s", (const char *)(hello + 1));
    const char *executable = session_file_at(session, hello->hello.executable);
    session->executable = executable ? executable : name;
    start_trace(session, name, hello->hello.parent);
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

// The end

// Many such allocators only count, and pass their calls on to malloc.
static void note_rust_allocator(Session *session) {
    const uint64_t *bytes = session->resident.highest.parts.bytes;
    if (session->rust_allocator &&
        bytes[RESIDENT_MAPPINGS] + bytes[RESIDENT_STATIC] + bytes[RESIDENT_UNEXPLAINED] >
            MAX(bytes[RESIDENT_BLOCKS], (uint64_t)LEAST_TO_NOTE))
        session_note_unwatched(
            session, session->rust_allocator,
            "it is a #[global_allocator] other than jemalloc, mimalloc or tcmalloc, and "
            "Cria sees only the blocks that it takes from malloc");
}

static void free_session(Session *session) {
    account_free(&session->resident.highest, &session->stacks);
    MAP_EACH (entry, &session->threads)
        call_stack_release(&session->stacks, ((ThreadOrigin *)entry->value)->creator);
    VEC_EACH (plugin, &session->plugins)
        call_stack_release(&session->stacks, plugin->loader);
    blocks_free(&session->blocks);
    call_stacks_free(&session->stacks);
    mappings_free(session->mappings);
    arena_free(&session->arena);
    free(session);
}

void session_end(Session *session, bool is_running) {
    account_write_causes(&session->resident.highest, session->writer);
    note_rust_allocator(session);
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
    free_session(session);
}
