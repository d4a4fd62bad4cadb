#include "runtime/gc/custom.h"
#include "runtime/gc/allocate.h"
#include "runtime/gc/batch.h"
#include "runtime/gc/cycle.h"
#include "runtime/gc/mark.h"
#include "runtime/gc/minor.h"
#include <caml/alloc.h>
#include <string.h>

enum { FINALISER_COST = 32 }; // as words of marking

typedef struct {
    value block;
    uintnat outside_words;
} YoungCustom;

static TABLE(YoungCustom) young;
static uintnat young_outside_words;

// While the dead are finalised, those before `kept` are live and those from `next` on undecided.
static TABLE(value) old;
static size_t kept, next;

static TABLE(const struct custom_operations *) registered;

// Memory that a young block owns hurries the major collector only if the block survives.
static void adopt(value block, uintnat outside_words) {
    bool has_finaliser = Custom_ops_val(block)->finalize != NULL;
    if (!has_finaliser && outside_words == 0)
        return;
    world_lock();
    if (!is_young_block(block)) {
        if (has_finaliser)
            TABLE_PUSH(old, block);
        cycle_count_outside(outside_words);
    } else {
        TABLE_PUSH(young, (YoungCustom){block, outside_words});
        young_outside_words += outside_words;
        if (young_outside_words > minor_size())
            minor_request();
    }
    world_unlock();
}

void batch_adopt_custom(value block, mlsize_t outside_bytes) {
    uintnat words = Wsize_bsize(outside_bytes);
    adopt(block, words);
    if (words > 0)
        allocate_observe(block, words, SOURCE_CUSTOM);
}

static value allocate_custom(const struct custom_operations *operations, uintnat bytes) {
    if (domain_self()->minor.is_requested)
        caml_check_urgent_gc(Val_unit);
    value block = allocate_block(1 + Wsize_bsize(bytes + sizeof(value) - 1), Custom_tag);
    Custom_ops_val(block) = operations;
    return block;
}

// The words that weigh as much on the collector as this share of a resource.
static uintnat share_as_words(mlsize_t used, mlsize_t max) {
    if (used == 0)
        return 0;
    return (uintnat)((double)cycle_allowance() * (used >= max ? 1 : (double)used / (double)max));
}

value caml_alloc_custom(const struct custom_operations *operations, uintnat bytes, mlsize_t used,
                        mlsize_t max) {
    value block = allocate_custom(operations, bytes);
    adopt(block, share_as_words(used, max));
    return block;
}

value caml_alloc_custom_mem(const struct custom_operations *operations, uintnat bytes,
                            mlsize_t outside_bytes) {
    value block = allocate_custom(operations, bytes);
    batch_adopt_custom(block, outside_bytes);
    return block;
}

void caml_adjust_gc_speed(mlsize_t used, mlsize_t max) {
    cycle_count_outside(share_as_words(used, max));
}

value caml_alloc_final(mlsize_t words, final_fun finalise, mlsize_t used, mlsize_t max) {
    static WordMap by_finaliser;
    uint64_t key = (uintptr_t)finalise + UINT64_C(1);
    world_lock();
    if (!word_map_find(&by_finaliser, key)) {
        struct custom_operations *operations = table_zeroed(1, sizeof *operations);
        *operations = (struct custom_operations){.identifier = "_final", .finalize = finalise};
        word_map_set(&by_finaliser, key, (uintptr_t)operations);
    }
    const struct custom_operations *operations = (void *)word_map_find(&by_finaliser, key)->content;
    world_unlock();
    return caml_alloc_custom(operations, Bsize_wsize(words), used, max);
}

void custom_after_minor(void) {
    for (size_t i = 0; i < young.count; i++) {
        value block = young.items[i].block, moved = minor_survivor(block);
        void (*finalise)(value) = Custom_ops_val(moved ? moved : block)->finalize;
        if (moved)
            major_cycle.outside_words += young.items[i].outside_words;
        if (finalise && moved)
            TABLE_PUSH(old, moved);
        else if (finalise)
            finalise(block);
    }
    young.count = young_outside_words = 0;
}

bool custom_finalise_dead(intnat *budget) {
    for (; next < old.count; *budget -= FINALISER_COST) {
        if (*budget <= 0)
            return false;
        value block = old.items[next++];
        if (mark_is_kept(block))
            old.items[kept++] = block;
        else
            Custom_ops_val(block)->finalize(block);
    }
    old.count = kept;
    kept = next = 0;
    return true;
}

void custom_scan_weak(RootVisitor *visit) {
    for (size_t i = 0; i < old.count; i++)
        visit(&old.items[i]);
}

void caml_register_custom_operations(const struct custom_operations *operations) {
    world_lock();
    TABLE_PUSH(registered, operations);
    world_unlock();
}

const struct custom_operations *caml_find_custom_operations(const char *identifier) {
    const struct custom_operations *found = NULL;
    world_lock();
    for (size_t i = registered.count; !found && i-- > 0;)
        if (strcmp(registered.items[i]->identifier, identifier) == 0)
            found = registered.items[i];
    world_unlock();
    return found;
}
