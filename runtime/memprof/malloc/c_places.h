// The C frames of malloc's samples, as a trace's locations. A location has its function's name, and
// the address by which `cria` finds its lines and what is inlined there.
#pragma once
#include "common/trace/writer.h"

enum { C_PLACES_FIRST_CODE = TRACE_FIRST_CARRIER / 2 + TRACE_CACHE_SLOTS / 2 };

typedef struct CPlace CPlace;

// One thread at a time may call these three, which need no runtime lock.

// For a return address. The place lasts until c_places_clear, even if its library is closed.
CPlace *c_place_of(uintptr_t address);
void c_places_forget_addresses(void);
void c_places_clear(bool frees); // a forked child must leave their memory alone

// With the runtime lock. Writes the location, unless the trace has it.
uint32_t c_place_code(CPlace *place, TraceWriter *writer);

// Alone, and with the runtime lock: writes those that have codes to a new file.
void c_places_write_again(TraceWriter *writer);
