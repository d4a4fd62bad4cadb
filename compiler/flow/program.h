// What the functions of one program share: its routines, symbols and globals, and what is known
// of each variable of Core.
#pragma once
#include "compiler/flow/flow.h"

typedef struct Group Group;
typedef VEC(Routine *) RoutineVec;

// Something that has an address in the executable.
struct Symbol {
    const char *name;     // safe to write in assembly
    const CoreData *data; // if it is a static block
    Routine *routine;     // if it is a static closure
    bool is_named_by_code;
};

// A piece of code: a function of Core, an initialiser, or a helper of generic application.
struct Routine {
    Symbol code;
    Symbol *static_closure;
    const CoreFunction *source;
    const CoreVar *var; // NULL if it has no name
    Group *group;
    bool is_top_level, is_started;
    bool escapes; // is used other than by a call with all its arguments

    // Known once it is compiled, which is before its callers unless they form a cycle.
    bool is_compiled;
    bool never_returns;
    bool has_bounded_stack; // with its callees, it uses `stack_bytes` at most before a check
    uint32_t stack_bytes;
};

// How the functions of one `let rec`, or one function alone, reach their free variables.
typedef enum {
    GROUP_STATIC, // they have none
    GROUP_LIFTED, // as extra arguments
    // In the closure of the leader, which is also what a member that does not escape is passed.
    // Each other member has a closure that holds the leader's, and that the leader's holds.
    GROUP_SHARED,
} GroupStyle;

struct Group {
    GroupStyle style;
    RoutineVec members;
    Routine *leader;
    VEC(const CoreVar *) captures;
    uint32_t outer_count; // the captures after these are the closures of members
};

typedef struct {
    const Core *constant; // that it is bound to
    Routine *routine;     // that it is bound to
    bool is_global;
    bool needs_cell; // its value must survive a raise, or would be slow to find
    uint32_t index;  // among the globals of its kind, or the captures of the routine being built
    Inst *value;     // in the routine being built; NULL if that has to load it from its closure

    // For closures.c.
    uint32_t function_depth, nesting, branches_before;
    bool outlives_guard, is_assigned_under_guard;
    const Core *first_guard; // the `try` around its first use
    const Group *captured_by;
} Variable;

// The slow paths of application take this many arguments at a time, at most.
enum { APPLY_STEP = 4 };

struct FlowProgram {
    Arena arena;
    CoreProgram *core;
    Variable **variables; // by id, and made on demand: opt/ has dropped most
    Map routines;         // by CoreFunction
    uint32_t routine_count;
    RoutineVec closure_leaders; // those whose closures capture something

    Symbol globals, raw_globals; // the second table has 8 bytes an entry, and holds no roots
    VEC(const CoreVar *) global_vars;
    uint32_t raw_global_count;

    Symbol **data_symbols; // by id
    Map byte_tables;       // by Name
    VEC(Symbol *) statics; // the blocks and closures to lay out
    Map runtime_symbols;   // by Name
    Map used_externals;    // by Name
    VEC(const CoreExternal *) externals;

    RoutineVec appliers;    // by number of arguments; NULL where none is needed
    uint32_t largest_arity; // of any closure
    uint32_t most_extra_arguments;

    bool runs_in_parallel; // it may spawn a domain, or meet code that does
    bool needs_fences;     // and its target may reorder loads, or stores
};

void program_init(FlowProgram *program, CoreProgram *core);

// A routine whose symbol is made from `name`, which may be any text.
Routine *program_new_routine(FlowProgram *program, const char *name);

// The routine that applies any closure to `count` arguments.
Routine *program_applier(FlowProgram *program, uint32_t count);

Symbol *program_data_symbol(FlowProgram *program, const CoreData *data);
Symbol *program_byte_table(FlowProgram *program, const Buffer *bytes); // as a static string
Symbol *program_static_closure(FlowProgram *program, Routine *routine);
Symbol *program_runtime_symbol(FlowProgram *program, const char *name);
Symbol *program_box_operations(FlowProgram *program, Rep rep);                 // of a boxed integer
Symbol *program_comparison_symbol(FlowProgram *program, const CorePrim *prim); // polymorphic
Symbol *program_external_symbol(FlowProgram *program, const CoreExternal *external);

// A plugin's shapes get their numbers when it is loaded. So a header that has one is the sum of the
// symbol that this gives, and what it leaves in `*header`. For any other header it gives NULL.
Symbol *program_header_symbol(FlowProgram *program, uint64_t *header);

void program_add_global(FlowProgram *program, const CoreVar *var);

static inline Variable *program_variable(const FlowProgram *program, const CoreVar *var) {
    Variable **slot = &program->variables[var->id];
    if (!*slot)
        *slot = ARENA_NEW((Arena *)&program->arena, Variable);
    return *slot;
}
