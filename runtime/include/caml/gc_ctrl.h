// The collector's counters, which may be read but not set. Reading one allocates nothing.
#pragma once
#include "mlvalues.h"
#ifndef __cplusplus
#include <stdatomic.h>
#endif

CAML_BEGIN_DECLARATIONS

struct caml_gc_counters {
    uintnat minor_words; // before the last minor collection
    uintnat promoted_words, major_words;
    uintnat minor_collections, major_collections, compactions;
    value *young_pointer, *young_end; // what has been allocated since lies between them
};

struct caml_gc_counters caml_read_gc_counters(void);

#define caml_stat_minor_words (caml_read_gc_counters().minor_words)
#define caml_stat_promoted_words (caml_read_gc_counters().promoted_words)
#define caml_stat_major_words (caml_read_gc_counters().major_words)
#define caml_allocated_words ((uintnat)0) // that caml_stat_major_words does not count yet
#define caml_stat_major_collections (caml_read_gc_counters().major_collections)
#define caml_young_ptr (caml_read_gc_counters().young_pointer)
#define caml_young_end (caml_read_gc_counters().young_end)

// Stubs give the address of these to atomic_load.
#define caml_minor_collections_count ((_Atomic uintnat){caml_read_gc_counters().minor_collections})
#define caml_compactions_count ((_Atomic uintnat){caml_read_gc_counters().compactions})

CAML_END_DECLARATIONS
