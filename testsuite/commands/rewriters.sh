# Binary syntax trees: -ppx writes and reads them, and a file may be one. `cp` is a rewriter that
# changes nothing.
"$CRIA" toolchain tools
PATH=$PWD/tools/bin:$PATH

# A program that has been through a tree is the same program, down to its places.
for source in "$TESTSUITE"/programs/{syntax,objects,modules}/*.ml; do
  cp "$source" program.ml
  ocamlc -w -a -i program.ml >direct.txt
  ocamlc -w -a -i -ppx cp program.ml | diff direct.txt -
done
for source in "$TESTSUITE"/programs/syntax/*.ml; do
  cp "$source" .
  ocamlc -w -a -ppx cp -ppx cp -o program "$(basename "$source")"
  ./program | diff "${source%.ml}.expected" -
done

# keep.sh saves the tree that it is given, as dune does for the compiler.
cat >keep.sh <<'END'
cp "$1" "$2" && cp "$1" tree
END
printf '%s\n' 'let kept = ref []' 'let () =' '  for i = 1 to 500_000 do' \
  '    kept := (i, i) :: !kept done;' '  try (assert (!kept = []))' \
  '  with Assert_failure (file, line, column) -> Printf.printf "%s %d %d" file line column' >leak.ml
ocamlc -c -ppx 'sh keep.sh' leak.ml
cp tree leak.pp.ml
[ "$(ocamldep -modules -impl leak.pp.ml)" = 'leak.pp.ml: Printf' ]
ocamlopt -o leak -impl leak.pp.ml
[ "$(./leak)" = 'leak.ml 5 7' ]
if grep -q 'CRIA_MEMPROF_ENABLED 1' "$BUILD/config.h"; then
  "$CRIA" profile -- ./leak | grep -F 'kept := (i, i) :: !kept'
fi

# The places hold when the source is gone, and errors quote it when it is not.
mv leak.ml gone
ocamlopt -o leak -impl leak.pp.ml
[ "$(./leak)" = 'leak.ml 5 7' ]
printf 'let x = 1\nlet y = x ^ "s"\n' >wrong.ml
if ocamlc -c -ppx cp wrong.ml 2>message; then false; fi
grep -F 'File "wrong.ml", line 2, characters 8-9' message
grep -F '2 | let y = x ^ "s"' message

# What a rewriter marks as ghost may go unused. This one so marks every place.
cat >haunt.ml <<'END'
let rec haunt v =
  if Obj.is_block v && Obj.tag v < Obj.no_scan_tag then (
    for i = 0 to Obj.size v - 1 do haunt (Obj.field v i) done;
    let is_position p = Obj.tag p = 0 && Obj.size p = 4 && Obj.tag (Obj.field p 0) = Obj.string_tag in
    if Obj.size v = 3 && is_position (Obj.field v 0) then Obj.set_field v 2 (Obj.repr true))
let () =
  let input = open_in_bin Sys.argv.(1) and output = open_out_bin Sys.argv.(2) in
  output_string output (really_input_string input 12);
  output_value output (input_value input : string);
  let tree = input_value input in
  haunt tree;
  output_value output tree
END
ocamlc -o haunt haunt.ml
printf '%s\n' '(** Documented. *)' 'let f x = let y = 1 in 2' '' '(** Adrift. *)' >unused.ml
if ocamlc -c -w @26@27 -ppx 'sh keep.sh' unused.ml 2>message; then false; fi
ocamlc -c -w @26@27 -ppx ./haunt unused.ml
[ "$(grep -ao 'Documented\|Adrift' tree)" = Documented ]

# A tree may have a match with no case, which fails on any value, with no warning.
cat >strip.ml <<'END'
let has size v = Obj.is_block v && Obj.tag v = 0 && Obj.size v = size
let is_case v = has 3 v && has 4 (Obj.field v 0) && Obj.is_int (Obj.field v 1)
let rec strip v =
  if Obj.is_block v && Obj.tag v < Obj.no_scan_tag then
    for i = 0 to Obj.size v - 1 do
      let part = Obj.field v i in
      if has 2 part && is_case (Obj.field part 0) then Obj.set_field v i (Obj.repr []) else strip part
    done
END
sed -n '/^let () =/,$s/haunt/strip/; /^let () =/,$p' haunt.ml >>strip.ml
ocamlc -o strip strip.ml
printf '%s\n' 'let f : int -> int = function n -> n' \
  'let () = print_int (try 1 with _ -> 2); print_int (f 3)' >caseless.ml
ocamlc -w @8 -ppx ./strip -o caseless caseless.ml
if ./caseless >output 2>message; then false; fi
[ "$(<output)" = 1 ]
grep -F 'Match_failure("caseless.ml", 1, 21)' message

# refuses TEXT ARGUMENT...
refuses() {
  local status=0
  ocamlc -c "${@:2}" 2>message || status=$?
  [ $status = 2 ]
  grep -F -- "$1" message
}
head -c 300 tree >short.ml
refuses 'damaged or cut short' short.ml
sed '1s/^Caml1999M035/Caml1999M031/' tree >older.ml
refuses 'another version of OCaml' older.ml
refuses 'not the syntax tree of an interface' -intf leak.pp.ml
refuses "The rewriter 'false' failed" -ppx false wrong.ml
refuses 'made no syntax tree' -ppx true wrong.ml
