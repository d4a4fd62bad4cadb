(* A block lives until the last read of it in the source, and no longer than the source holds it. *)
type handle = { is_open : bool ref }
type file = { descriptor : int; flags : int }

let hide = Sys.opaque_identity
let collect () = Gc.full_major (); Gc.full_major ()
let closed = ref false

let[@inline never] open_handle () =
  let handle = { is_open = ref true } in
  Gc.finalise (fun handle -> handle.is_open := false) handle;
  handle

let[@inline never] open_file () =
  let file = { descriptor = hide 3; flags = 0 } in
  collect ();
  closed := false;
  Gc.finalise_last (fun () -> closed := true) file;
  file

let[@inline never] read descriptor = descriptor > 0 && not !closed
let show name holds = Printf.printf "%s: %b\n" name holds

let read_twice () =
  let handle = open_handle () in
  let before = !(handle.is_open) in
  collect ();
  show "read twice" (before && !(handle.is_open))

let made_here () =
  let handle = { is_open = ref true } in
  Gc.finalise (fun handle -> handle.is_open := false) handle;
  collect ();
  show "made here" !(handle.is_open)

let[@inline never] captured () =
  let handle = { is_open = ref true } in
  let is_open () = !(handle.is_open) in
  Gc.finalise (fun handle -> handle.is_open := false) handle;
  is_open

let allocating_loop () =
  let handle = open_handle () in
  let always = ref !(handle.is_open) and kept = hide (ref []) in
  for i = 1 to 3_000_000 do
    kept := if i land 0xFFFF = 0 then [] else i :: !kept;
    always := !always && !(handle.is_open)
  done;
  show "a loop that allocates" !always

let rec count_reads file n =
  if n = 0 then 0
  else (
    collect ();
    let flags = file.flags in
    let got = Bool.to_int (read file.descriptor) in
    got + flags + count_reads file (n - 1))

let rec reopen file n =
  collect ();
  let works = read file.descriptor in
  if n = 0 then works else reopen (if n < 0 then { file with flags = n } else file) (n - 1)

let[@inline never] holder () =
  let file = open_file () in
  fun () -> ignore file

type pointer = { owner : file; address : int }
type cursor = { source : file; mutable position : int }

let address_of () =
  let owner = open_file () in
  { owner; address = hide owner.descriptor }

let[@inline never] through_records () =
  let pointer = address_of () in
  collect ();
  show "held by a record" (not !closed && hide pointer.address > 0);
  let source = open_file () in
  let cursor = { source; position = hide source.descriptor } in
  collect ();
  let is_open = not !closed in
  cursor.position <- cursor.position + 1;
  show "held by a mutable record" (is_open && cursor.position > 0)

let[@inline never] looked_at () =
  let buffer = Bytes.create 9 and watcher = Weak.create 1 in
  Weak.set watcher 0 (Some buffer);
  Fun.protect ~finally:(fun () -> ignore (Bytes.length buffer)) @@ fun () ->
  collect ();
  Weak.check watcher 0

let make id name =
  if id < 0 then invalid_arg (Printf.sprintf "bad %d" id);
  let pair = (id, name) in
  Gc.finalise (fun (id, _) -> Printf.printf "finalised %d\n" id) pair;
  pair

let constant_fields () =
  for _ = 1 to 2 do
    ignore (hide (make 1 "a"))
  done

let () =
  read_twice ();
  made_here ();
  let is_open = captured () in
  collect ();
  show "captured" (is_open ());
  allocating_loop ();
  show "a parameter" (count_reads (open_file ()) 2 = 2);
  show "round a loop" (reopen (open_file ()) (hide 2));
  let hold = holder () in
  collect ();
  show "ignored by a closure" (not !closed);
  hide hold ();
  show "looked at by a closure" (looked_at ());
  through_records ();
  constant_fields ();
  collect ()

(* What a top-level pattern discards. *)
let discarded = ref 0

