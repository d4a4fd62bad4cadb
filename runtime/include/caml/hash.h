// The steps of Hashtbl.hash, for the hash functions of custom blocks. Each mixes something into
// `state`, and gives the same result on every target.
#pragma once
#include "mlvalues.h"

CAML_BEGIN_DECLARATIONS

uint32_t caml_hash_mix_uint32(uint32_t state, uint32_t number);
uint32_t caml_hash_mix_intnat(uint32_t state, intnat number);
uint32_t caml_hash_mix_int64(uint32_t state, int64_t number);
uint32_t caml_hash_mix_string(uint32_t state, value string);

// All NaNs mix alike, and so do the two zeros.
uint32_t caml_hash_mix_float(uint32_t state, float number);
uint32_t caml_hash_mix_double(uint32_t state, double number);

CAML_END_DECLARATIONS
