(* Two domains share a table under a mutex, a counter, and a state for each. *)

let scale = if Array.length Sys.argv > 1 then float_of_string Sys.argv.(1) else 1.0
let scaled n = max 1 (int_of_float ((float_of_int n *. scale) +. 0.5))

let table = Hashtbl.create 16
let lock = Mutex.create ()
let tickets = Atomic.make 0
let own = Domain.DLS.new_key (fun () -> ref 0)

let work id () =
  for i = 1 to scaled 2_000_000 do
    let key = Hashtbl.hash (string_of_int (i + id)) land 0xFFF in
    Mutex.protect lock (fun () ->
        Hashtbl.replace table key (1 + Option.value (Hashtbl.find_opt table key) ~default:0));
    Atomic.incr tickets;
    incr (Domain.DLS.get own)
  done;
  !(Domain.DLS.get own)

let () =
  let other = Domain.spawn (work 1) in
  let mine = work 0 () in
  let steps = mine + Domain.join other in
  Printf.printf "%d %d %d\n" steps (Atomic.get tickets) (Hashtbl.fold (fun key n sum -> sum + (key * n)) table 0)
