// Flow: a function as a control-flow graph in SSA form, where blocks have parameters and edges
// carry arguments. High Flow has OCaml's operations; expand.c rewrites it to machine Flow.
//
// Invariants, checked by flow_verify:
//  - A block ends with its one terminator, and a definition dominates its uses.
//  - Floating instructions (constants) are in no block, and are made again wherever needed.
//  - Nothing points inside a block of the heap: loads and stores add their own offsets.
//  - A handler has one predecessor, the block that pushes it. What it reads is live in all the
//    blocks that it guards.
#pragma once
#include "common/abi/frames.h"
#include "common/base/map.h"
#include "compiler/core/core.h"

typedef struct Inst Inst;
typedef struct Block Block;
typedef struct Loop Loop;
typedef struct VectorLoop VectorLoop;   // native/passes/vectorise.h
typedef struct Routine Routine;         // program.h
typedef struct FlowProgram FlowProgram; // program.h
typedef struct Symbol Symbol;           // program.h
typedef VEC(Inst *) InstVec;
typedef VEC(Block *) BlockVec;

// Only values are roots of the collector. A word is any other integer, tagged or not.
typedef enum { KIND_NONE, KIND_VALUE, KIND_WORD, KIND_FLOAT } Kind;

enum {
    FLOATING = 1 << 0,
    PURE = 1 << 1,    // equal operands (and memory, for a load) give equal results
    GUARDED = 1 << 2, // may be sound only after the tests that precede it
    COMMUTES = 1 << 3,
    EFFECT = 1 << 4,     // stays, and stays in order
    SAFE_POINT = 1 << 5, // has a frame descriptor
    CALLS = 1 << 6,      // preserves no register
    TERMINATOR = 1 << 7,
};

typedef enum {
#define OP(name, text, traits) FLOW_##name,
#include "compiler/flow/ops.def"
#undef OP
} Op;

// Each is next to its opposite, though floats have no opposites but for the first pair.
typedef enum {
    IF_EQ,
    IF_NE,
    IF_LT,
    IF_GE,
    IF_LE,
    IF_GT,
    IF_BELOW,
    IF_NOT_BELOW,
    IF_NOT_ABOVE,
    IF_ABOVE,
    IF_ANY_BIT, // a & b is not 0
    IF_NO_BIT,
} Condition;

// What a load or a store touches. Accesses to different classes never overlap, except that a
// pointer is also a field.
typedef enum {
    MEMORY_FIXED,   // never changes, once initialised
    MEMORY_HELD,    // an immutable field: a loop that allocates reads it again, to keep its block
    MEMORY_STABLE,  // only C and the collector change it
    MEMORY_FIELD,   // a mutable field or element
    MEMORY_POINTER, // one that never holds an integer
    MEMORY_FLOAT,
    MEMORY_BYTES,
} Memory;

// What a FLOW_OPAQUE hides. Other code may move across one that hides only its operand.
typedef enum { HIDES_EVERYTHING, HIDES_OPERAND } Opacity;

// A register's number, or one of these.
typedef uint8_t Location;
enum { FIRST_FLOAT_REGISTER = 32, REGISTER_COUNT = 64, IN_SLOT = 64, IMMEDIATE, NOWHERE };
typedef uint64_t RegisterSet;
#define REGISTER_BIT(location) ((RegisterSet)1 << (location))

// One end of a move: a register, the slot of `value`, or the floating instruction `value`.
typedef struct {
    Location location;
    Inst *value;
} Position;

typedef struct {
    Position from, to;
} Move;

typedef struct {
    int64_t low, high; // inclusive, and not tagged
    uint32_t successor;
} SwitchCase;

typedef struct {
    VEC(SwitchCase) ranges; // rising
    bool has_default;       // as the last successor
} SwitchCases;

typedef struct {
    uint32_t words; // with the header
    unsigned tag;
    const CorePlace *place;
} Allocation;
typedef VEC(Allocation) AllocationVec;
typedef VEC(uint32_t) IndexVec;
typedef VEC(SlotRun) SlotRunVec;

// Where the values that outlive a safe point are.
typedef struct {
    RegisterSet registers;
    InstVec in_slots;
    SlotRunVec parked; // indexes in the function's `parked`
} Roots;

