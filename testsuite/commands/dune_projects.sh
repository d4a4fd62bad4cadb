# The dune on PATH builds projects, with Cria as its compiler and no other OCaml.
export XDG_CACHE_HOME=$PWD/cache
unset OCAMLPATH

# put FILE LINE...
put() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "${@:2}" >"$1"
}

# refuses SOURCE TEXT...: the build fails with status 2, and its message holds each TEXT.
refuses() {
  local status=0 text
  "$CRIA" build -o program "$1" 2>message || status=$?
  cat message
  [ $status = 2 ]
  for text in "${@:2}"; do grep -qF -- "$text" message; done
}

project='my prøject'
put "$project/dune-project" '(lang dune 2.9)'
put "$project/dune" '(vendored_dirs vendor) ; (executable (name comment))'
put "$project/vendor/keep/dune" '(library (name keep) (modules keep))' \
  '(executable (name demo) (modules demo))'
put "$project/vendor/keep/keep.ml" 'let all : int list ref = ref []' 'let[@inline never] add x = all := x :: !all'
put "$project/vendor/keep/demo.ml" ''
put "$project/shapes/dune" \
  '(library (name shapes) (libraries unix) (foreign_stubs (language c) (names stubs)))' \
  '(rule (mode promote) (action (with-stdout-to made.ml (run ../tool/maker.exe))))'
put "$project/shapes/circle.ml" 'external answer : unit -> int = "answer"'
put "$project/shapes/stubs.c" '#include <caml/mlvalues.h>' \
  'value answer(value unit) { (void)unit; return Val_int(42); }'
put "$project/tool/dune" '(executable (name maker))'
put "$project/tool/maker.ml" 'let () = print_string "let word = \"made\""'
put "$project/app.opam" ''
put "$project/bin/dune" '(executable (name main) (public_name app) (libraries shapes keep))' \
  '(rule (with-stdout-to built.ml (echo "let profile = \"%{profile}\"")))'
put "$project/bin/main.ml" 'let () = for i = 1 to 500_000 do' '  Keep.add i done' \
  'let () = Printf.printf "%d %s %s" (Shapes.Circle.answer ()) Shapes.Made.word Built.profile'
put "$project/test/dune" '(test (name check) (libraries alcotest))'
put "$project/test/check.ml" ''

find "$project" | sort >before
[ "$("$CRIA" run "$project")" = '42 made release' ]
[ "$(cd "$project/bin" && "$CRIA" run main.ml)" = '42 made release' ]
[ "$("$CRIA" run --profile dev "$project/bin/main.exe")" = '42 made dev' ]
"$CRIA" build "$project"
[ "$(./main)" = '42 made release' ]
if "$CRIA" build -o "$project/bin/main.ml" "$project/bin/main.ml" 2>message; then false; fi
grep 'would overwrite the source' message
"$CRIA" check "$project/shapes"
if grep -q 'CRIA_MEMPROF_ENABLED 1' "$BUILD/config.h"; then
  "$CRIA" profile "$project" | grep '^main.ml:2 holds'
fi
find "$project" | sort | diff before -

put "$project/tool/maker.ml" 'let () = print_string "let word = \"changed\""'
[ "$("$CRIA" run "$project")" = '42 changed release' ]
put "$project/shapes/circle.ml" 'let answer () = "none" + 1'
refuses "$project" 'circle.ml", line 1'
if grep opam message; then false; fi

# What is missing is named all at once, with its remedy.
put "$project/shapes/dune" '(library (name shapes) (libraries unix absent.part other_world)' \
  ' (preprocess (pps ppx_absent -- -flag value)))'
put elsewhere/other_world/META ''
put elsewhere/other_world/other_world.cmi Caml1999I035
OCAMLPATH=$PWD/elsewhere refuses "$project" 'not installed for Cria: absent ppx_absent' \
  'another OCaml: other_world' 'opam switch create' 'opam install absent ppx_absent other_world'
if PATH=/nowhere "$CRIA" build "$project" 2>message; then false; fi
grep 'dune is not on PATH.*apt install ocaml-dune' message
put "$project/tool/dune" '(executables (names maker other))'
refuses "$project/tool" 'several executables' 'tool/maker.exe' 'tool/other.exe'
put "$project/dune-project" '(lang dune 99.0)'
refuses "$project/bin" 'too old for this project'

# With a toolchain on PATH, its libraries serve, and their sources outlive their build.
"$CRIA" toolchain switch
PATH=$PWD/switch/bin:$PATH
put package/dune-project '(lang dune 2.9)'
put package/store.opam ''
put package/dune '(* -*- tuareg -*- *)' 'let () = Jbuild_plugin.V1.send "(library (public_name store))"'
put package/store.ml 'let all : int list ref = ref []' 'let[@inline never] add x = all := x :: !all'
(cd package && dune build -p store @install && dune install --prefix "$OLDPWD/switch")
rm -r package
put user/dune-project '(lang dune 2.9)'
put user/dune '(executable (name main) (libraries store memtrace))'
put user/main.ml 'let () = for i = 1 to 500_000 do' '  Store.add i done'
"$CRIA" build user
grep -qaF switch/lib/store/store.ml main
if grep -q 'CRIA_MEMPROF_ENABLED 1' "$BUILD/config.h"; then
  "$CRIA" profile user | grep '^main.ml:2 holds'
fi
