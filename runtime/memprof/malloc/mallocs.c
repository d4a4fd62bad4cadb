// Any thread may call malloc, with the runtime lock or without, so events go to a queue under a
// mutex of its own, and whoever has the lock writes them in order.
//
// A block is *open* until its thread next reaches a safe point: till then its stub may yet declare
// it (declared.h). The queue waits for an open block, but only for a while.
#include "runtime/memprof/malloc/mallocs.h"
#include "common/malloc/interposer.h"
#include "common/trace/tickets.h"
#include "runtime/core/actions.h"
#include "runtime/core/process.h"
#include "runtime/memprof/malloc/c_frames.h"
#include "runtime/memprof/malloc/c_places.h"
#include "runtime/memprof/malloc/declared.h"
#include "runtime/memprof/malloc/locations.h"
#include "runtime/memprof/malloc/malloc_stacks.h"
#include "runtime/memprof/malloc/side_stack.h"
#include "runtime/memprof/malloc/stub_mappings.h"
#include "runtime/memprof/sampler/clock.h"
#include <string.h>

#pragma weak interposer_is_whole

enum { PATIENCE_MICROSECONDS = 400 * 1000, MOST_EVENTS = 1 << 21 };

// A sampled block; or a call of mmap or its family, which has one event and no address.
typedef struct {
    void *address;       // NULL once it is freed or declared
    void *first_address; // which stays
    bool is_mapping;
    MappingCall mapping;
    size_t size, serial;
    uint64_t samples, time, ticket;
    uintptr_t call;
    uint32_t thread;
    bool is_open, is_written, is_declared;
    // Its stack, until it is written. One made without the lock gets its OCaml frames later.
    Thread *parked;
    Sites sites;
    CPlace **places;
    size_t place_count;
} Block;

typedef struct {
    Block *block; // it lasts until its last event is written
    uint64_t time;
    bool is_end;
} Event;

typedef TABLE(Event) Events;

unsigned recorder_epoch;
_Thread_local bool recorder_is_inside;
AddressFilter recorder_filter;
size_t recorder_serial;

static struct {
    pthread_mutex_t mutex; // guards the rest, the filter and the places
    double rate;
    WordMap live; // by address
    Events queue;
    size_t first; // the events before it are gone
    bool has_overflowed;
} shared = {.mutex = PTHREAD_MUTEX_INITIALIZER};

// Under the runtime lock.
static struct {
    TraceWriter *writer; // NULL unless malloc is traced
    void (*flush)(void); // sends all that it has to the file
    uint64_t epoch, flush_time;
} trace;

static _Thread_local struct {
    bool has_open, lacks_sites;
    uint64_t open_time; // of its first open block
    uint32_t number;    // plus one, for a thread of C's
} self;

// The profiler's own calls of malloc and free must not come back here.
static bool lock(void) {
    bool was_inside = recorder_is_inside;
    recorder_is_inside = true;
    pthread_mutex_lock(&shared.mutex);
    return was_inside;
}

static void unlock(bool was_inside) {
    pthread_mutex_unlock(&shared.mutex);
    recorder_is_inside = was_inside;
}

static uint32_t own_number(void) {
    if (!thread_self() && !self.number)
        self.number = thread_take_number() + 1;
    return thread_self() ? thread_self()->number : self.number - 1;
}

static void drop_stack(Block *block) {
    TABLE_FREE(block->sites);
    free(block->places);
    block->places = NULL;
}

static void free_block(Block *block) {
    drop_stack(block);
    free(block);
}

static void end_block(Block *block) {
    word_map_remove(&shared.live, (uintptr_t)block->address);
    filter_change(&recorder_filter, block->address, -1);
    block->address = NULL;
    block->is_open = false;
    TABLE_PUSH(shared.queue, (Event){block, clock_now(), true});
}

static bool end_block_at(const void *address, size_t before) {
    const WordEntry *entry = word_map_find(&shared.live, (uintptr_t)address);
    Block *block = entry ? (Block *)entry->content : NULL;
    if (!block || block->serial >= before)
        return false;
    end_block(block);
    return true;
}

// Writing

