#include "profiler/preload/rule_cache.h"

static size_t slots_in_use(const RuleCache *cache) {
    return ((size_t)FEWEST_RULE_SLOTS << cache->doublings) + RULE_PROBES;
}

static void vacate(RuleSlot *slot) {
    __atomic_store_n(&slot->address, 0, __ATOMIC_RELAXED);
}

static void fill(RuleSlot *slot, RuleSlot content) {
    vacate(slot);
    __atomic_store_n(&slot->rule, content.rule, __ATOMIC_RELEASE);
    __atomic_store_n(&slot->address, content.address, __ATOMIC_RELEASE);
}

static bool fill_vacant(RuleCache *cache, RuleSlot content) {
    RuleSlot *home = rule_cache_home(cache, content.address);
    for (RuleSlot *slot = home; slot < home + RULE_PROBES; slot++) {
        if (!slot->address) {
            fill(slot, content);
            return true;
        }
    }
    return false;
}

// A rule that finds no room is dropped, to be learnt again.
static void double_slots(RuleCache *cache) {
    size_t old_count = slots_in_use(cache);
    __atomic_store_n(&cache->doublings, cache->doublings + 1, __ATOMIC_RELAXED);
    for (RuleSlot *slot = cache->slots; slot < cache->slots + old_count; slot++) {
        RuleSlot content = *slot;
        vacate(slot);
        if (content.address)
            fill_vacant(cache, content);
    }
}

void rule_cache_add(RuleCache *cache, uintptr_t address, FrameRule rule) {
    RuleSlot content = {address, rule.bits};
    while (!fill_vacant(cache, content)) {
        if (slots_in_use(cache) == COUNT_OF(cache->slots)) {
            fill(rule_cache_home(cache, address) + cache->turn++ % RULE_PROBES, content);
            return;
        }
        double_slots(cache);
    }
}

void rule_cache_clear(RuleCache *cache) {
    for (size_t i = 0; i < slots_in_use(cache); i++)
        vacate(&cache->slots[i]);
    __atomic_store_n(&cache->doublings, 0, __ATOMIC_RELAXED);
}
