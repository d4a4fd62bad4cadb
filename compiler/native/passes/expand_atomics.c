// Atomic references, which Core has as calls to C. With one domain, threads change over only at
// safe points, and there is none between these loads and their stores.
#include "compiler/native/passes/expand.h"

static Inst *load(Cursor *cursor, Inst *reference, Kind kind) {
    return fold_load(cursor, (Address){.base = reference}, CELL_WORD, MEMORY_FIELD, kind);
}

static void store(Cursor *cursor, Op op, Inst *reference, Inst *content) {
    fold_store(cursor, op, (Address){.base = reference}, CELL_WORD, MEMORY_FIELD, content);
}

// No load is merged with one on the other side of this, or moved across it.
static Inst *hide(Cursor *cursor, Inst *value) {
    Inst *copy = flow_emit(cursor, FLOW_OPAQUE, KIND_VALUE, &value, 1);
    copy->number = HIDES_EVERYTHING;
    return copy;
}

static Inst *replace_if_equal(Cursor *cursor, Inst *const *operands) {
    Inst *old = load(cursor, operands[0], KIND_VALUE);
    Fork fork = expand_fork(cursor, (Comparison){IF_EQ, old, operands[1]});
    store(cursor, FLOW_WRITE_FIELD, operands[0], operands[2]);
    expand_otherwise(cursor, &fork, flow_tagged(cursor->function, 1));
    return expand_meet(cursor, &fork, flow_tagged(cursor->function, 0), KIND_VALUE);
}

static bool calls(const Inst *call, const char *name, uint32_t operand_count) {
    return call->count == operand_count && name_is(call->prim->prim.external->name, name);
}

Inst *expand_atomic(Cursor *cursor, const Inst *call) {
    const FlowProgram *program = cursor->function->program;
    Inst *const *operands = call->operands;
    if (calls(call, "caml_atomic_load", 1) && !program->needs_fences)
        return program->runs_in_parallel
                   ? hide(cursor, load(cursor, hide(cursor, operands[0]), KIND_VALUE))
                   : load(cursor, operands[0], KIND_VALUE);
    if (program->runs_in_parallel)
        return NULL;
    if (calls(call, "caml_atomic_cas", 3))
        return replace_if_equal(cursor, operands);
    if (calls(call, "caml_atomic_exchange", 2)) {
        Inst *old = load(cursor, operands[0], KIND_VALUE);
        store(cursor, FLOW_WRITE_FIELD, operands[0], operands[1]);
        return old;
    }
    if (!calls(call, "caml_atomic_fetch_add", 2))
        return NULL;
    Inst *old = load(cursor, operands[0], KIND_WORD);
    store(cursor, FLOW_STORE, operands[0],
          fold_offset(cursor, fold_add(cursor, old, operands[1]), -1));
    return old;
}