static void write_birth(Block *block) {
    static uint32_t stack[MALLOC_MAX_SITES + MALLOC_MAX_C_FRAMES];
    size_t depth = 0;
    if (block->parked)
        block->sites = malloc_stack_sites_of(block->parked);
    for (size_t i = block->sites.count; i-- > 0;)
        locations_define(trace.writer, stack[depth++] = block->sites.items[i]);
    for (size_t i = block->place_count; i-- > 0;)
        stack[depth++] = c_place_code(block->places[i], trace.writer);
    if (block->is_mapping) {
        stub_mappings_apply(trace.epoch + block->time, &block->mapping,
                            &(MappingStack){block->thread, stack, depth});
        return;
    }
    stub_mappings_note_block(trace.epoch + block->time, block->first_address);
    trace_write_thread(trace.writer, block->thread);
    uint64_t id = trace_write_malloc(trace.writer, trace.epoch + block->time, block->size,
                                     block->samples, stack, depth);
    uint64_t words = Wsize_bsize(block->size + sizeof(value) - 1);
    block->ticket =
        trace_ticket(trace.writer, (TraceOutside){id, words, block->samples, stack, depth});
    block->is_written = true;
    drop_stack(block);
}

static void write_event(const Event *event) {
    Block *block = event->block;
    if (!event->is_end && !block->is_declared)
        write_birth(block);
    if (event->is_end && block->is_written)
        trace_write_release(trace.writer, trace.epoch + event->time, block->ticket);
    if (event->is_end || block->is_mapping)
        free_block(block);
}

// The mutex is not held while the file is written.
static void write_events(uint64_t patience) {
    static Events due;
    bool was_inside = lock();
    uint64_t now = clock_now();
    Events *queue = &shared.queue;
    for (; shared.first < queue->count; shared.first++) {
        Event event = queue->items[shared.first];
        if (event.block->is_open && now - event.time < patience)
            break;
        TABLE_PUSH(due, event);
    }
    if (shared.first > queue->count / 2) {
        queue->count -= shared.first;
        memmove(queue->items, queue->items + shared.first, queue->count * sizeof(Event));
        shared.first = 0;
    }
    bool is_up_to_date = shared.first == queue->count;
    pthread_mutex_unlock(&shared.mutex);
    for (size_t i = 0; i < due.count; i++)
        write_event(&due.items[i]);
    if (is_up_to_date)
        stub_mappings_measure(trace.epoch + now, patience == 0);
    due.count = 0;
    recorder_is_inside = was_inside;
}

void mallocs_write_due(void) {
    if (trace.writer)
        write_events(PATIENCE_MICROSECONDS);
}

// Closing a call

typedef TABLE(Block *) Blocks;

static bool is_long_call(void) {
    return self.has_open && clock_now() - self.open_time >= PATIENCE_MICROSECONDS;
}

// The latest come first. Those that the queue no longer has are among the live.
static Blocks open_blocks(void) {
    Blocks blocks = {0};
    uint32_t number = own_number();
    for (size_t i = shared.queue.count; i-- > shared.first;) {
        Block *block = shared.queue.items[i].block;
        if (shared.queue.items[i].time < self.open_time)
            break;
        if (block->is_open && block->thread == number)
            TABLE_PUSH(blocks, block);
    }
    if (!is_long_call())
        return blocks;
    for (size_t i = 0; i < shared.live.capacity; i++) {
        Block *block = shared.live.entries[i].key ? (Block *)shared.live.entries[i].content : NULL;
        if (block && block->is_open && block->is_written && block->thread == number)
            TABLE_PUSH(blocks, block);
    }
    return blocks;
}

// A declared block that is written already can only be ended.
static void close_call(void) {
    if (!self.has_open)
        return;
    bool was_inside = lock();
    Blocks blocks = open_blocks();
    for (Block **block = blocks.items; block < blocks.items + blocks.count; block++)
        (*block)->is_declared = declared_claim_exact((*block)->call, (*block)->size);
    for (size_t i = 0; i < blocks.count; i++) {
        Block *block = blocks.items[i];
        block->is_open = false;
        if (block->is_mapping) // every one is seen, so it stands for no others
            continue;
        block->is_declared = block->is_declared || declared_claim_part(block->call, block->size);
        if (block->is_declared)
            end_block(block);
    }
    TABLE_FREE(blocks);
    self.has_open = false;
    unlock(was_inside);
}

