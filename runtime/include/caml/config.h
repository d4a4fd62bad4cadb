// Facts about the target, and the integer types of its word.
#pragma once
#include <inttypes.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#define SIZEOF_PTR __SIZEOF_POINTER__
#define SIZEOF_LONG __SIZEOF_LONG__
#define SIZEOF_INT __SIZEOF_INT__
#define SIZEOF_SHORT __SIZEOF_SHORT__
#define SIZEOF_LONGLONG __SIZEOF_LONG_LONG__

#if SIZEOF_PTR == 8
#define ARCH_SIXTYFOUR 1
#define ARCH_INT64_PRINTF_FORMAT "l"
#else
#define ARCH_ALIGN_DOUBLE 1
#define ARCH_ALIGN_INT64 1
#define ARCH_INT64_PRINTF_FORMAT "ll"
#endif
#define ARCH_INTNAT_PRINTF_FORMAT "l"
#define ARCH_INT32_PRINTF_FORMAT ""
#define ARCH_SIZET_PRINTF_FORMAT "z"
#define ARCH_INT32_TYPE int32_t
#define ARCH_UINT32_TYPE uint32_t
#define ARCH_INT64_TYPE int64_t
#define ARCH_UINT64_TYPE uint64_t
#define ARCH_FLOAT_ENDIANNESS 0x01234567
#define INT64_LITERAL(digits) INT64_C(digits)

#define Cache_line_bsize 64
#define FLAT_FLOAT_ARRAY 1
#define NO_NAKED_POINTERS 1
#define CAML_SAFE_STRING 1
#define THREADED_CODE 1 // the C compiler can jump to the address of a label

// What every Linux has. Stubs test these, and would quietly leave out code without them.
#define OCAML_OS_TYPE "Unix"
#define POSIX_SIGNALS 1
#define HAS_DIRENT 1
#define HAS_GETHOSTBYADDR_R 8 // its number of arguments
#define HAS_GETHOSTBYNAME_R 6
#define HAS_GETRUSAGE 1
#define HAS_GETTIMEOFDAY 1
#define HAS_IPV6 1
#define HAS_MKSTEMP 1
#define HAS_MMAP 1
#define HAS_NANOSECOND_STAT 1
#define HAS_NANOSLEEP 1
#define HAS_SELECT 1
#define HAS_SOCKETS 1
#define HAS_SOCKLEN_T 1
#define HAS_SYMLINK 1
#define HAS_TERMIOS 1
#define HAS_UNISTD 1

typedef long intnat;
typedef unsigned long uintnat;
#define CAML_INTNAT_MIN LONG_MIN
#define CAML_INTNAT_MAX LONG_MAX
#define CAML_UINTNAT_MAX ULONG_MAX

#define Max_young_wosize 256
#define Max_young_whsize 257
