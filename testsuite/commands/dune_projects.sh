# Dune projects build as they lie on disk, and what cannot be built is named.

# put FILE LINE...
put() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "${@:2}" >"$1"
}

# prints EXPECTED SOURCE...
prints() {
  diff <(printf '%s\n' "$1") <("$CRIA" run "${@:2}")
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
put "$project/dune-project" '(lang dune 3.0)' '(version 1.2)'
put "$project/base/dune" $'; saved with CRLF\r' \
  $'(library (name base) (wrapped false) (modules :standard \\ broken))\r'
put "$project/base/helpers.ml" 'let twice x = 2 * x' 'let () = print_string "base "'
put "$project/base/broken.ml" 'not OCaml ('
put "$project/cram.t/dune" '(library (name base'
put "$project/base/unused.ml" 'let () = print_string "unused "'
put "$project/shapes/dune" '(include_subdirs unqualified)' \
  '(library (name shapes) (public_name geometry.shapes) (flags (:standard -open Helpers))' \
  ' (libraries base (select clock.ml from (absent -> clock.absent.ml) (-> clock.plain.ml)))' \
  ' (foreign_stubs (language c) (names stubs) (flags -DANSWER=42)))' \
  '(rule (enabled_if (< %{ocaml_version} 5.0)) (action (copy compat.old compat.ml)))' \
  '(rule (enabled_if (>= %{ocaml_version} 5.0)) (action (copy compat.new compat.ml)))'
put "$project/shapes/compat.old" 'let era = "old"'
put "$project/shapes/compat.new" 'let era = "new"'
put "$project/shapes/clock.plain.ml" 'let kind = "plain"'
put "$project/shapes/util.ml" 'let name = "shapes"'
put "$project/shapes/round/circle.ml" 'exception Flat' 'external answer : unit -> int = "answer"' \
  'let describe () = Printf.sprintf "%s %d %s %s" Util.name (twice (answer ())) Compat.era Clock.kind'
put "$project/shapes/stubs.c" '#include <caml/mlvalues.h>' \
  'value answer(value unit) { (void)unit; return Val_int(ANSWER); }'
put "$project/text/dune" '(library (name text))'
put "$project/text/util.ml" 'let name = "text"'
put "$project/text/text.ml" 'let name = Util.name'
put "$project/fancy/dune" '(library (name fancy) (preprocess (pps ppx_deriving.show)))'
put "$project/fancy/fancy.ml" 'let x = 1'
put "$project/bin/dune" '(executable (name main) (libraries geometry.shapes text))'
put "$project/bin/util.ml" 'let name = "bin"'
put "$project/bin/main.ml" 'let () = print_endline (String.concat " "' \
  '[Shapes.Circle.describe (); Text.name; Util.name; Printexc.to_string Shapes.Circle.Flat])'
put "$project/test/dune" '(test (name check) (libraries text))'
put "$project/test/check.ml" 'let () = print_endline Text.name'

whole='base shapes 84 new plain text bin Shapes__Circle.Flat'
prints "$whole" "$project"
(cd "$project/bin" && prints "$whole" main.ml)
prints text "$project/test/check.exe"
put outside.ml 'let () = print_endline Shapes.Util.name'
prints shapes outside.ml "$project"

put "$project/test/check.ml" 'let () = print_endline Text.Util.name'
refuses "$project/test" 'check.ml", line 1' 'Text.Util'
put "$project/test/dune" '(test (name check)' ' (libraries fancy))'
put "$project/test/check.ml" 'let () = print_int Fancy.x'
refuses "$project/test" 'fancy/dune", line 1' 'ppx'
put "$project/test/dune" '(test (name check)' ' (libraries lwt))'
refuses "$project/test" 'test/dune", line 2' 'The library lwt is not in the sources'
put "$project/test/dune" '(test (name check))' '(rule (with-stdout-to fancy.ml (run make_it)))'
refuses "$project/test" 'test/dune", line 2' 'This rule makes'
put "$project/_build/default/test/fancy.ml" 'let x = print_endline "built"; 0'
put "$project/test/check.ml" 'let _ = Fancy.x'
prints built "$project/test"
put "$project/test/dune" '(test (name check))' \
  '(rule (with-stdout-to version.ml (echo "let v =" "\"%{version:text}\"")))'
put "$project/test/check.ml" 'let () = print_endline Version.v'
prints 1.2 "$project/test"
put "$project/test/again/dune" '(copy_files# ../*.{ml,mli})' '(executable (name check))'
prints 1.2 "$project/test/again"
rm -r "$project/test/again"
put "$project/test/effects.ml" 'let () = print_endline "aliased"'
put "$project/test/check.ml" 'module E = Effects'
prints aliased "$project/test"
put "$project/test/check.ml" 'let _ = Fancy.x'
put "$project/test/dune" '(tests (names check other))'
refuses "$project/test" 'several executables' 'test/check.exe' 'test/other.exe'
put "$project/test/dune" '(test (name check) (preprocess (action (run sed "s/Fancy.x/print_endline \"it'"'"'s\"/" %{input-file}))))'
prints "it's" "$project/test"
put "$project/text/dune" '(library (name text) (libraries fancy))'
put "$project/fancy/dune" '(library (name fancy) (libraries text))'
refuses "$project" 'text -> fancy -> text'
put "$project/text/dune" '(library (name text)'
refuses "$project" 'text/dune", line 1' 'never closed'
put "$project/text/dune" "(copy_files ../base/$(printf '{,}%.0s' {1..60})x)"
refuses "$project" 'text/dune", line 1' 'more than 1000 choices'

# Each library of a long chain sees all those below it.
mkdir chain
for ((i = 1; i <= 1000; i++)); do
  echo "(library (name l$i) (modules) (libraries l$((i - 1)) l$((i / 2))))"
done >chain/dune
echo '(library (name l0) (modules l0)) (executable (name main) (modules main) (libraries l1000))' \
  >>chain/dune
put chain/l0.ml 'let name = "bottom"'
put chain/main.ml 'let () = print_endline L0.name'
prints bottom chain


# Dune names a module through an alias, so `module type of` keeps its types equal to the module's.
put kinds/dune-project '(lang dune 3.0)'
put kinds/lib/dune '(library (name kinds))'
put kinds/lib/kind.ml 'type t = Plain | Fancy'
put kinds/lib/choice.ml 'let best = Kind.Fancy'
put kinds/lib/kinds.ml 'module Kind = Kind' 'module Choice = Choice'
put kinds/lib/kinds.mli 'module Kind : module type of Kind' 'module Choice = Choice'
put kinds/bin/dune '(executable (name main) (libraries kinds))'
put kinds/bin/size.ml 'type t = Small'
put kinds/bin/main.ml 'module Same : module type of Size = Size' 'open Kinds' \
  'let () = Printf.printf "%b\n" (Choice.best = Kind.Fancy && (Same.Small : Same.t) = Size.Small)'
prints true kinds

# Flags and preprocessors that the project itself makes are taken from dune's build folder.
put made/dune-project '(lang dune 3.0)'
put made/bin/dune '(executable (name main) (foreign_stubs (language c) (names n) (flags (:include flags.sexp)))' \
  ' (preprocess (action (run %{project_root}/tools/shout.exe %{input-file}))))'
put made/bin/n.c 'long number(void) { return 2 * NUMBER + 1; }'
put made/bin/main.ml 'external n : unit -> int = "number"' 'let () = Printf.printf "quiet %d\n" (n ())'
refuses made 'flags.sexp' "Run 'dune build' once"
put made/_build/default/bin/flags.sexp '(-DNUMBER=7)'
refuses made 'shout.exe' "run 'dune build' once"
put made/_build/default/tools/shout.exe '#!/bin/sh' "sed s/quiet/LOUD/ \"\$1\""
chmod +x made/_build/default/tools/shout.exe
prints 'LOUD 7' made
