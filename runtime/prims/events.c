// The log of Runtime_events: a ring of the last events, under the world's lock.
#include "runtime/core/table.h"
#include "runtime/core/world.h"
#include "runtime/gc/pauses.h"
#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <string.h>
#include <time.h>

enum { RING_EVENTS = 32 << 10, MOST_DATA_BYTES = 1024 };

typedef enum { EVENT_COLLECTING, EVENT_COLLECTED, EVENT_CHANGED, EVENT_OWN } EventKind;

typedef struct {
    uint64_t nanoseconds;
    char *data; // from malloc, or NULL
    uint32_t code;
    uint16_t domain, length;
    EventKind kind;
} Event;

static struct {
    Event *events;
    uintnat count; // of all that were ever logged
} ring;

static void add(EventKind kind, uint32_t code, const char *data, size_t length) {
    struct timespec now;
    world_lock();
    clock_gettime(CLOCK_MONOTONIC, &now);
    Event *event = &ring.events[ring.count++ % RING_EVENTS];
    free(event->data);
    *event = (Event){(uint64_t)now.tv_sec * 1000 * 1000 * 1000 + (uint64_t)now.tv_nsec,
                     length > 0 ? memcpy(table_zeroed(length, 1), data, length) : NULL,
                     code,
                     (uint16_t)domain_self()->index,
                     (uint16_t)length,
                     kind};
    world_unlock();
}

static void note_pause(PauseKind kind, bool has_ended) {
    add(has_ended ? EVENT_COLLECTED : EVENT_COLLECTING, kind, NULL, 0);
}

value cria_events_are_on(value unit CAMLunused) {
    return Val_bool(pause_listener != NULL);
}

value cria_events_switch(value is_on) {
    world_stop();
    if (!ring.events)
        ring.events = table_zeroed(RING_EVENTS, sizeof(Event));
    pause_listener = Bool_val(is_on) ? note_pause : NULL;
    world_resume();
    return Val_unit;
}

value cria_events_log(value kind, value code, value data, value length) {
    if (Unsigned_long_val(length) > caml_string_length(data))
        caml_invalid_argument("Runtime_events.User.write: the encoder gave a wrong length");
    add(Int_val(kind), (uint32_t)Long_val(code), String_val(data), Unsigned_long_val(length));
    return Val_unit;
}

value cria_events_count(value unit CAMLunused) {
    world_lock();
    uintnat count = ring.count;
    world_unlock();
    return Val_long(count);
}

// The event of this number, which has been logged, or else the oldest that is kept.
value cria_events_read(value wanted) {
    CAMLparam0();
    CAMLlocalN(fields, 6);
    char data[MOST_DATA_BYTES];
    world_lock();
    uintnat number =
        MAX(Unsigned_long_val(wanted), ring.count - MIN(ring.count, (uintnat)RING_EVENTS));
    Event event = ring.events[number % RING_EVENTS];
    if (event.data)
        memcpy(data, event.data, event.length);
    world_unlock();
    fields[0] = Val_long(number);
    fields[1] = caml_copy_int64((int64_t)event.nanoseconds);
    fields[2] = Val_int(event.domain);
    fields[3] = Val_int(event.kind);
    fields[4] = Val_long(event.code);
    fields[5] = caml_alloc_initialized_string(event.length, data);
    CAMLreturn(caml_alloc_fields(0, 6, fields));
}
