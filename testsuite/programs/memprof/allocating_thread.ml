(* An allocation's callback runs on the thread that allocated, and may end that thread. *)
let own_size () = 2000 + (Thread.id (Thread.self ()) mod 4)

let () =
  let right = ref 0 and wrong = ref 0 in
  let alloc_major (block : Gc.Memprof.allocation) =
    if block.size >= 2000 && block.size < 2004 then begin
      incr (if block.size = own_size () then right else wrong);
      Thread.yield ()
    end;
    None
  in
  let work () =
    let bytes = Marshal.to_string (List.init 5 (fun _ -> Array.make (own_size ()) 0)) [] in
    for _ = 1 to 20 do
      ignore (Sys.opaque_identity (Marshal.from_string bytes 0));
      Thread.delay 0.0001
    done
  in
  ignore (Gc.Memprof.start ~sampling_rate:0.1 { Gc.Memprof.null_tracker with alloc_major });
  List.iter Thread.join (List.init 3 (fun _ -> Thread.create work ()));
  Gc.Memprof.stop ();
  Printf.printf "%d on their own thread, %d on another\n" !right !wrong

let () =
  let main = Thread.id (Thread.self ()) in
  let alloc_minor _ = if Thread.id (Thread.self ()) <> main then raise Thread.Exit else None in
  ignore (Gc.Memprof.start ~sampling_rate:1. { Gc.Memprof.null_tracker with alloc_minor });
  Thread.join (Thread.create (fun () -> ignore (Sys.opaque_identity (ref 1)); print_endline "went on") ());
  Gc.Memprof.stop ();
  print_endline "joined"
