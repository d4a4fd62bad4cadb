// OCaml values as C sees them. This header stands alone once installed, so it restates the layout
// of common/abi/values.h; core/mutator.c checks that the two agree.
#pragma once
#include "config.h"
#include "domain_state.h"
#include "misc.h"

CAML_BEGIN_DECLARATIONS

typedef intnat value;
typedef uintnat header_t, mlsize_t;
typedef unsigned int tag_t;

// Integers

#define Is_long(v) ((1 & (v)) == 1)
#define Is_block(v) ((1 & (v)) == 0)
#define Val_long(n) ((value)(2 * (uintnat)(n) + 1))
#define Long_val(v) ((intnat)(v) >> 1)
#define Unsigned_long_val(v) ((uintnat)(v) >> 1)
#define Val_int(n) Val_long(n)
#define Int_val(v) ((int)Long_val(v))
#define Unsigned_int_val(v) ((unsigned)Unsigned_long_val(v))
#define Max_long ((intnat)(~(uintnat)0 >> 2))
#define Min_long (-Max_long - 1)

#define Val_unit ((value)1)
#define Val_false ((value)1)
#define Val_true ((value)3)
#define Val_bool(b) ((b) ? Val_true : Val_false)
#define Bool_val(v) Int_val(v)
#define Val_not(v) ((v) ^ 2)
#define Val_emptylist ((value)1)
#define Val_none ((value)1)
#define Is_none(v) (Val_none == (v))
#define Is_some(v) Is_block(v)
#define Some_val(v) Field(v, 0)

// An address outside the heap, aligned to two bytes at least, passed off as an integer.
#define Val_ptr(address) ((value)(address) | 1)
#define Ptr_val(v) ((void *)((v) & ~(value)1))

// Headers

#define CAML_SIZE_SHIFT (SIZEOF_PTR == 8 ? 26 : 10)
#define CAML_STATIC_COLOUR ((header_t)3 << 8)
#define Max_wosize (~(mlsize_t)0 >> CAML_SIZE_SHIFT)
#define Make_header(fields, tag, colour)                                                           \
    ((header_t)(fields) << CAML_SIZE_SHIFT | (header_t)(colour) | (tag_t)(tag))
// For a block that C keeps outside the heap. The collector never looks inside it.
#define Caml_out_of_heap_header(fields, tag) Make_header(fields, tag, CAML_STATIC_COLOUR)

#define Hp_val(v) ((header_t *)(v) + -1)
#define Val_hp(header) ((value)((header_t *)(header) + 1))
#define Hd_val(v) (*Hp_val(v))
#define Tag_hd(header) ((tag_t)(uint8_t)(header))
#define Wosize_hd(header) ((mlsize_t)(header) >> CAML_SIZE_SHIFT)
#define Whsize_hd(header) (Wosize_hd(header) + 1)
#define Bosize_hd(header) Bsize_wsize(Wosize_hd(header))
#define Tag_val(v) (*(unsigned char *)Hp_val(v))
#define Unsafe_store_tag_val(v, tag) (Tag_val(v) = (unsigned char)(tag))
#define Wosize_val(v) Wosize_hd(Hd_val(v))
#define Whsize_val(v) Whsize_hd(Hd_val(v))
#define Bosize_val(v) Bosize_hd(Hd_val(v))
#define Whsize_wosize(fields) ((fields) + 1)
#define Wosize_whsize(words) (-1 + (words))
#define Bsize_wsize(words) (sizeof(value) * (words))
#define Wsize_bsize(bytes) ((bytes) / sizeof(value))
#define Bhsize_wosize(fields) Bsize_wsize(Whsize_wosize(fields))
#define Bhsize_hd(header) Bsize_wsize(Whsize_hd(header))
#define Hd_hp(address) (*(header_t *)(address))
#define Tag_hp(address) Tag_hd(Hd_hp(address))
#define Hp_op Hp_val
#define Hp_bp Hp_val
#define Op_hp(address) ((value *)Val_hp(address))
#define Bp_hp(address) ((char *)Val_hp(address))
#define Wosize_op Wosize_val
#define Wosize_bp Wosize_val
#define Whsize_hp(address) Whsize_hd(Hd_hp(address))
#define Wosize_hp(address) Wosize_hd(Hd_hp(address))

#define Tag_cons 0
#define Tag_some 0
#define Forcing_tag 244
#define Cont_tag 245
#define Lazy_tag 246
#define Closure_tag 247
#define Object_tag 248
#define Infix_tag 249
#define Forward_tag 250
#define No_scan_tag 251
#define Abstract_tag 251
#define String_tag 252
#define Double_tag 253
#define Double_array_tag 254
#define Custom_tag 255
#define Num_tags 256

// Blocks

