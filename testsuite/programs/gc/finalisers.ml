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

(* Each key is held only by the data of the ephemeron before, whichever was made first. *)
let[@inline never] chain order =
  let keys = Array.init 5001 ref and links = Array.make 5000 None in
  List.iter (fun i -> links.(i) <- Some (Ephemeron.K1.make keys.(i) keys.(i + 1))) order;
  (keys.(0), links)

let () =
  let follow key link = Option.get (Ephemeron.K1.query (Option.get link) key) in
  List.iter
    (fun order ->
      let first, links = chain order in
      Gc.full_major ();
      Printf.printf "chain ends at %d\n" !(Array.fold_left follow first links))
    [ List.init 5000 Fun.id; List.init 5000 (( - ) 4999) ]
