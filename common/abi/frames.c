#include "common/abi/frames.h"

#include <string.h>

size_t frame_descriptor_words(const FrameDescriptor *head) {
    return (sizeof *head + head->block_count * sizeof(FrameBlock) +
            head->live_run_count * sizeof(SlotRun)) /
               sizeof(uint32_t) +
           head->live_slot_count;
}

void frame_descriptor_write(uint32_t *out, const FrameDescriptor *head, const uint32_t *live_slots,
                            const FrameBlock *blocks, const SlotRun *live_runs) {
    memcpy(out, head, sizeof *head);
    out += sizeof *head / sizeof *out;
    for (uint32_t i = 0; i < head->live_slot_count; i++)
        *out++ = live_slots[i];
    for (uint32_t i = 0; i < head->block_count; i++) {
        *out++ = blocks[i].words;
        *out++ = blocks[i].site;
    }
    for (uint32_t i = 0; i < head->live_run_count; i++) {
        *out++ = live_runs[i].first;
        *out++ = live_runs[i].count;
    }
}

static const FrameDescriptor *find_offset(const FrameTable *table, uintptr_t offset) {
    size_t low = 0, high = table->entry_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const FrameEntry *entry = &table->entries[middle];
        if (entry->return_offset == offset)
            return (const FrameDescriptor *)(table->descriptors + entry->descriptor);
        if (entry->return_offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const FrameDescriptor *frame_tables_find(const FrameTable *const *tables, size_t count,
                                         const void *return_address) {
    uintptr_t address = (uintptr_t)return_address;
    for (size_t i = 0; i < count; i++) {
        // A return address follows its call, so it may be a table's end but never its start.
        uintptr_t start = (uintptr_t)tables[i]->code_start;
        if (address > start && address <= (uintptr_t)tables[i]->code_end)
            return find_offset(tables[i], address - start);
    }
    return NULL;
}
