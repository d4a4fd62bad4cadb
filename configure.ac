AC_INIT([Cria], [0.1.0])
AC_CONFIG_SRCDIR([common/abi/values.h])
AC_CONFIG_AUX_DIR([config/aux])
AC_CONFIG_MACRO_DIRS([config/m4])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AS
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
AC_CHECK_TOOL([OBJDUMP], [objdump])
AC_SYS_LARGEFILE
CRIA_NAME_TARGET

CRIA_SWITCH([memprof], [yes], [--disable-memprof], [build a runtime that cannot sample])
CRIA_SWITCH([werror], [no], [--enable-werror], [make compiler warnings errors])
CRIA_SWITCH([runtime-only], [no], [--enable-runtime-only],
            [build only the runtime, for a cross compiler])

AS_IF([test "$enable_memprof" = yes], [memprof=1], [memprof=0])
AC_DEFINE_UNQUOTED([CRIA_MEMPROF_ENABLED], [$memprof], [1 if the runtime can sample.])
AM_CONDITIONAL([MEMPROF], [test "$enable_memprof" = yes])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])
AM_CONDITIONAL([TOOLS], [test "$enable_runtime_only" = no])

CRIA_NEED_OPENED_LIBRARY([LIBFFI], [ffi], [ffi.h], [libffi-dev])
AS_IF([test "$enable_runtime_only" = no], [
  CRIA_NEED_OPENED_LIBRARY([LIBUNWIND], [unwind-generic], [libunwind.h], [libunwind-dev])
  CRIA_NEED_LIBRARY([ZLIB], [zlib], [zlib1g-dev])
  CRIA_NEED_LIBRARY([JANSSON], [jansson], [libjansson-dev])
  CRIA_NEED_LIBRARY([LIBDW], [libdw], [libdw-dev])
  AC_CHECK_LIB([iberty], [cplus_demangle], [:],
               [AC_MSG_ERROR([libiberty is missing (Debian: libiberty-dev)])])
  PKG_CHECK_MODULES([CHECK], [check], [have_check=yes],
                    [AC_MSG_WARN([`make check` needs Check (Debian: check)])])
])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
