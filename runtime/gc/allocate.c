// Allocation from C: the paths into the two heaps. values.c builds on them.
#include "runtime/gc/allocate.h"
#include "runtime/core/actions.h"
#include "runtime/gc/barrier.h"
#include "runtime/gc/batch.h"
#include "runtime/gc/collector.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/heap.h"
#include "runtime/gc/minor.h"
#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/minor_gc.h>

void allocate_observe(value block, uintnat words, AllocationSource source) {
    if (!heap_observer)
        return;
    heap_observer->allocated(block, words, source);
    if (source == SOURCE_CUSTOM || !is_young_block(block))
        return;
    heap_observer->set_limit();
    actions_refresh_limits();
}

static value take_young(mlsize_t fields, tag_t tag) {
    this_mutator->young_pointer -= fields + 1;
    *this_mutator->young_pointer = (value)Make_header(fields, tag, 0);
    return Val_hp(this_mutator->young_pointer);
}

static void count_direct(uintnat words) {
    world_count(&major_cycle.direct_words, words);
    domain_self()->minor.direct_words += words;
}

static value take_major(mlsize_t fields, tag_t tag) {
    header_t *header = fields <= Max_wosize ? heap_allocate(fields + 1) : NULL;
    if (!header)
        return 0;
    *header = Make_header(fields, tag, 0);
    count_direct(fields + 1);
    if (UNLIKELY(heap_observer) && !observer_skips(fields + 1))
        allocate_observe(Val_hp(header), fields + 1, SOURCE_NORMAL);
    return Val_hp(header);
}

value allocate_small_slowly(mlsize_t fields, tag_t tag) {
    bool collects =
        (uintptr_t)(this_mutator->young_pointer - fields - 1) < this_mutator->collector_limit;
    if (collects)
        collector_step(fields + 1);
    value block = take_young(fields, tag);
    allocate_observe(block, fields + 1, SOURCE_NORMAL);
    if (collects)
        collector_set_limits();
    return block;
}

value caml_alloc_small(mlsize_t fields, tag_t tag) {
    return allocate_small(fields, tag);
}

value caml_alloc_shr_noexc(mlsize_t fields, tag_t tag) {
    if (fields == 0)
        return Atom(tag);
    value block = take_major(fields, tag);
    if (collector_has_work())
        actions_request(ACTION_COLLECT);
    return block;
}

value caml_alloc_shr(mlsize_t fields, tag_t tag) {
    value block = caml_alloc_shr_noexc(fields, tag);
    if (!block)
        caml_raise_out_of_memory();
    return block;
}

static void catch_up(void) {
    if (!collector_has_work())
        return;
    collector_step(0);
    collector_set_limits();
}

value caml_check_urgent_gc(value root) {
    CAMLparam1(root);
    catch_up();
    CAMLreturn(root);
}

value allocate_block(mlsize_t fields, tag_t tag) {
    if (fields == 0)
        return Atom(tag);
    if (fields <= Max_young_wosize)
        return allocate_small(fields, tag);
    catch_up();
    value block = caml_alloc_shr_noexc(fields, tag);
    if (block)
        return block;
    collector_compact();
    return caml_alloc_shr(fields, tag);
}

value allocate_filled(mlsize_t fields, value content) {
    CAMLparam1(content);
    if (fields > MAX_REMEMBERED_FILL && is_young_block(content))
        caml_minor_collection();
    value block = allocate_block(fields, 0);
    value *first = Op_val(block), filling = content;
    words_fill(first, filling, fields);
    if (fields > Max_young_wosize && is_young_block(filling))
        for (mlsize_t i = 0; i < fields; i++)
            barrier_remember(&first[i]);
    CAMLreturn(block);
}

BlockBatch batch_begin(uintnat words) {
    bool young = words <= Max_young_whsize;
    if (young && (uintptr_t)(this_mutator->young_pointer - words) < this_mutator->collector_limit) {
        collector_step(words);
        collector_set_limits();
    } else if (!young) {
        catch_up();
        actions_request(ACTION_COLLECT);
    }
    return young ? (BlockBatch){.young_words = words}
                 : (BlockBatch){.claims = domain_self()->claims};
}

void batch_end(BlockBatch *batch) {
    count_direct(batch->major_words);
    *batch = (BlockBatch){0};
}

void batch_observe(value block) {
    allocate_observe(block, Whsize_val(block), SOURCE_MARSHAL);
}
