// What the optimiser's passes share.
//
// The simplifier copies any Core into *normal form*, on which the other passes work in place:
//  - Operands, arguments and tests are atoms, and never mutable variables.
//  - A body is a LET that ends in an atom, a call, a raise, a jump or a branch (IF, SWITCH, JOIN,
//    TRY) whose parts are bodies. No branch is bound to a variable: what follows it is a join.
#pragma once
#include "common/base/map.h"
#include "compiler/core/core.h"

typedef struct Block Block;
typedef struct Env Env;
typedef struct Frame Frame;

// What a call needs to know about a simplified function.
typedef struct {
    uint32_t size;
    uint32_t own_calls;        // to itself, outside its closures
    uint32_t chain_length;     // of its longest chain of inlined calls
    uint64_t called_params;    // a bit for each that it calls, and passes on to itself unchanged
    uint64_t inspected_params; // a bit for each that it tests or takes apart
    VEC(uintptr_t) costly_variables; // type variables that make a primitive slow until known
    bool returns, returns_fresh_block, has_loop, has_try;
    bool raises; // by a `raise` of its own
} Summary;

enum { SUMMARY_PARAMS = 64, HUGE_SIZE = 4000 };

typedef enum { FUNCTION_PENDING, FUNCTION_RUNNING, FUNCTION_DONE } FunctionState;

// The function that a variable is bound to. It is simplified when it is first needed.
typedef struct KnownFunction {
    CoreVar *var;
    CoreFunction *function; // the result; whole once it is done
    FunctionState state;
    const CoreFunction *source;
    Env *env;                    // of the source's free variables
    const CoreFunction *written; // the first source, from which a functor is applied
    const Env *written_env;
    Frame *parent;       // the function around it; NULL at the top level
    Core *const *fixed;  // for a specialised copy: the atom that replaces each parameter, or NULL
    uint32_t rough_size; // an upper bound, known without a walk
    Arena *code;         // that holds the result, if it has one to itself
    Summary *summary;    // made on demand
    CoreVar *original;   // for a copy that takes the place of this top-level function in a module
    uint32_t value_in;   // the number of the last pruning that found a use other than a call
    struct KnownFunction *before_unrolling; // while its calls to itself are being inlined
    bool is_recursive; // it was mentioned while it was running, other than to loop
    bool is_used_once; // so inlining it adds no code
    bool has_lost_try; // too late for its callers to have inlined it
    bool is_pruned;    // with the code around it, whose counts of uses another pruning would spoil
} KnownFunction;

typedef struct VarInfo {
    Core *atom;       // the node that all its uses share
    Core *settled;    // likewise in the copy of its function that settle.c is making
    Core *definition; // the primitive that it is bound to, if any
    KnownFunction *function;
    Block *block;                         // where the simplifier bound it; NULL at the top level
    uint32_t uses, counted_in;            // as of the pruning with that number
    const Core *least, *greatest;         // the bounds of a `for` loop that it is the index of
    bool is_slot;                         // of an exception that is declared at the top level
    bool has_members, has_rooted_members; // it is the block of a module; for top.c
    bool is_shared;                       // by many variables, so never changed; see settle.c
    uint32_t keeps;                       // counted beside `uses`
    // For lifetimes.c.
    uint32_t last_stretch, used_later_in;
    uint32_t unseen_at; // the depth at which a block was made, until it is used; otherwise 0
} VarInfo;

typedef struct {
    CoreProgram *program;
    Arena arena;             // for all that the program does not keep...
    Arena *scratch;          // ...unless the round in hand is all that needs it; see rounds.c
    VEC(Arena *) own_arenas; // of settled functions
    VEC(Arena) spare_rounds;
    uint32_t first_round_var; // this and later variables belong to the round in hand
    NameTable keys;
    Map specialisations; // by key
    Map prototypes;      // by the source of a local function
    CoreBindingVec initialisers;
    uint32_t pruning_count, stretch_count, let_count;
    uint32_t inner_applications; // of functors, under the one that top.c is applying
    Frame *frame;                // the function being simplified
    bool reads_backtraces;       // known once the reachable code is
    bool unrolls; // only at the end, so that what it adds does not count against inlining
} Optimiser;

// optimiser.c

VarInfo *opt_new_info(Optimiser *opt, const CoreVar *var);

static inline VarInfo *opt_info(Optimiser *opt, const CoreVar *var) {
    return LIKELY(var->info && !var->info->is_shared) ? var->info : opt_new_info(opt, var);
}

// The same, only to read. Unlike opt_info, it takes no memory.
static inline const VarInfo *opt_peek(const CoreVar *var) {
    static const VarInfo nothing_known;
    return var->info ? var->info : &nothing_known;
}

// The primitive that an atom is bound to, or NULL.
static inline const Core *opt_definition(const Core *atom) {
    return atom->kind == CORE_VAR ? opt_peek(atom->var)->definition : NULL;
}

// Likewise, the function.
static inline KnownFunction *opt_known_function(const Core *atom) {
    return atom->kind == CORE_VAR ? opt_peek(atom->var)->function : NULL;
}

// A variable, and not of the top level.
static inline bool opt_is_local(const Core *atom) {
    return atom->kind == CORE_VAR && opt_peek(atom->var)->block;
}

