// Facts about the target, and the integer types of its word.
#pragma once
#include <inttypes.h>
#include <stddef.h>
#include <stdint.h>

#define SIZEOF_PTR __SIZEOF_POINTER__
#define SIZEOF_LONG __SIZEOF_LONG__
#define SIZEOF_INT __SIZEOF_INT__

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
#define FLAT_FLOAT_ARRAY 1

typedef long intnat;
typedef unsigned long uintnat;

#define Max_young_wosize 256
#define Max_young_whsize 257
