#include "runtime/gc/barrier.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/mark.h"
#include "runtime/gc/minor.h"
#include "runtime/gc/words.h"
#include <caml/memory.h>

enum { FIRST_REMEMBERED = 4096, OVERWRITTEN_ROOM = 512 };

typedef struct BarrierLogs {
    TABLE(value *) remembered; // its count is the mutator's `remembered_next`
    value overwritten[OVERWRITTEN_ROOM];
} BarrierLogs;

static void resize_remembered(size_t count, size_t room) {
    BarrierLogs *logs = domain_self()->logs;
    TABLE_RESERVE(logs->remembered, room);
    this_mutator->remembered_next = logs->remembered.items + count;
    this_mutator->remembered_end = logs->remembered.items + logs->remembered.capacity;
}

void barrier_prepare_domain(void) {
    if (!domain_self()->logs)
        domain_self()->logs = table_zeroed(1, sizeof(BarrierLogs));
    resize_remembered(0, FIRST_REMEMBERED);
    barrier_follow_phase();
}

void barrier_grow_remembered(void) {
    size_t capacity = domain_self()->logs->remembered.capacity;
    // Stores that allocate nothing can fill the set without ever filling the minor heap.
    if (capacity >= minor_size() / 4)
        minor_request();
    resize_remembered(capacity, capacity + 1);
}

value **barrier_remembered_first(void) {
    return domain_self()->logs->remembered.items;
}

void barrier_forget_remembered(void) {
    BarrierLogs *logs = domain_self()->logs;
    if (logs->remembered.capacity > MAX(minor_size() / 4, FIRST_REMEMBERED))
        TABLE_FREE(logs->remembered);
    resize_remembered(0, MAX(minor_size() / 4, FIRST_REMEMBERED));
}

void barrier_follow_phase(void) {
    value *log = domain_self()->logs->overwritten;
    this_mutator->overwritten_next = major_cycle.phase == PHASE_MARK ? log : NULL;
    this_mutator->overwritten_end = log + OVERWRITTEN_ROOM;
}

void barrier_drain_overwritten(void) {
    value *log = domain_self()->logs->overwritten, *end = this_mutator->overwritten_next;
    if (!end)
        return;
    for (value *entry = log; entry < end; entry++)
        __builtin_prefetch(Hp_val(*entry));
    world_lock();
    for (value *entry = log; entry < end; entry++)
        mark_shade(*entry);
    world_unlock();
    this_mutator->overwritten_next = log;
}

void caml_modify(volatile value *field, value content) {
    field_store((value *)field, content);
}

void caml_initialize(volatile value *field, value content) {
    *field = content;
    if (is_young_block(content) && !is_young_address((uintptr_t)field))
        barrier_remember((value *)field);
}

static void shade_all(const value *fields, size_t count) {
    if (this_mutator->overwritten_next)
        for (size_t i = 0; i < count; i++)
            if (Is_block(fields[i]) && (i == 0 || fields[i] != fields[i - 1]))
                mark_shade(fields[i]);
}

static void remember_young(value *fields, size_t count) {
    if (!world_is_parallel && minor_is_empty())
        return;
    for (size_t i = 0; i < count; i++)
        if (UNLIKELY(is_young_block(fields[i])))
            barrier_remember(&fields[i]);
}

// Other domains may use the same fields meanwhile, and must never find half of a pointer.
static void move_one_by_one(value *to, const value *from, size_t count) {
    for (size_t done = 0; done < count; done++) {
        size_t i = to < from ? done : count - 1 - done;
        field_store(&to[i], RACY_LOAD(from[i]));
    }
}

void fields_move(value *to, const value *from, size_t count) {
    if (world_is_parallel) {
        move_one_by_one(to, from, count);
        return;
    }
    bool old = !is_young_address((uintptr_t)to);
    if (old)
        shade_all(to, count);
    words_move(to, from, count);
    if (old)
        remember_young(to, count);
}

void fields_fill(value *to, value content, size_t count) {
    bool old = !is_young_address((uintptr_t)to);
    if (world_is_parallel || (old && is_young_block(content))) {
        for (size_t i = 0; i < count; i++)
            field_store(&to[i], content);
        return;
    }
    if (old)
        shade_all(to, count);
    words_fill(to, content, count);
}

void fields_initialize(value *to, const value *from, size_t count) {
    words_copy(to, from, count);
    if (!is_young_address((uintptr_t)to))
        remember_young(to, count);
}
