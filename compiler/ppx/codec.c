// The shapes that Parsetree is made of, and its leaves: names, constants and attributes.
#include "compiler/ppx/codec.h"

#include "compiler/syntax/parse.h"

static const char wrong_shape[] = "it is damaged";

void codec_fail(Codec *codec, const char *reason) {
    arena_free(&codec->scratch);
    diagnostics_error(codec->diagnostics, codec->enclosing,
                      "The syntax tree in %s is not valid: %s", codec->path, reason);
}

void codec_require(Codec *codec, bool holds, const char *reason) {
    if (!holds)
        codec_fail(codec, reason);
}

void codec_spend(Codec *codec) {
    if (codec->reads)
        codec_require(codec, codec->fuel-- > 0, "it repeats its own parts without end");
}

static void descend(Codec *codec) {
    codec_spend(codec);
    codec->depth++;
    codec_require(codec, !codec->reads || codec->depth <= PARSE_MAX_DEPTH, "it nests too deeply");
}

Span codec_enter(Codec *codec, Datum *location, Span *span) {
    Span outer = codec->enclosing;
    descend(codec);
    codec_span(codec, location, span);
    codec->enclosing = *span;
    return outer;
}

void codec_leave(Codec *codec, Span outer) {
    codec->depth--;
    codec->enclosing = outer;
}

Span codec_enter_module(Codec *codec, Datum *location, Span *span) {
    codec->module_depth++;
    codec_require(codec, !codec->reads || codec->module_depth <= PARSE_MAX_MODULE_DEPTH,
                  "its modules nest too deeply");
    return codec_enter(codec, location, span);
}

void codec_leave_module(Codec *codec, Span outer) {
    codec->module_depth--;
    codec_leave(codec, outer);
}

// Shapes

static Datum *map_block(Codec *codec, Datum *datum, uint8_t tag, uint32_t size) {
    if (codec->reads)
        codec_require(codec, datum_is_block(datum, tag, size), wrong_shape);
    else
        *datum =
            (Datum){DATUM_BLOCK, tag, size, .fields = ARENA_ARRAY(&codec->scratch, Datum, size)};
    return datum->fields;
}

Datum *codec_record(Codec *codec, Datum *datum, uint32_t size) {
    return map_block(codec, datum, 0, size);
}

unsigned codec_number(Codec *codec, Datum *datum, unsigned number, unsigned limit) {
    if (!codec->reads)
        *datum = (Datum){DATUM_INTEGER, .integer = number};
    codec_require(codec, datum->kind == DATUM_INTEGER && (uint64_t)datum->integer < limit,
                  wrong_shape);
    return (unsigned)datum->integer;
}

static bool is_made_by(const Datum *datum, Constructor constructor) {
    if (constructor.size > 0)
        return datum_is_block(datum, constructor.tag, constructor.size);
    return constructor.exists && datum->kind == DATUM_INTEGER && datum->integer == constructor.tag;
}

unsigned codec_case(Codec *codec, Datum *datum, unsigned kind, const Constructor *table,
                    size_t count) {
    if (codec->reads) {
        for (kind = 0; kind < count; kind++)
            if (is_made_by(datum, table[kind]))
                return kind;
        codec_fail(codec, wrong_shape);
    }
    ASSERT(kind < count && table[kind].exists);
    if (table[kind].size > 0)
        map_block(codec, datum, table[kind].tag, table[kind].size);
    else
        *datum = (Datum){DATUM_INTEGER, .integer = table[kind].tag};
    return kind;
}

uint32_t codec_list(Codec *codec, Datum *datum, uint32_t length) {
    uint32_t count = 0;
    for (; codec->reads ? datum->kind == DATUM_BLOCK : count < length; count++) {
        codec_spend(codec);
        datum = &codec_record(codec, datum, 2)[1];
    }
    codec_number(codec, datum, 0, 1);
    return count;
}

Datum *codec_option(Codec *codec, Datum *datum, bool is_some) {
    if (codec->reads ? datum->kind == DATUM_BLOCK : is_some)
        return codec_record(codec, datum, 1);
    codec_number(codec, datum, 0, 1);
    return NULL;
}

void codec_flag(Codec *codec, Datum *datum, bool *flag) {
    *flag = codec_number(codec, datum, *flag, 2);
}

