// A harness feeds one input to one of Cria's readers. libFuzzer drives it, or else replay.c does.
// It runs in a scratch folder, and opens only its own files and Cria's library.
#pragma once
#include "common/base/macros.h"

#include <stdio.h>

// Returns 0. Bad input is no failure: only a crash, a hang or a huge allocation is.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// libFuzzer's own mutation. It is absent from a replay, which mutates nothing.
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

// A path at which the input can be read, until the next call.
const char *fuzz_input_file(const uint8_t *data, size_t size);

// A stream that discards what it is given.
FILE *fuzz_sink(void);
