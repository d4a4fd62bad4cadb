# What dune-site and dune-build-info rely on: `dune install` rewrites strings inside compiled files.
# shellcheck source=testsuite/toolchain.sh
. "$TESTSUITE/toolchain.sh"

mkdir package
echo '(lang dune 2.9)' >package/dune-project
touch package/stamp.opam
echo '(library (public_name stamp) (modules stamp))
      (executable (name main) (modules main) (modes byte_complete) (libraries stamp))
      (install (section bin) (files (main.bc.exe as stamped)))' >package/dune
# A placeholder gives its own length. This one asks for "ab" three times.
printf 'let text = String.trim (Sys.opaque_identity "%-64s")\n' '%%DUNE_PLACEHOLDER:64:repeat:3:2:ab' |
  sed -E ':pad; s/(:ab%*) /\1%/; t pad' >package/stamp.ml
echo 'let () = print_string Stamp.text' | tee package/main.ml >user.ml
(cd package && dune build -p stamp @install && dune install --prefix "$OLDPWD/installed" 2>/dev/null)

prints '=6:ababab' installed/bin/stamped
ocamlopt -I installed/lib/stamp stamp.cmxa user.ml -o user
prints '=6:ababab' ./user
if [ "$(ocamlc -config-var native_dynlink)" = true ]; then
  echo 'let () = Dynlink.loadfile "installed/lib/stamp/stamp.cmxs"; print_string "loaded"' >host.ml
  ocamlopt host.ml -o host
  prints loaded ./host
fi
