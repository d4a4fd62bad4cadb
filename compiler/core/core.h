// Core: a small functional language with join points. lower/ makes it, opt/ rewrites it, and
// flow/ takes it either way, optimised or not.
//
// Invariants, checked by core_verify:
//  - It is a tree: no node but an atom is shared, and each variable and join is bound once.
//  - Any expression may be an operand. Operands and arguments are evaluated right to left, and a
//    callee after its arguments.
//  - Each expression has a rep. Only those that do not return (a jump, a raise) fit any.
//  - A jump may leave any expression, a `try` too, but not a function. Nor does a function use a
//    mutable or raw variable that is bound outside it.
//  - A function with a raw parameter or result is only ever called, by the variable that it is
//    bound to, with all its arguments.
#pragma once
#include "common/abi/sites.h"
#include "common/abi/values.h"
#include "common/base/buffer.h"
#include "common/base/name.h"
#include "common/base/vec.h"
#include "compiler/source/source.h"

typedef struct Core Core;
typedef struct CoreVar CoreVar;
typedef struct CoreFunction CoreFunction;
typedef VEC(Core *) CoreVec;
typedef VEC(CoreVar *) CoreVarVec;

// A link has millions of nodes and variables, so some of their enums are packed into a byte.

// How a result is held: as an OCaml value, or raw.
typedef enum __attribute__((packed)) { REP_VALUE, REP_FLOAT, REP_INT32, REP_INT64, REP_WORD } Rep;

// What is left of a type: enough to choose a layout, a comparison or a hash. NULL means unknown,
// and is always allowed. When opt/ copies a polymorphic function for a call, it matches the types
// of the parameters against those of the arguments, and so learns what the variables stand for.
typedef enum {
    CORE_TYPE_INT, // any type whose values are all immediate
    CORE_TYPE_FLOAT,
    CORE_TYPE_INT32,
    CORE_TYPE_INT64,
    CORE_TYPE_NATIVEINT,
    CORE_TYPE_STRING,   // or bytes
    CORE_TYPE_TUPLE,    // or a record just like one; the arguments are its components
    CORE_TYPE_ARRAY,    // one argument
    CORE_TYPE_ARROW,    // two arguments
    CORE_TYPE_DATA,     // a record, variant or the like, never a float; `id` names the type
    CORE_TYPE_ABSTRACT, // may be anything, but its arguments still tell; `id` names the type
    CORE_TYPE_VARIABLE, // a generalised variable; `id` is unique in the program
} CoreTypeKind;

typedef struct CoreType CoreType;
struct CoreType {
    CoreTypeKind kind;
    uint32_t count;
    uintptr_t id;
    bool has_variables;
    // Only opt/ makes these, for what a variable stands for. Polymorphic code may hold a
    // placeholder from Obj.magic there, so safety may not rest on such a type.
    bool is_presumed;
    const CoreType **arguments;
};

// A type that every unit can name has its name for an id, made odd. Other ids are addresses.
static inline uintptr_t core_type_id_of(Name name) {
    return (uintptr_t)name + 1;
}

static inline Name core_type_id_name(uintptr_t id) {
    return id & 1 ? (Name)(id - 1) : NULL; // NOLINT(performance-no-int-to-ptr)
}

// Where code came from. A pass that inlines a call copies each place of the body, with the
// call's place at the end of its chain.
typedef struct CorePlace CorePlace;
struct CorePlace {
    Span span;
    Name function;           // as OCaml names it in backtraces: "Main.parse.(fun)"
    const CorePlace *caller; // the call that this code was inlined into
    const char *type;        // of the block allocated here, by its full path; or NULL
    TypeForm form;           // of that type
    bool in_library;
    bool is_tail_call; // as written; opt/ notes that, since it may go on to give the call a frame
};

typedef struct {
    Name name; // as a step of a retainer path: "Hashtbl.t.data", "Cons.next"
    Name type; // or NULL
} CoreField;

