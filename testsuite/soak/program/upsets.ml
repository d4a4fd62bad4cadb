(* What interrupts the others: collections, signals, profiles, and domains that come and go. *)
let in_new_domain () = assert (Tree.height (Domain.join (Domain.spawn (fun () -> Tree.make 4))) = 4)

let profile_own_domain () =
  let track _ = Some (Tree.make 1) in
  let promote tree = Tree.check tree; Some tree in
  let tracker =
    { Gc.Memprof.alloc_minor = track; alloc_major = track; promote; dealloc_minor = Tree.check; dealloc_major = Tree.check }
  in
  ignore (Gc.Memprof.start ~sampling_rate:0.01 tracker);
  Tree.check (Tree.make 9);
  Gc.Memprof.stop ()

let start () =
  Sys.set_signal Sys.sigusr2 (Signal_handle (fun _ -> Tree.check (Tree.make 3)));
  let step random =
    match Random.State.int random 2000 with
    | 0 -> Gc.compact ()
    | 1 -> Gc.full_major ()
    | 2 -> Gc.set { (Gc.get ()) with minor_heap_size = 4096 lsl Random.State.int random 7 }
    | n when n < 8 -> in_new_domain ()
    | n when n < 12 -> Domain.join (Domain.spawn profile_own_domain)
    | n when n < 30 -> Unix.kill (Unix.getpid ()) Sys.sigusr2
    | n when n < 60 -> ignore (Gc.major_slice 5000)
    | n when n < 80 -> ignore (Gc.quick_stat ())
    | _ -> ()
  in
  { Activity.step; finish = (fun ~steps:_ -> ()) }
