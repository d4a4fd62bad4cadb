module Internal = CamlinternalEffect

type 'a t = 'a eff = ..

exception Unhandled = Internal.Unhandled
exception Continuation_already_resumed = Internal.Continuation_already_resumed

external perform : 'a t -> 'a = "%perform"

let () =
  Printexc.register_printer (function
    | Unhandled operation ->
        let name = Printexc.string_of_extension_constructor (Obj.repr operation) in
        Some ("Stdlib.Effect.Unhandled(" ^ name ^ ")")
    | Continuation_already_resumed -> Some "Stdlib.Effect.Continuation_already_resumed"
    | _ -> None)

let handler_of returned raised choose =
  let performed operation k =
    match choose operation with
    | Some handle -> handle (Obj.magic k)
    | None -> Internal.forward operation k
  in
  { Internal.returned = Obj.magic returned; raised; performed }

module Deep = struct
  type nonrec ('a, 'b) continuation = ('a, 'b) continuation

  let continue = Internal.continue
  let discontinue k error = Internal.resume k (Raise error)

  (* The backtrace gains a line for this raise, between [trace] and the frames of [k]. *)
  let discontinue_with_backtrace k error trace =
    Internal.resume k
      (Raise_again (fun () -> try Printexc.raise_with_backtrace error trace with _ -> error))

  type ('a, 'b) handler = {
    retc : 'a -> 'b;
    exnc : exn -> 'b;
    effc : 'c. 'c t -> (('c, 'b) continuation -> 'b) option;
  }

  let match_with f argument { retc; exnc; effc } =
    Internal.run (fun () -> f argument) (handler_of retc exnc effc)

  type 'a effect_handler = { effc : 'b. 'b t -> (('b, 'a) continuation -> 'a) option }

  external reraise : exn -> 'a = "%reraise"

  let try_with f argument { effc } =
    Internal.run (fun () -> f argument) (handler_of Fun.id reraise effc)

  let get_callstack = Internal.call_stack
end

module Shallow = struct
  type nonrec ('a, 'b) continuation = ('a, 'b) continuation

  let fiber = Internal.fiber

  type ('a, 'b) handler = {
    retc : 'a -> 'b;
    exnc : exn -> 'b;
    effc : 'c. 'c t -> (('c, 'a) continuation -> 'b) option;
  }

  let resume k resumption { retc; exnc; effc } =
    Internal.resume_under k resumption (handler_of retc exnc effc)

  let continue_with k result handler = resume k (Return (Obj.repr result)) handler
  let discontinue_with k error handler = resume k (Raise error) handler

  let discontinue_with_backtrace k error trace handler =
    resume k
      (Raise_again (fun () -> try Printexc.raise_with_backtrace error trace with _ -> error))
      handler

  let get_callstack = Internal.call_stack
end
