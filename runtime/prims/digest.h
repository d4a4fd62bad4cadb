// Message digests.
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { MD5_BYTES = 16 };

void md5_of(const void *bytes, size_t length, uint8_t digest[MD5_BYTES]);
