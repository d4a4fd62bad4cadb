#include "profiler/preload/table.h"

#include "common/base/hash.h"

#include <sys/mman.h>

static size_t home_of(const AddressTable *table, uintptr_t address) {
    return hash_home(address, table->capacity);
}

static AddressSlot *probe(const AddressTable *table, uintptr_t address) {
    size_t at = home_of(table, address);
    while (table->slots[at].address && table->slots[at].address != address)
        at = (at + 1) & (table->capacity - 1);
    return &table->slots[at];
}

AddressSlot *address_table_find(const AddressTable *table, uintptr_t address) {
    AddressSlot *slot = table->count ? probe(table, address) : NULL;
    return slot && slot->address ? slot : NULL;
}

static bool grow(AddressTable *table) {
    AddressTable larger = {.count = table->count, .capacity = MAX(table->capacity * 2, 1024U)};
    larger.slots = mmap(NULL, larger.capacity * sizeof(AddressSlot), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (larger.slots == MAP_FAILED)
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].address)
            *probe(&larger, table->slots[i].address) = table->slots[i];
    address_table_clear(table);
    *table = larger;
    return true;
}

bool address_table_add(AddressTable *table, uintptr_t address, uint64_t number) {
    if (table->count >= table->capacity / 2 && !grow(table))
        return false;
    *probe(table, address) = (AddressSlot){address, number};
    table->count++;
    return true;
}

// Later entries move back into the hole, so that no search meets a gap too early.
void address_table_remove(AddressTable *table, AddressSlot *slot) {
    size_t mask = table->capacity - 1;
    size_t hole = (size_t)(slot - table->slots);
    for (size_t at = (hole + 1) & mask; table->slots[at].address; at = (at + 1) & mask) {
        if (((at - home_of(table, table->slots[at].address)) & mask) >= ((at - hole) & mask)) {
            table->slots[hole] = table->slots[at];
            hole = at;
        }
    }
    table->slots[hole].address = 0;
    table->count--;
}

void address_table_clear(AddressTable *table) {
    if (table->slots)
        munmap(table->slots, table->capacity * sizeof(AddressSlot));
    *table = (AddressTable){0};
}
