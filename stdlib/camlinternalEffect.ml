(* Every switch between fibers is the one call of [switch] in [transfer]. So a fiber that is not
   running waits there, and the processor predicts the return. *)

type 'a handler = {
  returned : Obj.t -> 'a;
  raised : exn -> 'a;
  performed : Obj.t eff -> (Obj.t, 'a) continuation -> 'a;
}
[@@cria.container continuation]

type resumption =
  | Return of Obj.t
  | Raise of exn
  | Raise_again of (unit -> exn)

(* What a handler receives. It is either the job of its fiber, which holds first the work and then
   the outcome, or a continuation, whose [frames] are not one of these numbers. A continuation holds
   the effect on its way to a handler, and then that handler until it is resumed. *)
type suspension = { mutable frames : int; mutable content : Obj.t }
[@@cria.container continuation]

type job = suspension

let starting = 0
let has_returned = 1
let has_raised = 2
let taken = 3

type request = Suspend | Resume | Discontinue | Discontinue_again | Start | Finish

exception Unhandled : 'a eff -> exn
exception Continuation_already_resumed

external switch : request -> suspension -> Obj.t -> Obj.t = "cria_fiber_switch"
external call_stack : ('a, 'b) continuation -> int -> Printexc.raw_backtrace = "cria_fiber_call_stack"
external suspension : ('a, 'b) continuation -> suspension = "%identity"

(* [Effect] has a printer that says more, if the program links it. *)
let () = Printexc.register_printer (function Unhandled _ -> Some "Effect.Unhandled" | _ -> None)

let nothing = Obj.repr ()
let unhandled = Obj.repr [%extension_constructor Unhandled]

(* With [nothing] for a handler, it waits to be resumed. *)
let[@inline never] [@cria.hides_frame] rec transfer request subject payload (handler : Obj.t) : Obj.t =
  let received = switch request subject payload in
  if Obj.is_int handler then received
  else
    let message : suspension = Obj.obj received and cases : Obj.t handler = Obj.obj handler in
    let { frames; content } = message in
    if frames land lnot taken <> 0 then begin
      message.content <- handler;
      cases.performed (Obj.obj content) (Obj.obj received)
    end
    else if frames = starting then run_fiber message
    else if frames = has_returned then cases.returned content
    else if frames = has_raised then cases.raised (Obj.obj content)
    else raise Continuation_already_resumed

and[@inline never] [@cria.hides_frame] run_fiber job =
  let work : unit -> Obj.t = Obj.obj job.content in
  job.content <- nothing;
  (match work () with
  | result -> job.content <- result; job.frames <- has_returned
  | exception error -> job.content <- Obj.repr error; job.frames <- has_raised);
  transfer Finish job nothing nothing

let perform operation =
  Obj.obj (transfer Suspend { frames = taken; content = Obj.repr operation } unhandled nothing)

let start job handler = Obj.obj (transfer Start job nothing (Obj.repr handler))
let run work handler = start { frames = starting; content = Obj.repr work } handler
let handle job returned raised performed = start job { returned = Obj.magic returned; raised; performed }

let forward operation k =
  let suspended = suspension k in
  let handler = suspended.content in
  suspended.content <- Obj.repr operation;
  Obj.obj (transfer Suspend suspended unhandled handler)

let continue k result = Obj.obj (transfer Resume (suspension k) (Obj.repr result) (suspension k).content)

let resume_under k resumption handler =
  let switch_with request payload = Obj.obj (transfer request (suspension k) payload (Obj.repr handler)) in
  match resumption with
  | Return result -> switch_with Resume result
  | Raise error -> switch_with Discontinue (Obj.repr error)
  | Raise_again record -> switch_with Discontinue_again (Obj.repr (record ()))

let resume k resumption = resume_under k resumption (Obj.obj (suspension k).content)

type _ eff += Begin : Obj.t eff

let fiber f =
  let wait_then_apply () = f (Obj.obj (perform Begin)) in
  run wait_then_apply { returned = Obj.obj; raised = raise; performed = (fun _ k -> Obj.magic k) }
