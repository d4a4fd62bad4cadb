// The rules of return addresses. Any thread may search while one changes it: at worst, the search
// misses. It uses no more of its slots than it needs, and a zeroed one is empty.
#pragma once
#include "common/base/hash.h"
#include "profiler/preload/frame_rules.h"

enum { FEWEST_RULE_SLOTS = 1 << 9, MOST_RULE_SLOTS = 1 << 17, RULE_PROBES = 8 };

// The writer clears the address first, and sets it last.
typedef struct {
    uintptr_t address;
    uint64_t rule;
} RuleSlot;

typedef struct {
    unsigned doublings; // of FEWEST_RULE_SLOTS
    unsigned turn;
    RuleSlot slots[MOST_RULE_SLOTS + RULE_PROBES];
} RuleCache;

static inline RuleSlot *rule_cache_home(RuleCache *cache, uintptr_t address) {
    size_t count = (size_t)FEWEST_RULE_SLOTS
                   << __atomic_load_n(&cache->doublings, __ATOMIC_RELAXED);
    return &cache->slots[hash_home(address, count)];
}

static inline bool rule_cache_find(RuleCache *cache, uintptr_t address, FrameRule *rule) {
    RuleSlot *slot = rule_cache_home(cache, address);
    for (int i = 0; i < RULE_PROBES; i++, slot++) {
        if (__atomic_load_n(&slot->address, __ATOMIC_ACQUIRE) != address)
            continue;
        rule->bits = __atomic_load_n(&slot->rule, __ATOMIC_ACQUIRE);
        return __atomic_load_n(&slot->address, __ATOMIC_RELAXED) == address;
    }
    return false;
}

// Once all the slots are in use, it may drop another rule.
void rule_cache_add(RuleCache *cache, uintptr_t address, FrameRule rule);
void rule_cache_clear(RuleCache *cache);
