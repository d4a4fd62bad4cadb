(* When finalisers and alarms run, and in what order. *)
let[@inline never] watch name = Gc.finalise (fun s -> Printf.printf "%s " s) (String.map Fun.id name)

let () =
  List.iter watch [ "a"; "b"; "c" ];
  Gc.full_major ();
  print_newline ()

let[@inline never] watch_last flag = Gc.finalise_last (fun () -> flag := true) (ref flag)

let () =
  let gone = ref false in
  watch_last gone;
  Gc.minor ();
  Printf.printf "young block, after a minor collection: %b\n" !gone

let () =
  let cycles = ref 0 in
  let alarm = Gc.create_alarm (fun () -> incr cycles) in
  let recent = Array.make 10_000 [] and step = ref 0 in
  while !cycles < 3 do
    incr step;
    recent.(!step mod 10_000) <- [ !step; !step ]
  done;
  Gc.delete_alarm alarm;
  print_endline "cycles end with no request"

(* Each key is held only by the data of the next ephemeron, and then of the one before. *)
let () =
  let count = 20_000 in
  let[@inline never] chain forwards =
    let keys = Array.init (count + 1) ref in
    let link i = if forwards then (i, i + 1) else (count - i, count - i - 1) in
    let links = Array.init count (fun i -> Ephemeron.K1.make keys.(fst (link i)) keys.(snd (link i))) in
    if not forwards then Array.blit (Array.of_list (List.rev (Array.to_list links))) 0 links 0 count;
    ((if forwards then keys.(0) else keys.(count)), links)
  in
  List.iter
    (fun forwards ->
      let first, links = chain forwards in
      Gc.full_major ();
      let order = if forwards then Array.to_list links else List.rev (Array.to_list links) in
      let last = List.fold_left (fun key link -> Option.get (Ephemeron.K1.query link key)) first order in
      Printf.printf "chain ends at %d\n" !last)
    [ true; false ]
