(* A program reads its collector's phases, and its own events, in order. *)
open Runtime_events

type User.tag += Note

let text =
  Type.register
    ~encode:(fun buffer s -> Bytes.blit_string s 0 buffer 0 (String.length s); String.length s)
    ~decode:(fun buffer length -> Bytes.sub_string buffer 0 length)

let note = User.register "note" Note text
let count = User.register "count" Note Type.int
let seen = Buffer.create 100

let () =
  let minor word _ _ phase = if phase = EV_MINOR then Printf.bprintf seen "%s %s\n" word (runtime_phase_name phase) in
  let lifecycle _ _ change _ = Printf.bprintf seen "%s\n" (lifecycle_name change) in
  let callbacks =
    Callbacks.create ~runtime_begin:(minor "begin") ~runtime_end:(minor "end") ~lifecycle ()
    |> Callbacks.add_user_event text (fun _ _ event s -> Printf.bprintf seen "%s: %s\n" (User.name event) s)
  in
  start ();
  User.write note "before";
  Gc.minor ();
  pause ();
  User.write note "unseen";
  resume ();
  User.write count 1;
  let cursor = create_cursor None in
  ignore (read_poll cursor callbacks None);
  print_string (Buffer.contents seen);
  let lost = ref 0 and last = ref 0 in
  for i = 1 to 40_000 do User.write count i done;
  let counting = Callbacks.create ~lost_events:(fun _ n -> lost := !lost + n) () in
  ignore (read_poll cursor (Callbacks.add_user_event Type.int (fun _ _ _ i -> last := i) counting) None);
  Printf.printf "last %d, some lost: %b\n" !last (!lost > 7000)
