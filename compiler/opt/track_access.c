// For --track-access: reports each read or write of a block, just before it happens
// (common/abi/access.h).
//
// It runs after the optimiser, so the program allocates just what it would without it. Two things
// keep the reads that the optimiser would lose: it drops no load from a block that it does not see
// made, and it sets `was_read` on the allocation of one whose field it folds.
#include "common/abi/access.h"
#include "common/base/map.h"
#include "compiler/opt/opt.h"

// The part of an operand that a C function touches. The numbers are those of other operands.
typedef struct {
    const char *name;
    int8_t block, offset, length;
    uint8_t unit; // in bytes, or 0 for words
    bool is_write;
} CAccess;

enum { NONE = -1 };

// A function that is not listed is taken to read each of its operands whole.
static const CAccess c_accesses[] = {
    {"caml_array_blit", 0, 1, 4, 0},
    {"caml_array_blit", 2, 3, 4, 0, true},
    {"caml_array_fill", 0, 1, 2, 0, true},
    {"caml_array_make", NONE},
    {"caml_array_sub", 0, 1, 2, 0},
    {"caml_ba_dim", NONE},
    {"caml_ba_fill", NONE},
    {"caml_ba_kind", NONE},
    {"caml_ba_layout", NONE},
    {"caml_ba_num_dims", NONE},
    {"caml_blit_bytes", 0, 1, 4, 1},
    {"caml_blit_bytes", 2, 3, 4, 1, true},
    {"caml_blit_string", 0, 1, 4, 1},
    {"caml_blit_string", 2, 3, 4, 1, true},
    {"caml_fill_bytes", NONE},
    {"caml_final_register", NONE},
    {"caml_final_register_called_without_value", NONE},
    {"caml_floatarray_blit", 0, 1, 4, 8},
    {"caml_floatarray_blit", 2, 3, 4, 8, true},
    {"caml_make_vect", NONE},
    {"caml_md5_string", 0, 1, 2, 1},
    {"caml_ml_output", 0, NONE, NONE},
    {"caml_ml_output", 1, 2, 3, 1},
    {"caml_ml_output_bytes", 0, NONE, NONE},
    {"caml_ml_output_bytes", 1, 2, 3, 1},
    {"caml_ml_input", 0, NONE, NONE},
    {"caml_ml_input", 1, 2, 3, 1, true},
    {"caml_obj_tag", NONE},
    {"caml_unix_read", 1, 2, 3, 1, true},
    {"caml_unix_write", 1, 2, 3, 1},
};

// Bytes [offset, offset + length) of a block, in units. With no offset, it is all of it.
typedef struct {
    Core *block, *offset, *length;
    unsigned unit;
    bool is_write;
} Access;

typedef struct {
    CoreProgram *program;
    Arena arena;
    Map functions; // the variables bound to one, whose calls read no closure that is sure to exist
    CoreExternal *note;
    CoreBindingVec before; // what the node in hand must be preceded by
} Tracker;

static Core *report(Tracker *tracker, Access access) {
    CoreProgram *program = tracker->program;
    AccessManner manner = {access.is_write, .unit = access.offset ? access.unit : 0, .count = 1};
    CorePrim prim = {.op = PRIM_TOUCH};
    if (!access.offset) {
        prim.operands = CORE_VEC(program, access.block, core_int(program, 0));
    } else if (access.length->kind == CORE_INT &&
               (uint64_t)access.length->integer <= ACCESS_MOST_UNITS) {
        manner.has_index = true;
        manner.length = (unsigned)access.length->integer;
        prim.operands = CORE_VEC(program, access.block, access.offset);
    } else {
        Core *packed = core_int(program, access_pack(manner));
        prim.op = PRIM_C_CALL;
        prim.external = tracker->note;
        prim.operands = CORE_VEC(program, access.block, access.offset, access.length, packed);
    }
    prim.index = access_pack(manner);
    return core_prim(program, prim, NULL);
}

