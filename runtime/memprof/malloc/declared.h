// Memory that a stub takes from malloc and then declares with a custom block is sampled as that
// block's, which has a type and a retainer. This keeps it from being counted again.
//
// A stub does not say which memory it declares. So each call of C in the program has an account:
// what it has declared, less an estimate of what it has taken from malloc and not freed by its end.
// Samples are left out while the account is in credit, or within its sampling error.
//
// These functions need the runtime lock.
#pragma once
#include "common/base/macros.h"

void declared_start(double rate);
void declared_stop(void);

// The running thread's call of C declares these bytes.
void declared_add(size_t bytes);

// A call is known by its return address. These two are for a sampled block that has outlived it.

// Whether the block is as large as what the call last declared. Only one block is.
bool declared_claim_exact(uintptr_t call, size_t bytes);

// Whether the account covers the block.
bool declared_claim_part(uintptr_t call, size_t bytes);
