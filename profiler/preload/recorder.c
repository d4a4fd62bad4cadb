// The recorder of the library that `cria profile` preloads into native programs. It decides whether
// this process is traced, and posts its samples and mappings.
#include "profiler/preload/recorder.h"

#include "common/malloc/interposer.h"
#include "common/trace/marker.h"
#include "profiler/preload/channel.h"
#include "profiler/preload/table.h"
#include "profiler/preload/unwind.h"

#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

unsigned recorder_epoch = 1;
_Thread_local bool recorder_is_inside;
AddressFilter recorder_filter;
size_t recorder_serial;

static struct {
    // Guards the live samples. Only malloc and free take it, as they take the allocator's.
    pthread_mutex_t lock;
    AddressTable live; // by inverted address, which the scan at exit does not take for a pointer
    bool has_started;
    Board *board;
    char board_path[PATH_MAX];
    pid_t pid;
    uint32_t thread_count;
} recorder;

static _Thread_local uint32_t thread_number; // plus one

Board *recorder_board(void) {
    return recorder.board;
}

const char *recorder_board_path(void) {
    return recorder.board_path;
}

// Starting

static bool is_cria_program(void) {
    const ElfW(Phdr) *segments = (const void *)getauxval(AT_PHDR);
    for (size_t i = 0; i < getauxval(AT_PHNUM); i++)
        if (segments[i].p_type == PT_NOTE &&
            trace_has_marker((const void *)(_r_debug.r_map->l_addr + segments[i].p_vaddr),
                             segments[i].p_memsz))
            return true;
    return false;
}

bool recorder_has_sanitizer(void) {
    extern const char sanitizer[] __asm__("__sanitizer_get_allocated_size") __attribute__((weak));
    return sanitizer != NULL;
}

static bool is_chosen(void) {
    return recorder.board && (recorder.board->follows || recorder.board->first_pid == getpid());
}

static void say_hello(bool is_fork) {
    recorder.pid = getpid();
    if (!is_chosen() || !channel_claim()) {
        recorder.board->has_untraced = true;
        return;
    }
    Event hello = {.kind = EVENT_HELLO,
                   .hello = {recorder.pid, getppid(), (uintptr_t)_r_debug.r_map->l_ld, is_fork,
                             recorder_has_sanitizer()}};
    channel_ask(&hello, program_invocation_name, strlen(program_invocation_name) + 1);
}

// A library's constructor may allocate before this one's has run.
static void start(void) {
    if (LIKELY(__atomic_load_n(&recorder.has_started, __ATOMIC_ACQUIRE)) || !environ)
        return;
    pthread_mutex_lock(&recorder.lock);
    const char *path = recorder.has_started ? NULL : getenv(PRELOAD_BOARD);
    if (path && strlen(path) < sizeof recorder.board_path) {
        recorder.board = channel_open_board(strcpy(recorder.board_path, path));
        if (recorder.board && !is_cria_program())
            say_hello(false);
    }
    __atomic_store_n(&recorder.has_started, true, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&recorder.lock);
}

// A program with a sanitizer gets an empty trace, with a note.
bool recorder_is_recording(void) {
    if (recorder_has_sanitizer())
        return false;
    start();
    return channel_is_open();
}

double recorder_rate(void) {
    return recorder_is_recording() ? recorder.board->rate : 0;
}

// Each thread asks for the rate again, or stops asking.
static void begin_epoch(void) {
    __atomic_store_n(&recorder_epoch, recorder_is_recording() ? recorder_epoch + 1 : 0,
                     __ATOMIC_RELEASE);
    interposer_restart_thread();
}

// A program of Cria's has a better tracer of its own, and only needs telling where to write.
static void hand_over(void) {
    static char path[PATH_MAX + 16];
    if (!is_chosen()) {
        recorder.board->has_untraced = true;
        return;
    }
    recorder.board->has_own_tracers = true;
    if (recorder.board->follows)
        snprintf(path, sizeof path, "%s/%%p", recorder.board->folder);
    else
        snprintf(path, sizeof path, "%s/%d", recorder.board->folder, (int)getpid());
    setenv("MEMTRACE", path, true);
    setenv("MEMTRACE_RATE", recorder.board->rate_text, true);
}

// Another thread may have held the lock at the fork, with the table half changed: it is then
// dropped unread, and the filter's old counts only slow some frees.
static void forget_samples(void) {
    if (pthread_mutex_trylock(&recorder.lock) == 0) {
        for (size_t i = 0; i < recorder.live.capacity; i++)
            if (recorder.live.slots[i].address)
                filter_change(&recorder_filter, (void *)~recorder.live.slots[i].address, -1);
        address_table_clear(&recorder.live);
    }
    pthread_mutex_init(&recorder.lock, NULL);
    recorder.live = (AddressTable){0};
}

