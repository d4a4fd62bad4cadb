type latch

(* The runtime opens the latch when the thread ends. *)
type t = { id : int; ended : latch }

exception Exit

external initialise : unit -> unit = "cria_thread_initialise"
external new_latch : unit -> latch = "cria_latch_create"
external wait_for : latch -> unit = "cria_latch_wait"
external start : t option -> (unit -> unit) * (exn -> unit) -> unit = "cria_thread_start"
external descriptor : unit -> t option = "cria_thread_descriptor" [@@noalloc]
external set_descriptor : t option -> unit = "cria_thread_set_descriptor" [@@noalloc]
external yield : unit -> unit = "caml_thread_yield"

let next_id = Atomic.make 0

let describe () =
  let id = Atomic.fetch_and_add next_id 1 in
  { id; ended = new_latch () }

(* Threads that this module did not start get their descriptor when they first ask. *)
let self () =
  match descriptor () with
  | Some thread -> thread
  | None ->
      let thread = describe () in
      set_descriptor (Some thread);
      thread

let () =
  initialise ();
  ignore (self ())

let id thread = thread.id

let report_death error backtrace =
  Printf.eprintf "Thread %d killed on uncaught exception %s\n" (self ()).id (Printexc.to_string error);
  if Printexc.backtrace_status () then Printexc.print_raw_backtrace stderr backtrace;
  flush stderr

let default_uncaught_exception_handler error = report_death error (Printexc.get_raw_backtrace ())
let uncaught_exception_handler = ref default_uncaught_exception_handler
let set_uncaught_exception_handler handler = uncaught_exception_handler := handler

let report_failed_handler error backtrace second =
  let second_backtrace = Printexc.get_raw_backtrace () in
  report_death error backtrace;
  Printf.eprintf "Thread %d uncaught exception handler raised %s\n" (self ()).id
    (Printexc.to_string second);
  if Printexc.backtrace_status () then Printexc.print_raw_backtrace stderr second_backtrace;
  flush stderr

let create f argument =
  let thread = describe () in
  start (Some thread)
    ( (fun () -> ignore (f argument)),
      function
      | Exit -> ()
      | error -> (
          let backtrace = Printexc.get_raw_backtrace () in
          try !uncaught_exception_handler error with
          | Exit -> ()
          | second -> report_failed_handler error backtrace second) );
  thread

let join thread = wait_for thread.ended
let exit () = raise Exit
let delay = Unix.sleepf
let select = Unix.select
let wait_timed_read file seconds = select [ file ] [] [] seconds <> ([], [], [])
let wait_timed_write file seconds = select [] [ file ] [] seconds <> ([], [], [])
let wait_pid pid = Unix.waitpid [] pid
let sigmask = Unix.sigprocmask

external wait_signal : int list -> int = "caml_wait_signal"
