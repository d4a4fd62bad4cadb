// Patterns.
#include "compiler/ppx/codec.h"

static const Constructor constructors[] = {
    [AST_PAT_ANY] = CONSTANT(0),       [AST_PAT_VAR] = BLOCK(0, 1),
    [AST_PAT_ALIAS] = BLOCK(1, 2),     [AST_PAT_CONSTANT] = BLOCK(2, 1),
    [AST_PAT_INTERVAL] = BLOCK(3, 2),  [AST_PAT_TUPLE] = BLOCK(4, 1),
    [AST_PAT_CONSTRUCT] = BLOCK(5, 2), [AST_PAT_VARIANT] = BLOCK(6, 2),
    [AST_PAT_RECORD] = BLOCK(7, 2),    [AST_PAT_ARRAY] = BLOCK(8, 1),
    [AST_PAT_OR] = BLOCK(9, 2),        [AST_PAT_CONSTRAINT] = BLOCK(10, 2),
    [AST_PAT_TYPE] = BLOCK(11, 1),     [AST_PAT_LAZY] = BLOCK(12, 1),
    [AST_PAT_UNPACK] = BLOCK(13, 1),   [AST_PAT_EXCEPTION] = BLOCK(14, 1),
    [AST_PAT_EFFECT] = BLOCK(15, 2),   [AST_PAT_EXTENSION] = BLOCK(16, 1),
    [AST_PAT_OPEN] = BLOCK(17, 2),
};

Datum *codec_skip_single_tuple(const Codec *codec, Datum *node, Constructor tuple) {
    if (!codec->reads || !datum_is_block(node, 0, 4) ||
        !datum_is_block(&node->fields[0], tuple.tag, tuple.size))
        return node;
    Datum *items = &node->fields[0].fields[0];
    bool is_single = datum_is_block(items, 0, 2) && items->fields[1].kind == DATUM_INTEGER;
    return is_single ? &items->fields[0] : node;
}

static AstPattern *new_constructor(Codec *codec, const char *name, AstPattern *argument,
                                   Span span) {
    Longident ident = {LONGIDENT_NAME, name_of(codec->names, name)};
    AstPath path = {arena_copy(&codec->scratch, &ident, sizeof ident), span};
    AstPattern pattern = {AST_PAT_CONSTRUCT, span, .construct = {path, .argument = argument}};
    return arena_copy(&codec->scratch, &pattern, sizeof pattern);
}

static AstPattern *cells_of_list(Codec *codec, const AstPattern *list) {
    AstPattern *rest =
        new_constructor(codec, "[]", NULL, (Span){list->span.end - 1, list->span.end});
    for (uint32_t i = list->items.count; i-- > 0;) {
        AstPattern *pair = ARENA_NEW(&codec->scratch, AstPattern);
        *pair = (AstPattern){AST_PAT_TUPLE, span_join(list->items.items[i]->span, list->span)};
        VEC_PUSH(&codec->scratch, &pair->items, list->items.items[i]);
        VEC_PUSH(&codec->scratch, &pair->items, rest);
        rest = new_constructor(codec, "::", pair, i == 0 ? list->span : pair->span);
    }
    rest->attributes = list->attributes;
    return rest;
}

static void map_construct(Codec *codec, Datum *fields, AstPattern *pattern) {
    codec_simple_path(codec, &fields[0], &pattern->construct.path);
    Datum *some = codec_option(codec, &fields[1], pattern->construct.argument != NULL);
    if (!some)
        return;
    Datum *pair = codec_record(codec, some, 2);
    codec_names(codec, &pair[0], &pattern->construct.existentials);
    codec_pattern(codec, codec_skip_single_tuple(codec, &pair[1], constructors[AST_PAT_TUPLE]),
                  &pattern->construct.argument);
}

static void map_variant(Codec *codec, Datum *fields, AstPattern *pattern) {
    codec_text(codec, &fields[0], &pattern->variant.tag);
    Datum *some = codec_option(codec, &fields[1], pattern->variant.argument != NULL);
    if (some)
        codec_pattern(codec, some, &pattern->variant.argument);
}