let[@inline never] junk () =
  let junk = Bytes.create 9 in
  Gc.finalise_last (fun () -> incr discarded) junk;
  junk

type loaded = { rows : int; raw : bytes }

let[@inline never] pair () = (1, junk ())
let[@inline never] record () = { rows = 2; raw = junk () }
let a, _ = pair ()
let { rows; _ } = record ()
let[@warning "-8"] (Some (b, _)) = hide (Some (pair ()))
let c, _ = (3, junk ())
let (d, _), e = (pair (), 4)

module Loader () = struct
  let f, _ = pair ()
end

module Loaded = Loader ()

let () =
  collect ();
  Printf.printf "%d discarded, %d kept\n" !discarded (a + rows + b + c + d + e + Loaded.f)

(* Each of these uses a block again after a collection, in a way that the optimiser can fold. *)
let[@inline never] watch block =
  collect ();
  closed := false;
  Gc.finalise_last (fun () -> closed := true) block;
  block

let check name = collect (); show name (not !closed)
let use x = ignore (hide x)
let never = hide 0
let rec keep_alive x = if never <> 0 then keep_alive x
let log level r = if level > 5 then (print_string "["; print_int !r; print_string "]")
let rec walk address n = if n = 0 then Nativeint.to_int address else (check "a nativeint"; walk address (n - 1) + 1)

type shape = Circle of int | Square of int | Dot
type keeper = { mutable kept : int ref option; mutable count : int }

let () =
  List.iter
    (fun case -> hide case ())
    [ (fun () ->
        let b = watch (Bytes.create 10) in
        use (Bytes.length b); check "a length"; use (Bytes.length b));
      (fun () ->
        match watch (Circle (hide 1)) with
        | Circle _ as s -> check "a tag"; (match s with Circle _ -> use 1 | Square _ -> use 2 | Dot -> use 3)
        | _ -> ());
      (fun () ->
        let a = watch (ref 1) and b = hide (ref 0) in
        use (a == b); check "an address"; use (a == b));
      (fun () ->
        let n = watch (Int64.succ (hide 1L)) in
        use (Int64.to_int n); check "an int64"; use (Int64.to_int n));
      (fun () -> use (walk (watch (Nativeint.succ (hide 1n))) (hide 1)));
      (fun () -> let r = watch (ref 1) in check "an argument that is not used"; keep_alive r);
      (fun () -> let r = watch (ref 1) in check "an argument of a dead branch"; log 0 r);
      (fun () ->
        let pointer = { owner = open_file (); address = hide 1 } in
        check "a field that is never read"; use pointer.address);
      (fun () ->
        let keeper = { kept = None; count = 0 } in
        keeper.kept <- Some (watch (ref 1));
        check "a field that is only written";
        keeper.count <- keeper.count + 1);
      (fun () ->
        let kept = ref [] in
        List.iter (fun x -> kept := x :: !kept) (hide [ watch (ref 1) ]);
        check "a list that is only written";
        kept := []) ]

(* Which of these the top level holds on to. *)
module Reader (X : sig val source : int ref end) = struct let first = !X.source end
module Holder (X : sig val source : int ref end) = struct let get () = !X.source end
module Scratch () = struct let scratch = watch (ref 1) let size = !scratch end

module Read = Reader (struct let source = watch (ref 1) end)
let () = check "an argument that was read"
module Held = Holder (struct let source = watch (ref 1) end)
let () = use (Held.get ()); check "an argument that is captured"
include Reader (struct let source = watch (ref 1) end)
let () = check "an argument of an include"
module Whole = Scratch ()
let () = check "a member"
module Narrow : sig val size : int end = Scratch ()
let () = check "a hidden member"
module _ = struct let unnamed = watch (ref 1) end
let () = check "a member of an unnamed module"
let left, right = watch (ref (hide 1), ref 2)
let () = check "the subject of a pattern"
