module DLS = CamlinternalDls

type id = int
type latch
type 'a outcome = ('a, exn * Printexc.raw_backtrace) result option ref

(* The runtime opens the latch when the domain and all its threads have ended. *)
type 'a t = { id : id; ended : latch; outcome : 'a outcome }

external new_latch : unit -> latch = "cria_latch_create"
external wait_for : latch -> unit = "cria_latch_wait"
external start : (unit -> unit) * (exn -> unit) * latch -> id = "cria_domain_spawn"
external self : unit -> id = "caml_ml_domain_id" [@@noalloc]
external self_index : unit -> int = "caml_ml_domain_index" [@@noalloc]
external cpu_relax : unit -> unit = "caml_ml_domain_cpu_relax"
external recommended_domain_count : unit -> int = "caml_recommended_domain_count" [@@noalloc]

let get_id domain = domain.id
let is_main_domain () = self () = 0
let at_exit = DLS.at_exit
let has_spawned = Atomic.make false
let preparations = ref []

let before_first_spawn action =
  if Atomic.get has_spawned then invalid_arg "first domain already spawned";
  preparations := action :: !preparations

let failure error = Error (error, Printexc.get_raw_backtrace ())
let attempt action = try Ok (action ()) with error -> failure error

let live outcome enter body () =
  enter ();
  let result = attempt body in
  outcome :=
    match (result, attempt DLS.run_at_exit) with
    | Ok _, Error failure -> Some (Error failure)
    | _ -> Some result

let spawn body =
  if not (Atomic.exchange has_spawned true) then begin
    List.iter (fun action -> action ()) (List.rev !preparations);
    preparations := []
  end;
  let ended = new_latch () and outcome = ref None in
  let on_failure error = outcome := Some (failure error) in
  { id = start (live outcome (DLS.prepare_child ()) body, on_failure, ended); ended; outcome }

let join domain =
  wait_for domain.ended;
  match !(domain.outcome) with
  | Some (Ok result) -> result
  | Some (Error (error, backtrace)) -> Printexc.raise_with_backtrace error backtrace
  | None -> failwith "Domain.join: signal handlers or finalisers raised as the domain ended"
