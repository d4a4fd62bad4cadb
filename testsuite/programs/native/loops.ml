(* What may and may not leave a loop, and loops at the ends of the integers. *)

let attempt name f = Printf.printf "%s: %s\n" name (try f () with Invalid_argument text -> text)
let show a = String.concat " " (List.map string_of_int (Array.to_list a))

(* The check of [b.(k)] is invariant, but the store before it must happen first. *)
let[@inline never] store_then_fail (a : int array) (b : int array) k =
  for i = 0 to Array.length a - 1 do
    a.(i) <- 7;
    a.(i) <- a.(i) + b.(k)
  done

let[@inline never] never_runs (a : int array) n k =
  let sum = ref 0 in
  for i = 1 to n do sum := !sum + a.(k) + a.(i) done;
  !sum

let[@inline never] aliased (a : int array) (b : int array) =
  for i = 0 to Array.length a - 1 do a.(i) <- a.(i) + b.(1) done

type table = { mutable rows : int array; mutable size : int }

let[@inline never] swaps_rows t other =
  for i = 0 to 3 do
    t.rows.(i) <- t.size;
    t.size <- t.size + 1;
    if i = 1 then t.rows <- other
  done

let[@inline never] trips first last =
  let count = ref 0 in
  for _ = first to last do incr count done;
  for _ = last downto first do incr count done;
  !count

let () =
  let a = [| 1; 2; 3 |] in
  attempt "store" (fun () -> store_then_fail a [||] 0; "no error");
  print_endline (show a);
  attempt "empty" (fun () -> string_of_int (never_runs [||] 0 5));
  attempt "short" (fun () -> string_of_int (never_runs a 3 0));
  aliased a a;
  print_endline (show a);
  let first = Array.make 4 0 and second = Array.make 4 0 in
  swaps_rows { rows = first; size = 1 } second;
  print_endline (show first ^ " / " ^ show second);
  Printf.printf "%d %d\n" (trips (max_int - 2) max_int) (trips min_int (min_int + 2));
  (* A loop that never allocates still runs signal handlers, and sees what they write. *)
  let stop = ref false in
  Sys.set_signal Sys.sigalrm (Signal_handle (fun _ -> stop := true));
  ignore (Unix.setitimer ITIMER_REAL { it_value = 0.01; it_interval = 0.01 });
  while not !stop do () done;
  stop := false;
  let rec ping n = if !stop then "stopped" else (Sys.opaque_identity ping) (n + 1) in
  print_endline (ping 0);
  ignore (Unix.setitimer ITIMER_REAL { it_value = 0.; it_interval = 0. })

(* Rows that are the same on each trip are loaded once, though another row may prove too short. *)
let[@inline never] add_products (c : float array array) a b i j =
  for k = 0 to Array.length b - 1 do
    c.(i).(j) <- c.(i).(j) +. (b.(k).(j) *. a.(i).(k))
  done

let () =
  let rows count length = Array.init count (fun i -> Array.init (length i) (fun j -> float (i + j))) in
  List.iter
    (fun (short, i, j) ->
      let c = rows 2 (fun _ -> 3) and b = rows 20 (fun k -> if k = short then 1 else 3) in
      (try add_products c (rows 2 (fun _ -> 20)) b i j with Invalid_argument _ -> print_string "stopped ");
      Printf.printf "%g\n" c.(1).(2))
    [ (-1, 1, 2); (11, 1, 2); (-1, 2, 2); (-1, 1, 3); (-1, 1_000_000_000, 0) ]