static void add_report(Tracker *tracker, Access access) {
    if (access.block->kind == CORE_VAR && access.block->rep == REP_VALUE &&
        !core_type_is_int(access.block->var->type))
        VEC_PUSH(tracker->program->arena, &tracker->before,
                 (CoreBinding){NULL, report(tracker, access)});
}

static void make_atom(Tracker *tracker, Core **slot) {
    CoreProgram *program = tracker->program;
    if (core_is_atom(*slot) || core_never_returns(*slot))
        return;
    CoreVar *var = core_new_var(program, tracker->note->name, (*slot)->rep, (*slot)->type);
    VEC_PUSH(program->arena, &tracker->before, (CoreBinding){var, *slot});
    *slot = core_var(program, var);
}

// False if the node is never reached, since one of them does not return.
static bool make_atoms(Tracker *tracker, CoreVec *operands) {
    for (uint32_t i = operands->count; i-- > 0;) {
        if (core_never_returns(operands->items[i]))
            return false;
        make_atom(tracker, &operands->items[i]);
    }
    return true;
}

static void track_c_call(Tracker *tracker, const CorePrim *prim) {
    Core **operands = prim->operands.items;
    bool is_listed = false;
    for (const CAccess *row = c_accesses; row < c_accesses + COUNT_OF(c_accesses); row++) {
        if (prim->op != PRIM_C_CALL || !name_is(prim->external->name, row->name))
            continue;
        is_listed = true;
        if (row->block == NONE || MAX(row->block, row->length) >= (int)prim->operands.count)
            continue;
        Access access = {operands[row->block], .is_write = row->is_write};
        if (row->offset != NONE && operands[row->offset]->rep == REP_VALUE &&
            operands[row->length]->rep == REP_VALUE) {
            access.offset = operands[row->offset];
            access.length = operands[row->length];
            access.unit = row->unit ? row->unit : tracker->program->word_bytes;
        }
        add_report(tracker, access);
    }
    for (uint32_t i = 0; !is_listed && i < prim->operands.count; i++)
        add_report(tracker, (Access){operands[i]});
}

static unsigned cell_bytes(const Tracker *tracker, CoreCell cell) {
    static const uint8_t bytes[] = {
        [CELL_UINT8] = 1, [CELL_INT8] = 1,    [CELL_UINT16] = 2, [CELL_INT16] = 2,
        [CELL_INT32] = 4, [CELL_FLOAT32] = 4, [CELL_INT64] = 8,  [CELL_FLOAT64] = 8};
    return cell == CELL_WORD ? tracker->program->word_bytes : bytes[cell];
}

static void track_load_or_store(Tracker *tracker, const CorePrim *prim) {
    CoreProgram *program = tracker->program;
    CoreOp op = prim->op;
    Access access = {prim->operands.items[0], .length = core_int(program, 1),
                     .unit = program->word_bytes,
                     .is_write = core_prim_effect(prim) == EFFECT_WRITES};
    if (op == PRIM_UNBOX) {
        access.offset = NULL;
    } else if (op <= PRIM_SET_FLOAT_FIELD) {
        access.offset = core_int(program, prim->index);
    } else {
        access.offset = prim->operands.items[1];
    }
    if (op == PRIM_FLOAT_FIELD || op == PRIM_SET_FLOAT_FIELD || op == PRIM_FLOAT_ARRAY_GET ||
        op == PRIM_FLOAT_ARRAY_SET)
        access.unit = sizeof(double);
    if (op == PRIM_LOAD || op == PRIM_STORE) {
        access.unit = prim->scale;
        access.length = core_int(program, MAX(cell_bytes(tracker, prim->cell) / prim->scale, 1));
    }
    add_report(tracker, access);
}

