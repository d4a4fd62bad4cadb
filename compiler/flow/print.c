#include "compiler/flow/program.h"

#include <inttypes.h>

static const char *const op_names[] = {
#define OP(name, text, traits) text,
#include "compiler/flow/ops.def"
#undef OP
};

static void print_value(Buffer *out, const Inst *value) {
    static const char kind_letters[] = "_vwf";
    if (value->op == FLOW_CONSTANT) {
        buffer_printf(out, "%" PRId64, value->number);
    } else if (value->op == FLOW_REAL) {
        double real;
        memcpy(&real, &value->number, sizeof real);
        buffer_printf(out, "%#g", real);
    } else if (value->op == FLOW_SYMBOL) {
        buffer_add_text(out, value->symbol->name);
    } else if (value->op == FLOW_GLOBAL) {
        buffer_printf(out, "[%s+%" PRId64 "]", value->symbol->name, value->number);
    } else {
        buffer_printf(out, "%c%u", kind_letters[value->kind], value->id);
    }
}

static void print_position(Buffer *out, Position position) {
    print_value(out, position.value);
    if (position.location < REGISTER_COUNT)
        buffer_printf(out, ":r%u", position.location);
    else if (position.location == IN_SLOT)
        buffer_printf(out, ":s%u", position.value->slot);
}

static void print_values(Buffer *out, Inst *const *values, const Location *locations,
                         uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        buffer_add_text(out, i == 0 ? "(" : ", ");
        print_position(out, (Position){locations ? locations[i] : NOWHERE, values[i]});
    }
    buffer_add_text(out, count > 0 ? ")" : "");
}

static void print_details(Buffer *out, const Inst *inst) {
    static const char *const conditions[] = {"==", "!=",  "<",   ">=", "<=",  ">",
                                             "<u", ">=u", "<=u", ">u", "any", "none"};
    Op op = inst->op;
    if (op == FLOW_PRIM) {
        buffer_printf(out, " %s", core_prim_name(inst->prim->prim.op));
    } else if (op == FLOW_CALL || op == FLOW_TAIL_CALL) {
        buffer_printf(out, " %s", inst->routine->code.name);
    } else if (op == FLOW_C_CALL || op == FLOW_C_LEAF) {
        buffer_printf(out, " %s", inst->symbol->name);
    } else if (op == FLOW_BRANCH || op == FLOW_TEST || op == FLOW_CHOOSE) {
        buffer_printf(out, " %s", conditions[inst->condition]);
    } else if (op == FLOW_RESERVE) {
        VEC_EACH (block, inst->blocks)
            buffer_printf(out, " %u", block->words);
    } else if (op == FLOW_MOVE) {
        buffer_add_char(out, ' ');
        print_position(out, inst->move->from);
        buffer_add_text(out, " to ");
        print_position(out, inst->move->to);
    } else if (inst->number != 0 || inst->scale != 0) {
        buffer_printf(out, " <<%u%+" PRId64, inst->scale, inst->number);
    }
}

static void print_block(Buffer *out, const Block *block) {
    buffer_printf(out, "b%u", block->id);
    print_values(out, block->params.items, NULL, block->params.count);
    buffer_add_text(out, block->is_cold ? ": cold" : ":");
    EACH_INST (inst, block) {
        buffer_add_text(out, "\n    ");
        if (inst->kind != KIND_NONE) {
            print_position(out, (Position){inst->result, inst});
            buffer_add_text(out, " = ");
        }
        buffer_add_text(out, op_names[inst->op]);
        print_details(out, inst);
        buffer_add_text(out, inst->count > 0 ? " " : "");
        print_values(out, inst->operands, inst->locations, inst->count);
    }
    VEC_EACH (edge, &block->successors) {
        buffer_printf(out, " b%u", (*edge)->to->id);
        print_values(out, (*edge)->arguments.items, NULL, (*edge)->arguments.count);
    }
    buffer_add_char(out, '\n');
}

void flow_print(Buffer *out, const FlowFunction *function) {
    buffer_printf(out, "function %s\n", function->routine->code.name);
    EACH_BLOCK (block, function)
        print_block(out, block);
}
