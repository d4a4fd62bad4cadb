(* Threads that initialise one key at the same time all get the same value. *)
let key = Domain.DLS.new_key (fun () -> Thread.delay 0.01; Atomic.make 0)

let () =
  List.init 3 (fun _ -> Thread.create (fun () -> Atomic.incr (Domain.DLS.get key)) ())
  |> List.iter Thread.join;
  Printf.printf "%d\n" (Atomic.get (Domain.DLS.get key))
