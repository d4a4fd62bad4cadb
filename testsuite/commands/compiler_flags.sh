# ocamlc and ocamlopt obey a flag that changes meaning, or refuse it.
# shellcheck source=testsuite/toolchain.sh
. "$TESTSUITE/toolchain.sh"

# runs TEXT SOURCE FLAG...
runs() {
  echo "$2" >source.ml
  ocamlc "${@:3}" source.ml -o program
  prints "$1" ./program
}

# infers TEXT SOURCE FLAG...
infers() {
  echo "$2" >source.ml
  prints "$1" ocamlc -i "${@:3}" source.ml
}

legacy='let () = Printf.printf "[%.4s|%-.3b|%-05d|%06.3d|%++ d|%.f|%#s]" "ab" true 1 2 3 4.4 "c"'
runs '[  ab|true|1    |   002|+3|4|c]' "$legacy" -no-strict-formats
refuses 'Invalid format' ocamlc source.ml
runs failed 'type _ t = I : int -> int t | F : float -> float t
let f (F x) = x and g = function F x -> x
let fails f = try ignore (f (Obj.magic (I 1))); false with Match_failure _ -> true
let () = if fails f && fails g then print_string "failed"' -safer-matching

checks='let () = print_string (try assert (1 = 2); "off" with Assert_failure _ -> "on")'
runs on "$checks"
runs off "$checks" -noassert
OCAMLPARAM=_,noassert=1 runs off "$checks"
OCAMLPARAM=_,noassert=0,O3=1 runs on "$checks" -noassert
printf '%s\r\n' -noassert >words; runs off "$checks" -args words
printf '%s\0' -w -a -noassert >words; runs off "$checks" -args0 words

indexes='module Array = struct let get _ _ = "checked" let unsafe_get _ _ = "unchecked" end
         let () = print_string ().(0)'
runs checked "$indexes"
runs unchecked "$indexes" -unsafe

boxes='type a = A of int type b = B of int [@@boxed]
       let () = Printf.printf "%b %b" (Obj.is_int (Obj.repr (A 1))) (Obj.is_int (Obj.repr (B 1)))'
runs 'false false' "$boxes"
runs 'true false' "$boxes" -unboxed-types

infers "val f : (unit -> 'a) -> int" 'let f g = g (); 1'
infers 'val f : (unit -> unit) -> int' 'let f g = g (); 1' -strict-sequence
infers "val cell : '_weak1 list ref" 'let cell = ref []'
runs 1 'let effect = 1 let () = print_int effect' -keywords 5.2
refuses 'Syntax error' ocamlc -i -keywords 5.2+effect source.ml
infers 'val n : int' 'let n = length []' -open List
echo 'let () = print_int 1' >source.ml
refuses 'Unbound value print_int' ocamlc -c -nopervasives source.ml

# The flags hold for one unit, whose types others may then use.
echo 'let rec swallow n = print_int n; swallow' >cycles.ml
refuses 'Error' ocamlc -c cycles.ml
ocamlc -c -rectypes cycles.ml
runs 12 'let _ = [ Cycles.swallow; Cycles.swallow 1 2 ]' -w -5 cycles.cmo

# A warning that is an error leaves no output.
echo 'let f = function true -> 1' >partial.ml
refuses 'Error (warning 8' ocamlc -c -warn-error +8 partial.ml
[ ! -e partial.cmo ]; [ ! -e partial.cmi ]
ocamlc -c -w @8 -warn-error -a partial.ml 2>message; grep -F 'Warning 8' message

# The output names the unit, and -intf-suffix says that an interface has been compiled.
mkdir out
echo 'let name = __MODULE__ let secret = 1' >x.pp.ml
echo 'val name : string' >x.sig
ocamlc -bin-annot -c -o out/lib__X.cmi -intf x.sig
refuses 'Could not find the .cmi file' ocamlopt -c -intf-suffix .ml -o out/lib__X.cmx -impl x.pp.ml
ocamlopt -c -I out -intf-suffix .ml -o out/lib__X.cmx -impl x.pp.ml
prints 'lib__X.cmi lib__X.cmti lib__X.cmx lib__X.o' sh -c 'cd out && echo *'
echo 'let () = print_string Lib__X.name' >source.ml
ocamlopt -I out lib__X.cmx source.ml; prints Lib__X ./a.out
echo 'let n = Lib__X.secret' >source.ml
refuses 'Unbound value Lib__X.secret' ocamlc -c -I out source.ml
ocamlc -stop-after parsing source.ml

echo 'let word = "summer"' >été.ml
ocamlc -c -warn-error +a été.ml
runs summer 'let () = print_string Été.word' été.cmo

# Only native code needs a second stub for more than five arguments.
cat >six_stubs.c <<'END'
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/minor_gc.h>
value first_and_last(value *arguments, int count) {
    CAMLparamN(arguments, count);
    caml_minor_collection();
    for (int i = 0; i < 100000; i++)
        caml_copy_string("filler");
    CAMLreturn(caml_alloc_sprintf("%s %d %s", String_val(arguments[0]), count, String_val(arguments[5])));
}
END
runs '1 6 66' 'external f : string -> int -> int -> int -> int -> string -> string = "first_and_last"
  let () = print_string (f (string_of_int 1) 2 3 4 5 (string_of_int 66))' six_stubs.c
ocamlopt -c -ccopt '-o out/six.o' six_stubs.c; [ -s out/six.o ]
refuses 'requires a second stub function' ocamlopt -c source.ml

echo 'let () = Printf.printf "%.3s" "text"' >source.ml
refuses 'Invalid format' ocamlc -c -strict-formats source.ml
refuses 'does not support OCaml'"'"'s native back end' ocamlopt -I +compiler-libs ocamloptcomp.cmxa
refuses 'is given --ocaml-source' ocamlc -I +compiler-libs ocamlcommon.cma
refuses 'only to make a .so file' ocamlopt -output-obj cycles.ml -rectypes -o cycles.o
refuses 'does not support -no-app-funct' ocamlc -no-app-funct source.ml
refuses "unknown option '-compact'" ocamlc -compact source.ml
refuses '-o needs a value' ocamlc -o
refuses 'does not know what to do with x.sig' ocamlc x.sig

echo 'let () = ()' >source.ml
CRIA_FLAGS='--dump opt' ocamlopt source.ml 2>message; [ -s message ]
CRIA_FLAGS=--none refuses 'no option --none' ocamlopt source.ml

# What build tools ask.
prints 5.3.0 ocamlopt.opt -version
prints "$(pwd -P)/the toolchain/lib/ocaml" ocamlc -where
prints "$(ocamlc -where)" ocamlc -config-var standard_library
ocamlc -config | grep -x 'ext_dll: .so'
ocamlopt -help | grep -F '  -for-pack <module>  '
[ -f "$(ocamlc -where)/caml/mlvalues.h" ]

mkdir -p other/bin; touch other/bin/ocamlc
refuses 'belongs to another OCaml' "$CRIA" toolchain other

echo 'external f : int -> int = "%none" let x = f 1' >source.ml
refuses 'Unknown builtin primitive "%none"' ocamlc -c source.ml
echo 'external f : int -> int -> int = "%identity" let x = f 1 2' >source.ml
refuses 'Wrong arity for builtin primitive "%identity"' ocamlc -c source.ml
echo 'let x = 99999999999l' >source.ml
refuses 'Integer literal exceeds the range' ocamlc -c source.ml
