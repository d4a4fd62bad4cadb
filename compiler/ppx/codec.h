// Maps Cria's syntax tree to OCaml 5.3's Parsetree and back. One function describes each kind of
// node for both directions, so that they cannot disagree: given a Datum and a node, it fills in the
// node when reading, and the Datum when writing.
//
// Reading trusts nothing. It checks each shape, and what the parser would have guaranteed.
#pragma once
#include "common/base/map.h"
#include "compiler/ppx/marshalled.h"
#include "compiler/syntax/ast.h"

typedef struct {
    bool reads;
    Arena *arena;  // for the tree that is read
    Arena scratch; // for data, and the tables below
    NameTable *names;
    Diagnostics *diagnostics;
    const char *path;     // of the binary file, for errors
    Map files;            // from the Name of a source file to its lines: see codec_places.c
    Map open_chains;      // cells of `::` that are known to end in no []
    Map claimed_comments; // by a constructor or a field, and so by no other declaration
    Span enclosing;       // of the node being read, which stands in for a missing location
    uint32_t depth, module_depth;
    uint64_t fuel; // nodes that may yet be read: sharing could make the tree endless
} Codec;

// How Parsetree represents one kind of node. Tables of these are indexed by Cria's kinds.
typedef struct {
    bool exists;
    uint8_t tag, size; // with no fields, the tag is an integer
} Constructor;

#define BLOCK(tag, size)                                                                           \
    { true, tag, size }
#define CONSTANT(number)                                                                           \
    { true, number, 0 }

// Maps `kind` through `table`, and gives the constructor's fields.
#define CODEC_CASE(codec, datum, kind, table)                                                      \
    ((kind) = codec_case(codec, datum, kind, table, COUNT_OF(table)), (datum)->fields)

// The node that `slot` points to, which is new when reading.
#define CODEC_NODE(codec, slot)                                                                    \
    ((codec)->reads ? (*(slot) = arena_alloc((codec)->arena, sizeof **(slot))) : *(slot))

// Maps a vector to a list, calling `each(codec, element, &item)`.
#define CODEC_LIST(codec, datum, vec, each)                                                        \
    do {                                                                                           \
        Datum *cell_ = (datum);                                                                    \
        uint32_t length_ = codec_list(codec, cell_, (vec)->count);                                 \
        if ((codec)->reads && length_ > 0)                                                         \
            VEC_ALLOC((codec)->arena, vec, length_);                                               \
        for (uint32_t i_ = 0; i_ < length_; i_++, cell_ = &cell_->fields[1])                       \
            each(codec, &cell_->fields[0], &(vec)->items[i_]);                                     \
    } while (0)

// codec.c: shapes and leaves.

_Noreturn void codec_fail(Codec *codec, const char *reason);
void codec_require(Codec *codec, bool holds, const char *reason);
void codec_spend(Codec *codec); // one unit of fuel

// Around a node, whose location they map. The result of the first goes to the second.
Span codec_enter(Codec *codec, Datum *location, Span *span);
void codec_leave(Codec *codec, Span outer);

// The same for modules, classes and their types, which nest less deeply.
Span codec_enter_module(Codec *codec, Datum *location, Span *span);
void codec_leave_module(Codec *codec, Span outer);

static inline bool datum_is_block(const Datum *datum, unsigned tag, uint32_t size) {
    return datum->kind == DATUM_BLOCK && datum->tag == tag && datum->size == size;
}

Datum *codec_record(Codec *codec, Datum *datum, uint32_t size); // or a tuple; gives the fields
unsigned codec_case(Codec *codec, Datum *datum, unsigned kind, const Constructor *table,
                    size_t count);
uint32_t codec_list(Codec *codec, Datum *datum, uint32_t length);

// Gives what Some holds, or NULL for None.
Datum *codec_option(Codec *codec, Datum *datum, bool is_some);
unsigned codec_number(Codec *codec, Datum *datum, unsigned number, unsigned limit);

