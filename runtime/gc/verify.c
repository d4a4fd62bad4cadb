#include "runtime/gc/verify.h"
#include "runtime/gc/mark.h"
#include "runtime/gc/minor.h"
#include "runtime/gc/roots.h"
#include "runtime/gc/visited.h"
#include <stdio.h>

// Neither an integer, nor an address that is mapped, nor the header of a static block.
#define POISON ((header_t)UINT64_C(0xD0D0D0D0D0D0D0D0))

enum { ALWAYS_AFFORDABLE_WORDS = 4096, WORDS_CHECKED_PER_WORD = 2 };

static TABLE(value) unscanned;
static WordMap chunks, large_blocks;
static bool needs_marks;
static value holder; // the block being scanned, or 0 for the roots
static uintnat checked_words;

static _Noreturn void fail(const value *field, const char *fault) {
    fprintf(stderr, "Fatal error: heap check: %p, at %p, %s\n", (void *)*field, (void *)field,
            fault);
    if (holder)
        fprintf(stderr, "It is field %td of a block of tag %u and size %lu\n",
                field - Op_val(holder), Tag_val(holder), Wosize_val(holder));
    abort();
}

static const char *fault_of_slot(value block) {
    const Page *page = page_of(block);
    if (page_number(block) < CHUNK_FIRST_PAGE || page->size_class == 0)
        return "points into a free page";
    size_t slot_bytes = major_heap.classes[page->size_class].slot_bytes;
    size_t offset = (uintptr_t)Hp_val(block) % PAGE_BYTES;
    if (offset % slot_bytes != 0)
        return "points inside a block";
    bool swept = page->sweeps == major_heap.sweeps;
    if (!bitmap_has(swept ? page->used : page->marked, offset / slot_bytes))
        return "points to a freed block";
    size_t words = Whsize_val(block);
    bool fits = words <= MAX_SLOT_WORDS && major_heap.class_of[words] == page->size_class;
    return fits ? NULL : "has a size that is not its page's";
}

static const char *fault_of(value block) {
    if (is_young_address((uintptr_t)block)) {
        bool allocated =
            Op_val(block) > minor_owner(block)->mutator.young_pointer && Hd_val(block) != POISON;
        return allocated ? NULL : "points to the free part of the minor heap";
    }
    uintptr_t chunk = (uintptr_t)chunk_of((uintptr_t)block); // 0 is no key, and bytecode is there
    if (chunk != 0 && word_map_find(&chunks, chunk))
        return fault_of_slot(block);
    if (word_map_find(&large_blocks, (uintptr_t)block) || header_is_static(Hd_val(block)))
        return NULL;
    return "points outside the heap, to a block that is not static";
}

static void check(value *field) {
    value v = *field;
    if (Is_long(v))
        return;
    if (v == 0 || (header_t)v == POISON || v % (value)sizeof(value) != 0)
        fail(field, "is not a value");
    v = block_containing(v);
    const char *fault = fault_of(v);
    if (fault)
        fail(field, fault);
    if (needs_marks && !mark_is_kept(v))
        fail(field, "is reachable but not marked");
    if (visited_add(v, Hd_val(v)) && Tag_val(v) < No_scan_tag)
        TABLE_PUSH(unscanned, v);
}

static void index_heap(void) {
    for (size_t i = 0; i < major_heap.chunks.count; i++)
        word_map_set(&chunks, (uintptr_t)major_heap.chunks.items[i], 0);
    for (LargeBlock *large = major_heap.large; large; large = large->next)
        word_map_set(&large_blocks, (uintptr_t)(large + 1), 0);
    for (LargeBlock *large = major_heap.unswept_large; large; large = large->next)
        if (large->marked)
            word_map_set(&large_blocks, (uintptr_t)(large + 1), 0);
}

void verify_reachable(bool marked) {
    if (!visited_begin())
        return;
    index_heap();
    needs_marks = marked;
    holder = 0;
    checked_words = 0;
    roots_scan(check);
    while (unscanned.count > 0) {
        holder = unscanned.items[--unscanned.count];
        checked_words += Whsize_val(holder);
        for (mlsize_t i = block_first_value(holder, Hd_val(holder)); i < Wosize_val(holder); i++)
            check(&Field(holder, i));
        if (Tag_val(holder) == Cont_tag)
            cria_engine->scan_continuation(holder, check, NULL);
    }
    word_map_free(&chunks);
    word_map_free(&large_blocks);
    visited_end();
}

bool verify_is_affordable(uintnat allocated_words) {
    static uintnat credit;
    credit += WORDS_CHECKED_PER_WORD * allocated_words;
    if (checked_words > ALWAYS_AFFORDABLE_WORDS && credit < checked_words)
        return false;
    credit = 0;
    return true;
}

void verify_poison_words(header_t *first, size_t words) {
    for (size_t i = 0; i < words; i++)
        first[i] = POISON;
}

void verify_poison_unmarked(const Page *page) {
    const SizeClass *size_class = &major_heap.classes[page->size_class];
    for (size_t slot = 0; slot < size_class->slot_count; slot++)
        if (bitmap_has(page->used, slot) && !bitmap_has(page->marked, slot))
            verify_poison_words((header_t *)(page_memory(page) + slot * size_class->slot_bytes),
                                Wsize_bsize(size_class->slot_bytes));
}
