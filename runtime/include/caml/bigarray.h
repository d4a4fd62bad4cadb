// Bigarrays as C sees them.
#pragma once
#include "mlvalues.h"

CAML_BEGIN_DECLARATIONS

typedef int8_t caml_ba_int8;
typedef uint8_t caml_ba_uint8;
typedef int16_t caml_ba_int16;
typedef uint16_t caml_ba_uint16;

#define CAML_BA_MAX_NUM_DIMS 16

// An array's flags are the union of a kind, a layout and an owner.

enum caml_ba_kind {
    CAML_BA_FLOAT32,
    CAML_BA_FLOAT64,
    CAML_BA_SINT8,
    CAML_BA_UINT8,
    CAML_BA_SINT16,
    CAML_BA_UINT16,
    CAML_BA_INT32,
    CAML_BA_INT64,
    CAML_BA_CAML_INT,
    CAML_BA_NATIVE_INT,
    CAML_BA_COMPLEX32,
    CAML_BA_COMPLEX64,
    CAML_BA_CHAR,
    CAML_BA_FLOAT16,
    CAML_BA_FIRST_UNIMPLEMENTED_KIND,
};

enum caml_ba_layout { CAML_BA_C_LAYOUT = 0, CAML_BA_FORTRAN_LAYOUT = 0x100 };

// The data is never freed, is freed with the last view of it, or is unmapped then.
enum caml_ba_managed { CAML_BA_EXTERNAL = 0, CAML_BA_MANAGED = 0x200, CAML_BA_MAPPED_FILE = 0x400 };

#define CAML_BA_KIND_MASK 0xFF
#define CAML_BA_LAYOUT_SHIFT 8
#define CAML_BA_LAYOUT_MASK 0x100
#define CAML_BA_MANAGED_MASK 0x600

#define Caml_ba_kind_val(v) Int_val(v)
#define Val_caml_ba_kind(kind) Val_int(kind)
#define Caml_ba_layout_val(v) (Int_val(v) << CAML_BA_LAYOUT_SHIFT)
#define Val_caml_ba_layout(layout) Val_int((layout) >> CAML_BA_LAYOUT_SHIFT)

// Data that several arrays are views of.
struct caml_ba_proxy {
    uintnat refcount;
    void *data;
    uintnat size; // of a mapping
};

struct caml_ba_array {
    void *data;
    intnat num_dims, flags;
    struct caml_ba_proxy *proxy; // or NULL
    intnat dim[];
};

#define SIZEOF_BA_ARRAY sizeof(struct caml_ba_array)
#define Caml_ba_array_val(v) ((struct caml_ba_array *)Data_custom_val(v))
#define Caml_ba_data_val(v) (Caml_ba_array_val(v)->data)

// If `data` is NULL, the array gets memory of its own. The dimensions are of type intnat.
value caml_ba_alloc(int flags, int rank, void *data, const intnat *sizes);
value caml_ba_alloc_dims(int flags, int rank, void *data, ...);

uintnat caml_ba_num_elts(const struct caml_ba_array *array);
uintnat caml_ba_byte_size(const struct caml_ba_array *array);
extern const int caml_ba_element_size[]; // by kind

CAML_END_DECLARATIONS
