// The words of instructions, and frame descriptors.
#include "compiler/bytecode/encoder.h"

enum { WORD = 8, CODE_WORD = sizeof(int32_t) };

void encode_number(Encoder *encoder, int64_t number) {
    image_add_number(&encoder->code->image, number, CODE_WORD);
}

void encode_op(Encoder *encoder, Opcode opcode) {
    encoder->last_start = encoder->code->image.bytes.length;
    encode_number(encoder, opcode);
}

void encode_paired_op(Encoder *encoder, Opcode single, Opcode pair) {
    char *last = encoder->code->image.bytes.bytes + encoder->last_start;
    if (encoder->last_start == 0 || memcmp(last, &(int32_t){single}, CODE_WORD) != 0)
        encode_op(encoder, single);
    else
        memcpy(last, &(int32_t){pair}, CODE_WORD);
}

void encode_address(Encoder *encoder, const Symbol *symbol, int64_t offset) {
    image_add_reference(&encoder->code->image, symbol, offset, CODE_WORD);
}

void encode_register(Encoder *encoder, uint32_t slot) {
    encode_number(encoder, -WORD * ((int64_t)slot + 1));
}

void encode_operand(Encoder *encoder, const Inst *value) {
    if (value->op == FLOW_CONSTANT)
        encode_number(encoder, value->number);
    else if (value->op == FLOW_SYMBOL)
        encode_address(encoder, value->symbol, 0);
    else
        encode_register(encoder, value->slot);
}

void encode_operands(Encoder *encoder, const Inst *inst) {
    for (uint32_t i = 0; i < inst->count; i++)
        encode_operand(encoder, inst->operands[i]);
}

void encode_plain(Encoder *encoder, Opcode opcode, const Inst *inst) {
    encode_op(encoder, opcode);
    encode_register(encoder, inst->slot);
    encode_operands(encoder, inst);
}

void encode_move(Encoder *encoder, uint32_t to, const Inst *value) {
    bool is_number = value->op == FLOW_CONSTANT || value->op == FLOW_REAL;
    if (value->op == FLOW_GLOBAL) {
        encode_op(encoder, OP_GLOBAL);
        encode_register(encoder, to);
        encode_address(encoder, value->symbol, value->number);
    } else if (is_number &&
               (value->op == FLOW_REAL || value->number < 0 || value->number > INT32_MAX)) {
        encode_op(encoder, OP_CONSTANT);
        encode_register(encoder, to);
        image_add_number(&encoder->code->image, value->number, WORD);
    } else if (flow_is(value, FLOATING) || value->slot != to) {
        encode_paired_op(encoder, OP_MOVE, OP_MOVE2);
        encode_register(encoder, to);
        encode_operand(encoder, value);
    }
}

void encode_safe_point(Encoder *encoder, const Roots *live, uint32_t site,
                       const FrameBlock *block) {
    Code *code = encoder->code;
    Arena *arena = encoder->function->arena;
    FrameDescriptor head = {.frame_words = encoder->frame_words,
                            .site = site,
                            .live_slot_count = live->in_slots.count,
                            .live_run_count = live->parked.count,
                            .block_count = block != NULL};
    // Registers count down from the top of the frame.
    uint32_t *slots = ARENA_ARRAY(arena, uint32_t, head.live_slot_count);
    for (uint32_t i = 0; i < head.live_slot_count; i++)
        slots[i] = encoder->frame_words - 1 - live->in_slots.items[i]->slot;
    SlotRun *runs = ARENA_ARRAY(arena, SlotRun, live->parked.count);
    for (uint32_t i = 0; i < live->parked.count; i++) {
        SlotRun run = live->parked.items[i];
        uint32_t first = encoder->function->parked.items[run.first]->slot;
        runs[i] = (SlotRun){encoder->frame_words - first - run.count, run.count};
    }
    size_t length = frame_descriptor_words(&head);
    uint32_t *words = ARENA_ARRAY(arena, uint32_t, length);
    frame_descriptor_write(words, &head, slots, block, runs);
    FrameEntry entry = {code->image.bytes.length, code->descriptors.length / sizeof *words};
    buffer_add(&code->frame_entries, &entry, sizeof entry);
    buffer_add(&code->descriptors, words, length * sizeof *words);
}

void encode_safe_op(Encoder *encoder, Opcode opcode, const Inst *inst, unsigned site_flags) {
    encode_op(encoder, opcode);
    encode_safe_point(encoder, &encoder->live_before[inst->id],
                      sites_number(&encoder->code->sites, inst->place, site_flags, 0), NULL);
}
