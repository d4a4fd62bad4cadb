#include "compiler/flow/program.h"

#include <stdio.h>

typedef struct {
    FlowFunction *function;
    const char *pass;
    bool *is_defined; // by id, so far in the order of the blocks
} Verifier;

static void require(const Verifier *verifier, bool holds, const Inst *inst, const char *what) {
    if (holds)
        return;
    Buffer text = {0};
    flow_print(&text, verifier->function);
    fputs(buffer_text(&text), stderr);
    buffer_free(&text);
    internal_error(__FILE__, __LINE__,
                   arena_printf(verifier->function->arena, "after %s, at %u in b%u: %s",
                                verifier->pass, inst->id, inst->block->id, what));
}

static void verify_use(const Verifier *verifier, const Inst *user, const Inst *value) {
    require(verifier, value->kind != KIND_NONE && !value->replacement, user, "uses no value");
    require(verifier,
            flow_is(value, FLOATING) ||
                (verifier->is_defined[value->id] && flow_dominates(value->block, user->block)),
            user, "a definition does not dominate its use");
}

static void verify_edge(const Verifier *verifier, const Block *block, const Edge *edge) {
    const Inst *last = block->last;
    require(verifier, edge->from == block && edge->arguments.count == edge->to->params.count, last,
            "an edge does not fit its ends");
    for (uint32_t i = 0; i < edge->arguments.count; i++) {
        const Inst *argument = edge->arguments.items[i];
        verify_use(verifier, last, argument);
        require(verifier,
                (argument->kind == KIND_FLOAT) == (edge->to->params.items[i]->kind == KIND_FLOAT),
                last, "an argument is of the wrong class");
    }
    require(verifier,
            edge->to->first->op != FLOW_CATCH ||
                (last->op == FLOW_PUSH_HANDLER && edge->to->predecessors.count == 1),
            last, "jumps to a handler");
}

static void verify_block(const Verifier *verifier, const Block *block) {
    VEC_EACH (param, &block->params)
        verifier->is_defined[(*param)->id] = true;
    EACH_INST (inst, block) {
        require(verifier, inst->block == block && !flow_is(inst, FLOATING), inst, "is misplaced");
        require(verifier, flow_is(inst, TERMINATOR) == (inst == block->last), inst,
                "a block must end with its one terminator");
        for (uint32_t i = 0; i < inst->count; i++)
            verify_use(verifier, inst, inst->operands[i]);
        verifier->is_defined[inst->id] = true;
    }
    require(verifier,
            !block->handler || (block->last->op != FLOW_RETURN && !flow_is_tail_call(block->last)),
            block->last, "leaves with a handler pushed");
    VEC_EACH (edge, &block->successors)
        verify_edge(verifier, block, *edge);
}

void flow_verify(FlowFunction *function, const char *pass) {
    flow_analyse(function);
    Verifier verifier = {function, pass, ARENA_ARRAY(function->arena, bool, function->inst_count)};
    EACH_BLOCK (block, function)
        verify_block(&verifier, block);
}
