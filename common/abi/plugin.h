// Plugins: the files that Dynlink loads, for either engine.
//
// A plugin is the shared object of its C code if it has any, then its own code as a relocatable ELF
// object, then its manifest, then the trailer. The object is the same as an executable's, Program
// and all. The runtime maps it in the low 2 GiB and relocates it, so it need not be
// position-independent, and making it runs no linker.
#pragma once
#include <stdint.h>

#define PLUGIN_MAGIC "CRIA\0PL\n"

enum {
    PLUGIN_VERSION = 2,          // raise it with any change to common/abi
    PLUGIN_ALIGNMENT = 64 << 10, // of the object in the file: a multiple of every page size
    PLUGIN_PAGE_BYTES = 4 << 10, // amd64's: only code lies on the pages of the code

    // No closure takes more arguments at once, in a plugin or in a program that loads them. So the
    // appliers of each serve the closures of all.
    PLUGIN_LARGEST_ARITY = 32,
};

// The runtime says where the globals go.
#define GLOBALS_SYMBOL "cria.globals"

// With a decimal number after it, this stands for those low bits of a block's header, once their
// shape is renumbered.
#define HEADER_SYMBOL_PREFIX "cria.header."

typedef struct {
    uint64_t object_offset;
    uint64_t manifest_offset, manifest_bytes; // stdlib/extra/dynlink.ml reads it
    uint64_t is_native;
    uint64_t version;
    uint64_t checksum; // bytecode_checksum of all the file before it
    char magic[8];
} PluginTrailer;
