#include "runtime/gc/barrier.h"
#include "runtime/gc/mark.h"
#include "runtime/gc/minor.h"
#include <caml/memory.h>
#include <string.h>

enum { FIRST_REMEMBERED = 4096, OVERWRITTEN_ROOM = 512 };

static TABLE(value *) remembered; // its count is the mutator's `remembered_next`
static value overwritten[OVERWRITTEN_ROOM];

static void resize_remembered(size_t count, size_t room) {
    TABLE_RESERVE(remembered, room);
    this_mutator->remembered_next = remembered.items + count;
    this_mutator->remembered_end = remembered.items + remembered.capacity;
}

void barrier_init(void) {
    resize_remembered(0, FIRST_REMEMBERED);
}

void barrier_grow_remembered(void) {
    // Stores that allocate nothing can fill the set without ever filling the minor heap.
    if (remembered.capacity >= minor_size() / 4)
        minor_request();
    resize_remembered(remembered.capacity, remembered.capacity + 1);
}

value **barrier_remembered_first(void) {
    return remembered.items;
}

void barrier_forget_remembered(void) {
    if (remembered.capacity > MAX(minor_size() / 4, FIRST_REMEMBERED))
        TABLE_FREE(remembered);
    resize_remembered(0, MAX(minor_size() / 4, FIRST_REMEMBERED));
}

void barrier_log_overwritten(bool on) {
    this_mutator->overwritten_next = on ? overwritten : NULL;
    this_mutator->overwritten_end = overwritten + OVERWRITTEN_ROOM;
}

void barrier_drain_overwritten(void) {
    for (value *entry = overwritten; entry < this_mutator->overwritten_next; entry++)
        __builtin_prefetch(Hp_val(*entry));
    for (value *entry = overwritten; entry < this_mutator->overwritten_next; entry++)
        mark_shade(*entry);
    this_mutator->overwritten_next = overwritten;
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
            mark_shade(fields[i]);
}

static void remember_young(value *fields, size_t count) {
    if (minor_is_empty())
        return;
    for (size_t i = 0; i < count; i++)
        if (UNLIKELY(is_young_block(fields[i])))
            barrier_remember(&fields[i]);
}

void fields_move(value *to, const value *from, size_t count) {
    bool old = !is_young_address((uintptr_t)to);
    if (old)
        shade_all(to, count);
    memmove(to, from, Bsize_wsize(count));
    if (old)
        remember_young(to, count);
}

void fields_fill(value *to, value content, size_t count) {
    bool old = !is_young_address((uintptr_t)to);
    if (old && is_young_block(content)) {
        for (size_t i = 0; i < count; i++)
            field_store(&to[i], content);
        return;
    }
    if (old)
        shade_all(to, count);
    for (size_t i = 0; i < count; i++)
        to[i] = content;
}

void fields_initialize(value *to, const value *from, size_t count) {
    memcpy(to, from, Bsize_wsize(count));
    if (!is_young_address((uintptr_t)to))
        remember_young(to, count);
}
