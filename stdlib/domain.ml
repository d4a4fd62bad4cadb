module DLS = CamlinternalDls

type id = int

type 'a t = {
  id : id;
  lock : Mutex.t;
  ended : Condition.t;
  mutable outcome : ('a, exn * Printexc.raw_backtrace) result option;
}

external start_thread : unit option -> (unit -> unit) * (exn -> unit) -> unit = "cria_thread_start"
external cpu_relax : unit -> unit = "caml_thread_yield"

let identity = DLS.new_key (fun () -> (0, 0))
let self () = fst (DLS.get identity)
let self_index () = snd (DLS.get identity)
let get_id domain = domain.id
let is_main_domain = DLS.is_main_domain
let at_exit = DLS.at_exit
let recommended_domain_count () = 1
let last_id = Atomic.make 0
let preparations = ref []

let before_first_spawn action =
  if Atomic.get last_id > 0 then invalid_arg "first domain already spawned";
  preparations := action :: !preparations

(* The indices of the domains that have ended are used again. *)
let free_indices = Atomic.make []
let last_index = Atomic.make 0

let rec take_index () =
  match Atomic.get free_indices with
  | [] -> Atomic.fetch_and_add last_index 1 + 1
  | index :: rest as all ->
      if Atomic.compare_and_set free_indices all rest then index else take_index ()

let rec free_index index =
  let others = Atomic.get free_indices in
  if not (Atomic.compare_and_set free_indices others (index :: others)) then free_index index

let attempt action = try Ok (action ()) with error -> Error (error, Printexc.get_raw_backtrace ())

let live domain enter body () =
  enter ();
  DLS.set identity (domain.id, take_index ());
  let result = attempt body in
  let outcome =
    match (result, attempt DLS.run_at_exit) with
    | Ok _, Error failure -> Error failure
    | _ -> result
  in
  free_index (self_index ());
  Mutex.protect domain.lock (fun () ->
      domain.outcome <- Some outcome;
      Condition.broadcast domain.ended)

let spawn body =
  let id = Atomic.fetch_and_add last_id 1 + 1 in
  if id = 1 then List.iter (fun action -> action ()) (List.rev !preparations);
  let domain = { id; lock = Mutex.create (); ended = Condition.create (); outcome = None } in
  start_thread None (live domain (DLS.prepare_child ()) body, ignore);
  domain

let join domain =
  let rec await () =
    match domain.outcome with
    | Some outcome -> outcome
    | None ->
        Condition.wait domain.ended domain.lock;
        await ()
  in
  match Mutex.protect domain.lock await with
  | Ok result -> result
  | Error (error, backtrace) -> Printexc.raise_with_backtrace error backtrace
