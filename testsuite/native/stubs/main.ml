type handle

external leak : unit -> unit = "leak"
external leak_noalloc : unit -> unit = "leak_noalloc" [@@noalloc]
external leak_in_libc : string -> unit = "leak_in_libc"
external leak_unlocked : unit -> unit = "leak_unlocked"
external hand_10mb_to_thread : unit -> unit = "hand_10mb_to_thread"
external declared_in_parts : unit -> handle = "declared_in_parts"
external declared_whole : unit -> handle = "declared_whole"
external declared_late : unit -> handle = "declared_late"
external leak_beside_bigarray : unit -> handle = "leak_beside_bigarray"
external large_string : unit -> string = "large_string"
external map_half_used : unit -> unit = "map_half_used"
external map_sparsely : unit -> unit = "map_sparsely"
external map_briefly : unit -> unit = "map_briefly"
external map_declared : unit -> handle = "map_declared"
external leak_on_small_stack : unit -> unit = "leak_on_small_stack"

let text = String.make 999 'x'
let handles = ref []
let[@inline never] plain () = leak (); leak_in_libc text; ()
let[@inline never] noalloc () = leak_noalloc (); ()
let[@inline never] unlocked () = leak_unlocked (); ()
let[@inline never] in_parts () = handles := declared_in_parts () :: !handles
let[@inline never] whole () = handles := declared_whole () :: !handles
let[@inline never] late () = handles := declared_late () :: !handles
let[@inline never] beside () = handles := leak_beside_bigarray () :: !handles
let[@inline never] in_heap () = ignore (Sys.opaque_identity (large_string ()))
let[@inline never] half_used () = map_half_used (); ()
let[@inline never] briefly () = map_briefly (); ()
let[@inline never] mapped () = handles := map_declared () :: !handles
let repeat count f = for _ = 1 to count do f () done

let all () =
  let other = Thread.create (repeat 10_000) unlocked in
  List.iter (repeat 10_000) [ plain; noalloc; in_parts; whole; beside ];
  repeat 10 in_heap;
  hand_10mb_to_thread ();
  Thread.join other

let () =
  (match Sys.argv.(1) with
   | "all" -> all ()
   | "map" -> List.iter (repeat 20) [ half_used; briefly; mapped ]
   | "sparse" -> map_sparsely ()
   | "coroutine" -> leak_on_small_stack ()
   | "late" -> late ()
   | "fork" -> if Unix.fork () = 0 then repeat 10_000 noalloc else (repeat 10_000 plain; ignore (Unix.wait ()))
   | _ -> while not (Sys.file_exists "stop") do repeat 100 plain; Unix.sleepf 0.01 done);
  print_endline "done"