// What a block's header tells a profile.
typedef struct {
    Name type; // its constructor, "Hashtbl.t"; or NULL
    uint8_t tag;
    bool is_mutable; // some field is
    HolderKind kind;
    VEC(CoreField) fields;
} CoreShape;

typedef enum __attribute__((packed)) {
    ROLE_LOCAL,
    ROLE_MEMBER, // a value of a structure, which lives as long as its module
    ROLE_MODULE,
} CoreRole;

struct CoreVar {
    uint32_t id; // dense in the program
    Rep rep;
    CoreRole role;
    bool is_mutable; // only opt/ makes these, from references that do not escape
    bool is_root;    // a top-level value of the user's: kept for the whole run, used or not
    Name name;
    Name path;      // "Cache.table", for a member or a module at the top level of the program
    Name type_name; // of a top-level value, for a census; or NULL
    const CoreType *type;
    struct VarInfo *info; // for opt/ alone, while it runs
};

typedef struct {
    CoreVar *var; // NULL if the result is dropped
    Core *bound;
    // If not 0, this and the following bindings, that many in all, are functions that may call
    // themselves and each other.
    uint32_t recursive_count;
} CoreBinding;
typedef VEC(CoreBinding) CoreBindingVec;

typedef enum { INLINE_DEFAULT, INLINE_ALWAYS, INLINE_NEVER } CoreInline;

// Reads the body of a function from its compiled file.
typedef struct CoreUnread {
    Core *(*read)(const struct CoreUnread *unread);
} CoreUnread;

struct CoreFunction {
    CoreVarVec params; // at least one
    Core *body;        // NULL at the top level of a linked program, until core_function_body asks
    const CoreUnread *unread;
    Rep result;
    Name name;              // for symbols and closure shapes: "Main.parse"
    const CorePlace *place; // the site of its closure
    CoreInline inlining;
    bool is_functor;
    bool keeps_caller; // what it returns ends in no tail call to the user's code, as with sprintf
    bool
        has_identity; // opt/ found free variables in its source, so each closure of it is a new one
    bool is_unrolled; // opt/ has inlined it into itself
    struct Prototype
        *prototype; // opt/ shares this between the copies of one with no free variables
};

static inline Core *core_function_body(const CoreFunction *function) {
    return function->body ? function->body : function->unread->read(function->unread);
}

// A label with parameters.
typedef struct {
    uint32_t id; // dense in the program
    CoreVarVec params;
    Core *body;
} CoreJoin;
typedef VEC(CoreJoin *) CoreJoinVec;

// An immutable block that lies in the executable. Unlike nodes, data may be shared.
typedef enum {
    DATA_BLOCK,  // its fields are constants, or variables bound to functions at the top level
    DATA_FLOATS, // its fields are raw float constants
    DATA_STRING,
    DATA_BOX,    // its one field is a raw constant
    DATA_SYMBOL, // defined by the runtime: "caml_exn_Not_found"
} CoreDataKind;

// The symbol for Sys.backend_type, which the link replaces by an integer.
#define CORE_BACKEND_SYMBOL "cria.backend_type"

typedef struct {
    CoreDataKind kind;
    uint32_t id; // dense in the program
    unsigned tag, shape;
    CoreVec fields;
    Name text; // the string or the symbol
} CoreData;

typedef struct {
    Name name;     // the native entry, which bytecode calls too
    bool no_alloc; // neither allocates, raises nor runs OCaml code
    bool is_pure;  // the same operands give the same result, and it has no effect
    Span span;     // of its declaration, should it not link
} CoreExternal;

// What a primitive may do besides computing. Each of the first three may be dropped if unused.
typedef enum {
    EFFECT_PURE,
    EFFECT_READS,
    EFFECT_ALLOCATES,
    EFFECT_RAISES,
    EFFECT_WRITES,
    EFFECT_CALLS,
} CoreEffect;

