// Bytecode, and the executables that hold it. It is for 64-bit machines.
//
// Frames lie as native code's do (mutator.h), on a stack of their own. The frame pointer is the
// address of the return address, and a register is a negative offset from it, in bytes. A call
// puts its arguments, then the closure, in the callee's first registers.
//
// A frame descriptor is found under the return address of a call, under the address of the second
// word of any other safe point, and under the address of a function for the poll on entering it.
//
// An executable is a copy of the VM, then the image, then the shared object of the program's C
// files if it has any, then the trailer. So it runs whatever later releases do to the opcodes.
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef enum {
#define OPCODE(name, operands) OP_##name,
#include "common/abi/opcodes.def"
#undef OPCODE
} Opcode;

enum {
    BYTECODE_VERSION = 2,
    BYTECODE_ALIGNMENT = 64 << 10, // of the image in the file: a multiple of every page size
    // The image is mapped here, and the VM is linked above it. So every address fits an operand.
    BYTECODE_IMAGE_START = 0x100000,
    BYTECODE_IMAGE_END = 0x60000000,
    BYTECODE_MAX_C_ARGUMENTS = 30,
    BYTECODE_MAX_C_FLOATS = 8,
};

// The numbers that compiler/core/core.h gives its conditions, cells and raises.
enum {
    BYTECODE_EQ,
    BYTECODE_NE,
    BYTECODE_LT,
    BYTECODE_LE,
    BYTECODE_GT,
    BYTECODE_GE,
    BYTECODE_BELOW,
    BYTECODE_NOT_BELOW
};
enum {
    BYTECODE_UINT8,
    BYTECODE_INT8,
    BYTECODE_UINT16,
    BYTECODE_INT16,
    BYTECODE_INT32,
    BYTECODE_INT64,
    BYTECODE_WORD,
    BYTECODE_FLOAT32,
    BYTECODE_FLOAT64
};
enum { BYTECODE_RAISE_NEW, BYTECODE_RAISE_AGAIN, BYTECODE_RAISE_UNTRACED };

// How LOAD and STORE reach a number.
#define BYTECODE_ACCESS(cell, scale, in_bigarray) ((cell) | (scale) << 8 | (in_bigarray) << 16)

// The loader adds the address of the C symbol `name` to the `width` bytes at `address`.
typedef struct {
    uint32_t address, width;
    uint32_t name; // an address too
} BytecodeImport;

#define BYTECODE_MAGIC "CRIA\0BC\n"

typedef struct {
    uint64_t image_offset, image_bytes, stubs_bytes;
    uint64_t program, imports; // addresses
    uint64_t import_count;
    uint64_t version;
    uint64_t checksum; // of all the file before it
    char magic[8];
} BytecodeTrailer;

uint64_t bytecode_checksum(const void *bytes, size_t length);
