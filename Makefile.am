# One non-recursive Makefile. Each folder's build.am adds its files to these lists.
common_sources =
compiler_sources =
profiler_sources =
cli_sources =
runtime_sources =
stdlib_sources =
runtime_headers =
unit_tests =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = README.adoc CHANGES.adoc LICENSE bootstrap docs examples config/lint \
	config/lint-python.js .clang-format .clang-tidy

ARFLAGS = cr
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/runtime/include
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wno-missing-field-initializers $(WERROR)

include common/build.am
include compiler/build.am
include runtime/build.am
include stdlib/build.am
include profiler/build.am
include cli/build.am

# The runtime, which every compiled program links. The linker drops the sections it does not use.
targetdir = $(crialibdir)/$(CRIA_TARGET)
target_LIBRARIES = runtime/libcria.a runtime/libcria_debug.a runtime/libcria_native.a
runtime_cflags = $(AM_CFLAGS) -ffunction-sections -fdata-sections -fno-pie -fno-strict-aliasing \
	-funwind-tables -ftls-model=local-exec
runtime_libcria_a_SOURCES = $(runtime_sources)
runtime_libcria_a_CFLAGS = $(runtime_cflags)
# Every link copies the runtime's debug information. Lines and inlined calls are what a profile
# needs; types and variables would double the time of a small link. The debug runtime has them.
$(runtime_libcria_a_OBJECTS): CFLAGS += -g1
runtime_libcria_debug_a_SOURCES = $(runtime_sources)
runtime_libcria_debug_a_CFLAGS = $(runtime_cflags) -DCRIA_DEBUG
runtime_libcria_native_a_SOURCES = $(native_sources)
runtime_libcria_native_a_CFLAGS = $(runtime_cflags)

# The malloc interposer. It comes just before the runtime in a link, which so takes it only if
# nothing earlier defines malloc (runtime/memprof/malloc/malloc_stacks.c relies on this order).
if MEMPROF
interposer_library = runtime/libcria_malloc.a
interposer_flags = -Wl,--undefined=malloc,$(interposer_library)
target_LIBRARIES += runtime/libcria_malloc.a
runtime_libcria_malloc_a_SOURCES = $(interposer_sources)
runtime_libcria_malloc_a_CFLAGS = $(runtime_cflags) $(interposer_cflags)
endif

# `cria` finds all that it needs in ../lib/cria, so an installed tree can be moved. The build tree
# has the same layout, made of links.
crialibdir = $(bindir)/../lib/cria

if TOOLS
bin_PROGRAMS = bin/cria
noinst_LIBRARIES = libcommon.a libcompiler.a libprofiler.a
libcommon_a_SOURCES = $(common_sources)
libcompiler_a_SOURCES = $(compiler_sources)
libprofiler_a_SOURCES = $(profiler_sources)
bin_cria_SOURCES = $(cli_sources)
tool_libraries = libcompiler.a libprofiler.a libcommon.a $(ZLIB_LIBS) $(JANSSON_LIBS) $(LIBDW_LIBS) \
	-liberty -lm -lpthread
bin_cria_LDADD = $(tool_libraries)
bin_cria_DEPENDENCIES = libcompiler.a libprofiler.a libcommon.a
nobase_dist_crialib_DATA = $(stdlib_sources)
camldir = $(crialibdir)/include/caml
dist_caml_DATA = $(runtime_headers)

# The VM has all of the runtime, and exports it by name. It lies above its image (abi/bytecode.h).
# GCC's merging of equal code would undo its threaded dispatch.
vmdir = $(targetdir)
vm_PROGRAMS = runtime/cria-vm runtime/cria-vm_debug
noinst_LIBRARIES += libvm.a
vm_cflags = -fno-crossjumping -fno-gcse -fno-tree-vectorize -fno-math-errno
libvm_a_SOURCES = $(vm_sources) runtime/vm/main.c
libvm_a_CFLAGS = $(runtime_cflags) $(vm_cflags)
vm_flags = -no-pie -rdynamic -Wl,-Ttext-segment=0x60000000,--strip-debug,--no-as-needed \
	$(interposer_flags)
runtime_cria_vm_SOURCES =
runtime_cria_vm_LDFLAGS = $(vm_flags) \
	-Wl,--whole-archive,libvm.a,runtime/libcria.a,--no-whole-archive
runtime_cria_vm_LDADD = -lm -lpthread -ldl
runtime_cria_vm_DEPENDENCIES = libvm.a runtime/libcria.a $(interposer_library)
runtime_cria_vm_debug_SOURCES =
runtime_cria_vm_debug_LDFLAGS = $(vm_flags) \
	-Wl,--whole-archive,libvm.a,runtime/libcria_debug.a,--no-whole-archive
runtime_cria_vm_debug_LDADD = $(runtime_cria_vm_LDADD)
runtime_cria_vm_debug_DEPENDENCIES = libvm.a runtime/libcria_debug.a $(interposer_library)

# The VM again, for a program that is a shared library. Signal handlers read thread-local variables.
vm_LIBRARIES = runtime/libcria_shared.a
runtime_libcria_shared_a_SOURCES = $(runtime_sources) $(vm_sources) runtime/vm/embedded.c
runtime_libcria_shared_a_CFLAGS = $(runtime_cflags) $(vm_cflags) -fPIC -ftls-model=initial-exec \
	-fno-semantic-interposition

# The standard library, compiled for each size of word.
crialib_DATA = stdlib/64.units stdlib/32.units
CLEANFILES += $(crialib_DATA)
stdlib/64.units stdlib/32.units: bin/cria $(stdlib_sources)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && bin/cria precompile "$(srcdir)/stdlib" $@

all-local: cria

.PHONY: cria
cria: bin/cria runtime/libcria.a runtime/libcria_native.a runtime/cria-vm runtime/cria-preload.so \
		$(crialib_DATA)
	@$(MKDIR_P) lib/cria
	@ln -sfn "$(abs_srcdir)/stdlib" lib/cria/stdlib
	@ln -sfn "$(abs_srcdir)/packaging/opam" lib/cria/opam
	@ln -sfn "$(abs_srcdir)/packaging/toolchain" lib/cria/toolchain
	@ln -sfn "$(abs_srcdir)/runtime/include" lib/cria/include
	@ln -sfn ../../runtime lib/cria/$(CRIA_TARGET)
	@cd lib/cria && ln -sf ../../stdlib/64.units ../../stdlib/32.units .
	@ln -sfn bin/cria cria

clean-local:
	rm -rf lib cria

include packaging/build.am
include testsuite/build.am
endif