typedef enum __attribute__((packed)) {
#define PRIM(name, text, effect) PRIM_##name,
#include "compiler/core/prims.def"
#undef PRIM
} CoreOp;

// On floats, NE alone holds for a NaN. The unsigned ones are for integers.
typedef enum {
    COND_EQ,
    COND_NE,
    COND_LT,
    COND_LE,
    COND_GT,
    COND_GE,
    COND_UNSIGNED_LT,
    COND_UNSIGNED_GE,
} CoreCondition;

// A number in memory. Those of 8 and 16 bits load as tagged integers, and the others raw.
typedef enum {
    CELL_UINT8,
    CELL_INT8,
    CELL_UINT16,
    CELL_INT16,
    CELL_INT32,
    CELL_INT64,
    CELL_WORD,
    CELL_FLOAT32,
    CELL_FLOAT64,
} CoreCell;

typedef enum { RAISE_NEW, RAISE_AGAIN, RAISE_UNTRACED } CoreRaiseMode;

// Whether opt/ has tested that the operands of a comparison or a hash are what their type says.
typedef enum { GUARD_NONE, GUARD_PASSED, GUARD_FAILED } CoreGuard;

// prims.def says which fields each operation reads.
typedef struct {
    CoreOp op;
    Rep rep;
    bool is_mutable, in_bigarray;
    bool was_read; // on an allocation, when accesses are tracked: opt/ has folded a load from it
    bool is_fresh; // on an allocation: opt/ may no longer make it static data
    bool is_early; // on an UNBOX that opt/ has moved up: the operand may be an integer placeholder
    bool is_variable; // on an allocation: a reference that the source only reads and writes, in
                      // place
    uint8_t guard;    // a CoreGuard
    uint8_t tag, scale;
    union {
        uint32_t index;
        uint32_t shape; // index in the program's shapes
        CoreCondition condition;
        CoreCell cell;
        CoreRaiseMode raise_mode;
    };
    union {
        const CoreType *subject;
        const CoreExternal *external;
    };
    CoreVec operands;
} CorePrim;

typedef struct {
    bool on_tag;       // matches blocks by their tag, rather than integers by their value
    int64_t low, high; // inclusive
    Core *body;
} CoreCase;
typedef VEC(CoreCase) CoreCaseVec;

typedef enum {
    CORE_VAR,
    CORE_INT,   // tagged if its rep is REP_VALUE; always within the range of its rep on the target
    CORE_FLOAT, // raw
    CORE_DATA,
    CORE_PRIM,
    CORE_FUNCTION,
    CORE_APPLY,
    CORE_LET,
    CORE_ASSIGN, // gives ()
    CORE_IF,
    CORE_SWITCH,
    CORE_JOIN,
    CORE_JUMP,
    CORE_TRY,
    CORE_UNREACHABLE,
} CoreKind;

// An atom is cut short after its one field, so it is never copied or overwritten whole.
struct Core {
    CoreKind kind;
    Rep rep;
    const CoreType *type;
    // Every call and every primitive that allocates, raises or calls has one, unless its frame is
    // to be hidden. On other nodes it only serves the line table.
    const CorePlace *place;
    union {
        CoreVar *var;
        int64_t integer;
        double real;
        CoreData *data;
        CorePrim prim;
        CoreFunction *function;
        // Any function with any number of arguments. The call is direct if the callee is a
        // variable bound to a function of just that arity.
        struct {
            Core *callee;
            CoreVec arguments;
            // The static type of each argument. opt/ notes them here before it replaces the nodes:
            // the type of what replaces one, such as the constant `[]`, may be narrower.
            const CoreType **types;
            CoreInline inlining;
            bool keeps_frame; // is no tail call, even in tail position
        } apply;
        struct {
            CoreBindingVec bindings; // in order of evaluation
            Core *body;
        } let;
        struct {
            CoreVar *var;
            Core *value;
        } assign;
        struct {
            Core *test, *if_true, *if_false; // only the integer 0 is false
        } branch;
        struct {
            Core *subject;
            CoreCaseVec cases; // disjoint; integers first, then tags, each rising
            Core *otherwise;   // NULL if the cases cover all that the subject can be
            bool may_be_int, may_be_block;
        } select;
        struct {
            CoreJoinVec joins;
            Core *body;
            bool is_loop; // there is one join, and it may jump to itself
        } join;
        struct {
            CoreJoin *target;
            CoreVec arguments;
        } jump;
        struct {
            Core *body;
            CoreVar *exception;
            Core *handler;
        } attempt;
    };
};

