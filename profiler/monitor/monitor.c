#include "profiler/monitor/monitor.h"

#include "common/trace/sampler.h"
#include "profiler/monitor/events.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>

enum {
    TICK_MILLISECONDS = 10,
    EXIT_MICROSECONDS = 5000000,
    SPARE_CHANNELS = 2,
    OWN_RESIDENT_BYTES = 8 << 20, // the child was a copy of this process before its exec
};

typedef struct {
    Channel *channel;
    Session *session; // or NULL
    uint32_t trace;   // its index in `traces`
} Line;

struct Monitor {
    Arena *arena;
    const char *folder;
    Run run;
    int file;
    Board *board;
    VEC(Line) lines;
    RawTraces traces; // one that exec has replaced has no path
    uint64_t tick_time;
};

// The board

// Space is claimed now: on a full disk, a store to a hole in a mapped file is a SIGBUS.
static void *map_part(Monitor *monitor, size_t offset, size_t bytes) {
    errno = posix_fallocate(monitor->file, (off_t)offset, (off_t)bytes);
    void *memory =
        errno ? MAP_FAILED
              : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, monitor->file, (off_t)offset);
    return memory == MAP_FAILED ? NULL : memory;
}

static bool keep_spare_channels(Monitor *monitor) {
    Board *board = monitor->board;
    uint32_t spare = 0;
    for (uint32_t i = 0; i < monitor->lines.count; i++)
        spare += !__atomic_load_n(&board->is_taken[i], __ATOMIC_RELAXED);
    for (; spare < SPARE_CHANNELS && !board->cannot_grow; spare++) {
        Channel *channel =
            monitor->lines.count < MOST_CHANNELS
                ? map_part(monitor, channel_offset(monitor->lines.count), CHANNEL_BYTES)
                : NULL;
        board->cannot_grow = !channel;
        if (channel)
            VEC_PUSH(monitor->arena, &monitor->lines, (Line){channel});
        __atomic_store_n(&board->channel_count, monitor->lines.count, __ATOMIC_RELEASE);
        futex_wake(&board->channel_count);
    }
    return monitor->lines.count > 0;
}

// A program may drop its rights and then exec. So anyone may open the board who knows its name,
// which cannot be guessed, or listed in the folder.
static bool create_board(Monitor *monitor) {
    uint64_t secret[2];
    if (getrandom(secret, sizeof secret, 0) != sizeof secret || chmod(monitor->folder, 0711) != 0)
        return false;
    monitor->run.board = arena_printf(monitor->arena, "%s/board-%016" PRIx64 "%016" PRIx64,
                                      monitor->folder, secret[0], secret[1]);
    monitor->file = open(monitor->run.board, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (monitor->file < 0 || fchmod(monitor->file, 0666) != 0)
        return false;
    monitor->board = map_part(monitor, 0, BOARD_BYTES);
    return monitor->board && keep_spare_channels(monitor);
}

static void be_present(Board *board) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&board->presence, &attributes);
    pthread_mutex_lock(&board->presence);
}

