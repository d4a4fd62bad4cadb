#include "common/base/name.h"

#include "common/base/hash.h"

static uint32_t hash_text(const char *text, size_t length) {
    uint64_t hash = length, word;
    for (; length >= sizeof word; text += sizeof word, length -= sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = hash_add(hash, word);
    }
    for (word = 0; length-- > 0;)
        word = word << 8 | (unsigned char)text[length];
    return (uint32_t)hash_add(hash_scramble(hash), word);
}

static Name *probe(const NameTable *table, const char *text, size_t length, uint32_t hash) {
    for (uint32_t index = hash;; index++) {
        Name *slot = &table->slots[index & (table->capacity - 1)];
        Name name = *slot;
        if (!name ||
            (name->hash == hash && name->length == length && memcmp(name->text, text, length) == 0))
            return slot;
    }
}

static void grow(NameTable *table) {
    Name *old_slots = table->slots;
    uint32_t old_capacity = table->capacity;
    table->capacity = MAX(2 * old_capacity, 256U);
    table->slots = ARENA_ARRAY(&table->arena, Name, table->capacity);
    for (uint32_t i = 0; i < old_capacity; i++) {
        Name name = old_slots[i];
        if (name)
            *probe(table, name->text, name->length, name->hash) = name;
    }
}

Name name_intern(NameTable *table, const char *text, size_t length) {
    if (length == 0)
        text = "";
    if (table->count >= table->capacity / 2)
        grow(table);
    uint32_t hash = hash_text(text, length);
    Name *slot = probe(table, text, length, hash);
    if (!*slot) {
        NameEntry *entry = arena_alloc(&table->arena, sizeof(NameEntry) + length + 1);
        entry->id = table->count++;
        entry->hash = hash;
        entry->length = (uint32_t)length;
        memcpy(entry->text, text, length);
        *slot = entry;
    }
    return *slot;
}

Name name_printf(NameTable *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(&table->arena, format, arguments);
    va_end(arguments);
    return name_of(table, text);
}

int name_compare(Name a, Name b) {
    int order = memcmp(a->text, b->text, MIN(a->length, b->length));
    return order != 0 ? order : (a->length > b->length) - (a->length < b->length);
}

void name_table_free(NameTable *table) {
    arena_free(&table->arena);
    *table = (NameTable){0};
}
