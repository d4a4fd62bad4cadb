// What the parts of the parser share. It is a recursive descent over an array of tokens, with
// precedence climbing for operators. A `parse_` function starts on the first token of its phrase
// and stops just after the last; an `at_` function only looks.
#pragma once
#include "compiler/syntax/lexer.h"
#include "compiler/syntax/parse.h"

typedef struct {
    Arena *arena;
    NameTable *names;
    Diagnostics *diagnostics;
    Arena scratch;      // holds the tokens
    const Token *token; // the next one
    const Token *first, *last;
    uint32_t depth;   // of the phrase being read
    uint32_t deepest; // of any part of it read so far
    uint32_t module_depth;
    bool indexes_unchecked;
    AstNames variables; // type constructors to read as variables: see parse_method_annotation
} Parser;

// What may follow a keyword, as in `let%name[@attribute]`.
typedef struct {
    AstName extension; // its name is NULL if there is none
    AstAttributes attributes;
} Decorations;

// Tokens (parser.c)

_Noreturn void parser_fail(Parser *parser, Span span, const char *format, ...) PRINTF_LIKE(3, 4);

// Reports a syntax error at the next token. `what` is in words, or NULL.
_Noreturn void fail_expecting(Parser *parser, const char *what);
const Token *expect(Parser *parser, TokenKind kind);

// Like expect, but the error also points at the opening token.
void expect_closing(Parser *parser, TokenKind kind, const Token *opening);

static inline bool at(const Parser *parser, TokenKind kind) {
    return parser->token->kind == kind;
}

static inline TokenKind peek(const Parser *parser, ptrdiff_t distance) {
    return distance <= parser->last - parser->token ? parser->token[distance].kind : TOKEN_EOF;
}

// The caller has seen that the token is not the last.
static inline const Token *advance(Parser *parser) {
    return parser->token++;
}

static inline bool accept(Parser *parser, TokenKind kind) {
    if (!at(parser, kind))
        return false;
    parser->token++;
    return true;
}

// From `start` to the last token read.
static inline Span span_from(const Parser *parser, const Token *start) {
    return span_join(start->span, parser->token[-1].span);
}

// The empty span after the last token read.
Span span_here(const Parser *parser);

// Depth (parser.c). Every cycle of recursion passes through nest_enter, whose result goes to
// nest_leave. A loop that wraps what it has read in a new node calls nest_wrap.

uint32_t nest_enter(Parser *parser);
void nest_leave(Parser *parser, uint32_t entered);
void nest_wrap(Parser *parser);

// The same, for modules, classes and their types.
uint32_t nest_enter_module(Parser *parser);
void nest_leave_module(Parser *parser, uint32_t entered);

// Names and constants (parse_name.c)

const Longident *new_longident(Parser *parser, const Longident *prefix, Name name);
AstPath path_of_name(Parser *parser, AstName name);
AstPath path_of_text(Parser *parser, const char *text, Span span);

// The last name of a path, which a punned field binds or reads.
AstName last_name(AstPath path);
AstName parse_lowercase(Parser *parser);
AstName parse_uppercase(Parser *parser);
AstName parse_any_case(Parser *parser);
AstNames parse_lowercase_list(Parser *parser);

// M or _
AstName parse_module_name(Parser *parser);

// `Tag
AstName parse_tag(Parser *parser);

// x or ( + )
bool at_value_name(const Parser *parser);
AstName parse_value_name(Parser *parser);

// (), [], (::), true or false
bool at_special_constructor(const Parser *parser);
AstName parse_constructor_name(Parser *parser);

// A.B, stopping before a dot that no capital follows.
AstPath parse_module_path(Parser *parser);

// A.F(B).C, likewise.
AstPath parse_applied_module_path(Parser *parser);

// Adds `.name` to a module path.
AstPath extend_path(Parser *parser, AstPath prefix, AstName name);

// A.b: a label or a class.
AstPath parse_label_path(Parser *parser);

// F(A).b: a type or a class type.
AstPath parse_type_path(Parser *parser);

// F(A).B or F(A).b
AstPath parse_module_type_path(Parser *parser);

// A.B, A.(::) or a special constructor.
AstPath parse_constructor_path(Parser *parser);
bool accept_dot_after_module(Parser *parser); // after that path, which then names a module

// The name that defines an index operator, such as ".%(;..)<-".
Name index_operator_name(Parser *parser, Name dot_op, TokenKind opening, bool has_many, bool sets);
TokenKind closing_of(TokenKind opening);
bool at_constant(const Parser *parser);
AstConstant parse_constant(Parser *parser);
void negate_constant(Parser *parser, AstConstant *number);

// Attributes and extension nodes (parse_attribute.c)

// [@name], [@@name], [@@@name], [%name] or [%%name]
AstAttribute *parse_bracketed(Parser *parser);

// These add any number of [@name], and of [@@name].
void parse_attributes(Parser *parser, AstAttributes *attributes);
void parse_item_attributes(Parser *parser, AstAttributes *attributes);
void add_attributes(Parser *parser, AstAttributes *attributes, AstAttributes more);
Decorations parse_decorations(Parser *parser);

// Each adds the attributes, and wraps the node in the extension if there is one.
AstExpr *decorate_expr(Parser *parser, AstExpr *expr, Decorations decorations);
AstPattern *decorate_pattern(Parser *parser, AstPattern *pattern, Decorations decorations);
AstType *decorate_type(Parser *parser, AstType *type, Decorations decorations);
AstExtension *new_extension(Parser *parser, AstName name, AstPayload payload, Span span);

// Types (parse_type.c)

