// The assembly text of a program, in what all targets have in common: shards, labels, the line
// table, frame descriptors and data.
#pragma once
#include "compiler/flow/image/image.h"
#include "compiler/native/native.h"
#include "compiler/native/target.h"

// Holds the arguments for which even the mutator state has no room.
#define ARGUMENT_OVERFLOW_SYMBOL "cria.argument_overflow"

// One file for the assembler. Its code is one stretch, with one frame table.
typedef struct {
    Buffer code, constants, frame_entries, descriptors;
    uint32_t entry_count, descriptor_words;
    Map reals;          // by their bits: Label
    Map declared_files; // by their index
} Shard;

typedef struct {
    Arena arena;
    FlowProgram *program;
    const char *preamble; // of each shard, or NULL
    SiteTable sites;
    VEC(Shard *) shards;
    unsigned max_shards, turn;
    Shard *shard;      // that code goes to
    size_t turn_start; // the length of its code when its turn began
    Label label_count;
    IndexVec words; // room for one descriptor

    // The last entry of the line table.
    const CorePlace *place;
    const char *file;
    uint32_t line;
} Assembly;

// assembly.c

void assembly_init(Assembly *assembly, FlowProgram *program, const NativeOptions *options);

// Gives the text of the shards, one of which ends with `data` and the program's tables, and frees
// all the rest.
void assembly_finish(Assembly *assembly, Image *data, const Routine *start, NativeOutput *output);

void assembly_begin_function(Assembly *assembly, const char *name);
void assembly_end_function(Assembly *assembly, const char *name);

// The first of `count` new labels.
Label assembly_new_labels(Assembly *assembly, uint32_t count);
void assembly_define_label(Buffer *out, Label label);

// The label of a float that lies in read-only memory.
Label assembly_real(Assembly *assembly, int64_t bits);

// Says in the line table that the code which follows comes from `place`, unless that is NULL.
void assembly_mark_place(Assembly *assembly, const CorePlace *place);

// Describes the frame at the safe point `inst`, whose call has just been emitted.
void assembly_describe_frame(Assembly *assembly, const Inst *inst, uint32_t frame_words);

// These are much faster than buffer_printf.
void assembly_add_number(Buffer *out, int64_t number);
void assembly_add_label(Buffer *out, Label label);
void assembly_add_longs(Buffer *out, const uint32_t *numbers, size_t count);

// Any bytes, in double quotes.
void assembly_add_quoted(Buffer *out, const char *bytes, size_t length);

// The directive for a word of the target, between tabs.
const char *assembly_word(const Assembly *assembly);

// assembly_data.c

void assembly_add_image(const Assembly *assembly, Buffer *out, const Image *image);
