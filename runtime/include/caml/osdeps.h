// Code that also builds on Windows names the system's functions through these.
#pragma once
#include "memory.h"

#define access_os access
#define chdir_os chdir
#define chmod_os chmod
#define execv_os execv
#define execve_os execve
#define execvp_os execvp
#define execvpe_os execvpe
#define fopen_os fopen
#define getcwd_os getcwd
#define mkdir_os mkdir
#define mktemp_os mktemp
#define open_os open
#define putenv_os putenv
#define rename_os rename
#define rmdir_os rmdir
#define sscanf_os sscanf
#define stat_os stat
#define strcmp_os strcmp
#define strcpy_os strcpy
#define strlen_os strlen
#define system_os system
#define unlink_os unlink

#ifdef CAML_INTERNALS
#define T(literal) literal
#define main_os main
#define fallthrough __attribute__((fallthrough))
#endif