struct Inst {
    Op op;
    Kind kind;
    uint32_t id; // dense in the function
    uint32_t count;
    Inst **operands;
    Block *block;
    Inst *previous, *next;
    Inst *replacement; // takes over its uses at the next flow_resolve_all
    const CorePlace *place;
    int64_t number;
    union {
        const Core *prim; // a CORE_PRIM node, whose own operands mean nothing here
        Symbol *symbol;
        Routine *routine;
        SwitchCases *cases;
        IndexVec *table; // of successors
        AllocationVec *blocks;
        Move *move;
        const VectorLoop *vector;
    };
    uint8_t condition, cell, memory, scale; // a Condition, a CoreCell, a Memory, a shift
    uint8_t arithmetic;                     // an Op
    bool has_index, has_closure;
    bool is_tagged; // an AND that is known to give a tagged integer
    bool is_parked; // a cell; its `number` is then its index in the function's `parked`
    Location result;
    uint32_t uses;        // see flow_count_uses
    uint32_t slot;        // in words from the frame's base
    Location *locations;  // of the operands
    uint32_t stack_words; // that the arguments of a call to C take in the frame
    uint32_t busy;        // the integer registers whose contents outlive it
    Roots *roots;
};

typedef struct {
    Block *from, *to;
    InstVec arguments;
} Edge;
typedef VEC(Edge *) EdgeVec;

typedef struct Handler Handler;
struct Handler {
    Block *block;
    const Handler *outer;
    uint32_t depth; // 0 for the outermost of its function
};

struct Block {
    uint32_t id; // dense in the function
    InstVec params;
    Inst *first, *last;
    EdgeVec successors;
    const Handler *handler; // the innermost that guards it
    bool is_cold;

    // From flow_order.
    EdgeVec predecessors;
    uint32_t order;

    // From flow_analyse.
    Block *dominator;
    uint32_t tree_start, tree_end; // the blocks that it dominates have their start in this range
    Loop *loop;                    // the innermost

    bool enters_with_frame;
};

struct Loop {
    Block *header;
    Loop *outer;
    uint32_t id, depth;  // the depth is 1 for an outermost loop
    uint32_t exit_count; // of edges that leave it for a block that is not cold
    bool has_inner;
};

typedef struct {
    Arena *arena; // its own
    FlowProgram *program;
    Routine *routine;
    unsigned word_bytes;
    bool has_vectors; // the target has FLOW_VECTOR_LOOP
    Block *entry;
    bool has_closure;  // as the entry's last parameter
    BlockVec blocks;   // from flow_order: those that are reached, each after its dominators
    VEC(Loop *) loops; // from flow_analyse: inner loops first
    uint32_t inst_count, block_count;
    Map constants, reals, symbols;
    InstVec parked; // see parking.h; those of values come first, and their slots are neighbours

    // The frame, from its base: arguments for C, handler records, slots.
    uint32_t c_argument_words, handler_count, frame_words;
} FlowFunction;

// Appends instructions to a block.
typedef struct {
    FlowFunction *function;
    Block *block;
    const CorePlace *place;
} Cursor;

#define EACH_INST(inst, block) for (Inst *inst = (block)->first; inst; inst = inst->next)
#define EACH_BLOCK(block, function)                                                                \
    for (Block **at_ = (function)->blocks.items, *block = NULL;                                    \
         at_ < (function)->blocks.items + (function)->blocks.count && (block = *at_); at_++)

// flow.c: making and editing.

extern const uint8_t flow_op_traits[];

FlowFunction *flow_new_function(FlowProgram *program, Routine *routine);
void flow_free_function(FlowFunction *function);
Block *flow_new_block(FlowFunction *function, const Handler *handler);
Inst *flow_new_inst(FlowFunction *function, Op op, Kind kind, Inst *const *operands, size_t count);
Inst *flow_add_param(FlowFunction *function, Block *block, Kind kind);
Edge *flow_add_edge(FlowFunction *function, Block *from, Block *to);

// Puts an empty block on the edge, and returns it.
Block *flow_split_edge(FlowFunction *function, Edge *edge);

