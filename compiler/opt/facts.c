// A fact holds in the block that it was found in, and in that block's descendants. Each key keeps
// only its latest fact: an earlier one that still held would have made the later one needless.
//
// Under ocamlopt, a program gets away with changing an immutable field through Obj. So a field is
// read again after a call, and so is that of a new block which other code has had the use of.
#include "common/base/hash.h"
#include "compiler/opt/simplify.h"

typedef struct {
    CorePrim prim;
    Rep result;
    Core *atom;
    Outline outline;
    const Block *block;
    uint32_t calls; // that its frame had made
} Fact;

// Variables and data count by number, so that the output does not depend on addresses.
static uint64_t key_of(const CorePrim *prim) {
    uint64_t hash = hash_add(prim->op, (uint64_t)prim->index << 8 | prim->rep);
    VEC_EACH (slot, &prim->operands) {
        const Core *atom = *slot;
        hash = hash_add(hash, atom->kind);
        hash = hash_add(hash, atom->kind == CORE_VAR    ? atom->var->id
                              : atom->kind == CORE_DATA ? atom->data->id
                                                        : (uint64_t)atom->integer);
    }
    return hash;
}

static bool same_prim(const CorePrim *a, const CorePrim *b) {
    if (a->op != b->op || a->rep != b->rep || a->index != b->index || a->scale != b->scale ||
        a->operands.count != b->operands.count ||
        (a->op == PRIM_C_CALL && a->external->name != b->external->name))
        return false;
    for (uint32_t i = 0; i < a->operands.count; i++)
        if (!opt_same_atom(a->operands.items[i], b->operands.items[i]))
            return false;
    return true;
}

static const Fact *find(const Optimiser *opt, uint64_t key) {
    const Frame *frame = opt->frame;
    const Fact *fact = map_get_int(&frame->facts, key);
    bool holds = fact && fact->block->depth < frame->path.count &&
                 frame->path.items[fact->block->depth] == fact->block;
    return holds ? fact : NULL;
}

static void add(Optimiser *opt, uint64_t key, Fact fact) {
    fact.block = opt->frame->block;
    fact.calls = opt->frame->calls;
    map_put_int(opt->scratch, &opt->frame->facts, key,
                arena_copy(opt->scratch, &fact, sizeof fact));
}

// A KEEP serves only until the next call or branch.
static bool has_lapsed(const Frame *frame, const Fact *fact) {
    bool follows_call = fact->calls != frame->calls;
    if (fact->prim.op == PRIM_KEEP)
        return follows_call || fact->block != frame->block;
    return follows_call && fact->prim.op == PRIM_FIELD;
}

// The keys of primitives are odd, and those of outlines even.
Core *fact_find(Optimiser *opt, const CorePrim *prim, Rep result) {
    const Fact *fact = find(opt, key_of(prim) | 1);
    if (fact && has_lapsed(opt->frame, fact))
        return NULL;
    return fact && fact->result == result && same_prim(&fact->prim, prim) ? fact->atom : NULL;
}

void fact_add(Optimiser *opt, const CorePrim *prim, Rep result, Core *atom) {
    add(opt, key_of(prim) | 1, (Fact){.prim = *prim, .result = result, .atom = atom});
}

static CorePrim exposure(Core **block) {
    return (CorePrim){.op = PRIM_OPAQUE, .operands = {block, 1, 1}};
}

void fact_expose(Optimiser *opt, Core *atom) {
    const Core *made = opt_is_local(atom) ? opt_definition(atom) : NULL;
    if (made && made->prim.op == PRIM_MAKE_BLOCK) {
        CorePrim prim = exposure(arena_copy(opt->scratch, &atom, sizeof atom));
        fact_add(opt, &prim, REP_VALUE, atom);
    }
}

bool fact_is_exposed(Optimiser *opt, Core *atom) {
    CorePrim prim = exposure(&atom);
    return fact_find(opt, &prim, REP_VALUE);
}

void fact_note_call(Optimiser *opt, const CoreVec *arguments) {
    opt->frame->calls++;
    VEC_EACH (argument, arguments)
        fact_expose(opt, *argument);
}

static Outline outline_of_definition(const CorePrim *prim) {
    if (prim->op == PRIM_MAKE_BLOCK && prim->tag <= TAG_LAST_CONSTRUCTOR)
        return (Outline){OUTLINE_BLOCK, prim->tag};
    if (prim->op == PRIM_BOX)
        return (Outline){OUTLINE_BLOCK, prim->rep == REP_FLOAT ? TAG_FLOAT : TAG_CUSTOM};
    return (Outline){OUTLINE_UNKNOWN};
}

Outline fact_outline(Optimiser *opt, Core *atom) {
    if (atom->kind == CORE_INT)
        return (Outline){OUTLINE_INT, atom->integer};
    if (atom->kind == CORE_DATA && (atom->data->kind == DATA_BLOCK || atom->data->kind == DATA_BOX))
        return (Outline){OUTLINE_BLOCK, atom->data->tag};
    if (atom->kind == CORE_DATA && atom->data->kind == DATA_STRING)
        return (Outline){OUTLINE_BLOCK, TAG_STRING};
    if (atom->kind != CORE_VAR)
        return (Outline){OUTLINE_UNKNOWN};
    const Fact *fact = find(opt, 2 * (uint64_t)atom->var->id);
    if (fact)
        return fact->outline;
    const Core *definition = opt_definition(atom);
    return definition ? outline_of_definition(&definition->prim) : (Outline){OUTLINE_UNKNOWN};
}

void fact_assume(Optimiser *opt, Core *atom, Outline outline) {
    // The tags past the constructors' include those of lazy values, which change.
    bool may_change = outline.kind == OUTLINE_BLOCK && outline.number > TAG_LAST_CONSTRUCTOR;
    if (atom->kind == CORE_VAR && !may_change)
        add(opt, 2 * (uint64_t)atom->var->id, (Fact){.outline = outline});
}