void codec_inverse_flag(Codec *codec, Datum *datum, bool *flag) {
    *flag = !codec_number(codec, datum, !*flag, 2);
}

// Names

void codec_text(Codec *codec, Datum *datum, Name *text) {
    if (!codec->reads) {
        *datum = (Datum){DATUM_STRING, .size = (*text)->length, .bytes = (*text)->text};
        return;
    }
    codec_require(codec, datum->kind == DATUM_STRING, wrong_shape);
    *text = name_intern(codec->names, datum->bytes, datum->size);
}

static void map_optional_text(Codec *codec, Datum *datum, Name *text) {
    Datum *some = codec_option(codec, datum, *text != NULL);
    if (some)
        codec_text(codec, some, text);
}

// Maps the place of an `'a loc`, and gives the 'a.
static Datum *map_located(Codec *codec, Datum *datum, Span *span) {
    Datum *fields = codec_record(codec, datum, 2);
    codec_span(codec, &fields[1], span);
    return &fields[0];
}

void codec_name(Codec *codec, Datum *datum, AstName *name) {
    codec_text(codec, map_located(codec, datum, &name->span), &name->name);
}

void codec_names(Codec *codec, Datum *datum, AstNames *names) {
    CODEC_LIST(codec, datum, names, codec_name);
}

void codec_module_name(Codec *codec, Datum *datum, AstName *name) {
    map_optional_text(codec, map_located(codec, datum, &name->span), &name->name);
}

static void map_longident(Codec *codec, Datum *datum, const Longident **slot) {
    static const Constructor constructors[] = {[LONGIDENT_NAME] = BLOCK(0, 1),
                                               [LONGIDENT_DOT] = BLOCK(1, 2),
                                               [LONGIDENT_APPLY] = BLOCK(2, 2)};
    Longident ident = codec->reads ? (Longident){0} : **slot;
    descend(codec);
    Datum *fields = CODEC_CASE(codec, datum, ident.kind, constructors);
    if (ident.kind != LONGIDENT_NAME)
        map_longident(codec, &fields[0], &ident.prefix);
    if (ident.kind == LONGIDENT_APPLY)
        map_longident(codec, &fields[1], &ident.argument);
    else
        codec_text(codec, &fields[datum->size - 1], &ident.name);
    codec->depth--;
    if (codec->reads)
        *slot = arena_copy(codec->arena, &ident, sizeof ident);
}

void codec_path(Codec *codec, Datum *datum, AstPath *path) {
    map_longident(codec, map_located(codec, datum, &path->span), &path->ident);
}

void codec_simple_path(Codec *codec, Datum *datum, AstPath *path) {
    codec_path(codec, datum, path);
    for (const Longident *ident = path->ident; ident; ident = ident->prefix)
        codec_require(codec, ident->kind != LONGIDENT_APPLY, "a functor cannot be applied here");
}

void codec_label(Codec *codec, Datum *datum, ArgLabel *label) {
    static const Constructor constructors[] = {
        [LABEL_NONE] = CONSTANT(0), [LABEL_NAMED] = BLOCK(0, 1), [LABEL_OPTIONAL] = BLOCK(1, 1)};
    Datum *fields = CODEC_CASE(codec, datum, label->kind, constructors);
    if (label->kind != LABEL_NONE)
        codec_text(codec, &fields[0], &label->name);
}

// Constants

static bool is_integer(Name name) {
    const char *at = name->text + (name->text[0] == '-');
    int letter = at[0] == '0' ? at[1] | 0x20 : 0;
    const char *digits = letter == 'x'   ? "0123456789abcdefABCDEF_"
                         : letter == 'o' ? "01234567_"
                         : letter == 'b' ? "01_"
                                         : NULL;
    at += digits ? 2 : 0;
    size_t length = strspn(at, digits ? digits : "0123456789_");
    return length > 0 && at + length == name->text + name->length;
}

static void map_number(Codec *codec, Datum *fields, AstConstant *number) {
    codec_text(codec, &fields[0], &number->text);
    Datum *suffix = codec_option(codec, &fields[1], number->suffix != 0);
    if (suffix)
        number->suffix = (char)codec_number(codec, suffix, (uint8_t)number->suffix, 256);
    codec_require(codec, number->kind == AST_CONST_FLOAT || is_integer(number->text),
                  "an integer is misspelt");
}