// The child of a fork inherits no live samples. If a signal handler forked in the middle of an
// event, the child is left untraced, with all as it was.
static void restart_in_child(void) {
    if (recorder_is_inside || !recorder.board->follows) {
        recorder.board->has_untraced = true;
        recorder_epoch = 0;
        return;
    }
    int cause = errno;
    recorder_is_inside = true;
    channel_drop();
    forget_samples();
    unwind_restart();
    recorder.thread_count = thread_number = 0;
    say_hello(true);
    begin_epoch();
    recorder_is_inside = false;
    errno = cause;
}

void recorder_finish_starting(void) {
    start();
    if (recorder_is_recording())
        pthread_atfork(NULL, NULL, restart_in_child);
    else if (recorder.board && is_cria_program())
        hand_over();
    begin_epoch();
}

// Events

void recorder_tell(Event *event, const char *text) {
    if (recorder_is_inside || !channel_is_open() || getpid() != recorder.pid)
        return;
    int cause = errno;
    recorder_is_inside = true;
    channel_ask(event, text, strlen(text) + 1);
    recorder_is_inside = false;
    errno = cause;
}

static uint32_t own_number(void) {
    if (UNLIKELY(!thread_number)) {
        thread_number = __atomic_add_fetch(&recorder.thread_count, 1, __ATOMIC_RELAXED);
        channel_post(&(Event){.kind = EVENT_THREAD, .address = (uintptr_t)pthread_self()}, NULL, 0);
    }
    return thread_number - 1;
}

static void post_with_stack(Event *event, Stack *stack, size_t skipped) {
    skipped = MIN(skipped, stack->depth);
    channel_post(event, stack->addresses + skipped,
                 (stack->depth - skipped) * sizeof *stack->addresses);
    unwind_release(stack);
}

void recorder_post_with_stack(Event *event, void *caller, size_t skipped) {
    if (recorder_is_inside || !channel_is_open())
        return;
    int cause = errno;
    recorder_is_inside = true;
    post_with_stack(event, unwind_stack(caller), skipped);
    recorder_is_inside = false;
    errno = cause;
}

static void begin_sample(void *block) {
    AddressTable *live = &recorder.live;
    size_t old_capacity = live->capacity;
    if (address_table_add(live, ~(uintptr_t)block, recorder_serial))
        filter_change(&recorder_filter, block, 1);
    __atomic_store_n(&recorder_serial, recorder_serial + 1, __ATOMIC_RELAXED);
    Event moved = {.kind = EVENT_OWN_TABLE,
                   .module = {(uintptr_t)live->slots, (uintptr_t)(live->slots + live->capacity)}};
    if (live->capacity != old_capacity)
        channel_post(&moved, NULL, 0);
}

static void end_sample(void *block, size_t before) {
    AddressSlot *slot = address_table_find(&recorder.live, ~(uintptr_t)block);
    if (!slot || slot->number >= before)
        return;
    channel_post(&(Event){.kind = EVENT_FREED, .address = (uintptr_t)block}, NULL, 0);
    address_table_remove(&recorder.live, slot);
    filter_change(&recorder_filter, block, -1);
}

void recorder_allocated(void *block, size_t size, uint64_t samples, void *caller) {
    if (!channel_is_open())
        return;
    Event event = {.kind = EVENT_ALLOCATED,
                   .thread = own_number(),
                   .block = {(uintptr_t)block, size, samples}};
    Stack *stack = unwind_stack(caller);
    pthread_mutex_lock(&recorder.lock);
    end_sample(block, SIZE_MAX); // its last owner was freed unseen, or is still in realloc
    post_with_stack(&event, stack, 0);
    begin_sample(block);
    pthread_mutex_unlock(&recorder.lock);
}

void recorder_freed(void *block, size_t before) {
    if (!channel_is_open())
        return;
    pthread_mutex_lock(&recorder.lock);
    end_sample(block, before);
    pthread_mutex_unlock(&recorder.lock);
}

void recorder_mapped(MappingCall *call, void *caller) {
    if (!recorder_is_recording())
        return;
    mapping_call_measure(call);
    Event event = {.kind = EVENT_MAPPING, .mapping = *call};
    if (call->verb != MAPPING_MAP) {
        (mapping_call_closes_file(call) ? channel_ask : channel_post)(&event, NULL, 0);
        return;
    }
    event.thread = own_number();
    post_with_stack(&event, unwind_stack(caller), 0);
}

void recorder_forget_addresses(void) {
    if (channel_is_open())
        unwind_check_modules();
}