Inst *flow_constant(FlowFunction *function, int64_t word);
Inst *flow_tagged(FlowFunction *function, int64_t integer);
Inst *flow_real(FlowFunction *function, double real);
Inst *flow_real_of_bits(FlowFunction *function, int64_t bits);
Inst *flow_symbol(FlowFunction *function, Symbol *symbol);
Inst *flow_global(FlowFunction *function, Symbol *symbol, int64_t offset, Kind kind);

void flow_append(Block *block, Inst *inst);
void flow_insert_before(Inst *position, Inst *inst);

// Leaves `inst->next` as it is, so that a walk may remove the instruction that it stands on.
void flow_remove(Inst *inst);

// FLOW_EMIT(cursor, FLOW_ADD, KIND_WORD, a, b)
#define FLOW_EMIT(cursor, op, kind, ...)                                                           \
    flow_emit(cursor, op, kind, (Inst *[]){__VA_ARGS__},                                           \
              sizeof((Inst *[]){__VA_ARGS__}) / sizeof(Inst *))
Inst *flow_emit(Cursor *cursor, Op op, Kind kind, Inst *const *operands, size_t count);

// `argument` may be NULL.
Edge *flow_emit_jump(Cursor *cursor, Block *target, Inst *argument);
void flow_emit_branch(Cursor *cursor, Condition condition, Inst *a, Inst *b, Block *if_true,
                      Block *if_false);

// Turns the terminator of `block` into a jump along one of its edges.
void flow_keep_successor(Block *block, uint32_t index);

void flow_resolve_operands(Inst *inst);
void flow_resolve_all(FlowFunction *function);
void flow_count_uses(FlowFunction *function);

// The condition on (b, a) that means the same as this one on (a, b).
Condition flow_mirror(Condition condition);

static inline Condition flow_opposite(Condition condition) {
    return (Condition)(condition ^ 1);
}

static inline bool flow_is(const Inst *inst, unsigned traits) {
    return (flow_op_traits[inst->op] & traits) != 0;
}

static inline bool flow_is_tail_call(const Inst *inst) {
    return inst->op == FLOW_TAIL_CALL || inst->op == FLOW_TAIL_ENTER || inst->op == FLOW_TAIL_APPLY;
}

static inline Inst *flow_resolve(Inst *inst) {
    Inst *last = inst;
    while (last->replacement)
        last = last->replacement;
    if (last != inst)
        inst->replacement = last;
    return last;
}

// Whether it is an AND that keeps just the low 32 bits.
static inline bool flow_clears_high_half(const Inst *inst) {
    return inst->op == FLOW_AND && inst->operands[1]->op == FLOW_CONSTANT &&
           inst->operands[1]->number == UINT32_MAX;
}

// Whether this is an int64 that takes two words. It is then held as a float's bits.
static inline bool flow_is_pair(const FlowFunction *function, Rep rep) {
    return rep == REP_INT64 && function->word_bytes < sizeof(int64_t);
}

static inline Kind flow_kind_of(const FlowFunction *function, Rep rep) {
    if (rep == REP_VALUE)
        return KIND_VALUE;
    return rep == REP_FLOAT || flow_is_pair(function, rep) ? KIND_FLOAT : KIND_WORD;
}

static inline Block *flow_successor(const Block *block, uint32_t index) {
    return block->successors.items[index]->to;
}

// graph.c: the shape of the graph.

// Lists the blocks that are reached in reverse postorder, and finds their predecessors.
void flow_order(FlowFunction *function);

// Also finds dominators, loops and cold blocks, and keeps the blocks of a loop together.
void flow_analyse(FlowFunction *function);

static inline bool flow_dominates(const Block *above, const Block *below) {
    return above->tree_start <= below->tree_start && below->tree_start < above->tree_end;
}

static inline bool flow_goes_back(const Edge *edge) {
    return edge->to->order <= edge->from->order;
}

static inline bool flow_heads_loop(const Block *block) {
    return block->loop && block->loop->header == block;
}

bool flow_loop_has(const Loop *loop, const Block *block);

// print.c

void flow_print(Buffer *out, const FlowFunction *function);

// verify.c

// Reports a broken invariant as an internal error of `pass`.
void flow_verify(FlowFunction *function, const char *pass);
