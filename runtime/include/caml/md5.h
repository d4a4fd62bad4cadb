// MD5 digests. These touch no value, so they need no runtime lock.
#pragma once
#include "mlvalues.h"

CAML_BEGIN_DECLARATIONS

enum { MD5_BYTES = 16 };

struct MD5Context {
    uint32_t words[4];
    uint64_t length;
    uint8_t partial[64];
};

void caml_MD5Init(struct MD5Context *md5);
void caml_MD5Update(struct MD5Context *md5, const unsigned char *bytes, uintnat length);
void caml_MD5Final(unsigned char *digest, struct MD5Context *md5);
void caml_md5_block(unsigned char *digest, const void *bytes, uintnat length);

CAML_END_DECLARATIONS
