#include "profiler/preload/channel.h"

#include "common/malloc/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

enum { NAP_MILLISECONDS = 100 };

static Board *board;
static Channel *channel;
static bool is_abandoned;

// A child of _Fork or of a raw clone runs no fork handler. It finds `*is_own` false, which saves
// asking for the process's id.
static bool *is_own;
static pid_t owner;

Board *channel_open_board(const char *path) {
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return NULL;
    void *memory = mmap(NULL, BOARD_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    board = memory == MAP_FAILED ? NULL : memory;
    return board;
}

static void ring_bell(void) {
    __atomic_add_fetch(&board->bell, 1, __ATOMIC_SEQ_CST);
    futex_wake(&board->bell);
}

// The program runs on, untraced, once `cria` has ended or been killed.
static bool is_heard(void) {
    int state = is_abandoned ? ENOTRECOVERABLE : pthread_mutex_trylock(&board->presence);
    if (state == EBUSY)
        return true;
    if (state == 0 || state == EOWNERDEAD)
        pthread_mutex_unlock(&board->presence);
    is_abandoned = true;
    __atomic_store_n(&recorder_epoch, 0, __ATOMIC_RELAXED);
    return false;
}

static bool take_index(uint32_t *index) {
    while (is_heard()) {
        uint32_t count = __atomic_load_n(&board->channel_count, __ATOMIC_ACQUIRE);
        for (*index = 0; *index < count; ++*index)
            if (!__atomic_exchange_n(&board->is_taken[*index], true, __ATOMIC_ACQ_REL))
                return true;
        if (board->cannot_grow)
            return false;
        ring_bell();
        futex_wait(&board->channel_count, count, NAP_MILLISECONDS / 10);
    }
    return false;
}

static void mark_as_own(void) {
    if (!owner) {
        void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        is_own = page != MAP_FAILED && madvise(page, 1, MADV_WIPEONFORK) == 0 ? page : NULL;
    }
    owner = getpid();
    if (is_own)
        *is_own = true;
}

// With an old size of 0, mremap maps a shared file again, and needs no descriptor or right for it.
bool channel_claim(void) {
    uint32_t index;
    if (!take_index(&index))
        return false;
    size_t offset = channel_offset(index);
    char *whole = mremap(board, 0, offset + CHANNEL_BYTES, MREMAP_MAYMOVE);
    if (whole == MAP_FAILED) {
        __atomic_store_n(&board->is_taken[index], false, __ATOMIC_RELEASE);
        return false;
    }
    munmap(whole, offset);
    mark_as_own();
    channel = (Channel *)(whole + offset);
    return true;
}

void channel_drop(void) {
    if (channel)
        munmap(channel, CHANNEL_BYTES);
    channel = NULL;
}

bool channel_is_open(void) {
    return channel && !is_abandoned && (is_own ? *is_own : getpid() == owner);
}

const Channel *channel_answers(void) {
    return channel;
}

static bool await_tail(uint32_t position) {
    for (;;) {
        __atomic_store_n(&channel->is_awaited, true, __ATOMIC_SEQ_CST);
        uint32_t tail = __atomic_load_n(&channel->tail, __ATOMIC_SEQ_CST);
        if ((int32_t)(tail - position) >= 0)
            return true;
        if (!is_heard())
            return false;
        ring_bell();
        futex_wait(&channel->tail, tail, NAP_MILLISECONDS);
    }
}

static bool claim_bytes(uint32_t length, uint32_t *start) {
    for (;;) {
        uint32_t tail = __atomic_load_n(&channel->tail, __ATOMIC_ACQUIRE);
        *start = __atomic_load_n(&channel->head, __ATOMIC_RELAXED);
        uint32_t used = *start - tail;
        if (used + length > RING_BYTES) {
            if (!await_tail(*start + length - RING_BYTES))
                return false;
        } else if (__atomic_compare_exchange_n(&channel->head, start, *start + length, false,
                                               __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
            if (used < RING_BYTES / 2 && used + length >= RING_BYTES / 2)
                ring_bell();
            return true;
        }
    }
}

static void copy_in(uint32_t position, const void *bytes, size_t length) {
    size_t at = position % RING_BYTES, first = MIN(length, RING_BYTES - at);
    memcpy(channel->ring + at, bytes, first);
    if (first < length)
        memcpy(channel->ring, (const char *)bytes + first, length - first);
}

// The length goes in first and the kind last, so `cria` can step over the event of a thread that
// was killed while it wrote.
static bool post(Event *event, const void *extra, size_t extra_bytes, uint32_t *end) {
    extra_bytes = MIN(extra_bytes, MOST_EVENT_BYTES - sizeof *event - 8);
    uint32_t start, length = (uint32_t)(sizeof *event + extra_bytes + 7) / 8 * 8;
    event->time = event_time_now();
    if (!channel_is_open() || !claim_bytes(length, &start))
        return false;
    Event *slot = (Event *)(channel->ring + start % RING_BYTES); // its first 8 bytes do not wrap
    __atomic_store_n(&slot->length, length, __ATOMIC_RELAXED);
    copy_in(start + offsetof(Event, time), &event->time, sizeof *event - offsetof(Event, time));
    if (extra_bytes)
        copy_in(start + sizeof *event, extra, extra_bytes);
    __atomic_store_n(&slot->kind, event->kind, __ATOMIC_RELEASE);
    *end = start + length;
    return true;
}

bool channel_post(Event *event, const void *extra, size_t extra_bytes) {
    uint32_t end;
    return post(event, extra, extra_bytes, &end);
}

bool channel_ask(Event *event, const void *extra, size_t extra_bytes) {
    uint32_t end;
    return post(event, extra, extra_bytes, &end) && await_tail(end);
}
