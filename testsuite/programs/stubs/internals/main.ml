type closure

external start : unit -> unit = "machine_start"
external closure : int -> string -> closure = "machine_closure"
external code : closure -> int = "machine_code"
external captured : closure -> string = "machine_captured"

let is_sound i c = code c = 10 + (i mod 3) && captured c = string_of_int i

let () =
  start ();
  let kept = Array.init 30_000 (fun i -> closure (i mod 3) (string_of_int i)) in
  let weak = Weak.create 1 in
  let last = closure 1 "1" in
  Weak.set weak 0 (Some last);
  Gc.full_major ();
  Array.iteri (fun i _ -> if i mod 7 > 0 then kept.(i) <- last) kept;
  Gc.compact ();
  let sound = ref true in
  Array.iteri (fun i c -> if not (is_sound (if i mod 7 > 0 then 1 else i) c) then sound := false) kept;
  let copy : closure = Obj.obj (Obj.dup (Obj.repr kept.(0))) in
  Gc.full_major ();
  Printf.printf "%b %b %b %b\n" !sound (is_sound 0 copy)
    (Option.get (Weak.get weak 0) == last)
    (Obj.tag (Obj.repr last) = Obj.infix_tag);
  Printf.printf "%b %b\n" (Hashtbl.hash copy = Hashtbl.hash kept.(0))
    (Obj.reachable_words (Obj.repr last) = 12);
  try ignore (Marshal.to_string last []) with Invalid_argument _ -> print_endline "refused"

external lock_states : unit -> bool = "corners_lock_states"
external make_exception : int -> exn = "corners_exception"
external tabulate : (int -> float) -> float array = "corners_tabulate"
external swap_field : int * string -> string -> string -> bool = "corners_swap_field"
external minor_words : unit -> int = "corners_minor_words"
external put : out_channel -> string -> bool = "corners_put"
external bits64 : Random.State.t -> (int64[@unboxed]) = "caml_lxm_next" "caml_lxm_next_unboxed"

let () =
  Thread.join (Thread.create ignore ());
  List.iter (fun i -> print_endline (Printexc.to_string (make_exception i))) [ 0; 1; 2 ];
  let numbers = tabulate (fun i -> Gc.minor (); float (i + 1)) in
  let pair = Sys.opaque_identity (0, String.make 1 'a') in
  let missed = swap_field pair "other" "b" in
  let swapped = swap_field pair (snd pair) "c" in
  Printf.printf "%b %g %g %b %b\n" (lock_states ()) numbers.(0) numbers.(1) missed swapped;
  let before = minor_words () in
  ignore (Sys.opaque_identity (Array.make 9 before));
  Printf.printf "%d\n" (minor_words () - before);
  let state = Random.State.make [| 7 |] in
  let twin = Random.State.copy state in
  Printf.printf "%b\n" (List.init 5 (fun _ -> bits64 state) = List.init 5 (fun _ -> Random.State.bits64 twin));
  ignore (put stdout "through the buffer\n");
  let closed = open_out "/dev/null" in
  close_out closed;
  Printf.printf "%b\n" (put closed "lost")

external global_data : unit -> Obj.t array = "caml_get_global_data"

let () = try ignore (global_data ()) with Invalid_argument _ -> print_endline "no bytecode"

external pass_credentials : Unix.file_descr -> bool -> bool = "corners_pass_credentials"

let () =
  let socket = Unix.socket PF_UNIX SOCK_STREAM 0 in
  List.iter (fun setting -> Printf.printf "%b\n" (pass_credentials socket setting)) [ true; false ]