// For types of two constant constructors, of which the second, or the first, means true.
void codec_flag(Codec *codec, Datum *datum, bool *flag);
void codec_inverse_flag(Codec *codec, Datum *datum, bool *flag);
void codec_text(Codec *codec, Datum *datum, Name *text);
void codec_name(Codec *codec, Datum *datum, AstName *name);
void codec_names(Codec *codec, Datum *datum, AstNames *names);
void codec_module_name(Codec *codec, Datum *datum, AstName *name); // which may be `_`
void codec_path(Codec *codec, Datum *datum, AstPath *path);
void codec_simple_path(Codec *codec, Datum *datum, AstPath *path); // that applies no functor
void codec_label(Codec *codec, Datum *datum, ArgLabel *label);
void codec_constant(Codec *codec, Datum *datum, AstConstant *constant);
void codec_attribute(Codec *codec, Datum *datum, AstAttribute **attribute);
void codec_attributes(Codec *codec, Datum *datum, AstAttributes *attributes);
void codec_extension(Codec *codec, Datum *datum, AstExtension **extension);

// codec_places.c

// Adds to the sources each file that the tree's positions name. It comes before any reading.
void codec_add_files(Codec *codec, const Unmarshalled *tree);
Span codec_start_of(const Codec *codec, Name file); // SPAN_NONE if no position names it
void codec_span(Codec *codec, Datum *datum, Span *span);

// The source from the start of a span on, or "" if it is not at hand.
const char *codec_source_at(const Codec *codec, Span span);

// codec_comments.c

typedef enum { COMMENT_AROUND, COMMENT_AFTER } CommentSide;

// Maps the attributes of a declaration. Writing adds the documentation that lies beside its span.
void codec_documented(Codec *codec, Datum *datum, AstAttributes *attributes, Span span,
                      CommentSide side);

// codec_type.c

void codec_type(Codec *codec, Datum *datum, AstType **slot);
void codec_optional_type(Codec *codec, Datum *datum, AstType **slot);
void codec_types(Codec *codec, Datum *datum, AstTypes *types);
void codec_type_params(Codec *codec, Datum *datum, AstTypeParams *params);
void codec_type_decl(Codec *codec, Datum *datum, AstTypeDecl **slot);
void codec_type_extension(Codec *codec, Datum *datum, AstTypeExtension **slot);
void codec_extension_constructor(Codec *codec, Datum *datum, AstConstructorDecl *constructor);
void codec_exception(Codec *codec, Datum *datum, AstConstructorDecl **slot);

// codec_pattern.c and codec_expr.c

void codec_pattern(Codec *codec, Datum *datum, AstPattern **slot);
void codec_expr(Codec *codec, Datum *datum, AstExpr **slot);
void codec_optional_expr(Codec *codec, Datum *datum, AstExpr **slot);
void codec_method_body(Codec *codec, Datum *datum, AstExpr **slot); // or any other expression
void codec_bindings(Codec *codec, Datum *datum, AstBindings *bindings);
void codec_item_bindings(Codec *codec, Datum *datum, AstBindings *bindings); // of a structure
void codec_arguments(Codec *codec, Datum *datum, AstArguments *arguments);

// A constructor's argument, without the tuple of one that Reason's parser may put around it.
Datum *codec_skip_single_tuple(const Codec *codec, Datum *node, Constructor tuple);

// codec_class.c

void codec_class_structure(Codec *codec, Datum *datum, AstClassStructure **slot);
void codec_classes(Codec *codec, Datum *datum, AstClassDecls *decls);
void codec_class_types(Codec *codec, Datum *datum, AstClassDecls *decls);

// codec_module.c

void codec_module(Codec *codec, Datum *datum, AstModuleExpr **slot);
void codec_open(Codec *codec, Datum *datum, AstOpen **slot);
void codec_open_path(Codec *codec, Datum *datum, AstOpen **slot); // in signatures and classes
void codec_structure(Codec *codec, Datum *datum, AstStructure *structure);
void codec_signature(Codec *codec, Datum *datum, AstSignature *signature);
