(* What a domain leaves to be called runs after it has ended, though the first domain is waiting.
   In OCaml any domain may take it over, the waiting one too, so its counts vary. *)

let tracked = Atomic.make 0
let freed = Atomic.make 0
let finalised = Atomic.make 0
let count counter _ = Atomic.incr counter

let tracker =
  let alloc (block : Gc.Memprof.allocation) =
    if block.size = 77 then Some (Atomic.incr tracked) else None
  in
  { Gc.Memprof.alloc_minor = alloc; alloc_major = alloc; promote = Option.some;
    dealloc_minor = count freed; dealloc_major = count freed }

let kept = ref []

(* Half of the blocks die with the domain, and half later. *)
let leave_orphans () =
  ignore (Gc.Memprof.start ~sampling_rate:1. tracker);
  for i = 1 to 10 do
    let block = Sys.opaque_identity (Array.make 77 i) in
    if i mod 2 = 0 then kept := block :: !kept
  done;
  Gc.Memprof.stop ();
  for i = 1 to 10 do
    let cell = Sys.opaque_identity [| i |] in
    Gc.finalise (count finalised) cell;
    Gc.finalise_last (count finalised) cell;
    if i mod 2 = 0 then kept := cell :: !kept
  done

let () =
  Domain.join
    (Domain.spawn (fun () ->
         Domain.join (Domain.spawn leave_orphans);
         kept := [];
         for _ = 1 to 3 do Gc.full_major () done;
         Printf.printf "tracked %d, freed %d, finalised %d\n" (Atomic.get tracked)
           (Atomic.get freed) (Atomic.get finalised)))