AstType *new_type(Parser *parser, AstTypeKind kind, Span span);
AstType *parse_type(Parser *parser);

// Leaves any attributes after the type to the declaration that holds it.
AstType *parse_bare_type(Parser *parser);
AstType *parse_tuple_type(Parser *parser);
AstType *parse_atomic_type(Parser *parser);

// `'a 'b.`, or nothing.
AstNames parse_quantifiers(Parser *parser);

// Any quantifiers, then a type that `parse_body` reads.
AstType *parse_poly_type(Parser *parser, AstType *(*parse_body)(Parser *));
ArgLabel parse_arrow_label(Parser *parser);
AstType *parse_package_type(Parser *parser);

// Any `: type`, then any `:> type`.
AstAnnotation parse_annotation(Parser *parser);

// Declarations of types and values (parse_decl.c). `start` is the item's keyword, and
// `attributes` are those after it.

// Whether `type` is followed by an extension rather than by declarations.
bool at_type_extension(Parser *parser);
AstTypeExtension *parse_type_extension(Parser *parser, const Token *start, AstAttributes attributes,
                                       bool may_rebind);

// Sets `*is_substitution` if they use `:=`; without that pointer they may not.
AstTypeGroup parse_type_group(Parser *parser, const Token *start, AstAttributes attributes,
                              bool *is_substitution);
AstConstructorDecl *parse_exception(Parser *parser, const Token *start, AstAttributes attributes,
                                    bool may_rebind);
AstValueDecl *parse_value_decl(Parser *parser, const Token *start, AstAttributes attributes);
AstTypeParam parse_type_param(Parser *parser);
AstTypeParams parse_type_params(Parser *parser);
AstTypeConstraint parse_type_equation(Parser *parser);
void parse_type_constraints(Parser *parser, AstTypeDecl *decl);

// Patterns (parse_pattern.c)

AstPattern *new_pattern(Parser *parser, AstPatternKind kind, Span span);
AstPattern *new_variable_pattern(Parser *parser, AstName name);
AstPattern *constrain_pattern(Parser *parser, AstPattern *pattern, AstType *type, Span span);
bool at_simple_pattern(const Parser *parser);
AstPattern *parse_simple_pattern(Parser *parser);
AstPattern *parse_pattern(Parser *parser);

// Expressions (parse_expr.c)

AstExpr *new_expr(Parser *parser, AstExprKind kind, Span span);
AstExpr *new_ident(Parser *parser, AstPath path);

// A call with `count` arguments that have no labels.
AstExpr *new_call(Parser *parser, AstExpr *function, AstExpr *const *arguments, uint32_t count,
                  Span span);

// The expression itself if the annotation is empty.
AstExpr *annotate_expr(Parser *parser, AstExpr *expr, AstAnnotation annotation, Span span);
bool at_expr(const Parser *parser);

// An expression that stops at `;`.
AstExpr *parse_expr(Parser *parser);
AstExpr *parse_sequence(Parser *parser);
bool at_argument(const Parser *parser);
AstArguments parse_arguments(Parser *parser);
AstCases parse_cases(Parser *parser);

// Simple expressions (parse_simple_expr.c)

bool at_simple_expr(const Parser *parser);
AstExpr *parse_simple_expr(Parser *parser);

// A simple expression, or an assignment with `<-`, in which case `*is_assignment` is set.
AstExpr *parse_simple_or_assignment(Parser *parser, bool *is_assignment);

// Bindings and functions (parse_binding.c)

// `let rec x = 1 and y = 2`, up to any `in`.
typedef struct {
    const Token *start;
    AstName extension;
    bool is_recursive;
    AstBindings bindings;
} LetHead;

LetHead parse_let_head(Parser *parser);

// From the `in`.
AstExpr *parse_let_body(Parser *parser, LetHead head);

// Whether the `let` here starts `let open`, `let module` or `let exception`.
bool at_local_declaration(const Parser *parser);
AstExpr *parse_let(Parser *parser);
AstExpr *parse_let_operator(Parser *parser);
AstExpr *parse_fun(Parser *parser);
AstExpr *parse_function(Parser *parser);
bool at_param(const Parser *parser);
AstParam parse_value_param(Parser *parser);

// What follows the name being defined: `= expr`, or `params : type = expr`.
AstExpr *parse_definition(Parser *parser);
AstExpr *new_abstract_types(Parser *parser, AstNames names, AstExpr *body, Span span);

// Classes (parse_class.c)

// Between `object` and `end`.
AstClassStructure *parse_class_structure(Parser *parser);

typedef enum { CLASS_DEFINITION, CLASS_DESCRIPTION, CLASS_TYPE_DEFINITION } ClassDeclKind;

AstClassDecls parse_class_decls(Parser *parser, const Token *start, AstAttributes attributes,
                                ClassDeclKind kind);

// Modules (parse_module.c)

AstModuleExpr *new_module_ident(Parser *parser, AstPath path);
AstModuleType *new_module_alias(Parser *parser, AstPath path);
AstOpen *new_open(Parser *parser, AstModuleExpr *module, bool is_override, Span span);
AstModuleExpr *parse_module_expr(Parser *parser);
AstModuleType *parse_module_type(Parser *parser);

// What follows a module's name: `params : type = expr` in a structure, `params : type` in a
// signature.
AstModuleExpr *parse_module_definition(Parser *parser);
AstModuleType *parse_module_declaration(Parser *parser);

// Items (parse_item.c). Both stop at the first token that starts no item.

AstStructure parse_structure(Parser *parser);
AstSignature parse_signature(Parser *parser);
AstStructure structure_of_expr(Parser *parser, AstExpr *expr);
