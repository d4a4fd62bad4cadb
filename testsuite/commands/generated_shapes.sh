# Shapes that generated code has compile in little memory, and give the right result.
each() { awk -v n="$1" -v text="$2" 'BEGIN {
  for (i = 1; i <= n; i++) { line = text; gsub(/@/, i, line); gsub(/~/, i - 1, line); print line }
}'; }

# Builds NAME.ml within 250 MB, and checks what it prints.
prints() {
  python3 - "$CRIA" build -w -a -o "$1" "$1.ml" <<'END'
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 250_000
END
  [ "$("./$1")" = "$2" ]
}

{
  echo 'let value g = ' && each 2000 '(try' && echo 'g 0' && each 2000 'with Failure _ -> g @)'
  echo 'let test g = if' && each 9 '(try' && echo 'g 0 > 3' && each 9 'with Failure _ -> g @ > 3)'
  echo 'then 1 else 0'
  echo 'let from least n = if n < least then failwith "low" else n'
  echo 'let run f least = Printf.printf "%d." (Sys.opaque_identity f (from least))'
  echo 'let () = run value 0; run value 1500; run test 2; run test 7'
  echo 'let () = try run value 2001 with Failure _ -> print_string "out"'
} >handlers.ml
prints handlers 0.1500.0.1.out

{
  echo 'class counter = object (self) method m0 = 0'
  each 2000 'val v@ = @ method m@ = self#m~ + v@'
  echo 'end class heir = object inherit counter method m0 = 7 end'
  echo 'let () = print_int (new heir)#m100'
} >class.ml
prints class 5057

{
  echo 'let x0 = 0'
  each 3000 'module M@ = struct let x@ = x~ + 1 let latest = @ type t@ = Same | C@ end open M@'
  echo 'let x9 = -1 let (Same : t40) = Same'
  echo 'let () = Printf.printf "%d %d %d %d" x3000 x70 x9 latest'
} >opens.ml
prints opens '3000 70 -1 3000'

{
  each 4000 'type t@ = Same | C@ type r@ = { id : int; f@ : int } let v@ = Same let id@ r = r.id'
  echo 'let () = print_int (id7 { id = 7; f7 = 0 }); assert (v9 = (Same : t9))'
} >namesakes.ml
prints namesakes 7

{
  echo 'let f = function' && each 4000 "| \`T@ -> @"
  echo 'let all = [' && each 4000 "\`T@;"
  echo '] let () = print_int (List.fold_left (fun sum tag -> sum + f tag) 0 all)'
} >tags.ml
prints tags 8002000

{
  echo 'module type S0 = sig type t val x : t end'
  each 16 'module type S@ = sig module A : S~ module B : S~ end'
  echo 'module Same (X : S16) : S16 = X let () = print_string "same"'
} >signatures.ml
prints signatures same

{
  echo 'module type S = sig val n : int end'
  echo 'module F0 (X : S) : S = struct let n = Sys.opaque_identity X.n + 1 end'
  each 18 'module F@ (X : S) : S = F~ (F~ (X))'
  echo 'module M = F18 (struct let n = 0 end) let () = print_int M.n'
} >functors.ml
prints functors 262144

{
  echo 'let[@inline] drop _ = ()'
  echo 'let run g a = let l = [' && each 30 'a ^ "@";'
  echo '] in let[@inline] f0 () = g l; g []; drop l; g [] in'
  each 13 'let[#inline] f@ () = f~ () in' | tr '#' @
  echo 'f13 () let () = Sys.opaque_identity run (fun l -> print_int (List.length l)) "a"'
} >kept.ml
prints kept 3000

# Thousands of values are live at once. Each survives collections up to its last use, and no longer.
crowd() {
  echo 'let watched = Weak.create 4001'
  echo 'let[@inline never] make i = let cell = ref i in Weak.set watched i (Some cell); cell'
  echo 'let[@inline never] read cell = if !cell mod 50 = 0 then Gc.minor (); !cell'
  echo 'let[@inline never] alive () = Gc.full_major ();'
  echo '  Printf.printf "%d " (List.length (List.filter (Weak.check watched) (List.init 4001 Fun.id)))'
  echo 'let run rounds = let total = ref 0 and real = ref 0. in'
  each "$1" 'let x@ = make @ in let f@ = sqrt (float (read x@ * @)) in let r@ = ref 0 in'
  echo 'alive (); for round = 1 to rounds do try'
  each "$1" 'if @ mod 2 = 0 then r@ := !r@ + read x@;'
  echo 'if round = 1 then raise Exit with Exit -> total := !total + read x1 done; alive ();'
  each "$1" 'total := !total + !r@ + (if @ mod 4 = 0 then read x@ else 0); real := !real +. f@;'
  echo 'alive (); Printf.printf "%d %.0f" !total !real'
  echo 'let () = Sys.opaque_identity run 2'
}
crowd 4000 >crowd.ml
prints crowd '2001 1000 0 10006001 8002000'
crowd 400 >crowd.ml
expected='201 100 0 100601 80200'
[ "$(CRIA_RUNTIME=debug "$CRIA" run --verify --bytecode crowd.ml)" = "$expected" ]
for target in $CROSS_TARGETS; do
  [ "$("$CRIA" run --target "$target" crowd.ml)" = "$expected" ]
done

{
  echo 'module type S = sig' && each 600 'type t@ val v@ : t@'
  echo 'end module M : S with type t1 = int' && each 600 'and type t@ = int'
  echo '= struct' && each 600 'type t@ = int let v@ = @'
  echo 'end let () = print_int M.v600'
} >constraints.ml
prints constraints 600

# Functions that pass each other new closures get few copies.
{
  echo 'let rec show leaf = function [] -> leaf 0'
  each 8 '| @ :: rest -> show_all (fun x -> leaf (x + @)) rest'
  echo '| _ -> 0 and show_all leaf list = List.fold_left (fun sum _ -> sum + show leaf list) 0 list'
  echo 'let () = print_int (show_all (fun x -> x + 1) (Sys.opaque_identity [ 1; 2; 9 ]))'
} >closures.ml
prints closures 0
[ "$(nm closures | grep -c ' Closures\.show')" -lt 100 ]
