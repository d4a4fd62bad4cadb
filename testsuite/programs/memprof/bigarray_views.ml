(* A bigarray's data counts as live for as long as a view of it does. OCaml 5.3 lets it die early. *)
open Bigarray

let alive = ref 0
let born (a : Gc.Memprof.allocation) = if a.source = Custom then (incr alive; Some ()) else None
let died () = decr alive
let view = ref None
let[@inline never] make () = view := Some (Array1.sub (Array1.sub (Array1.create char c_layout 4096) 0 9) 0 5)
let report () = Gc.full_major (); Gc.full_major (); Printf.printf "%d\n" !alive

let () =
  let tracker : _ Gc.Memprof.tracker =
    { alloc_minor = born; alloc_major = born; promote = Option.some; dealloc_minor = died; dealloc_major = died }
  in
  ignore (Gc.Memprof.start ~sampling_rate:1. tracker);
  make ();
  report ();
  ignore (Sys.opaque_identity !view);
  view := None;
  report ()
