type shape = Function | Lazy | Class | Module of shape array | Value of Obj.t

(* A class is a block of functions and data, which is filled in place. *)
let class_fields = 4

(* Code may have copied a placeholder, so it forwards to whatever replaces it in its module. *)
let rec placeholder place owner index shape =
  let undefined () = raise (Undefined_recursive_module place) in
  let successor self =
    let current = Obj.field (Sys.opaque_identity owner) index in
    if current == Obj.repr self then undefined () else Obj.obj current
  in
  match shape with
  | Function ->
      let rec forward argument = (successor forward : Obj.t -> Obj.t) argument in
      Obj.repr forward
  | Lazy ->
      let self = ref (Obj.repr ()) in
      self := Obj.repr (lazy (Stdlib.Lazy.force (successor !self) : Obj.t));
      !self
  | Class -> Obj.repr (Array.make class_fields (fun _ : Obj.t -> undefined ()))
  | Value v -> v
  | Module _ -> init_mod place shape

and init_mod place = function
  | Module fields ->
      let block = Obj.new_block 0 (Array.length fields) in
      Array.iteri (fun i shape -> Obj.set_field block i (placeholder place block i shape)) fields;
      block
  | _ -> failwith "CamlinternalMod.init_mod: not a module"

let rec update_mod shape block definition =
  let update i field =
    let old = Obj.field block i and fresh = Obj.field definition i in
    match field with
    | Function | Lazy -> Obj.set_field block i fresh
    | Module _ -> update_mod field old fresh
    | Class ->
        for k = 0 to min class_fields (Obj.size fresh) - 1 do
          Obj.set_field old k (Obj.field fresh k)
        done
    | Value _ -> ()
  in
  match shape with
  | Module fields -> Array.iteri update fields
  | _ -> failwith "CamlinternalMod.update_mod: not a module"