static value at_safe_point(void) {
    world_lock();
    if (trace.writer)
        close_call();
    mallocs_write_due();
    world_unlock();
    return Val_unit;
}

// A loop that only calls C may have no safe point, and the collector may free the block before one
// comes. So the thread's latest block, which is the usual one, is matched at once.
static void claim_latest_block(void) {
    bool was_inside = lock();
    for (size_t i = shared.queue.count; i-- > shared.first;) {
        Event event = shared.queue.items[i];
        Block *block = event.block;
        if (event.is_end || block->thread != own_number())
            continue;
        if (block->is_open && !block->is_mapping &&
            declared_claim_exact(block->call, block->size)) {
            block->is_declared = true;
            end_block(block);
        }
        break;
    }
    unlock(was_inside);
}

// What a long call has put in the trace already must end first, or the peak would have both.
void mallocs_note_declared(size_t bytes) {
    if (!trace.writer)
        return;
    declared_add(bytes);
    if (self.has_open)
        claim_latest_block();
    if (is_long_call())
        at_safe_point();
}

void mallocs_write_all(void) {
    if (!trace.writer || !thread_has_lock())
        return;
    close_call();
    write_events(0);
}

// Its OCaml frames are still those of the call that released the lock.
void mallocs_thread_resumed(void) {
    if (self.has_open)
        actions_request(ACTION_MALLOCS); // another thread may have answered the last request
    if (!self.lacks_sites)
        return;
    self.lacks_sites = false;
    bool was_inside = lock();
    for (size_t i = shared.queue.count; i-- > shared.first;) {
        const Event *event = &shared.queue.items[i];
        if (event->time < self.open_time)
            break;
        if (!event->is_end && event->block->parked == this_mutator->thread) {
            event->block->sites = malloc_stack_sites_of(this_mutator->thread);
            event->block->parked = NULL;
        }
    }
    unlock(was_inside);
}

// The recorder

double recorder_rate(void) {
    bool was_inside = lock();
    double rate = shared.rate;
    unlock(was_inside);
    return rate;
}

// OCaml code that calls malloc itself has no C frame, and is given malloc's.
static void add_places(Block *block, const MallocStack *stack) {
    block->place_count = MAX(stack->count, 1U);
    block->places = table_zeroed(block->place_count, sizeof(CPlace *));
    for (size_t i = 0; i < block->place_count; i++)
        block->places[i] = c_place_of(stack->count ? stack->addresses[i] : (uintptr_t)malloc + 2);
}

static void add_to_live(Block *block) {
    end_block_at(block->address, SIZE_MAX); // its last owner was freed unseen, or is in realloc
    block->serial = __atomic_fetch_add(&recorder_serial, 1, __ATOMIC_RELAXED);
    word_map_set(&shared.live, (uintptr_t)block->address, (uintptr_t)block);
    filter_change(&recorder_filter, block->address, 1);
}

// False if the trace has ended, or the lock's holder has let too many events gather.
static bool add_block(Block *block, const MallocStack *stack) {
    bool has_room = shared.queue.count - shared.first < MOST_EVENTS;
    shared.has_overflowed |= !has_room;
    if (shared.rate == 0 || !has_room)
        return false;
    if (block->address)
        add_to_live(block);
    if (stack)
        add_places(block, stack);
    block->time = clock_now();
    if (block->is_open && !self.has_open)
        self.open_time = block->time;
    self.has_open |= block->is_open;
    self.lacks_sites |= block->parked != NULL;
    TABLE_PUSH(shared.queue, (Event){block, block->time});
    return true;
}

// A stub that keeps the lock for long keeps the service thread out, and so does its work.
static void flush_if_late(void) {
    if (!trace.writer || clock_now() - trace.flush_time < PATIENCE_MICROSECONDS)
        return;
    mallocs_write_due();
    trace.flush();
    trace.flush_time = clock_now();
}

typedef struct {
    Block content;
    void *caller;
} Sighting;

