(* Calls to the C library, and from it back to OCaml. *)
open Foreign

let fails f =
  match f () with
  | _ -> print_endline "returned"
  | exception Failure _ -> print_endline "Failure"
  | exception exn -> print_endline (Printexc.to_string exn)

let libm name fn = foreign ~from:"libm.so.6" name fn

let numbers () =
  let scale = libm "ldexp" (double @-> int @-> returning double) 1.5 in
  Printf.printf "%g %g %g\n" (scale 3) (scale (-1)) (libm "fabsf" (float @-> returning float) (-2.5));
  Printf.printf "%Ld\n" (foreign "llabs" (int64 @-> returning int64) (-5_000_000_000L));
  Printf.printf "%d\n" (foreign "atoi" (string @-> returning int) "-42");
  Printf.printf "%b\n" (foreign "getpid" (void @-> returning int) () = Unix.getpid ());
  let result = foreign "close" (int @-> returning int) (-1) in
  Printf.printf "%d, errno %d\n" result (errno ())

let texts () =
  let find = foreign "strchr" (string @-> int @-> returning string_opt) "a,b" in
  Printf.printf "%s %b\n" (Option.get (find 44)) (find 59 = None);
  let dots = variadic (int @-> double @-> string @-> int64 @-> returning int) in
  let snprintf = foreign "snprintf" (bytes @-> size_t @-> string @-> dots) in
  let buffer = Bytes.create 40 in
  let length = snprintf buffer 40 "%d %.1f %s %lld" 7 2.5 "x" 9_000_000_000L in
  print_endline (Bytes.sub_string buffer 0 length);
  Printf.printf "%d\n" (get (symbol "opterr" int) 0)

let sort ?release_lock order =
  let by = funptr (ptr int @-> ptr int @-> returning int) in
  let qsort =
    foreign ?release_lock "qsort" (ptr int @-> size_t @-> size_t @-> by @-> returning void)
  in
  let cells = allocate int 5 in
  List.iteri (set cells) [ 3; -1; 4; 1; -5 ];
  qsort cells 5 (size_of int) (fun a b -> order (get a 0) (get b 0));
  print_endline (String.concat " " (List.init 5 (fun i -> string_of_int (get cells i))))

(* The function runs on a thread that C starts. *)
let on_c_thread () =
  let body, release = keep (long @-> returning long) (fun n -> Gc.minor (); n * 2) in
  let blocking name fn = foreign ~release_lock:true name fn in
  let create =
    blocking "pthread_create" (ptr nativeint @-> ptr void @-> ptr void @-> long @-> returning int)
  in
  let join = blocking "pthread_join" (nativeint @-> ptr long @-> returning int) in
  let thread = allocate nativeint 1 and result = allocate long 1 in
  ignore (create thread (null void) body 21);
  ignore (join (get thread 0) result);
  release ();
  Printf.printf "%d\n" (get result 0)

let () =
  numbers ();
  texts ();
  sort (fun a b -> Gc.compact (); compare a b);
  sort ~release_lock:true (fun a b -> compare b a);
  fails (fun () -> sort (fun _ _ -> raise Exit));
  on_c_thread ();
  let record = allocate uint8 8 in
  set (field record ~offset:4 int16) 0 (-2);
  Printf.printf "%d %d\n" (get record 4) (get (cast uint16 record) 2);
  fails (fun () -> get record 8);
  fails (fun () -> get (null int) 0);
  fails (fun () -> set (allocate string 1) 0 "text");
  fails (fun () -> foreign "no_such_function" (void @-> returning void));
  fails (fun () -> foreign ~from:"no such library" "f" (void @-> returning void))