static inline bool opt_is_prim(const Core *expr, CoreOp op) {
    return expr->kind == CORE_PRIM && expr->prim.op == op;
}

Core *opt_atom(Optimiser *opt, CoreVar *var);
CoreVar *opt_temporary(Optimiser *opt, Rep rep, const CoreType *type);
Core *opt_unary(Optimiser *opt, CorePrim prim, Core *operand, const CorePlace *place);

bool opt_same_atom(const Core *a, const Core *b);
bool opt_is_made_here(const Core *atom); // a local block, box or closure
bool opt_is_integer(const Core *atom);   // surely, and not just presumed
bool opt_makes_slot(const Core *expr);   // of an exception
bool opt_is_call(const Core *expr);      // to code that may collect

// Calls `visit` on each way out of a body that returns: in normal form, an atom or a call.
void opt_visit_returns(Core **body, CoreVisitor *visit, void *context);
// Likewise, but for those in the body of a `try`.
void opt_visit_tails(Core **body, CoreVisitor *visit, void *context);

// rounds.c

typedef struct {
    Arena *nodes, *scratch;
} RoundMemory;

// Each gives the memory that was in use, to pass to round_enter afterwards.
RoundMemory round_begin(Optimiser *opt, Arena *round);
RoundMemory round_suspend(Optimiser *opt); // so that what is made next lasts
RoundMemory round_enter(Optimiser *opt, RoundMemory memory);

void round_discard(Optimiser *opt, Arena *round);
void round_free_spares(Optimiser *opt);

// settle.c: moves the code that the round in hand has made, and pruned, to memory that lasts.
void settle(Optimiser *opt, KnownFunction *known);
void settle_finish(Optimiser *opt); // hands all that memory to the program

// top.c: simplifies the top level into `initialisers`, applying functors as it goes.
void top_simplify(Optimiser *opt);

// functions.c

// Simplifies the function if that has not begun. Returns whether it is done.
bool function_force(Optimiser *opt, KnownFunction *known);

// The optimised body of a top-level binding.
Core *function_optimise_initialiser(Optimiser *opt, Env *env, Core *expr);

// The last steps, on a function that is done. The second unrolls the recursive functions that are
// worth it, in and including this one, and inlines those that the first has freed of their `try`.
void function_shorten_exceptions(Optimiser *opt, KnownFunction *known);
void function_unroll(Optimiser *opt, KnownFunction *known);
void function_finish_initialiser(Optimiser *opt, Core **body); // takes both

// summary.c
const Summary *summary_of(Optimiser *opt, KnownFunction *known);

// prune.c

// Drops unused bindings and join parameters, and counts the uses of the variables that remain.
void prune(Optimiser *opt, Core **body);
bool prune_can_drop(const Core *expr);

// lifetimes.c: drops the KEEPs that are needless, from a whole body that has just been pruned.
// Returns whether that leaves more to prune.
bool lifetimes_trim(Optimiser *opt, Core **body);

// keeps.c: what a KEEP names.

// Whether a value of this type may have a finaliser, and whether the atom is a local such.
bool keeps_type_may_matter(const CoreType *type);
bool keeps_may_matter(const Core *atom);
Core *keeps_new(Optimiser *opt, Core *atom);
bool keeps_names(const CoreVec *atoms, const CoreVar *var);
void keeps_forget(Core *keep, const CoreVar *var);

// Gives what must live in place of the block that `make` would make. Returns false if that is more
// than a KEEP can take which names `others` blocks already.
bool keeps_find_parts(Optimiser *opt, const Core *make, uint32_t others, CoreVec *parts);

// captures.c: notes what the functions in a body capture as written, before that is simplified.
void captures_note(Optimiser *opt, const CoreFunction *source);

// prototypes.c: called on each use of a variable as a value, once no more code will be copied.
void prototypes_share_value(Optimiser *opt, Core **slot);

// guards.c: code that gives the atom if it is a tuple of that size, and otherwise one of zeros.
Core *guard_tuple(Optimiser *opt, Core *atom, uint32_t count);

// The passes below take a pruned body, and return whether they changed it. It then needs the
// simplifier again, which also removes the conversions that they leave.

// scalarise.c: makes variables of the mutable blocks that do not escape. Keeps normal form.
bool scalarise(Optimiser *opt, Core **body);

// local_exceptions.c: makes jumps of the raises that their own function catches.
bool local_exceptions_shorten(Optimiser *opt, Core **body);

// unbox.c: passes the contents of boxes and small blocks to joins and mutable variables.
bool unbox(Optimiser *opt, Core **body);

// The rep of the number in the box that an atom surely is, or REP_VALUE.
Rep unbox_rep_of(const Core *atom);

// workers.c: if a top-level function is better with raw parameters or a raw result, makes it a
// wrapper and returns the worker, which is yet to be simplified. Otherwise returns NULL.
CoreFunction *worker_split(Optimiser *opt, KnownFunction *known, CoreVar *worker);

// sink.c: moves allocations into the branch that needs them.
void sink(Optimiser *opt, Core **body);

// kept_frames.c: keeps the frames that make tail calls from user code into the library.
void keep_user_frames(Optimiser *opt);

// Whether the user calls a [@cria.keeps_caller] function, whose result is applied with a kept
// frame.
bool keeps_user_frame(const CoreFunction *callee, const CorePlace *place);
