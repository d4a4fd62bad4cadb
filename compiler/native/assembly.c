#include "compiler/native/assembly.h"

#include "common/abi/frames.h"
#include "common/abi/mutator.h"

void assembly_init(Assembly *assembly, FlowProgram *program, const NativeOptions *options) {
    const AssemblyForm *form =
        options->wants_text && !program->core->is_plugin ? NULL : options->target->object_form;
    *assembly = (Assembly){
        .program = program, .options = options, .form = form ? form : &assembly_text_form};
    sites_init(&assembly->sites, options->sources);
    assembly->form->start(assembly);
}

static void add_argument_overflow(Image *data) {
    uint32_t count = data->program->most_extra_arguments;
    if (count > MUTATOR_EXTRA_ARGUMENT_COUNT)
        image_add_table(data, ARGUMENT_OVERFLOW_SYMBOL, NULL, 0);
    for (uint32_t i = MUTATOR_EXTRA_ARGUMENT_COUNT; i < count; i++)
        image_add_number(data, 0, 8);
}

void assembly_finish(Assembly *assembly, Image *data, const Routine *start, NativeOutput *output) {
    add_argument_overflow(data);
    assembly->form->finish(assembly, data, start, output);
    buffer_free(&data->bytes);
    sites_free(&assembly->sites);
    name_table_free(&assembly->constants);
    arena_free(&assembly->arena);
}

void assembly_begin_function(Assembly *assembly, const char *name) {
    assembly->place = NULL;
    assembly->file = NULL;
    assembly->form->begin_function(assembly, name);
}

void assembly_end_function(Assembly *assembly, const char *name) {
    assembly->form->end_function(assembly, name);
}

Label assembly_new_labels(Assembly *assembly, uint32_t count) {
    assembly->label_count += count;
    return assembly->label_count - count;
}

Label assembly_constant(Assembly *assembly, const int64_t *numbers, size_t count) {
    Name bytes = name_intern(&assembly->constants, (const char *)numbers, count * sizeof *numbers);
    return assembly->form->constant(assembly, bytes);
}

Label assembly_real(Assembly *assembly, int64_t bits) {
    return assembly_constant(assembly, &bits, 1);
}

void assembly_mark_place(Assembly *assembly, const CorePlace *place) {
    if (!place || place == assembly->place || span_is_none(place->span))
        return;
    assembly->place = place;
    SourcePosition position = source_position(assembly->sites.sources, place->span);
    if (position.file == assembly->file && position.line == assembly->line)
        return;
    assembly->file = position.file;
    assembly->line = position.line;
    assembly->form->mark_source(assembly, sites_file(&assembly->sites, &position),
                                position.line & INT32_MAX);
}

const char *assembly_file_path(const Assembly *assembly, uint32_t file) {
    const SiteFile *entry = &assembly->sites.files.items[file];
    const char *path = assembly->sites.texts.bytes + (entry->path ? entry->path : entry->name);
    return *path ? path : "_none_";
}

static const SlotRun *parked_slots(const FlowFunction *function, const Roots *roots) {
    SlotRun *runs = ARENA_ARRAY(function->arena, SlotRun, roots->parked.count);
    for (uint32_t i = 0; i < roots->parked.count; i++) {
        SlotRun run = roots->parked.items[i];
        runs[i] = (SlotRun){function->parked.items[run.first]->slot, run.count};
    }
    return runs;
}

void assembly_describe_frame(Assembly *assembly, const FlowFunction *function, const Inst *inst,
                             uint32_t frame_words) {
    // A leaf call cannot collect, but the profiler walks the stack from a malloc inside it.
    const Roots *roots = inst->op == FLOW_C_LEAF ? &(Roots){0} : inst->roots;
    FrameDescriptor head = {
        .frame_words = frame_words,
        .live_registers = (uint32_t)roots->registers,
        .live_slot_count = roots->in_slots.count,
        .block_count = inst->op == FLOW_RESERVE ? inst->blocks->count : 0,
        .live_run_count = roots->parked.count,
    };
    FrameBlock blocks[MAX_YOUNG_FIELDS];
    for (uint32_t i = 0; i < head.block_count; i++) {
        const Allocation *block = &inst->blocks->items[i];
        blocks[i] = (FrameBlock){
            block->words, sites_number(&assembly->sites, block->place, SITE_ALLOCATES, block->tag)};
    }
    bool raises = inst->op == FLOW_RAISE;
    head.site = head.block_count > 0
                    ? blocks[0].site
                    : sites_number(&assembly->sites, inst->place, raises ? SITE_RAISES : 0, 0);
    size_t length = frame_descriptor_words(&head);
    if (assembly->words.count < length + head.live_slot_count)
        VEC_ALLOC(&assembly->arena, &assembly->words, 2 * (length + head.live_slot_count));
    uint32_t *slots = assembly->words.items + length;
    for (uint32_t i = 0; i < head.live_slot_count; i++)
        slots[i] = roots->in_slots.items[i]->slot;
    frame_descriptor_write(assembly->words.items, &head, slots, blocks,
                           parked_slots(function, roots));
    assembly->form->add_descriptor(assembly, assembly->words.items, length);
}
