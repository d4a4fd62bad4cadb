(* The runtime only suspends as far as the innermost handler. To forward an effect, that handler
   suspends in its turn, and resumes its own continuation with whatever it is resumed with. *)

type frames

(* [inner] has the frames of the handlers that forwarded the effect, for call stacks. *)
type request = { operation : Obj.t eff; inner : frames list }
type outcome = Returned of Obj.t | Raised of exn | Suspended of frames * request

type 'a handler = {
  returned : Obj.t -> 'a;
  raised : exn -> 'a;
  performed : Obj.t eff -> (Obj.t, 'a) continuation -> 'a;
}

type resumption =
  | Return of Obj.t
  | Raise of exn
  | Raise_with of exn * Printexc.raw_backtrace

(* Outermost first, and empty once it has been resumed. *)
type 'a suspension = { mutable stack : frames list; handler : 'a handler }

exception Unhandled : 'a eff -> exn
exception Continuation_already_resumed

external start : ('a -> Obj.t) -> 'a -> outcome = "cria_effect_start"
external resume_frames : frames -> Obj.t -> outcome = "cria_effect_resume"
external resume_raising : frames -> exn -> bool -> outcome = "cria_effect_resume_raising"
external is_handled : unit -> bool = "cria_effect_is_handled" [@@noalloc]
external suspend_frames : request -> Obj.t = "cria_effect_suspend"
external call_stack_of : frames list -> int -> Printexc.raw_backtrace = "cria_effect_call_stack"
external restore_backtrace : exn -> Printexc.raw_backtrace -> unit = "caml_restore_raw_backtrace"
external suspension : ('a, 'b) continuation -> 'b suspension = "%identity"
external continuation : 'b suspension -> ('a, 'b) continuation = "%identity"

(* Unlike other C functions, this one comes back with no register preserved, so its caller must
   have nothing to keep. *)
let[@inline never] suspend request = suspend_frames request

let perform operation =
  if is_handled () then Obj.obj (suspend { operation = Obj.magic operation; inner = [] })
  else raise (Unhandled operation)

let dispatch handler = function
  | Returned result -> handler.returned result
  | Raised error -> handler.raised error
  | Suspended (frames, { operation; inner }) ->
      handler.performed operation (continuation { stack = frames :: inner; handler })

let run f argument handler = dispatch handler (start f argument)

let handle body returned raised performed =
  run (Obj.magic body) () { returned = Obj.magic returned; raised; performed }

let take k =
  let suspended = suspension k in
  match suspended.stack with
  | [] -> raise Continuation_already_resumed
  | frames :: _ ->
      suspended.stack <- [];
      frames

let continue k result = dispatch (suspension k).handler (resume_frames (take k) (Obj.repr result))

let resume_under k resumption handler =
  let frames = take k in
  dispatch handler
    (match resumption with
    | Return result -> resume_frames frames result
    | Raise error -> resume_raising frames error false
    | Raise_with (error, backtrace) ->
        restore_backtrace error backtrace;
        resume_raising frames error true)

let resume k resumption = resume_under k resumption (suspension k).handler

let forward operation k =
  let { stack; handler } = suspension k in
  if not (is_handled ()) then resume k (Raise (Unhandled operation))
  else
    match suspend { operation; inner = stack } with
    | result -> continue k result
    | exception error -> dispatch handler (resume_raising (take k) error true)

type _ eff += Begin : Obj.t eff

let fiber f =
  let wait_then_apply () = Obj.repr (f (Obj.obj (perform Begin))) in
  run wait_then_apply () { returned = Obj.obj; raised = raise; performed = (fun _ k -> Obj.magic k) }

let call_stack k limit = call_stack_of (List.rev (suspension k).stack) limit
