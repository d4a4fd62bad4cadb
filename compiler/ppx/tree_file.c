#include "compiler/ppx/tree_file.h"

#include "compiler/ppx/codec.h"

static const char implementation_magic[] = "Caml1999M035", interface_magic[] = "Caml1999N035";
enum { MAGIC_LENGTH = sizeof interface_magic - 1, KIND_LENGTH = MAGIC_LENGTH - 3 };

// Rewriters share parts of a tree, but never so much that it grows by more than this.
enum { FREE_NODES = 1 << 20, NODES_PER_OBJECT = 16 };

bool tree_file_is(const Buffer *bytes) {
    return bytes->length >= MAGIC_LENGTH &&
           (memcmp(bytes->bytes, implementation_magic, KIND_LENGTH) == 0 ||
            memcmp(bytes->bytes, interface_magic, KIND_LENGTH) == 0);
}

static Codec new_codec(TreeContext context, const char *path, bool reads) {
    return (Codec){.reads = reads,
                   .arena = context.arena,
                   .names = context.names,
                   .diagnostics = context.diagnostics,
                   .path = path};
}

static void map_tree(Codec *codec, Datum *root, SyntaxTree *tree) {
    if (tree->is_interface)
        codec_signature(codec, root, &tree->signature);
    else
        codec_structure(codec, root, &tree->structure);
}

static void check_magic(TreeContext context, const char *path, const char *bytes, size_t length,
                        bool is_interface) {
    const char *magic = is_interface ? interface_magic : implementation_magic;
    if (length < MAGIC_LENGTH || memcmp(bytes, magic, KIND_LENGTH) != 0)
        diagnostics_error(context.diagnostics, SPAN_NONE, "%s is not the syntax tree of %s", path,
                          is_interface ? "an interface" : "an implementation");
    if (memcmp(bytes, magic, MAGIC_LENGTH) != 0)
        diagnostics_error(context.diagnostics, SPAN_NONE,
                          "%s is a syntax tree for another version of OCaml than 5.3.\n"
                          "Rebuild the preprocessor that made it with this compiler.",
                          path);
}

void tree_file_read(TreeContext context, const char *path, const char *bytes, size_t length,
                    SyntaxTree *tree) {
    check_magic(context, path, bytes, length, tree->is_interface);
    Codec codec = new_codec(context, path, true);
    const char *at = bytes + MAGIC_LENGTH, *end = bytes + length;
    Unmarshalled name, body;
    if (!marshalled_read(&codec.scratch, &at, end, &name) ||
        !marshalled_read(&codec.scratch, &at, end, &body))
        codec_fail(&codec, "it is damaged or cut short");
    Name source_name;
    codec_text(&codec, &name.root, &source_name);
    codec.fuel = FREE_NODES + (uint64_t)NODES_PER_OBJECT * body.objects.count;
    codec_add_files(&codec, &body);
    tree->start = codec_start_of(&codec, source_name);
    map_tree(&codec, &body.root, tree);
    arena_free(&codec.scratch);
}

void tree_file_write(TreeContext context, const char *source_name, SyntaxTree *tree, Buffer *out) {
    Codec codec = new_codec(context, source_name, false);
    Datum name = {DATUM_STRING, .size = (uint32_t)strlen(source_name), .bytes = source_name};
    Datum body = {0};
    map_tree(&codec, &body, tree);
    buffer_add_text(out, tree->is_interface ? interface_magic : implementation_magic);
    marshalled_write(out, &name);
    marshalled_write(out, &body);
    arena_free(&codec.scratch);
}
