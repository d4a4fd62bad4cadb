# Units compiled one at a time link as in OCaml.
# shellcheck source=testsuite/toolchain.sh
. "$TESTSUITE/toolchain.sh"

for name in a b c; do echo "let () = print_string \"$name\" let value = 1" >$name.ml; done
echo 'let () = print_int B.value' >main.ml
ocamlopt -c a.ml b.ml c.ml main.ml
ocamlc -c a.ml b.ml c.ml main.ml

# Units run in the order given. An archive gives only what later units need, unless told otherwise.
ocamlopt c.cmx a.cmx b.cmx main.cmx -o program; prints cab1 ./program
ocamlc -a a.cmo b.cmo c.cmo -o some.cma
ocamlc some.cma main.cmo -o program; prints b1 ./program
ocamlc -linkall some.cma main.cmo -o program; prints abc1 ./program
ocamlc -a -linkall some.cma -o all.cma
ocamlc all.cma -o program; prints abc ./program
ocamlc -c -linkall c.ml; ocamlc -a a.cmo b.cmo c.cmo -o one.cma
ocamlc one.cma main.cmo -o program; prints bc1 ./program
refuses 'Wrong link order: Main (main.cmo) needs B' ocamlc main.cmo some.cma
refuses 'No implementation provided for the module B' ocamlc main.cmo
refuses 'both define a module named A' ocamlc a.cmo all.cma

# The same compiled file serves both back ends.
echo 'let () = print_string (if Sys.backend_type = Native then "native" else "byte")' >which.ml
ocamlc which.ml -o program; prints byte ./program
cp which.cmo which.cmx; ocamlopt which.cmx -o program; prints native ./program

# An alias links its target, and so does the call of an external. Under -no-alias-deps, an alias
# needs nothing, not even a file.
echo 'module Other = A' >alias.ml
ocamlc some.cma alias.ml -o program; prints a ./program
ocamlc -no-alias-deps some.cma alias.ml -o program; prints '' ./program
echo 'let () = print_string "ready"
      external same : int -> int = "%identity" external time : unit -> float = "caml_sys_time"' >c_side.ml
ocamlc -a c_side.ml -o c_side.cma
echo 'let _ = C_side.time ()' >calls.ml
ocamlc c_side.cma calls.ml -o program; prints ready ./program
echo 'let _ = C_side.same 1' >calls.ml
ocamlc c_side.cma calls.ml -o program; prints '' ./program
echo 'module Later = Not_yet module Event = Event' >early.ml
refuses 'Unbound module Not_yet' ocamlc -c early.ml
ocamlc -c -no-alias-deps early.ml 2>message; grep -F 'Warning 49' message
echo 'let word = "found"' | tee not_yet.ml >event.ml
echo 'let () = print_string (Early.Later.word ^ Early.Event.word)' >late.ml
refuses 'is an alias for a module that is missing' ocamlc -c late.ml
ocamlc not_yet.ml event.ml late.ml -o program; prints foundfound ./program

# A type whose interface is out of sight is abstract. -H shows it to the compiler, but not the code.
mkdir low high
echo 'type t = { field : float } type n = int' >low/low.ml
echo 'let make () = { Low.field = 1.5 } let get r = r.Low.field let number : Low.n = 3' >high/high.ml
ocamlopt -c low/low.ml; ocamlopt -c -I low high/high.ml
echo 'let all = [| High.make () |] let () = print_float (High.get all.(0))' >top.ml
ocamlopt -I high low/low.cmx high.cmx top.ml -o program; prints 1.5 ./program
echo 'let sum = High.number + 1' >top.ml
refuses 'Low.n' ocamlopt -c -I high top.ml
ocamlopt -c -I high -H low top.ml
echo 'type t = Low.t' >top.ml
refuses 'Unbound module Low' ocamlopt -c -I high -H low top.ml

# A pack hides its members' names, which may then be used again. It may have an interface, members
# that are only interfaces, and other packs.
mkdir inner
(
  cd inner || exit
  echo 'type t = Wrapped of int' >kinds.mli
  echo 'exception Oops let () = print_string "inner " let value = Kinds.Wrapped 40' >a.ml
  echo 'let value = match A.value with Kinds.Wrapped n -> n let hidden = ()' >b.ml
  ocamlopt -c -for-pack Outer.Inner kinds.mli a.ml b.ml
  ocamlopt -pack -for-pack Outer kinds.cmi a.cmx b.cmx -o inner.cmx
  echo 'module Inner : sig module A : sig exception Oops end module B : sig val value : int end end' \
    >outer.mli
  ocamlopt -c outer.mli; ocamlopt -pack inner.cmx -o outer.cmx; mv outer.cm[ix] ..
)
echo 'let () = print_int (Outer.Inner.B.value + B.value);
               print_string (Printexc.to_string Outer.Inner.A.Oops)' >packed.ml