// Rewriters such as ppx_expect care how a string was quoted, which only the source shows.
static void write_quoting(Codec *codec, Datum *fields, const AstConstant *string) {
    const char *text = codec_source_at(codec, string->span);
    Name delimiter = NULL;
    if (*text == '{' && text[1] != '%')
        delimiter = name_intern(codec->names, text + 1, strcspn(text + 1, "|"));
    else if (*text != '"' && *text != '\0')
        delimiter = name_of(codec->names, ""); // the payload of a quoted extension
    Span inside = string->span;
    if (*text == '"' || *text == '{') {
        uint32_t quote = delimiter ? delimiter->length + 2 : 1;
        inside = (Span){inside.start + quote, inside.end - quote};
    }
    codec_span(codec, &fields[1], &inside);
    map_optional_text(codec, &fields[2], &delimiter);
}

void codec_constant(Codec *codec, Datum *datum, AstConstant *constant) {
    static const Constructor constructors[] = {[AST_CONST_INTEGER] = BLOCK(0, 2),
                                               [AST_CONST_CHAR] = BLOCK(1, 1),
                                               [AST_CONST_STRING] = BLOCK(2, 3),
                                               [AST_CONST_FLOAT] = BLOCK(3, 2)};
    Datum *kind = map_located(codec, datum, &constant->span);
    Datum *fields = CODEC_CASE(codec, kind, constant->kind, constructors);
    if (constant->kind == AST_CONST_CHAR) {
        constant->character = (uint8_t)codec_number(codec, &fields[0], constant->character, 256);
    } else if (constant->kind == AST_CONST_STRING) {
        codec_text(codec, &fields[0], &constant->text);
        if (!codec->reads)
            write_quoting(codec, fields, constant);
    } else {
        map_number(codec, fields, constant);
    }
}

// Attributes

static void map_payload(Codec *codec, Datum *datum, AstPayload *payload) {
    static const Constructor constructors[] = {[AST_PAYLOAD_STRUCTURE] = BLOCK(0, 1),
                                               [AST_PAYLOAD_SIGNATURE] = BLOCK(1, 1),
                                               [AST_PAYLOAD_TYPE] = BLOCK(2, 1),
                                               [AST_PAYLOAD_PATTERN] = BLOCK(3, 2)};
    Datum *fields = CODEC_CASE(codec, datum, payload->kind, constructors);
    switch (payload->kind) {
    case AST_PAYLOAD_STRUCTURE:
        codec_structure(codec, &fields[0], &payload->structure);
        break;
    case AST_PAYLOAD_SIGNATURE:
        codec_signature(codec, &fields[0], &payload->signature);
        break;
    case AST_PAYLOAD_TYPE:
        codec_type(codec, &fields[0], &payload->type);
        break;
    case AST_PAYLOAD_PATTERN:
        codec_pattern(codec, &fields[0], &payload->pattern);
        codec_optional_expr(codec, &fields[1], &payload->guard);
        break;
    }
}

static void map_attribute(Codec *codec, Datum *datum, AstAttribute *attribute) {
    Datum *fields = codec_record(codec, datum, 3);
    Span outer = codec_enter(codec, &fields[2], &attribute->span);
    codec_name(codec, &fields[0], &attribute->name);
    map_payload(codec, &fields[1], &attribute->payload);
    codec_leave(codec, outer);
}

void codec_attribute(Codec *codec, Datum *datum, AstAttribute **attribute) {
    map_attribute(codec, datum, CODEC_NODE(codec, attribute));
}

void codec_attributes(Codec *codec, Datum *datum, AstAttributes *attributes) {
    CODEC_LIST(codec, datum, attributes, map_attribute);
}

void codec_extension(Codec *codec, Datum *datum, AstExtension **extension) {
    AstExtension *node = CODEC_NODE(codec, extension);
    Datum *fields = codec_record(codec, datum, 2);
    if (codec->reads)
        node->span = codec->enclosing;
    codec_name(codec, &fields[0], &node->name);
    map_payload(codec, &fields[1], &node->payload);
}