bool opt_is_load(const Core *expr) {
    if (expr->kind != CORE_PRIM)
        return false;
    CoreOp op = expr->prim.op;
    // A raw field is a Bigarray's dimension, which is no part of its contents.
    return (op == PRIM_FIELD && expr->rep == REP_VALUE) || op == PRIM_FLOAT_FIELD ||
           op == PRIM_ARRAY_GET || op == PRIM_FLOAT_ARRAY_GET || op == PRIM_LOAD ||
           op == PRIM_UNBOX;
}

static void track_prim(Tracker *tracker, Core **slot) {
    CorePrim *prim = &(*slot)->prim;
    if (prim->was_read) {
        make_atom(tracker, slot);
        add_report(tracker, (Access){*slot});
    } else if (opt_is_load(*slot) ||
               (prim->op != PRIM_C_CALL && core_prim_effect(prim) == EFFECT_WRITES)) {
        if (make_atoms(tracker, &prim->operands))
            track_load_or_store(tracker, prim);
    } else if (prim->op == PRIM_C_CALL || prim->op == PRIM_POLY_TEST ||
               prim->op == PRIM_POLY_COMPARE) {
        if (make_atoms(tracker, &prim->operands))
            track_c_call(tracker, prim);
    }
}

static void track_call(Tracker *tracker, Core *call) {
    Core **callee = &call->apply.callee;
    bool is_known = (*callee)->kind == CORE_FUNCTION ||
                    ((*callee)->kind == CORE_VAR && map_get(&tracker->functions, (*callee)->var));
    if (is_known || !make_atoms(tracker, &call->apply.arguments))
        return;
    make_atom(tracker, callee);
    add_report(tracker, (Access){*callee});
}

// The tag is reported in the case that it leads to, where that can join the reads of the fields.
static void track_match(Tracker *tracker, Core *select) {
    CoreProgram *program = tracker->program;
    const CoreCaseVec *cases = &select->select.cases;
    if (cases->count == 0 || !cases->items[cases->count - 1].on_tag)
        return;
    make_atom(tracker, &select->select.subject);
    CoreBindingVec before_match = tracker->before;
    Access tag = {select->select.subject, core_int(program, 0), core_int(program, 1),
                  program->word_bytes};
    for (uint32_t i = 0; i <= cases->count; i++) {
        Core **body = i < cases->count ? &cases->items[i].body : &select->select.otherwise;
        tracker->before = (CoreBindingVec){0};
        if (*body && (i == cases->count || cases->items[i].on_tag))
            add_report(tracker, tag);
        if (tracker->before.count > 0)
            *body = core_let(program, tracker->before, *body);
    }
    tracker->before = before_match;
}

static void note_functions(Tracker *tracker, const CoreBindingVec *bindings) {
    VEC_EACH (binding, bindings)
        if (binding->var && binding->bound->kind == CORE_FUNCTION)
            map_put(&tracker->arena, &tracker->functions, binding->var, binding->var);
}

static void track(void *context, Core **slot) {
    Tracker *tracker = context;
    Core *expr = *slot;
    if (expr->kind == CORE_LET)
        note_functions(tracker, &expr->let.bindings);
    core_visit_parts(expr, track, tracker);
    if (expr->kind == CORE_PRIM)
        track_prim(tracker, slot);
    else if (expr->kind == CORE_APPLY)
        track_call(tracker, expr);
    else if (expr->kind == CORE_SWITCH)
        track_match(tracker, expr);
    if (tracker->before.count > 0)
        *slot = core_let(tracker->program, tracker->before, *slot);
    tracker->before = (CoreBindingVec){0};
}

void opt_track_access(CoreProgram *program) {
    Tracker tracker = {program, .note = ARENA_NEW(program->arena, CoreExternal)};
    Name note = name_of(program->names, "cria_note_access");
    *tracker.note = (CoreExternal){note, .no_alloc = true};
    note_functions(&tracker, &program->top);
    VEC_EACH (binding, &program->top)
        track(&tracker, &binding->bound);
    arena_free(&tracker.arena);
}
