// What the interposer needs of the code that it is linked with: the preloaded library's recorder,
// or the runtime's. The interposer finds the samples and the mappings, and the recorder keeps them.
#pragma once
#include "common/malloc/filter.h"
#include "common/malloc/mapping_calls.h"

#define RECORDER_DATA __attribute__((visibility("hidden")))

// 0 while nothing is traced. When it changes, each thread asks for the rate again.
extern unsigned recorder_epoch RECORDER_DATA;

// While it is set, the thread's calls pass unseen: the profiler's own, and a signal handler's. The
// interposer sets it around its calls of the functions below, and keeps errno.
extern _Thread_local bool recorder_is_inside RECORDER_DATA;

extern AddressFilter recorder_filter RECORDER_DATA; // of the live samples

// How many blocks have been sampled. A block's serial number is this count before it.
extern size_t recorder_serial RECORDER_DATA;

// Samples a word, or 0 if this process is not traced.
double recorder_rate(void);

// `caller` is where malloc returns to.
void recorder_allocated(void *block, size_t size, uint64_t samples, void *caller);

// Ends the sample at this address if its serial number is below `before`. Once a block has been
// released, as by realloc, the address may already be another thread's, with a newer sample.
void recorder_freed(void *block, size_t before);

void recorder_mapped(MappingCall *call, void *caller);

// Code addresses may now mean something else.
void recorder_forget_addresses(void);
