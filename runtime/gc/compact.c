// Each size class keeps as many pages as its blocks can fill, and moves the blocks of its later
// pages into those. A moved block is forwarded as in the minor heap until all pointers are updated.
#include "runtime/gc/compact.h"
#include "runtime/gc/custom.h"
#include "runtime/gc/ephemerons.h"
#include "runtime/gc/finalisers.h"
#include "runtime/gc/heap.h"
#include "runtime/gc/observer.h"
#include "runtime/gc/roots.h"
#include "runtime/gc/verify.h"
#include <string.h>

typedef TABLE(Page *) Pages;

static Pages pages_in_use(void) {
    Pages pages = {0};
    for (size_t i = 0; i < major_heap.chunks.count; i++)
        for (size_t number = CHUNK_FIRST_PAGE; number < CHUNK_PAGES; number++)
            if (major_heap.chunks.items[i]->pages[number].size_class != 0)
                TABLE_PUSH(pages, &major_heap.chunks.items[i]->pages[number]);
    return pages;
}

// Opens the pages that stay to allocation, and leaves only the others in `pages`.
static void choose_pages_to_empty(Pages *pages) {
    intnat unplaced[MAX_SIZE_CLASSES] = {0};
    for (size_t i = 0; i < pages->count; i++)
        unplaced[pages->items[i]->size_class] += (intnat)heap_page_population(pages->items[i]);
    size_t doomed = 0;
    for (size_t i = 0; i < pages->count; i++) {
        Page *page = pages->items[i];
        SizeClass *size_class = &major_heap.classes[page->size_class];
        if (unplaced[page->size_class] <= 0) {
            pages->items[doomed++] = page;
            continue;
        }
        unplaced[page->size_class] -= (intnat)size_class->slot_count;
        page->next = size_class->open;
        size_class->open = page;
    }
    pages->count = doomed;
}

static void move_block(value block) {
    size_t words = Whsize_val(block);
    header_t *room = heap_take_slot(domain_self()->claims, words);
    memcpy(room, Hp_val(block), Bsize_wsize(words));
    Hd_val(block) = 0;
    Field(block, 0) = Val_hp(room);
}

static void update(value *pointer) {
    if (Is_block(*pointer) && block_forwarding(*pointer))
        *pointer = block_forwarding(*pointer);
}

static void update_fields(value block) {
    header_t header = Hd_val(block);
    if (Tag_hd(header) < No_scan_tag)
        for (mlsize_t i = block_first_value(block, header); i < Wosize_hd(header); i++)
            update(&Field(block, i));
}

static void update_pointers(void) {
    roots_scan(update);
    heap_each_block(update_fields);
    cria_engine->scan_all_continuations(update);
    ephemerons_scan_weak(update);
    finalisers_scan_weak(update);
    custom_scan_weak(update);
    if (heap_observer)
        heap_observer->scan_weak(update);
}

void compact_heap(void) {
    heap_close_pages();
    Pages doomed = pages_in_use();
    choose_pages_to_empty(&doomed);
    for (size_t i = 0; i < doomed.count; i++) {
        heap_each_block_of_page(doomed.items[i], move_block);
        memset(doomed.items[i]->used, 0, sizeof(Bitmap));
    }
    if (doomed.count > 0)
        update_pointers();
    for (size_t i = 0; i < doomed.count; i++) {
        verify_poison((header_t *)page_memory(doomed.items[i]), PAGE_WORDS);
        pages_free(doomed.items[i]);
    }
    TABLE_FREE(doomed);
    verify_heap();
}