// The whole program. Its top-level variables are global: functions use them without capturing
// them. flow/ runs each binding as a small initialiser of its own. Top-level functions need none,
// so they are in scope everywhere, and may use any top-level variable, wherever it stands.
typedef struct {
    Arena *arena;
    Arena *nodes;  // for variables, joins and nodes but constants: `arena`, unless opt/ changes it
    Arena settled; // what opt/ leaves of those, to be freed once a back end has done with them
    NameTable *names;
    unsigned word_bytes; // of the target
    CoreBindingVec top;
    VEC(CoreShape) shapes; // shape 0 has no fields
    uint32_t var_count, join_count, data_count;
    bool tracks_access, has_native_stubs;
    bool uses_memtrace; // it calls Memtrace.trace_if_requested
    bool uses_malloc; // it calls C that it was not linked with, whose mallocs a profile should see
    bool marshals_closures;        // it names Marshal.Closures
    bool is_plugin, loads_plugins; // either way, it meets code that the compiler has not seen
} CoreProgram;

static inline size_t core_size(CoreKind kind) {
    return kind <= CORE_DATA ? offsetof(Core, integer) + sizeof(int64_t) : sizeof(Core);
}

static inline bool core_is_constant(const Core *expr) {
    return expr->kind == CORE_INT || expr->kind == CORE_FLOAT || expr->kind == CORE_DATA;
}

// A variable or a constant.
static inline bool core_is_atom(const Core *expr) {
    return expr->kind == CORE_VAR || core_is_constant(expr);
}

typedef void CoreVisitor(void *context, Core **slot);

static inline void core_visit_all(const CoreVec *nodes, CoreVisitor *visit, void *context) {
    VEC_EACH (node, nodes)
        visit(context, node);
}

// Calls `visit` on the slot of each direct part of `expr`, function and join bodies included. Each
// pass has a copy in line, where its calls are direct and its branches are predicted apart.
__attribute__((always_inline)) static inline void core_visit_parts(Core *expr, CoreVisitor *visit,
                                                                   void *context) {
    switch (expr->kind) {
    case CORE_VAR:
    case CORE_INT:
    case CORE_FLOAT:
    case CORE_DATA:
    case CORE_UNREACHABLE:
        return;
    case CORE_PRIM:
        core_visit_all(&expr->prim.operands, visit, context);
        return;
    case CORE_FUNCTION:
        visit(context, &expr->function->body);
        return;
    case CORE_APPLY:
        core_visit_all(&expr->apply.arguments, visit, context);
        visit(context, &expr->apply.callee);
        return;
    case CORE_LET:
        VEC_EACH (binding, &expr->let.bindings)
            visit(context, &binding->bound);
        visit(context, &expr->let.body);
        return;
    case CORE_ASSIGN:
        visit(context, &expr->assign.value);
        return;
    case CORE_IF:
        visit(context, &expr->branch.test);
        visit(context, &expr->branch.if_true);
        visit(context, &expr->branch.if_false);
        return;
    case CORE_SWITCH:
        visit(context, &expr->select.subject);
        VEC_EACH (item, &expr->select.cases)
            visit(context, &item->body);
        if (expr->select.otherwise)
            visit(context, &expr->select.otherwise);
        return;
    case CORE_JOIN:
        visit(context, &expr->join.body);
        VEC_EACH (join, &expr->join.joins)
            visit(context, &(*join)->body);
        return;
    case CORE_JUMP:
        core_visit_all(&expr->jump.arguments, visit, context);
        return;
    case CORE_TRY:
        visit(context, &expr->attempt.body);
        visit(context, &expr->attempt.handler);
        return;
    }
    UNREACHABLE();
}

