# dune itself, with a toolchain on PATH: both back ends, stubs, virtual libraries and rebuilds, all in
# the profile where warnings are errors.
# shellcheck source=testsuite/toolchain.sh
. "$TESTSUITE/toolchain.sh"

# put FILE LINE...
put() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "${@:2}" >"$1"
}

# An installed virtual library makes dune read its imports with ocamlobjinfo.
put package/dune-project '(lang dune 2.9)'
put package/clock.opam ''
put package/dune '(library (public_name clock) (virtual_modules source))'
put package/source.mli 'val now : unit -> int'
put package/report.ml 'let text () = "at " ^ string_of_int (Source.now ())'
(cd package && dune build @install && dune install --prefix "$OLDPWD/installed" 2>/dev/null)
rm -r package
export OCAMLPATH=$PWD/installed/lib

put app/dune-project '(lang dune 2.9)'
put app/fixed/dune '(library (name fixed) (implements clock) (foreign_stubs (language c) (names now)))'
put app/fixed/source.ml 'external now : unit -> int = "now"'
put app/fixed/now.c '#include <caml/mlvalues.h>' 'value now(value unit) { (void)unit; return Val_int(12); }'
put app/hooks/dune '(library (name hooks) (library_flags -linkall))'
put app/hooks/unnamed.ml 'let () = print_string "hook "'
put app/parts/dune '(library (name parts) (modules_without_implementation kinds))'
put app/parts/kinds.mli 'type t = Word of string'
put app/parts/first.ml 'let word = Kinds.Word "one"'
put app/parts/unused.ml 'let () = print_string "never "'
put app/dune '(executable (name main) (modes exe byte) (libraries fixed hooks parts threads.posix str))'
put app/main.ml 'let (Parts.Kinds.Word word) = Parts.First.word' \
  'let show () = print_string (Str.global_replace (Str.regexp " ") "_" (Clock.Report.text ()) ^ word)' \
  'let () = Thread.join (Thread.create show ())'
cd app || exit
dune build --root . 2>message
[ ! -s message ]
prints 'hook at_12one' _build/default/main.exe
prints 'hook at_12one' _build/default/main.bc

# A unit depends only on interfaces, so new code for one must still reach its users.
put parts/first.ml 'let word = Kinds.Word "two"'
dune build --root . ./main.exe
prints 'hook at_12two' _build/default/main.exe

put parts/first.ml 'let word = let idle = 1 in Kinds.Word "two"'
if dune build --root . ./main.exe 2>message; then false; fi
grep -F 'Error (warning 26' message
