#!/bin/bash
# Prints the manual page. It is made from the command's own help, so the two cannot disagree.
#
#   packaging/make-manual.sh CRIA
set -euo pipefail
cria=${1:?usage: make-manual.sh CRIA}

verbatim() {
  echo .nf
  sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/^[.']/\\\\\\&&/"
  echo .fi
}

cat <<END
.TH CRIA 1 "" "$("$cria" --version)"
.SH NAME
cria \\- compile OCaml programs, and profile their memory
.SH DESCRIPTION
END
"$cria" --help | verbatim
for command in $("$cria" --help | awk '/^  [a-z]/ && $1 != "help" { print $1 }'); do
  echo ".SH \"CRIA ${command^^}\""
  "$cria" "$command" --help | verbatim
done
cat <<'END'
.SH ENVIRONMENT
Every program that Cria compiles obeys these.
.TP
.BI MEMTRACE= FILE
Write a trace to FILE, in which %p is the process id.
.TP
.BI MEMTRACE_RATE= R
Sample each word with probability R.
.TP
.BI CRIA_MEMPROF= RATE[,DEPTH[,THRESHOLD]]
On each SIGUSR1, append the live samples to the file memory_profile.
.TP
.BI CRIA_CONTROL= PATH
Listen there for cria attach.
.SH "SEE ALSO"
The pages in share/doc/cria, beside the folder that holds the command.
END
