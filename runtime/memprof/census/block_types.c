#include "runtime/memprof/census/block_types.h"
#include "runtime/memprof/retainers/steps.h"
#include <caml/custom.h>
#include <string.h>

static BlockType named(const char *name, bool is_shareable) {
    return (BlockType){{name, strlen(name)}, is_shareable};
}

static BlockType type_of_shape(uint32_t index) {
    const Shape *shape = &cria_process.program->shapes[index];
    return named(program_text(shape->type), !shape->is_mutable);
}

static BlockType type_of_custom(value block) {
    static const struct {
        const char *identifier, *name;
        bool is_shareable;
    } known[] = {
        {"_i", "int32", true},
        {"_j", "int64", true},
        {"_n", "nativeint", true},
        {"_chan", "channel", false},
        {"_bigarr02", "Bigarray", false},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(Custom_ops_val(block)->identifier, known[i].identifier) == 0)
            return named(known[i].name, known[i].is_shareable);
    return named("custom block", false);
}

static bool has_typed_shape(value block) {
    uint32_t shape = header_shape(Hd_val(block));
    return shape != 0 && cria_process.program->shapes[shape].type != 0;
}

BlockType block_type_of(value block) {
    if (has_typed_shape(block))
        return type_of_shape(header_shape(Hd_val(block)));
    switch (Tag_val(block)) {
    case String_tag:
        return named("string", true);
    case Double_tag:
        return named("float", true);
    case Double_array_tag:
        return named("float array", false);
    case Custom_tag:
        return type_of_custom(block);
    case Closure_tag:
        return named("closure", false);
    case Object_tag:
        return named("object", false);
    case Lazy_tag:
    case Forcing_tag:
    case Forward_tag:
        return named("lazy value", false);
    case Cont_tag:
        return named("continuation", false);
    case Abstract_tag:
        return named("weak or abstract block", false);
    case 0:
        // It may as well be a record that C or Marshal made.
        return named(Wosize_val(block) > MAX_TUPLE_FIELDS ? "(like an array)" : "(like a tuple)",
                     false);
    default:
        return named("constructor", false);
    }
}

BlockType block_type_held_as(value block, TypeId declared) {
    BlockType own = block_type_of(block);
    tag_t tag = Tag_val(block);
    if (declared == 0 || has_typed_shape(block) || tag == Double_tag || tag == Closure_tag)
        return own;
    if (tag == String_tag)
        return type_has_head(declared, "bytes") ? named("bytes", false) : own;
    uint32_t shape = type_shape(declared, tag, Wosize_val(block));
    if (shape != 0)
        return type_of_shape(shape);
    return (BlockType){type_text_of(declared), own.is_shareable || type_is_tuple(declared)};
}