static void record(void *context) {
    Sighting *sighting = context;
    MallocStack found, *stack = NULL;
    if (sighting->content.is_mapping)
        stub_mappings_measure_call(&sighting->content.mapping);
    if (!sighting->content.is_mapping || sighting->content.mapping.verb == MAPPING_MAP) {
        if (!malloc_stack_find(&found, sighting->caller))
            return;
        stack = &found;
    }
    Block *block = malloc(sizeof *block);
    if (!block)
        return;
    *block = sighting->content;
    block->thread = own_number();
    block->call = stack ? stack->call : 0;
    block->is_open = block->call != 0;
    if (stack && stack->frame && thread_has_lock())
        block->sites = malloc_stack_sites(stack);
    else if (stack && stack->frame)
        block->parked = thread_self();
    bool was_inside = lock();
    if (!add_block(block, stack))
        free_block(block);
    unlock(was_inside);
    actions_request(ACTION_MALLOCS);
    if (!thread_has_lock())
        return;
    world_lock();
    flush_if_late();
    world_unlock();
}

void recorder_allocated(void *block, size_t size, uint64_t samples, void *caller) {
    side_stack_run(record, &(Sighting){{block, block, .size = size, .samples = samples}, caller});
}

void recorder_mapped(MappingCall *call, void *caller) {
    if (!malloc_stack_may_map(caller))
        return;
    Block content = {.is_mapping = true, .mapping = *call, .size = call->end - call->start};
    side_stack_run(record, &(Sighting){content, caller});
}

void recorder_freed(void *block, size_t before) {
    bool was_inside = lock();
    if (end_block_at(block, before))
        actions_request(ACTION_MALLOCS);
    unlock(was_inside);
}

void recorder_forget_addresses(void) {
    bool was_inside = lock();
    c_places_forget_addresses();
    unlock(was_inside);
}

// Starting and stopping

static bool is_interposed(void) {
    return interposer_is_whole && interposer_is_whole();
}

unsigned mallocs_trace_flags(void) {
    if (is_interposed())
        return TRACE_SEES_MALLOC;
    return cria_process.program->flags & PROGRAM_HAS_NATIVE_STUBS ? TRACE_OWN_ALLOCATOR : 0;
}

void mallocs_start(TraceWriter *writer, void (*flush)(void), double rate, uint64_t epoch) {
    static unsigned started;
    if (!is_interposed())
        return;
    c_frames_load_unwinder();
    actions_set_handler(ACTION_MALLOCS, at_safe_point);
    declared_start(rate);
    stub_mappings_start(writer, rate);
    trace.writer = writer;
    trace.flush = flush;
    trace.epoch = epoch;
    bool was_inside = lock();
    shared.rate = rate;
    __atomic_store_n(&recorder_epoch, ++started, __ATOMIC_RELEASE);
    unlock(was_inside);
}

void mallocs_start_file(void) {
    if (!trace.writer)
        return;
    bool was_inside = lock();
    c_places_write_again(trace.writer);
    stub_mappings_start_file();
    unlock(was_inside);
}

static void stop_sampling(void) {
    __atomic_store_n(&recorder_epoch, 0, __ATOMIC_RELEASE);
    shared.rate = 0;
    shared.first = 0;
    shared.has_overflowed = false;
    trace.writer = NULL;
}

void mallocs_stop(void) {
    declared_stop();
    if (!trace.writer)
        return;
    if (shared.has_overflowed)
        process_warn("the trace lacks some calls of malloc: C threads made too many while another "
                     "kept the runtime lock");
    bool was_inside = lock();
    for (size_t i = shared.first; i < shared.queue.count; i++)
        if (shared.queue.items[i].is_end || shared.queue.items[i].block->is_mapping)
            free_block(shared.queue.items[i].block);
    for (size_t i = 0; i < shared.live.capacity; i++) {
        Block *block = shared.live.entries[i].key ? (Block *)shared.live.entries[i].content : NULL;
        if (block) {
            filter_change(&recorder_filter, block->address, -1);
            free_block(block);
        }
    }
    word_map_free(&shared.live);
    TABLE_FREE(shared.queue);
    c_places_clear(true);
    stub_mappings_stop(true);
    stop_sampling();
    unlock(was_inside);
}

// Another thread may have had the mutex at the fork, with the tables half changed: they are dropped
// unread. The filter's old counts only slow some frees.
void mallocs_abandon(void) {
    shared.mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    shared.live = (WordMap){0};
    shared.queue = (Events){0};
    c_places_clear(false);
    stub_mappings_stop(false);
    side_stack_reset();
    stop_sampling();
}
