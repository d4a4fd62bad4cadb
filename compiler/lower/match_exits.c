#include "compiler/lower/match_matrix.h"

Exit *exit_new(Lowerer *lower) {
    Exit *exit = ARENA_NEW(lower->scratch, Exit);
    exit->join = core_new_join(lower->program);
    return exit;
}

Core *exit_jump_with(Lowerer *lower, Exit *exit, CoreVec arguments) {
    exit->use_count++;
    exit->last_jump = core_jump(lower->program, exit->join, arguments);
    return exit->last_jump;
}

Core *exit_jump(Lowerer *lower, Exit *exit) {
    return exit ? exit_jump_with(lower, exit, (CoreVec){0}) : emit_unreachable(lower);
}

void exit_define(Lowerer *lower, Exit *exit, Core *code, CoreJoinVec *joins) {
    CoreJoin *join = exit->join;
    if (exit->use_count > 1) {
        join->body = code;
        VEC_PUSH(lower->arena, joins, join);
        return;
    }
    // The jump turns into a `let`. `code` is not copied, since another exit may be pointing at it.
    Core *let = emit_hole(lower, code);
    VEC_ALLOC(lower->arena, &let->let.bindings, join->params.count);
    for (uint32_t i = 0; i < join->params.count; i++)
        let->let.bindings.items[i] = (CoreBinding){
            .var = join->params.items[i], .bound = exit->last_jump->jump.arguments.items[i]};
    *exit->last_jump = *let;
}

Core *exit_enclose(Lowerer *lower, CoreJoinVec joins, Core *body) {
    if (joins.count == 0)
        return body;
    Core *code = core_new(lower->program, CORE_JOIN, REP_VALUE);
    code->join.joins = joins;
    code->join.body = body;
    return code;
}