#define Op_val(v) ((value *)(v))
#define Val_op(fields) ((value)(fields))
#define Field(v, index) (Op_val(v)[index])
#define Forward_val(v) Field(v, 0)
#define Class_val(v) Field(v, 0)
#define Oid_val(v) Long_val(Field(v, 1))
#define Data_abstract_val(v) ((void *)(v))
#define Data_custom_val(v) ((void *)(Op_val(v) + 1))

// A closure is its code and then values. But one that a stub makes with Alloc_small has OCaml's
// layout: field 1 says where its values start, and before them may lie other closures, each after a
// header of Infix_tag whose size is its distance from the first.
typedef int32_t opcode_t;
typedef opcode_t *code_t;
#define Code_val(v) (*(code_t *)(v))
#define CAML_FOREIGN_COLOUR ((header_t)2 << 8)
#define Closinfo_val(closure)                                                                      \
    ((Hd_val(closure) & CAML_STATIC_COLOUR) == CAML_FOREIGN_COLOUR ? Field(closure, 1) : Val_int(1))
#define Make_closinfo(arity, start)                                                                \
    ((value)((uintnat)(arity) << (8 * SIZEOF_PTR - 8)) | Val_long(start))
#define Start_env_closinfo(info) ((uintnat)(info) << 8 >> 9)
#define Infix_offset_hd(header) Bosize_hd(header)
#define Infix_offset_val(v) Bosize_val(v)

// The one block of no fields that has each tag.
extern const header_t caml_atom_headers[Num_tags + 1];
#define Atom(tag) Val_hp(&caml_atom_headers[tag])

value caml_hash_variant(const char *name);
value caml_get_public_method(value object, value label);
value caml_set_oo_id(value object);

// Strings. The last byte of the block counts the padding before it.

#define Bp_val(v) ((char *)(v))
#define Val_bp(bytes) ((value)(bytes))
#define String_val(v) ((const char *)(v))
#define Bytes_val(v) ((unsigned char *)(v))
#define Byte(v, index) (Bp_val(v)[index])
#define Byte_u(v, index) (Bytes_val(v)[index])

static inline mlsize_t caml_string_length(value string) {
    mlsize_t last = Bosize_val(string) - 1;
    return last - Byte_u(string, last);
}

// Whether the string has no NUL inside.
static inline int caml_string_is_c_safe(value string) {
    return __builtin_strlen(String_val(string)) == caml_string_length(string);
}

// Floats and boxed integers, which are aligned to a word and no more.

// The loose alignment belongs to a structure and not to the number's type: on arm, GCC passes an
// argument of such a type in the wrong registers.
typedef struct __attribute__((packed, aligned(SIZEOF_PTR), may_alias)) {
    double number;
} caml_heap_double;

typedef struct __attribute__((packed, aligned(SIZEOF_PTR), may_alias)) {
    int64_t number;
} caml_heap_int64;

#define Double_wosize (sizeof(double) / sizeof(value))
#define Double_flat_field(v, index) (((caml_heap_double *)(v))[index].number)
// The number is computed before the block is read, since that may move it.
#define Store_double_flat_field(v, index, d)                                                       \
    __extension__({                                                                                \
        mlsize_t caml_stored_index = (mlsize_t)(index);                                            \
        double caml_stored_number = (d);                                                           \
        (void)(Double_flat_field(v, caml_stored_index) = caml_stored_number);                      \
    })
#define Double_val(v) Double_flat_field(v, 0)
#define Store_double_val(v, d) Store_double_flat_field(v, 0, d)
#define Double_field Double_flat_field
#define Double_array_field Double_flat_field
#define Store_double_field Store_double_flat_field
#define Store_double_array_field Store_double_flat_field

static inline int caml_is_double_array(value array) {
    return Tag_val(array) == Double_array_tag;
}

static inline mlsize_t caml_array_length(value array) {
    return Wosize_val(array) / (caml_is_double_array(array) ? Double_wosize : 1);
}

#define Int32_val(v) (*(int32_t *)Data_custom_val(v))
#define Int64_val(v) (((caml_heap_int64 *)Data_custom_val(v))->number)
#define Nativeint_val(v) (*(intnat *)Data_custom_val(v))

// Outcomes. The functions whose names end in _exn return an exception with bit 1 set, which is not
// a value and must not meet the collector. Those that end in _res return a caml_result.

#define Make_exception_result(exception) (2 | (exception))
#define Is_exception_result(outcome) ((3 & (outcome)) == 2)
#define Extract_exception(outcome) (~(value)3 & (outcome))

typedef struct caml_result_private {
    int is_exception;
    value data;
} caml_result;

static inline caml_result caml_result_of_outcome(value outcome) {
    int raised = Is_exception_result(outcome);
    caml_result result = {raised, raised ? Extract_exception(outcome) : outcome};
    return result;
}

#define Result_value(v) caml_result_of_outcome(v)
#define Result_exception(exception) caml_result_of_outcome(Make_exception_result(exception))
#define Result_unit Result_value(Val_unit)
#define caml_result_is_exception(result) ((result).is_exception)

CAML_END_DECLARATIONS