ocamlopt b.cmx outer.cmx packed.ml -o program; prints 'binner 41Outer.Inner.A.Oops' ./program
echo 'let () = Outer.Inner.B.hidden' >packed.ml
refuses 'Unbound value' ocamlopt -c packed.ml

# An archive carries its C libraries, for both back ends.
cat >stub.c <<'EOF'
#include <caml/mlvalues.h>
value triple(value n) { return Val_long(FACTOR * Long_val(n)); }
EOF
echo 'external triple : int -> int = "triple"' >bound.ml
echo 'let () = print_int (Bound.triple 14)' >user.ml
mkdir lib; ocamlc -c -ccopt -DFACTOR=3 stub.c; ar rc lib/libstub.a stub.o
# shellcheck disable=SC2016
ocamlopt -a bound.ml -ccopt '-L$CAMLORIGIN' -cclib -lstub -o lib/bound.cmxa
ocamlopt lib/bound.cmxa user.ml -o program; prints 42 ./program
ocamlc -a bound.ml -dllib -lstub -o lib/bound.cma
ocamlc -I lib bound.cma user.ml -o program; prints 42 ./program

# A source is found again when the folder that it was compiled in has gone.
mkdir -p sandbox/src src
echo 'let moved = ref [ Sys.argv ]' | tee sandbox/src/moved.ml >src/moved.ml
(cd sandbox && ocamlopt -c src/moved.ml -o ../moved.cmx)
rm -r sandbox
ocamlopt moved.cmx -o program
grep -aF -c "$(pwd -P)/src/moved.ml" program

# A comment leaves an interface as it was. Any other change makes its users stale.
echo '(* moved *)
      let () = print_string "b" let value = 2' >b.ml
ocamlc b.ml main.cmo -o program; prints b2 ./program
echo 'let value = "text"' >b.ml
refuses 'The files b.cmo and main.cmo make inconsistent assumptions over interface B' \
  ocamlc b.ml main.cmo
echo 'type t = { field : int } type n = int' >low/low.ml; ocamlopt -c low/low.ml
echo 'let _ = High.make, (0 : Low.n)' >top.ml
refuses 'inconsistent assumptions over interface Low' ocamlopt -c -I low -I high top.ml

# Files that are damaged, foreign or of another version are named.
spoil() { cp "$1" "$2" && printf %b "$4" | dd of="$2" bs=1 seek="$3" conv=notrunc status=none; }
spoil a.cmo bad.cmo 60 '\377\376'
refuses 'The file bad.cmo is damaged' ocamlc bad.cmo
spoil a.cmo bad.cmo 20 '\377'
refuses 'The file bad.cmo was compiled by another version of Cria' ocamlc bad.cmo
head -c 70 a.cmo >bad.cmo
refuses 'The file bad.cmo is cut short' ocamlc bad.cmo
head -c 200 all.cma >bad.cma
refuses 'The file bad.cma is damaged' ocamlc bad.cma
cp a.cmi bad.cmo
refuses 'The file bad.cmo is not a compiled module' ocamlc bad.cmo
printf 'Caml1999A035\0\0\0\020 and so on' >bad.cma
refuses 'The file bad.cma was compiled by another OCaml' ocamlc bad.cma
printf 'Caml1999I035' >b.cmi
refuses 'The file b.cmi was compiled by another OCaml' ocamlc -c main.ml
grep -F 'build again' message
cp a.cmi b.cmi
refuses 'The file b.cmi holds the interface of A' ocamlc -c main.ml

# dune reads these lists. Other packages read an archive's table as OCaml would.
ocamlobjinfo main.cmx | sed -n '/^Interfaces imported:/,/^Impl/p' | grep -E '^	[0-9a-f]{32}	B$'
cat >list_units.ml <<'EOF'
type compiled = { name : string; position : int }
type library = { units : compiled list; custom : bool }
let () =
  let file = open_in_bin "all.cma" in
  assert (really_input_string file 12 = "Caml1999A035");
  seek_in file (input_binary_int file);
  List.iter (fun unit -> print_string unit.name) (input_value file).units
EOF
prints ABC "$CRIA" run --bytecode list_units.ml