// build.c: constructors. A node's rep follows from its parts.

void core_program_init(CoreProgram *program, Arena *arena, NameTable *names, unsigned word_bytes);
CoreVar *core_new_var(CoreProgram *program, Name name, Rep rep, const CoreType *type);
CoreJoin *core_new_join(CoreProgram *program);
CoreData *core_new_data(CoreProgram *program, CoreDataKind kind);
Core *core_new(CoreProgram *program, CoreKind kind, Rep rep);

// A vector of the given nodes: CORE_VEC(program, left, right).
#define CORE_VEC(program, ...)                                                                     \
    core_vec(program, (Core *[]){__VA_ARGS__}, sizeof((Core *[]){__VA_ARGS__}) / sizeof(Core *))
CoreVec core_vec(CoreProgram *program, Core *const *nodes, size_t count);

Core *core_var(CoreProgram *program, CoreVar *var);
Core *core_int(CoreProgram *program, int64_t integer);
Core *core_number(CoreProgram *program, Rep rep, int64_t integer); // wraps to the rep's range
Core *core_float(CoreProgram *program, double real);
Core *core_data(CoreProgram *program, CoreData *data);
Core *core_string(CoreProgram *program, Name text);
Core *core_boxed_constant(CoreProgram *program, Core *raw_constant);
Core *core_function(CoreProgram *program, CoreFunction *function);
Core *core_apply(CoreProgram *program, Core *callee, CoreVec arguments, const CorePlace *place);
Core *core_let(CoreProgram *program, CoreBindingVec bindings, Core *body);
Core *core_let_one(CoreProgram *program, CoreVar *var, Core *bound, Core *body);
Core *core_if(CoreProgram *program, Core *test, Core *if_true, Core *if_false);
Core *core_join(CoreProgram *program, CoreJoin *join, Core *body, bool is_loop);
Core *core_jump(CoreProgram *program, CoreJoin *target, CoreVec arguments);

// CONVERT, C_CALL and a raw FIELD give REP_VALUE here: the caller sets the node's rep.
Core *core_prim(CoreProgram *program, CorePrim prim, const CorePlace *place);

// types.c

const CoreType *core_simple_type(CoreTypeKind kind); // INT to STRING
const CoreType *core_new_type(Arena *arena, CoreTypeKind kind, uintptr_t id,
                              const CoreType *const *arguments, uint32_t count);
bool core_type_is_int(const CoreType *type); // surely, and not just presumed
bool core_type_may_be_float(const CoreType *type);
bool core_type_may_be_lazy(const CoreType *type);
Rep core_type_unboxed_rep(const CoreType *type); // REP_VALUE if it is no boxed number
const CoreType *core_boxed_type(Rep rep);

// query.c

CoreEffect core_prim_effect(const CorePrim *prim);
const char *core_prim_name(CoreOp op);
// Whether a block of such is a constant too. `Failure "text"` is a new block each time.
bool core_is_literal(const Core *expr);
bool core_never_returns(const Core *expr); // at a glance: a jump, a raise or unreachable code
unsigned core_rep_bits(const CoreProgram *program, Rep rep);
Name core_shape_key(NameTable *names, const CoreShape *shape); // the same for equal shapes

// Whether any code calls this C function. Every body must have been read.
bool core_calls_external(const CoreProgram *program, const char *name);

// print.c

void core_print_program(Buffer *out, const CoreProgram *program);
void core_print(Buffer *out, const Core *expr);

// verify.c

// Reports a broken invariant as an internal error of `pass`.
void core_verify(const CoreProgram *program, const char *pass);
