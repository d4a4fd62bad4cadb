# What the optimiser promises not to allocate, it does not, natively and in bytecode.
cat >free.ml <<'END'
let size = Sys.opaque_identity 1000
let floats = Array.make size 1.5
let items = List.init size Fun.id

let report name work =
  let before = Gc.minor_words () in
  work ();
  if Gc.minor_words () -. before > 100. then print_endline (name ^ " allocates")

let keep x = ignore (Sys.opaque_identity x)
let half n = if n land 1 = 0 then Some (n / 2) else None
let rec power x n = if n = 0 then 1. else let rest = power x (n - 1) in x *. rest
let rec gcd (a, b) = if b = 0 then a else 1 + gcd (b, a mod b)

module Sum (N : sig type t val add : t -> t -> t end) = struct
  let rec times n x total = if n = 0 then total else times (n - 1) x (N.add total x)
end
module Longs = Sum (Int64)

let () =
  report "a fold over floats" (fun () -> keep (Array.fold_left ( +. ) 0. floats));
  report "a reference in a closure" (fun () ->
      let total = ref 0. in
      List.iter (fun n -> total := !total +. float n) items;
      keep !total);
  report "an option" (fun () ->
      keep (List.fold_left (fun t n -> match half n with Some h -> t + h | None -> t) 0 items));
  report "a pair" (fun () ->
      keep (List.fold_left (fun (low, high) n -> (Int.min low n, Int.max high n)) (0, 0) items));
  report "a float result" (fun () -> keep (power 1.0001 size));
  report "a tupled function" (fun () -> for n = 1 to size do keep (gcd (n, 360)) done);
  report "a functor" (fun () -> keep (Longs.times size 3L 0L));
  report "the control" (fun () -> keep (List.map succ items))
END
for flag in --verify --bytecode; do
  "$CRIA" run $flag free.ml >output
  echo 'the control allocates' | diff - output
done

# The library's functors are applied at compile time, through their coercions.
cat >sets.ml <<'END'
module Ints = Set.Make (Int)
module Tables = Map.Make (Set.Make (String))
let () = exit (Ints.cardinal (Ints.of_list [ 1; 2 ]) + Tables.cardinal Tables.empty)
END
"$CRIA" build --bytecode --dump opt sets.ml 2>core
grep -q '^let Sets.Ints.* = fun' core
[ "$(grep -c 'Make/' core)" = 0 ]

# A functor's argument, a tuple and a flat record are compared and hashed without the runtime,
# unless a guard finds a placeholder.
cat >keys.ml <<'END'
type point = { x : int; y : int }
module Times = Map.Make (struct type t = float * int let compare = compare end)
let find times key = Times.find key times
let seen (table : (point, unit) Hashtbl.t) x = Hashtbl.mem table { x; y = 0 }
let () = ignore (Sys.opaque_identity (find, seen))
END
"$CRIA" build --bytecode --dump opt keys.ml 2>core
grep -q 'compare' core
[ "$(grep 'poly_\|caml_hash' core | grep -vc guard_failed)" = 0 ]

# A loop's range proves a check, and a local exception needs no handler.
cat >loops.ml <<'END'
let position (items : int array) wanted =
  let exception Found of int in
  try
    for i = 0 to Array.length items - 1 do if items.(i) = wanted then raise (Found i) done;
    -1
  with Found i -> i
let () = ignore (Sys.opaque_identity position)
END
"$CRIA" build --bytecode --dump opt loops.ml 2>&1 | sed -n '/^let Loops.position/,/^let /p' >core
grep -q 'array_get' core
[ "$(grep -c 'check_bound\|try\|raise' core)" = 0 ]

# But a raise that the program can trace stays one.
cat >traced.ml <<'END'
let[@inline never] trace n = try if n > 0 then raise Exit else "" with Exit -> Printexc.get_backtrace ()
let () = Printexc.record_backtrace true; print_string (trace 1)
END
"$CRIA" run traced.ml | grep -q 'Raised at Traced.trace'

# Vector loops give the same results with SSE2 as with AVX2.
if [ "$(uname -m)" = x86_64 ]; then
  source=$TESTSUITE/programs/optimiser/loops
  "$CRIA" build --dump flow -o loops "$source.ml" 2>&1 | grep -c ' vector_loop' >count
  [ "$(cat count)" -gt 0 ]
  GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2 ./loops | diff "$source.expected" -
fi

# A function that only keeps blocks alive has no size, so it is always inlined. Doubling it forty
# times must not double its keeps.
{
  echo 'type t = Leaf | Pair of t * t'
  echo 'let run a b = let p0 = Pair (a, b) in let f0 (_ : t) = () in'
  for i in $(seq 40); do
    echo "let p$i = Pair (p$((i - 1)), p$((i - 1))) in"
    echo "let f$i x = f$((i - 1)) x; match p$i with Pair _ -> f$((i - 1)) x | Leaf -> exit 1 in"
  done
  echo 'print_newline (); f40 a; print_newline (); f40 b'
  echo 'let () = Sys.opaque_identity run Leaf Leaf'
} >doubling.ml
(ulimit -v 4000000 && "$CRIA" build --verify --dump opt doubling.ml 2>core)
[ "$(grep -c 'keep(' core)" -lt 10 ]
