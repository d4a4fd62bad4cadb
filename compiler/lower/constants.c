#include "compiler/lower/constants.h"

#include "common/base/hash.h"

// Floats count by their bits, which `integer` overlays.
static uint64_t word_of(const Core *part) {
    return part->kind == CORE_DATA ? part->data->id : (uint64_t)part->integer;
}

static uint64_t key_of(const CoreData *data) {
    uint64_t key =
        (uintptr_t)data->text ^ (uint64_t)data->shape << 16 ^ data->tag << 4 ^ data->kind;
    VEC_EACH (part, &data->fields)
        key = hash_add(hash_scramble(key) + (*part)->kind * 8 + (*part)->rep, word_of(*part));
    return key | 1;
}

static bool are_equal(const CoreData *a, const CoreData *b) {
    if (a->kind != b->kind || a->tag != b->tag || a->shape != b->shape || a->text != b->text ||
        a->fields.count != b->fields.count)
        return false;
    for (uint32_t i = 0; i < a->fields.count; i++) {
        const Core *left = a->fields.items[i], *right = b->fields.items[i];
        if (left->kind != right->kind || left->rep != right->rep || word_of(left) != word_of(right))
            return false;
    }
    return true;
}

Core *constant_share(Lowerer *lower, Core *constant) {
    uint64_t key = key_of(constant->data);
    CoreData *earlier;
    while ((earlier = map_get_int(&lower->constants, key)) && !are_equal(earlier, constant->data))
        key += 2;
    if (earlier)
        constant->data = earlier;
    else
        map_put_int(lower->scratch, &lower->constants, key, constant->data);
    return constant;
}
