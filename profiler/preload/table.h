// A map from addresses to numbers in memory of its own, since the interposer cannot use malloc. A
// zeroed AddressTable is empty and ready.
#pragma once
#include "common/base/macros.h"

typedef struct {
    uintptr_t address; // 0 in a free slot
    uint64_t number;
} AddressSlot;

typedef struct {
    AddressSlot *slots;
    size_t count, capacity;
} AddressTable;

AddressSlot *address_table_find(const AddressTable *table, uintptr_t address);

// The address must be new. False if there is no memory for it.
bool address_table_add(AddressTable *table, uintptr_t address, uint64_t number);
void address_table_remove(AddressTable *table, AddressSlot *slot);
void address_table_clear(AddressTable *table);
