# An installed tree works wherever it is moved to, and has its manual and its completion.
env -u MAKEFLAGS make --silent -C "$BUILD" install DESTDIR="$PWD/staged" prefix=/usr >install.log
mv staged/usr "moved é"
[ -z "$(find "moved é" -type l)" ]
cria="$PWD/moved é/bin/cria"

"$cria" profile "moved é/share/doc/cria/examples/sessions.ml" >report
grep -q '^1\..* sessions.ml:26 ' report
echo 'let () = print_string "ran"' >hello.ml
[ "$("$cria" run --bytecode hello.ml)" = ran ]
for target in $CROSS_TARGETS; do
  [ "$("$cria" run --target "$target" hello.ml)" = ran ]
done

grep -q 'CRIA DIFF' "moved é/share/man/man1/cria.1"
# shellcheck source=packaging/completion.bash
. "moved é/share/bash-completion/completions/cria"
COMP_WORDS=(cria diff --fail) COMP_CWORD=2
_cria "$cria" --fail diff
[ "${COMPREPLY[*]}" = --fail-above ]
