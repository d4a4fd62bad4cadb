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
