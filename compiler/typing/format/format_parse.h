// Format strings, parsed into applications of the constructors of CamlinternalFormatBasics.
#pragma once
#include "compiler/typing/tree/typed_tree.h"

typedef struct FormatTerm FormatTerm;

typedef enum { TERM_CONSTRUCTOR, TERM_LITERAL, TERM_PAIR, TERM_OPTION } FormatTermKind;

struct FormatTerm {
    FormatTermKind kind;
    const char *type, *name; // of a constructor
    Literal literal;
    uint32_t count;
    const FormatTerm *arguments[4];
};

// A term of type format6. An invalid format is an error at `span`.
const FormatTerm *format_parse(Typer *typer, Name text, Span span);
