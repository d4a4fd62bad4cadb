type 'a t = 'a CamlinternalLazy.t

exception Undefined = CamlinternalLazy.Undefined

external force : 'a t -> 'a = "%lazy_force"
external make_forward : 'a -> 'a t = "caml_lazy_make_forward"

let force_val suspended = CamlinternalLazy.force_gen ~only_val:true suspended
let from_fun compute = lazy (compute ())
let is_val (suspended : 'a t) = Obj.tag (Obj.repr suspended) <> Obj.lazy_tag

(* A value stands for itself, unless it could be taken for a lazy block or a flat float. *)
let from_val (v : 'a) : 'a t =
  let tag = Obj.tag (Obj.repr v) in
  if tag = Obj.lazy_tag || tag = Obj.forcing_tag || tag = Obj.forward_tag || tag = Obj.double_tag
  then make_forward v
  else Obj.magic v

let map f suspended = lazy (f (force suspended))

let map_val f suspended =
  if is_val suspended then from_val (f (force suspended)) else map f suspended
