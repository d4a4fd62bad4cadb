// The constants of Hashtbl.hash, which is MurmurHash3. The runtime computes it, and the optimiser
// spells it out for integers; programs store its results, so the two must agree for good.
#pragma once

// A round multiplies the word, rotates it and multiplies it again, and folds it into the state.
#define HASH_WORD_FACTOR_1 0xCC9E2D51U
#define HASH_WORD_ROTATION 15
#define HASH_WORD_FACTOR_2 0x1B873593U
#define HASH_STATE_ROTATION 13
#define HASH_STATE_FACTOR 5U
#define HASH_STATE_ADDEND 0xE6546B64U

// The last step folds the state's high bits down three times, and multiplies in between.
#define HASH_OUTER_SHIFT 16
#define HASH_FINAL_FACTOR_1 0x85EBCA6BU
#define HASH_INNER_SHIFT 13
#define HASH_FINAL_FACTOR_2 0xC2B2AE35U
#define HASH_RESULT_MASK 0x3FFFFFFFU
