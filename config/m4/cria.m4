# CRIA_NAME_TARGET
# Names the machine that is being built for as Cria does: amd64, arm64 or arm.
AC_DEFUN([CRIA_NAME_TARGET], [
  AS_CASE([$host],
    [x86_64-*-linux*], [CRIA_TARGET=amd64],
    [aarch64-*-linux*], [CRIA_TARGET=arm64],
    [arm*-*-linux*eabihf], [CRIA_TARGET=arm],
    [AC_MSG_ERROR([Cria runs on Linux on amd64, arm64 and arm, not on $host])])
  AM_CONDITIONAL([TARGET_AMD64], [test "$CRIA_TARGET" = amd64])
  AM_CONDITIONAL([TARGET_ARM64], [test "$CRIA_TARGET" = arm64])
  AM_CONDITIONAL([TARGET_ARM], [test "$CRIA_TARGET" = arm])
  AC_SUBST([CRIA_TARGET])
  AC_DEFINE_UNQUOTED([CRIA_HOST_TARGET], ["$CRIA_TARGET"], [The target that this build runs on.])
])

# CRIA_SWITCH(NAME, DEFAULT, FLAG, HELP)
# A yes-or-no option, in $enable_NAME.
AC_DEFUN([CRIA_SWITCH], [
  AC_ARG_ENABLE([$1], [AS_HELP_STRING([$3], [$4])], [], [AS_TR_SH([enable_$1])=$2])
])

# CRIA_NEED_LIBRARY(VARIABLE, PKG-CONFIG-NAME, DEBIAN-PACKAGE)
AC_DEFUN([CRIA_NEED_LIBRARY], [
  PKG_CHECK_MODULES([$1], [$2], [], [AC_MSG_ERROR([$2 is missing (Debian: $3)])])
])

# CRIA_NEED_OPENED_LIBRARY(VARIABLE, NAME, HEADER, DEBIAN-PACKAGE)
# For a library that is opened at run time: checks its header, and defines VARIABLE_SONAME.
AC_DEFUN([CRIA_NEED_OPENED_LIBRARY], [
  AC_CHECK_HEADER([$3], [], [AC_MSG_ERROR([$3 is missing (Debian: $4)])])
  AC_MSG_CHECKING([for the soname of lib$2])
  cria_soname=$($OBJDUMP -p "$($CC $LDFLAGS -print-file-name=lib$2.so)" | sed -n 's/^ *SONAME *//p')
  AC_MSG_RESULT([$cria_soname])
  AS_IF([test -z "$cria_soname"], [AC_MSG_ERROR([lib$2.so is missing (Debian: $4)])])
  AC_DEFINE_UNQUOTED([$1_SONAME], ["$cria_soname"], [The name to open lib$2 by.])
])
