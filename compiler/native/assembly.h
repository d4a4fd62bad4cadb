// Where emitted code goes, with its labels, constants, lines and frame descriptors. It takes one of
// two forms: text for an assembler, on any target, or object code, where the target can write that.
#pragma once
#include "compiler/flow/image/image.h"
#include "compiler/native/native.h"
#include "compiler/native/target.h"

// Holds the arguments for which even the mutator state has no room.
#define ARGUMENT_OVERFLOW_SYMBOL "cria.argument_overflow"

typedef struct {
    Arena arena;
    FlowProgram *program;
    const NativeOptions *options;
    const AssemblyForm *form;
    void *state;  // the form's own
    Buffer *text; // of the function in hand; NULL in object code
    SiteTable sites;
    Label label_count;
    NameTable constants; // their bytes
    IndexVec words;      // room for one descriptor

    // The last entry of the line table.
    const CorePlace *place;
    const char *file;
    uint32_t line;
} Assembly;

// A label is used and defined within one function.
struct AssemblyForm {
    void (*start)(Assembly *assembly);
    void (*begin_function)(Assembly *assembly, const char *name);
    void (*end_function)(Assembly *assembly, const char *name);

    // These five add at the end of the function so far. `file` is an index in the site table.
    void (*add_line)(Emitter *emitter, const char *format, va_list *arguments);
    void (*define_label)(Assembly *assembly, Label label);
    void (*mark_source)(Assembly *assembly, uint32_t file, uint32_t line);
    void (*add_descriptor)(Assembly *assembly, const uint32_t *words, size_t count);
    void (*add_jump_table)(Assembly *assembly, Label table, const Label *targets, size_t count);

    Label (*constant)(Assembly *assembly, Name bytes);
    void (*finish)(Assembly *assembly, Image *data, const Routine *start, NativeOutput *output);
};

// assembly.c

void assembly_init(Assembly *assembly, FlowProgram *program, const NativeOptions *options);

// Gives the shards, one of which has `data` and the program's tables, and frees all the rest.
void assembly_finish(Assembly *assembly, Image *data, const Routine *start, NativeOutput *output);

void assembly_begin_function(Assembly *assembly, const char *name);
void assembly_end_function(Assembly *assembly, const char *name);

// The first of `count` new labels.
Label assembly_new_labels(Assembly *assembly, uint32_t count);

// The label of 1, 2 or 4 numbers that lie in read-only memory, aligned to the size of them all.
Label assembly_constant(Assembly *assembly, const int64_t *numbers, size_t count);
Label assembly_real(Assembly *assembly, int64_t bits);

// Says in the line table that the code which follows comes from `place`, unless that is NULL.
void assembly_mark_place(Assembly *assembly, const CorePlace *place);

// What the line table calls a file of the site table.
const char *assembly_file_path(const Assembly *assembly, uint32_t file);

// Describes the frame at the safe point `inst`, whose call has just been emitted.
void assembly_describe_frame(Assembly *assembly, const FlowFunction *function, const Inst *inst,
                             uint32_t frame_words);

// assembly_text.c

extern const AssemblyForm assembly_text_form;

// These are much faster than buffer_printf.
void assembly_add_number(Buffer *out, int64_t number);
void assembly_add_label(Buffer *out, Label label);
void assembly_define_label(Buffer *out, Label label);

// Any bytes, in double quotes.
void assembly_add_quoted(Buffer *out, const char *bytes, size_t length);

// The directive for a word of the target, between tabs.
const char *assembly_word(const Assembly *assembly);

// assembly_data.c

// `is_shared` if other shards may name its blocks.
void assembly_add_image(const Assembly *assembly, Buffer *out, const Image *image, bool is_shared);
