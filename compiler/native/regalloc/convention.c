#include "compiler/flow/program.h"
#include "compiler/native/regalloc/registers.h"

typedef struct {
    const Convention *convention;
    uint32_t used[CLASS_COUNT];
    uint32_t extra_count;
} Passing;

// NOWHERE once the registers are used up.
static Location next_register(Passing *passing, const Inst *value) {
    RegisterClass class = register_class(value);
    const RegisterList *registers = &passing->convention->arguments[class];
    return passing->used[class] < registers->count ? registers->items[passing->used[class]++]
                                                   : NOWHERE;
}

static void receive_params(FlowFunction *function, const Target *target) {
    Passing passing = {.convention = &target->ocaml};
    InstVec *params = &function->entry->params;
    Inst *first = function->entry->first;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < params->count; i++) {
        Inst *param = params->items[i];
        bool is_closure = function->has_closure && i + 1 == params->count;
        param->result = is_closure ? target->closure : next_register(&passing, param);
        if (param->result != NOWHERE) {
            params->items[kept++] = param;
            continue;
        }
        param->op = FLOW_GET_ARGUMENT;
        param->number = passing.extra_count++;
        flow_insert_before(first, param);
    }
    params->count = kept;
    function->program->most_extra_arguments =
        MAX(function->program->most_extra_arguments, passing.extra_count);
}

static void pass_arguments(FlowFunction *function, const Target *target, Inst *call, bool is_c) {
    Passing passing = {.convention = is_c ? &target->c : &target->ocaml};
    uint32_t count = call->count;
    call->number = count - call->has_closure;
    call->locations = ARENA_ARRAY(function->arena, Location, count);
    call->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        Inst *argument = call->operands[i];
        Location location = i == call->number ? target->closure : next_register(&passing, argument);
        if (location != NOWHERE) {
            call->locations[call->count] = location;
            call->operands[call->count++] = argument;
            continue;
        }
        Inst *store = flow_new_inst(function, is_c ? FLOW_SET_C_ARGUMENT : FLOW_SET_ARGUMENT,
                                    KIND_NONE, &argument, 1);
        // On C's stack, a float may take two words, and is then aligned.
        uint32_t words =
            is_c && argument->kind == KIND_FLOAT ? sizeof(double) / target->word_bytes : 1;
        store->number = passing.extra_count + passing.extra_count % words;
        passing.extra_count = (uint32_t)store->number + words;
        flow_insert_before(call, store);
    }
    uint32_t *most = is_c ? &function->c_argument_words : &function->program->most_extra_arguments;
    *most = MAX(*most, passing.extra_count);
    call->stack_words = is_c ? passing.extra_count : 0;
    if (call->kind != KIND_NONE)
        call->result = passing.convention->results[register_class(call)];
}

void convention_apply(FlowFunction *function, const Target *target) {
    receive_params(function, target);
    EACH_BLOCK (block, function) {
        EACH_INST (inst, block) {
            bool is_c = inst->op == FLOW_C_CALL || inst->op == FLOW_C_LEAF;
            if (is_c || flow_is(inst, CALLS) || flow_is_tail_call(inst))
                pass_arguments(function, target, inst, is_c);
            else if (inst->op == FLOW_RETURN || inst->op == FLOW_RAISE)
                inst->locations = arena_copy(
                    function->arena, &target->ocaml.results[register_class(inst->operands[0])],
                    sizeof(Location));
            else if (inst->op == FLOW_CATCH)
                inst->result = target->ocaml.results[CLASS_INTEGER];
        }
    }
}