Monitor *monitor_start(Arena *arena, const MonitorOptions *options) {
    Monitor *monitor = ARENA_NEW(arena, Monitor);
    *monitor = (Monitor){arena, options->folder,
                         .run = {.allocators = {options->symbols}, .symbols = options->symbols}};
    if (!create_board(monitor))
        return NULL;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    monitor->run.clock_offset =
        (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000 - event_time_now();
    sampler_parse_rate(options->rate, &monitor->run.rate);
    Board *board = monitor->board;
    board->follows = options->follows;
    board->rate = monitor->run.rate;
    snprintf(board->rate_text, sizeof board->rate_text, "%s", options->rate);
    snprintf(board->folder, sizeof board->folder, "%s", options->folder);
    be_present(board);
    return monitor;
}

void monitor_enrol(Monitor *monitor) {
    monitor->board->first_pid = getpid();
    setenv(PRELOAD_BOARD, monitor->run.board, true);
}

// Sessions

// Only for a process that can post no more.
static void free_line(Monitor *monitor, Line *line) {
    Channel *channel = line->channel;
    line->session = NULL;
    if (channel->head != channel->tail)
        memset(channel->ring, 0, sizeof channel->ring);
    channel->head = channel->tail = 0;
    __atomic_store_n(&monitor->board->is_taken[line - monitor->lines.items], false,
                     __ATOMIC_RELEASE);
}

// After an exec, the trace starts again. The program before may have been one of Cria's.
static void start_session(Monitor *monitor, Line *line, const Event *hello) {
    const char *path =
        arena_printf(monitor->arena, "%s/raw-%" PRIu32, monitor->folder, monitor->traces.count);
    Session *session = session_start(&monitor->run, path, hello,
                                     channel_offset((uint32_t)(line - monitor->lines.items)));
    VEC_EACH (old, &monitor->lines) {
        if (!old->session || old->session->pid != session->pid || session->is_fork ||
            (old->session->is_visible != session->is_visible && !old->session->next_program))
            continue;
        session_end(old->session, true);
        unlink(monitor->traces.items[old->trace].path);
        monitor->traces.items[old->trace].path = NULL;
        free_line(monitor, old);
    }
    unlink(arena_printf(&session->arena, "%s/%d", monitor->folder, (int)session->pid));
    line->session = session;
    line->trace = monitor->traces.count;
    VEC_PUSH(monitor->arena, &monitor->traces, (RawTrace){session->pid, path});
}

// Events

static void move_out(Channel *channel, uint32_t position, void *bytes, size_t length) {
    size_t at = position % RING_BYTES, first = MIN(length, RING_BYTES - at);
    memcpy(bytes, channel->ring + at, first);
    memcpy((char *)bytes + first, channel->ring, length - first);
    memset(channel->ring + at, 0, first);
    memset(channel->ring, 0, length - first);
}

// It stops at an event that is being written, unless its thread is no more. It takes no more than a
// ring's worth, so that a busy process cannot hold up the others or the clock.
static void drain(Monitor *monitor, Line *line, bool has_ended) {
    static union {
        Event event;
        char bytes[MOST_EVENT_BYTES + 1];
    } copy;
    Channel *channel = line->channel;
    uint32_t start = channel->tail / 8 * 8;
    for (uint32_t tail = start; tail - start < RING_BYTES;) {
        Event *slot = (Event *)(channel->ring + tail % RING_BYTES);
        uint32_t kind = __atomic_load_n(&slot->kind, __ATOMIC_ACQUIRE), length = slot->length;
        if ((kind == EVENT_UNFINISHED && !has_ended) || length < sizeof(Event) ||
            length > MOST_EVENT_BYTES || length % 8)
            break;
        move_out(channel, tail, copy.bytes, length);
        copy.bytes[length] = '\0';
        copy.event.length = length;
        if (line->session)
            events_take(line->session, &copy.event, &copy.event + 1, channel);
        else if (kind == EVENT_HELLO)
            start_session(monitor, line, &copy.event);
        tail += length;
        __atomic_store_n(&channel->tail, tail, __ATOMIC_RELEASE);
    }
    if (__atomic_exchange_n(&channel->is_awaited, false, __ATOMIC_SEQ_CST))
        futex_wake(&channel->tail);
}

// The clock

static void bring_up_to_now(Monitor *monitor, Session *session) {
    if (!session->has_exited && !session->next_program)
        session->time = MAX(session->time, event_time_now() + monitor->run.clock_offset);
}

// A process that cannot be seen is taken to have gone a while after it said so.
static bool has_gone(Monitor *monitor, const Session *session, ProcessStatus *status) {
    if (session->is_visible)
        return !procfs_status(session->pid, status);
    return session->has_exited &&
           event_time_now() + monitor->run.clock_offset > session->time + EXIT_MICROSECONDS;
}

typedef struct {
    Monitor *monitor;
    Line *line;
} Backlog;

static void catch_up(void *context) {
    const Backlog *backlog = context;
    drain(backlog->monitor, backlog->line, false);
}

// The first process is left for monitor_finish.
static void tick(Monitor *monitor, Line *line) {
    Session *session = line->session;
    ProcessStatus status = {0};
    bool has_ended = has_gone(monitor, session, &status);
    drain(monitor, line, has_ended);
    if (has_ended && session->pid != monitor->board->first_pid) {
        session_end(session, false);
        free_line(monitor, line);
    } else if (!has_ended && session->is_visible && !session->has_exited &&
               !session->next_program) {
        bring_up_to_now(monitor, session);
        resident_measure(session, &status, catch_up, &(Backlog){monitor, line});
    }
}

void monitor_work(Monitor *monitor) {
    uint32_t bell = __atomic_load_n(&monitor->board->bell, __ATOMIC_SEQ_CST);
    bool is_ending = false;
    keep_spare_channels(monitor);
    VEC_EACH (line, &monitor->lines) {
        drain(monitor, line, false);
        is_ending |= line->session && line->session->has_exited &&
                     line->session->pid == monitor->board->first_pid;
    }
    if (event_time_now() - monitor->tick_time >= TICK_MILLISECONDS * 1000) {
        monitor->tick_time = event_time_now();
        VEC_EACH (line, &monitor->lines)
            if (line->session)
                tick(monitor, line);
    }
    futex_wait(&monitor->board->bell, bell, is_ending ? 1 : TICK_MILLISECONDS);
}

// The end

static void note_children(const Monitor *monitor, Session *first, uint64_t family_resident) {
    const Board *board = monitor->board;
    const char *name = basename(first->executable);
    bool has_larger = !board->has_own_tracers && !first->next_program &&
                      family_resident > monitor->run.most_resident + OWN_RESIDENT_BYTES;
    if (has_larger)
        session_note(first, "A child process of %s had more memory: %.0f MB resident. %s", name,
                     (double)family_resident / 1e6,
                     board->follows ? "It could not be traced, and may be static or set-uid."
                                    : "Add --follow to trace the children.");
    else if (board->has_untraced && !board->follows)
        session_note(first, "%s started child processes, which only --follow traces.", name);
    if (board->has_untraced && board->follows)
        session_note(first, "Some child processes could not be traced, for lack of memory or of "
                            "room for temporary files.");
}

RawTraces monitor_finish(Monitor *monitor, uint64_t family_resident) {
    Board *board = monitor->board;
    pthread_mutex_unlock(&board->presence);
    VEC_EACH (line, &monitor->lines) {
        drain(monitor, line, false);
        Session *session = line->session;
        ProcessStatus status;
        if (!session)
            continue;
        bool is_running = !session->has_exited && procfs_status(session->pid, &status);
        if (!is_running && session->is_visible)
            drain(monitor, line, true);
        if (session->pid == board->first_pid && session->is_visible &&
            (board->has_untraced || board->follows))
            note_children(monitor, session, family_resident);
        session_end(session, is_running);
        line->session = NULL;
    }
    VEC_EACH (line, &monitor->lines)
        munmap(line->channel, CHANNEL_BYTES);
    munmap(board, BOARD_BYTES);
    close(monitor->file);
    allocators_free(&monitor->run.allocators);
    RawTraces traces = {0};
    VEC_EACH (trace, &monitor->traces)
        if (trace->path)
            VEC_PUSH(monitor->arena, &traces, *trace);
    return traces;
}
