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
