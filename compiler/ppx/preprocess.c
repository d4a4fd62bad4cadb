#include "compiler/ppx/preprocess.h"

#include "common/os/files.h"
#include "common/os/process.h"
#include "compiler/syntax/parse.h"

#include <errno.h>

typedef struct {
    TreeContext context;
    const SyntaxInput *input;
    Buffer bytes;       // the text or binary tree, as far as it has come
    bool is_original;   // they are the file's own
    const char *folder; // for the rewriters' files, or NULL
    SyntaxTree *tree;
} Job;

#define FAIL(job, ...) diagnostics_error((job)->context.diagnostics, SPAN_NONE, __VA_ARGS__)

// The command is for a shell, and file names reach it as parameters.
static bool run_command(Job *job, const char *command, const char *first, const char *second,
                        Buffer *output) {
    const char *script = arena_printf(job->context.arena, "%s \"$@\"", command);
    Process shell = {WORDS("sh", "-c", script, "sh", first, second), .output = output};
    shell.words.count -= !second;
    return process_run(&shell) == 0;
}

static void load(Job *job) {
    const SyntaxInput *input = job->input;
    if (input->text) {
        buffer_add_text(&job->bytes, input->text);
    } else if (input->preprocessor) {
        if (!run_command(job, input->preprocessor, input->path, NULL, &job->bytes))
            FAIL(job, "The preprocessor '%s' failed on %s", input->preprocessor, input->path);
    } else {
        if (!buffer_add_file(&job->bytes, input->path))
            FAIL(job, "Cannot read %s: %s", input->path, strerror(errno));
        job->is_original = true;
    }
}

static void parse_file(TreeContext context, SourceFile *file, bool is_script, SyntaxTree *tree) {
    tree->start = (Span){file->base, file->base};
    if (tree->is_interface)
        tree->signature = parse_interface(context.arena, context.names, context.diagnostics, file);
    else
        tree->structure = (is_script ? parse_script : parse_implementation)(
            context.arena, context.names, context.diagnostics, file);
}

static void parse_text(Job *job) {
    SourceSet *sources = job->context.diagnostics->sources;
    const SyntaxInput *input = job->input;
    SourceFile *file =
        source_add(sources, input->name, buffer_text(&job->bytes), job->bytes.length);
    if (job->is_original)
        source_set_path(sources, file, input->path);
    file->is_library = input->is_library;
    file->dialect = input->dialect;
    parse_file(job->context, file, input->is_script, job->tree);
}

// Rewriters

static void add_string(Buffer *out, const char *text) {
    buffer_add_char(out, '"');
    for (; *text; text++)
        buffer_printf(out, "\\%03u", (unsigned char)*text);
    buffer_add_char(out, '"');
}

static void add_strings(Buffer *out, const char *before, TextVec texts) {
    buffer_printf(out, "%s [", before);
    VEC_EACH (text, &texts) {
        add_string(out, *text);
        buffer_add_char(out, ';');
    }
    buffer_add_char(out, ']');
}

// Rewriters expect the compiler's settings in an attribute, ahead of the first item.
static SyntaxTree settings_attribute(Job *job) {
    const SyntaxInput *input = job->input;
    Buffer text = {0};
    buffer_add_text(&text, "[@@@ocaml.ppx.context { tool_name = ");
    add_string(&text, input->tool);
    add_strings(&text, "; include_dirs =", input->include_folders);
    add_strings(&text, "; hidden_include_dirs = []; load_path = (", input->include_folders);
    add_strings(&text, ", []); open_modules =", input->opens);
    buffer_printf(&text, "; for_package = %s", input->for_pack ? "Some " : "None");
    if (input->for_pack)
        add_string(&text, input->for_pack);
    buffer_printf(
        &text, "; debug = true; recursive_types = %s; unboxed_types = %s; cookies = [] }]",
        input->recursive_types ? "true" : "false", input->unboxed_types ? "true" : "false");
    SourceFile *file =
        source_add(job->context.diagnostics->sources, "_none_", text.bytes, text.length);
    buffer_free(&text);
    SyntaxTree settings = {.is_interface = input->is_interface};
    parse_file(job->context, file, false, &settings);
    return settings;
}

static void text_to_binary(Job *job) {
    parse_text(job);
    SyntaxTree whole = settings_attribute(job);
    VEC_EACH (item, &job->tree->structure)
        VEC_PUSH(job->context.arena, &whole.structure, *item);
    VEC_EACH (item, &job->tree->signature)
        VEC_PUSH(job->context.arena, &whole.signature, *item);
    buffer_truncate(&job->bytes, 0);
    tree_file_write(job->context, job->input->name, &whole, &job->bytes);
    *job->tree = (SyntaxTree){.is_interface = whole.is_interface};
}

static void rewrite(Job *job, const char *command) {
    Arena *arena = job->context.arena;
    if (!job->folder && !(job->folder = files_new_temporary_folder(arena)))
        FAIL(job, "Cannot make a temporary folder in %s: %s", files_temporary_root(),
             strerror(errno));
    const char *before = arena_printf(arena, "%s/before", job->folder);
    const char *after = arena_printf(arena, "%s/after", job->folder);
    if (!files_write(before, job->bytes.bytes, job->bytes.length))
        FAIL(job, "Cannot write %s: %s", before, strerror(errno));
    buffer_truncate(&job->bytes, 0);
    if (!run_command(job, command, before, after, NULL))
        FAIL(job, "The rewriter '%s' failed on %s", command, job->input->path);
    if (!buffer_add_file(&job->bytes, after) || !tree_file_is(&job->bytes))
        FAIL(job, "The rewriter '%s' made no syntax tree of %s", command, job->input->path);
    remove(after);
}

static void run(void *data) {
    Job *job = data;
    load(job);
    if (!tree_file_is(&job->bytes) && job->input->rewriters.count == 0) {
        parse_text(job);
        return;
    }
    if (!tree_file_is(&job->bytes))
        text_to_binary(job);
    VEC_EACH (command, &job->input->rewriters)
        rewrite(job, *command);
    tree_file_read(job->context, job->input->path, job->bytes.bytes, job->bytes.length, job->tree);
}

SyntaxTree *preprocess_and_parse(TreeContext context, const SyntaxInput *input) {
    Job *job = ARENA_NEW(context.arena, Job);
    *job = (Job){context, input, .tree = ARENA_NEW(context.arena, SyntaxTree)};
    job->tree->is_interface = input->is_interface;
    bool succeeded = diagnostics_try(context.diagnostics, run, job);
    buffer_free(&job->bytes);
    if (job->folder)
        files_remove_tree(job->folder);
    if (!succeeded)
        longjmp(context.diagnostics->on_error, 1);
    return job->tree;
}
