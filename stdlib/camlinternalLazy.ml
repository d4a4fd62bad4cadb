type 'a t = 'a lazy_t

exception Undefined

(* The primitives change the block's tag. [start_forcing] gives 0 if the tag was lazy. *)
external start_forcing : Obj.t -> int = "caml_lazy_update_to_forcing" [@@noalloc]
external mark_forward : Obj.t -> unit = "caml_lazy_update_to_forward" [@@noalloc]
external mark_lazy : Obj.t -> unit = "caml_lazy_reset_to_lazy" [@@noalloc]

(* The block's one field, read and written without a test for float arrays. *)
let content (block : Obj.t) : Obj.t ref = Obj.obj block

(* Clearing the field lets the closure's variables die while it runs. *)
let take_suspension block : unit -> Obj.t =
  if start_forcing block <> 0 then raise Undefined;
  let suspension = !(content block) in
  content block := Obj.repr ();
  Obj.obj suspension

let settle block result =
  content block := result;
  mark_forward block;
  Obj.obj result

(* Backtraces show this name, which is OCaml's. *)
let[@inline never] do_force_block block =
  let suspension = take_suspension block in
  match suspension () with
  | result -> settle block result
  | exception exn ->
      content block := Obj.repr (fun () -> raise exn);
      mark_lazy block;
      raise exn

let force_lazy_block (suspended : 'a lazy_t) : 'a = do_force_block (Obj.repr suspended)

let force_gen ~only_val (suspended : 'a lazy_t) : 'a =
  let block = Obj.repr (Sys.opaque_identity suspended) in
  let tag = Obj.tag block in
  if tag = Obj.forward_tag then Obj.obj !(content block)
  else if tag <> Obj.lazy_tag && tag <> Obj.forcing_tag then Obj.obj block
  else if only_val then settle block (take_suspension block ())
  else force_lazy_block suspended