static void map_field(Codec *codec, Datum *datum, AstPatternField *field) {
    Datum *pair = codec_record(codec, datum, 2);
    codec_simple_path(codec, &pair[0], &field->label);
    codec_pattern(codec, &pair[1], &field->pattern);
}

static void map_parts(Codec *codec, Datum *fields, AstPattern *pattern) {
    switch (pattern->kind) {
    case AST_PAT_ANY:
    case AST_PAT_LIST:
        break;
    case AST_PAT_VAR:
        codec_name(codec, &fields[0], &pattern->var);
        break;
    case AST_PAT_ALIAS:
        codec_pattern(codec, &fields[0], &pattern->alias.pattern);
        codec_name(codec, &fields[1], &pattern->alias.name);
        break;
    case AST_PAT_CONSTANT:
        codec_constant(codec, &fields[0], &pattern->constant);
        break;
    case AST_PAT_INTERVAL:
        codec_constant(codec, &fields[0], &pattern->interval.low);
        codec_constant(codec, &fields[1], &pattern->interval.high);
        break;
    case AST_PAT_TUPLE:
    case AST_PAT_ARRAY:
        CODEC_LIST(codec, &fields[0], &pattern->items, codec_pattern);
        codec_require(codec, pattern->kind == AST_PAT_ARRAY || pattern->items.count >= 2,
                      "a tuple needs two parts");
        break;
    case AST_PAT_CONSTRUCT:
        map_construct(codec, fields, pattern);
        break;
    case AST_PAT_VARIANT:
        map_variant(codec, fields, pattern);
        break;
    case AST_PAT_RECORD:
        CODEC_LIST(codec, &fields[0], &pattern->record.fields, map_field);
        codec_require(codec, pattern->record.fields.count > 0, "a record needs a field");
        codec_flag(codec, &fields[1], &pattern->record.is_open);
        break;
    case AST_PAT_OR:
        codec_pattern(codec, &fields[0], &pattern->either.left);
        codec_pattern(codec, &fields[1], &pattern->either.right);
        break;
    case AST_PAT_CONSTRAINT:
        codec_pattern(codec, &fields[0], &pattern->constraint.pattern);
        codec_type(codec, &fields[1], &pattern->constraint.type);
        break;
    case AST_PAT_TYPE:
        codec_path(codec, &fields[0], &pattern->path);
        codec_require(codec, pattern->path.ident->name != NULL, "a type needs a name");
        break;
    case AST_PAT_LAZY:
    case AST_PAT_EXCEPTION:
        codec_pattern(codec, &fields[0], &pattern->inner);
        break;
    case AST_PAT_UNPACK:
        codec_module_name(codec, &fields[0], &pattern->var);
        break;
    case AST_PAT_EFFECT:
        codec_pattern(codec, &fields[0], &pattern->effect.pattern);
        codec_pattern(codec, &fields[1], &pattern->effect.continuation);
        break;
    case AST_PAT_OPEN:
        codec_path(codec, &fields[0], &pattern->open.path);
        codec_pattern(codec, &fields[1], &pattern->open.pattern);
        break;
    case AST_PAT_EXTENSION:
        codec_extension(codec, &fields[0], &pattern->extension);
        break;
    }
}

void codec_pattern(Codec *codec, Datum *datum, AstPattern **slot) {
    AstPattern *pattern = CODEC_NODE(codec, slot);
    if (pattern->kind == AST_PAT_LIST)
        pattern = cells_of_list(codec, pattern);
    Datum *record = codec_record(codec, datum, 4);
    Span outer = codec_enter(codec, &record[1], &pattern->span);
    map_parts(codec, CODEC_CASE(codec, &record[0], pattern->kind, constructors), pattern);
    codec_attributes(codec, &record[3], &pattern->attributes);
    codec_leave(codec, outer);
}
