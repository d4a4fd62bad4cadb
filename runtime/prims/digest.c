// MD5 (RFC 1321) and BLAKE2b (RFC 7693). Both read words lowest byte first, as every target does.
#include "common/base/macros.h"
#include "runtime/prims/channel.h"
#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/md5.h>
#include <caml/memory.h>
#include <string.h>

// MD5

enum { MD5_BLOCK = 64, CHUNK_BYTES = 4096 };

typedef struct MD5Context Md5;

// The whole part of 2^32 * |sin (i + 1)|.
static const uint32_t md5_sines[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
};

static void md5_compress(uint32_t words[4], const uint8_t *block) {
    static const uint8_t turns[4][4] = {
        {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    static const uint8_t first[4] = {0, 1, 5, 0}, stride[4] = {1, 5, 3, 7};
    uint32_t message[16], a = words[0], b = words[1], c = words[2], d = words[3];
    memcpy(message, block, sizeof message);
#pragma GCC unroll 64
    for (unsigned i = 0; i < 64; i++) {
        unsigned round = i / 16, turn = turns[round][i % 4];
        uint32_t mixed = round == 0   ? d ^ (b & (c ^ d))
                         : round == 1 ? c ^ (d & (b ^ c))
                         : round == 2 ? b ^ c ^ d
                                      : c ^ (b | ~d);
        uint32_t sum = a + md5_sines[i] + message[(first[round] + stride[round] * i) % 16] + mixed;
        a = d;
        d = c;
        c = b;
        b += sum << turn | sum >> (32 - turn);
    }
    words[0] += a;
    words[1] += b;
    words[2] += c;
    words[3] += d;
}

void caml_MD5Init(Md5 *md5) {
    *md5 = (Md5){{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476}};
}

void caml_MD5Update(Md5 *md5, const uint8_t *bytes, uintnat length) {
    while (length > 0) {
        size_t held = md5->length % MD5_BLOCK, count = MIN(length, MD5_BLOCK - held);
        if (count < MD5_BLOCK)
            memcpy(md5->partial + held, bytes, count);
        if (held + count == MD5_BLOCK)
            md5_compress(md5->words, held == 0 ? bytes : md5->partial);
        md5->length += count;
        bytes += count;
        length -= count;
    }
}

void caml_MD5Final(uint8_t *digest, Md5 *md5) {
    static const uint8_t padding[MD5_BLOCK] = {0x80};
    uint64_t bits = 8 * md5->length;
    caml_MD5Update(md5, padding, MD5_BLOCK - (size_t)((md5->length + sizeof bits) % MD5_BLOCK));
    caml_MD5Update(md5, (const uint8_t *)&bits, sizeof bits);
    memcpy(digest, md5->words, MD5_BYTES);
}

void caml_md5_block(uint8_t *digest, const void *bytes, uintnat length) {
    Md5 md5;
    caml_MD5Init(&md5);
    caml_MD5Update(&md5, bytes, length);
    caml_MD5Final(digest, &md5);
}

value caml_md5_string(value string, value offset, value length) {
    uint8_t digest[MD5_BYTES];
    caml_md5_block(digest, String_val(string) + Long_val(offset), Unsigned_long_val(length));
    return caml_alloc_initialized_string(MD5_BYTES, (char *)digest);
}

value caml_md5_bytes(value bytes, value offset, value length) {
    return caml_md5_string(bytes, offset, length);
}

// A negative count means all that is left.
value caml_md5_chan(value channel, value count) {
    CAMLparam1(channel);
    uint8_t chunk[CHUNK_BYTES];
    Md5 md5;
    caml_MD5Init(&md5);
    uint64_t wanted = Long_val(count) < 0 ? UINT64_MAX : (uint64_t)Long_val(count);
    Channel *source = channel_lock(channel);
    while (md5.length < wanted) {
        size_t room = (size_t)MIN(wanted - md5.length, sizeof chunk);
        size_t got = channel_read(source, chunk, room);
        if (got == 0 && wanted != UINT64_MAX)
            caml_raise_end_of_file();
        if (got == 0)
            break;
        caml_MD5Update(&md5, chunk, got);
    }
    channel_unlock();
    uint8_t digest[MD5_BYTES];
    caml_MD5Final(digest, &md5);
    CAMLreturn(caml_alloc_initialized_string(MD5_BYTES, (char *)digest));
}

// BLAKE2b. Its state is the content of an abstract block.

enum { BLAKE_BLOCK = 128, BLAKE_MAX_BYTES = 64 };

typedef struct {
    uint64_t words[8], length;
    size_t held; // the last block is compressed differently, so a full one waits for more input
    uint8_t block[BLAKE_BLOCK];
} __attribute__((packed)) Blake;

static const uint64_t blake_start[8] = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
};

static const char *const blake_schedule[10] = {
    "0123456789abcdef", "ea489fd61c02b753", "b8c052fdae367194", "7931dcbe265a40f8",
    "905724afe1bc683d", "2c6a0b834d75fe19", "c51fed4a0763928b", "db7ec13950f4862a",
    "6fe9b308c2d714a5", "a2847615fb9e3cd0",
};

static inline uint64_t rotate_right(uint64_t word, unsigned count) {
    return word >> count | word << (64 - count);
}

// A round mixes the four columns of `v`, then its four diagonals, each in two halves.
static void blake_round(uint64_t v[16], const uint64_t message[16], const char *schedule) {
#pragma GCC unroll 16
    for (unsigned step = 0; step < 16; step++) {
        unsigned column = step / 2 % 4, slant = step / 8, second = step % 2;
        uint64_t *a = &v[column], *b = &v[4 + (column + slant) % 4];
        uint64_t *c = &v[8 + (column + 2 * slant) % 4], *d = &v[12 + (column + 3 * slant) % 4];
        *a += *b + message[schedule[step] - (schedule[step] >= 'a' ? 'a' - 10 : '0')];
        *d = rotate_right(*d ^ *a, second ? 16 : 32);
        *c += *d;
        *b = rotate_right(*b ^ *c, second ? 63 : 24);
    }
}

static void blake_compress(Blake *blake, bool last) {
    uint64_t v[16], message[16];
    memset(blake->block + blake->held, 0, BLAKE_BLOCK - blake->held);
    memcpy(message, blake->block, sizeof message);
    blake->length += blake->held;
    blake->held = 0;
    for (int i = 0; i < 8; i++) {
        v[i] = blake->words[i];
        v[i + 8] = blake_start[i];
    }
    v[12] ^= blake->length;
    v[14] ^= last ? UINT64_MAX : 0;
    for (int round = 0; round < 12; round++)
        blake_round(v, message, blake_schedule[round % 10]);
    for (int i = 0; i < 8; i++)
        blake->words[i] ^= v[i] ^ v[i + 8];
}

value caml_blake2_create(value digest_bytes, value key) {
    Blake blake = {0};
    size_t key_bytes = MIN(caml_string_length(key), BLAKE_MAX_BYTES);
    for (int i = 0; i < 8; i++)
        blake.words[i] = blake_start[i];
    blake.words[0] ^= 0x01010000 | key_bytes << 8 | Unsigned_long_val(digest_bytes);
    memcpy(blake.block, String_val(key), key_bytes);
    blake.held = key_bytes > 0 ? BLAKE_BLOCK : 0;
    value state = caml_alloc(Wsize_bsize(sizeof blake), Abstract_tag);
    *(Blake *)Data_abstract_val(state) = blake;
    return state;
}

value caml_blake2_update(value state, value bytes, value offset, value length) {
    Blake *blake = Data_abstract_val(state);
    const uint8_t *next = Bytes_val(bytes) + Long_val(offset), *end = next + Long_val(length);
    while (next < end) {
        if (blake->held == BLAKE_BLOCK)
            blake_compress(blake, false);
        size_t count = MIN((size_t)(end - next), BLAKE_BLOCK - blake->held);
        memcpy(blake->block + blake->held, next, count);
        blake->held += count;
        next += count;
    }
    return Val_unit;
}

value caml_blake2_final(value state, value digest_bytes) {
    Blake blake = *(Blake *)Data_abstract_val(state);
    blake_compress(&blake, true);
    return caml_alloc_initialized_string(MIN(Unsigned_long_val(digest_bytes), BLAKE_MAX_BYTES),
                                         (char *)&blake);
}
