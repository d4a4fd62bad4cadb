// The simplifier: copies an expression into normal form, folding and inlining as it goes.
//
// It appends to the current *block* of the current *frame*. Blocks form a tree in which a parent
// dominates its children, so whatever holds in a block on the path to the current one holds here.
// A jump is only noted at its *target* until all of them are known. The code there then carries on
// in place if there was one jump, and otherwise becomes a join where their paths meet.
#pragma once
#include "compiler/opt/optimiser.h"

struct Block {
    Core *let; // its body is NULL until the block ends
    Block *parent;
    Frame *frame;
    uint32_t depth, try_depth;
};

typedef struct {
    Block *block;
    CoreVec arguments;
} Arrival;

typedef struct {
    VEC(Arrival) arrivals;
    uint32_t try_depth;
    CoreVarVec carried; // variables of the source that each jump passes after its own arguments
} Target;

struct Frame {
    Frame *parent; // the function around it
    Frame *root;   // the top-level function around it, or itself
    KnownFunction *self;
    Env *outer; // of the free variables of its source
    CoreVarVec params;
    Rep result;
    Target restart;    // of the tail calls to itself
    Block *block;      // NULL once the current one has ended
    VEC(Block *) path; // from the first block to the current one
    Map facts;
    bool restarts_at_other_types; // as in polymorphic recursion
    uint32_t calls;               // that it has emitted so far
    uint32_t loop_depth;
    uint32_t nesting; // how many inlinings and specialisations are under way
    bool runs_once;   // it is an initialiser
    // In a root, and for all that it holds:
    uint32_t size;
    bool has_functions, has_mutable_blocks; // if not, passes that look for those need no walk
    bool may_improve;                       // something was learnt too late for this round
};

// What the type variables of a copied function stand for.
typedef struct {
    uintptr_t id;
    const CoreType *type;
} TypeBinding;

typedef struct {
    VEC(TypeBinding) bindings;
    const Frame *scope; // whose variables stand for themselves; any other gets a fresh name
    Map instances;
} TypeMap;

// How to read the expression being copied. A variable that is not mapped stands for itself.
struct Env {
    Map *map; // from variables to atoms, and from joins to targets
    const Env *outer;
    TypeMap *types;        // or NULL
    const CorePlace *call; // that is being inlined, or NULL
    Core *closure;         // of that call, which holds the local variables that are not mapped
    Map places;
};

// blocks.c

Block *block_open(Optimiser *opt, Block *parent);
void block_enter(Optimiser *opt, Block *block);
void block_end(Optimiser *opt, Core *ending);
void block_add(Optimiser *opt, CoreVar *var, Core *bound);
Core *block_add_result(Optimiser *opt, Core *bound); // to a new variable, whose atom it returns
bool block_sees(Optimiser *opt, const Core *atom);

// Ends the current block with a jump. A NULL target means to return the one argument.
void target_jump(Optimiser *opt, Target *target, CoreVec arguments);
void target_give(Optimiser *opt, Target *target, Core *atom);
Target target_here(const Optimiser *opt);

// Carries on at the target, and gives the atoms that stand for its parameters, whose reps and
// types are those of `params`. Returns false if nothing jumps there.
bool target_arrive(Optimiser *opt, Target *target, const CoreVarVec *params, CoreVec *atoms);

// Makes a loop of `first`, a block whose parameters `params` start as `initial`, and of the jumps
// to `again`. Returns the loop. A parameter that no jump changes is not one of the loop's: its
// entry in `initial` is left alone, and the others are cleared.
Core *target_close_loop(Optimiser *opt, Target *again, Block *first, const CoreVarVec *params,
                        CoreVec *initial);

// facts.c: results that are known here, of pure primitives and of branches taken.

Core *fact_find(Optimiser *opt, const CorePrim *prim, Rep result);
void fact_add(Optimiser *opt, const CorePrim *prim, Rep result, Core *atom);

// A block that was made here is exposed once a call, a loop or a store may have changed it.
void fact_expose(Optimiser *opt, Core *atom);
bool fact_is_exposed(Optimiser *opt, Core *atom);
void fact_note_call(Optimiser *opt, const CoreVec *arguments);

typedef enum { OUTLINE_UNKNOWN, OUTLINE_NOT_ZERO, OUTLINE_INT, OUTLINE_BLOCK } OutlineKind;

// As much of a value as a branch looks at.
typedef struct {
    OutlineKind kind;
    int64_t number; // the integer, or the tag
} Outline;

Outline fact_outline(Optimiser *opt, Core *atom);
void fact_assume(Optimiser *opt, Core *atom, Outline outline);

// env.c

Env *env_new(Optimiser *opt, const Env *outer);
void env_bind(Optimiser *opt, Env *env, const CoreVar *var, Core *atom);
Core *env_lookup(const Env *env, const CoreVar *var); // NULL if it is not mapped
Core *env_find(Optimiser *opt, const Env *env, CoreVar *var);
CoreVar *env_copy_var(Optimiser *opt, Env *env, const CoreVar *var); // does not bind it
const CorePlace *env_place(Optimiser *opt, Env *env, const CorePlace *place);

// types.c

const CoreType *types_presume(Optimiser *opt, const CoreType *type);
const CoreType *types_instance(Optimiser *opt, TypeMap *map, const CoreType *type);

