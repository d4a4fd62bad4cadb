(* A callback suspends sampling only in its own thread. *)
let () =
  let seen = Atomic.make 0 and entered = Semaphore.Binary.make false in
  let finished = Semaphore.Binary.make false in
  let alloc_minor (a : Gc.Memprof.allocation) =
    if a.size = 17 then Atomic.incr seen;
    if a.size = 19 then begin
      Semaphore.Binary.release entered;
      Semaphore.Binary.acquire finished;
      ignore (Sys.opaque_identity (Array.make 17 0))
    end;
    None
  in
  let profile = Gc.Memprof.start ~sampling_rate:1. { Gc.Memprof.null_tracker with alloc_minor } in
  let other () =
    Semaphore.Binary.acquire entered;
    for _ = 1 to 100 do ignore (Sys.opaque_identity (Array.make 17 0)) done;
    Gc.minor ();
    Semaphore.Binary.release finished
  in
  let thread = Thread.create other () in
  ignore (Sys.opaque_identity (Array.make 19 0));
  Gc.minor ();
  Thread.join thread;
  Gc.Memprof.stop ();
  Gc.Memprof.discard profile;
  Printf.printf "%d\n" (Atomic.get seen)
