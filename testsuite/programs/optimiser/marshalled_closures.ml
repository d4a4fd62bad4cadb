(* A marshalled closure takes with it the state that it captures, wherever that was made. *)
let copy (f : unit -> int) : unit -> int = Marshal.from_string (Marshal.to_string f [ Closures ]) 0

let check name next =
  ignore (next ());
  let other = copy next in
  ignore (next ());
  ignore (next ());
  Printf.printf "%s: %d\n" name (other ())

let step count () = incr count; !count

let next =
  let count = ref 0 in
  fun () -> step count ()

let counter () =
  let count = ref 0 in
  fun () -> step count ()

let made = counter ()

module Counter () = struct
  let count = ref 0
  let next () = step count ()
end

module Over (X : sig val count : int ref end) = struct
  let next () = step X.count ()
end

module Own = Counter ()
module Given = Over (struct let count = ref 0 end)

let first = ref 0
let second = ref 0
let partial = step first
let over count = Sys.opaque_identity (fun () -> step count ())

let run () =
  check "a local reference" next;
  check "from a call" made;
  check "from a functor" Own.next;
  check "from a functor's argument" Given.next;
  check "a partial application" partial;
  check "an argument" (over second)

let () = run ()