// What the callee's variables stand for, given the static types of a call's arguments.
TypeMap *types_match(Optimiser *opt, const KnownFunction *callee, const CoreType *const *types);
const CoreType *types_find(const TypeMap *map, uintptr_t variable);

// Whether a call of a function to itself surely leaves each of its variables as it is.
bool types_are_own(const CoreVarVec *params, const CoreType *const *types);

// simplify.c

// Gives an atom for the result, or NULL if it never returns.
Core *simplify_value(Optimiser *opt, Env *env, Core *expr);

// Gives the atom that a variable stands for, without counting that as a mention of a function.
Core *simplify_name(Optimiser *opt, Env *env, CoreVar *var);

// Sends the result to `target`. No block is current afterwards.
void simplify_into(Optimiser *opt, Env *env, Core *expr, Target *target);

// Returns false if one of them never returns.
bool simplify_operands(Optimiser *opt, Env *env, const CoreVec *operands, CoreVec *atoms);

// branches.c

void simplify_if(Optimiser *opt, Env *env, Core *expr, Target *target);
void simplify_switch(Optimiser *opt, Env *env, Core *expr, Target *target);
void simplify_try(Optimiser *opt, Env *env, Core *expr, Target *target);

// joins.c

void simplify_join(Optimiser *opt, Env *env, Core *expr, Target *target);

// for_loops.c: `loop` is a loop's join, and `initial` what it starts with.

// Copies the body for each trip, if it is a short `for` loop. Returns whether it was.
bool for_loop_unroll(Optimiser *opt, Env *env, const CoreJoin *loop, const CoreVec *initial,
                     Target *exit);

// Notes the bounds of the index, once that is bound in `env`, if it is a `for` loop.
void for_loop_note_bounds(Optimiser *opt, Env *env, const CoreJoin *loop, const CoreVec *initial);
bool for_loop_proves_check(Optimiser *opt, const Core *index, const Core *length);

// calls.c

typedef struct {
    Core *callee;
    CoreVec arguments;
    const CoreType **types;
    const CorePlace *place;
    CoreInline inlining;
    bool keeps_frame;
    Rep result;
    const CoreType *result_type;
} Call;

void simplify_apply(Optimiser *opt, Env *env, Core *expr, Target *target);

// inlining.c: whether to inline a call with all its arguments, and a function into itself.
bool inlining_pays(Optimiser *opt, const Call *call, KnownFunction *callee, bool is_tail);
bool unrolling_pays(Optimiser *opt, KnownFunction *known);

// specialise.c: redirects the call to a copy of the callee made for its function arguments or its
// types, if that pays.
void specialise_call(Optimiser *opt, Call *call, KnownFunction *callee);

// Gives a copy of the function that is only good at that type, or else the function.
Core *specialise_function(Optimiser *opt, Core *function, const CoreType *type);

// functions.c

// Binds `var` to a function that is still to be simplified. Inside a frame, this adds the binding
// to the current block, and the caller forces the function before it goes on.
KnownFunction *function_declare(Optimiser *opt, CoreVar *var, const CoreFunction *source, Env *env);

// prototypes.c: `copy` has the local functions that have just been declared for those of `source`.
void prototypes_note(Optimiser *opt, const CoreBinding *source, const CoreBinding *copy,
                     uint32_t count);

// keeps.c: `loop` is what the tail calls of the function in hand have become. Their arguments live
// until there, even those for a parameter that is only ever passed along.
void keeps_add_passed(Optimiser *opt, CoreJoin *loop);

// fold.c: emits a primitive on atoms, or something simpler. Gives the atom for its result.
Core *fold_prim(Optimiser *opt, Core *expr);
Core *fold_unary(Optimiser *opt, CorePrim prim, Core *operand);
Core *fold_binary(Optimiser *opt, CorePrim prim, Core *left, Core *right);

// For a look at a value that has been folded away: it still lives until here.
void fold_keep_alive(Optimiser *opt, Core *atom);
// Static data for an immutable block of constants and top-level functions; otherwise NULL.
Core *fold_static_block(Optimiser *opt, const CorePrim *prim);

// The atom to bind a local variable to, so that closures go on capturing it if that matters.
Core *fold_local_name(Optimiser *opt, Core *atom);

// The operand of a variable's definition, if this frame may use it; otherwise NULL.
Core *fold_operand(Optimiser *opt, const Core *definition, uint32_t index);

// arithmetic.c and polymorphism.c: each gives an atom, or NULL if it knows nothing simpler.
Core *fold_arithmetic(Optimiser *opt, Core *expr);
Core *fold_polymorphic(Optimiser *opt, Core *expr);

// tuples.c and hashing.c: likewise, for a comparison of tuples and for a call of caml_hash.
Core *tuples_fold_comparison(Optimiser *opt, const Core *expr);
Core *hashing_fold(Optimiser *opt, const Core *expr);

// guards.c: each folds `expr` again, under a test that its operands are what their type says.
Core *guard_comparison(Optimiser *opt, const Core *expr, const CoreType *type);
// Whether both operands must be integers to be compared as words. For equality, one is enough.
bool guard_needs_both(const CorePrim *comparison);
Core *guard_hash(Optimiser *opt, const Core *expr, Core *subject); // an int, or a tuple of them

// Whether it is a short tuple of numbers and strings.
bool tuples_are_flat(const CoreType *type);

// The type that keeps a primitive slow while it is a variable, or NULL.
const CoreType *polymorphic_subject(const CorePrim *prim);
