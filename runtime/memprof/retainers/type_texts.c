#include "runtime/memprof/retainers/type_texts.h"
#include "runtime/core/process.h"
#include "runtime/memprof/host/scratch.h"
#include <string.h>

static struct {
    TABLE(TypeText) all;
    WordMap by_text;
    WordMap shapes; // by shape_key; empty until a block without a shape is met
} types;

static TypeText whole_text(uint32_t text) {
    return (TypeText){program_text(text), strlen(program_text(text))};
}

// 64-bit FNV-1a, and never 0.
static uint64_t hash_of(TypeText text) {
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (size_t i = 0; i < text.length; i++)
        hash = (hash ^ (uint8_t)text.start[i]) * UINT64_C(0x100000001B3);
    return hash | 1;
}

static bool are_equal(TypeText one, TypeText other) {
    return one.length == other.length && memcmp(one.start, other.start, one.length) == 0;
}

// Where `separator` first stands outside all brackets, or the text's length.
static size_t find_outside(TypeText text, const char *separator) {
    size_t length = strlen(separator);
    int depth = 0;
    for (size_t i = 0; i + length <= text.length; i++) {
        if (depth == 0 && text.start[i] == *separator &&
            memcmp(text.start + i, separator, length) == 0)
            return i;
        char c = text.start[i];
        bool is_arrow = i > 0 && (text.start[i - 1] == '-' || text.start[i - 1] == '[');
        depth += c == '(' || c == '[' || (c == '<' && !is_arrow);
        depth -= c == ')' || c == ']' || (c == '>' && !is_arrow);
    }
    return text.length;
}

static bool has_outside(TypeText text, const char *separator) {
    return find_outside(text, separator) < text.length;
}

static TypeId intern(TypeText text) {
    if (text.length > 2 && *text.start == '(' && !has_outside(text, " "))
        text = (TypeText){text.start + 1, text.length - 2};
    bool is_variable = text.length == 0 || (strchr("'_$", *text.start) && !has_outside(text, " "));
    if (is_variable || has_outside(text, ", ") || types.all.count >= 1U << TYPE_ID_BITS)
        return 0;
    const WordEntry *entry = scratch_map_claim(&types.by_text, hash_of(text), types.all.count);
    if (entry->content == types.all.count)
        SCRATCH_PUSH(types.all, text);
    return (TypeId)entry->content;
}

void type_texts_begin(void) {
    memset(&types, 0, sizeof types);
    SCRATCH_PUSH(types.all, (TypeText){"", 0});
}

TypeId type_of_text(uint32_t text) {
    return intern(whole_text(text));
}

TypeText type_text_of(TypeId type) {
    return types.all.items[type];
}

bool type_is_tuple(TypeId type) {
    return has_outside(type_text_of(type), " * ") && !has_outside(type_text_of(type), " -> ");
}

// The last word, or nothing for a tuple or a function.
static TypeText head_of(TypeText text) {
    if (has_outside(text, " * ") || has_outside(text, " -> "))
        return (TypeText){text.start, 0};
    const char *space = memrchr(text.start, ' ', text.length);
    return space ? (TypeText){space + 1, text.length - (size_t)(space + 1 - text.start)} : text;
}

bool type_has_head(TypeId type, const char *name) {
    return *name && are_equal(head_of(type_text_of(type)), (TypeText){name, strlen(name)});
}

TypeId type_argument(TypeId type) {
    TypeText text = type_text_of(type), head = head_of(text);
    if (head.length == 0 || head.length == text.length)
        return 0;
    return intern((TypeText){text.start, text.length - head.length - 1});
}

TypeId type_component(TypeId tuple, size_t index) {
    static const char star[] = " * ";
    if (!type_is_tuple(tuple))
        return 0;
    TypeText rest = type_text_of(tuple);
    for (; index > 0; index--) {
        size_t passed = find_outside(rest, star) + strlen(star);
        if (passed > rest.length)
            return 0;
        rest = (TypeText){rest.start + passed, rest.length - passed};
    }
    return intern((TypeText){rest.start, find_outside(rest, star)});
}

static uint64_t shape_key(TypeText head, unsigned tag, size_t field_count) {
    return hash_of(head) ^ (uint64_t)tag << 1 ^ (uint64_t)field_count << 9;
}

uint32_t type_shape(TypeId type, unsigned tag, size_t field_count) {
    const Program *program = cria_process.program;
    if (type == 0)
        return 0;
    if (types.shapes.count == 0) {
        for (size_t i = 1; i < program->shape_count; i++) {
            const Shape *shape = &program->shapes[i];
            uint64_t key = shape_key(whole_text(shape->type), shape->tag, shape->field_count);
            if (shape->type != 0)
                scratch_map_claim(&types.shapes, key, i);
        }
    }
    const WordEntry *entry =
        word_map_find(&types.shapes, shape_key(head_of(type_text_of(type)), tag, field_count));
    return entry ? (uint32_t)entry->content : 0;
}

// In an `item list`, the head is an `item` and the tail another `item list`.
TypeId type_of_field(const Shape *shape, size_t index, TypeId holder) {
    TypeId declared = type_of_text(cria_process.program->field_types[shape->first_field + index]);
    const char *own_head = program_text(shape->type);
    if (!type_has_head(holder, own_head))
        return declared;
    if (declared == 0)
        return type_argument(holder);
    TypeText text = type_text_of(declared);
    bool recurs = type_has_head(declared, own_head) && memchr(text.start, '\'', text.length);
    return recurs ? holder : declared;
}
