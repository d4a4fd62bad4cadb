#include "cli/ocaml/configuration.h"

#include "cli/ocaml/tools.h"
#include "compiler/link/machines.h"
#include "config.h"

#include <stdio.h>

#define C_COMPILER CONFIGURATION_C_COMPILER
#define C_FLAGS CONFIGURATION_C_FLAGS
#define CPP_FLAGS CONFIGURATION_CPP_FLAGS
#define C_LIBRARIES "-lm -ldl -lpthread"
#define MAGIC(letter) "Caml1999" letter "035"

bool configuration_has_plugins(void) {
    return strcmp(machine_named(NULL)->name, "amd64") == 0;
}

// Build scripts may ask for any variable that OCaml has.
bool configuration_print(const char *name) {
    Arena arena = {0};
    const Machine *host = machine_named(NULL);
    const char *library = tools_library_folder(&arena);
    const char *const variables[][2] = {
        {"version", TOOLS_OCAML_VERSION},
        {"standard_library_default", library},
        {"standard_library", library},
        {"ccomp_type", "cc"},
        {"c_compiler", C_COMPILER},
        {"bytecode_cflags", C_FLAGS},
        {"ocamlc_cflags", C_FLAGS},
        {"bytecode_cppflags", CPP_FLAGS},
        {"ocamlc_cppflags", CPP_FLAGS},
        {"native_cflags", C_FLAGS},
        {"ocamlopt_cflags", C_FLAGS},
        {"native_cppflags", CPP_FLAGS},
        {"ocamlopt_cppflags", CPP_FLAGS},
        {"bytecomp_c_compiler", C_COMPILER " " C_FLAGS " " CPP_FLAGS},
        {"native_c_compiler", C_COMPILER " " C_FLAGS " " CPP_FLAGS},
        {"bytecomp_c_libraries", C_LIBRARIES},
        {"native_c_libraries", C_LIBRARIES},
        {"native_ldflags", ""},
        {"native_pack_linker", "ld -r -o "},
        {"native_compiler", "true"},
        {"architecture", host->name},
        {"model", "default"},
        {"int_size", host->word_bytes == 8 ? "63" : "31"},
        {"word_size", host->word_bytes == 8 ? "64" : "32"},
        {"system", "linux"},
        {"asm", "as"},
        {"asm_cfi_supported", "true"},
        {"with_frame_pointers", "false"},
        {"ext_exe", ""},
        {"ext_obj", ".o"},
        {"ext_asm", ".s"},
        {"ext_lib", ".a"},
        {"ext_dll", ".so"},
        {"os_type", "Unix"},
        {"default_executable_name", "a.out"},
        {"systhread_supported", "true"},
        {"host", host->triple},
        {"target", host->triple},
        {"flambda", "false"},
        {"safe_string", "true"},
        {"default_safe_string", "true"},
        {"flat_float_array", "true"},
        {"function_sections", "false"},
        {"afl_instrument", "false"},
        {"tsan", "false"},
        {"windows_unicode", "false"},
        {"supports_shared_libraries", "true"},
        {"native_dynlink", configuration_has_plugins() ? "true" : "false"},
        {"naked_pointers", "false"},
        {"exec_magic_number", MAGIC("X")},
        {"cmi_magic_number", MAGIC("I")},
        {"cmo_magic_number", MAGIC("O")},
        {"cma_magic_number", MAGIC("A")},
        {"cmx_magic_number", MAGIC("Y")},
        {"cmxa_magic_number", MAGIC("Z")},
        {"ast_impl_magic_number", MAGIC("M")},
        {"ast_intf_magic_number", MAGIC("N")},
        {"cmxs_magic_number", MAGIC("D")},
        {"cmt_magic_number", MAGIC("T")},
        {"linear_magic_number", MAGIC("L")},
        {"cria_version", PACKAGE_VERSION},
    };
    bool is_found = !name;
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        if (!name) {
            printf("%s: %s\n", variables[i][0], variables[i][1]);
        } else if (strcmp(name, variables[i][0]) == 0) {
            fputs(variables[i][1], stdout);
            is_found = true;
        }
    }
    arena_free(&arena);
    return is_found;
}

void configuration_add_makefile(Buffer *out, const char *prefix) {
    const char *const constants[] = {
        "OCAML_DEVELOPMENT_VERSION=false",
        "OCAML_VERSION_MAJOR=5",
        "OCAML_VERSION_MINOR=3",
        "OCAML_VERSION_PATCHLEVEL=0",
        "OCAML_VERSION_EXTRA=",
        "exec_prefix=$(prefix)",
        "BINDIR=$(prefix)/bin",
        "LIBDIR=$(prefix)/lib/ocaml",
        "STUBLIBDIR=$(prefix)/lib/ocaml/stublibs",
        "MANDIR=$(prefix)/man",
        "CC=" C_COMPILER,
        "CPP=" C_COMPILER " -E -P",
        "ARCMD=ar",
        "ASM=as",
        "ASPP=" C_COMPILER " -c",
        "O=o",
        "A=a",
        "S=s",
        "SO=so",
        "EXE=",
        "CMXS=cmxs",
        "EXT_OBJ=.o",
        "EXT_LIB=.a",
        "EXT_ASM=.s",
        "EXT_DLL=.so",
        "MODEL=default",
        "SYSTEM=linux",
        "CCOMPTYPE=cc",
        "TOOLCHAIN=cc",
        "UNIX_OR_WIN32=unix",
        "UNIXLIB=unix",
        "OTHERLIBRARIES=dynlink unix str systhreads",
        "NATIVE_COMPILER=true",
        configuration_has_plugins() ? "NATDYNLINK=true" : "NATDYNLINK=false",
        "SUPPORTS_SHARED_LIBRARIES=true",
        "SYSTHREAD_SUPPORT=true",
        "FLAMBDA=false",
        "FLAT_FLOAT_ARRAY=true",
        "NAKED_POINTERS=false",
        "SHAREDLIB_CFLAGS=-fPIC",
        "RPATH=-Wl,-rpath,",
        "MKSHAREDLIBRPATH=-Wl,-rpath,",
        "MKEXE=" C_COMPILER,
        "MKDLL=" C_COMPILER " -shared",
        "MKMAINDLL=" C_COMPILER " -shared",
        "OCAMLC_CFLAGS=" C_FLAGS,
        "OCAMLOPT_CFLAGS=" C_FLAGS,
        "OCAMLC_CPPFLAGS=" CPP_FLAGS,
        "OCAMLOPT_CPPFLAGS=" CPP_FLAGS,
        "BYTECCLIBS=" C_LIBRARIES,
        "NATIVECCLIBS=" C_LIBRARIES,
    };
    const Machine *host = machine_named(NULL);
    buffer_printf(out, "prefix=%s\nARCH=%s\nARCH64=%s\nHOST=%s\nTARGET=%s\n", prefix, host->name,
                  host->word_bytes == 8 ? "true" : "false", host->triple, host->triple);
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        buffer_printf(out, "%s\n", constants[i]);
}
