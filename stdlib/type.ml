type (_, _) eq = Equal : ('a, 'a) eq

module Id = struct
  type !'a t = { uid : int }

  external fresh_id : unit -> int = "caml_fresh_oo_id" [@@noalloc]

  let make () = { uid = fresh_id () }
  let uid id = id.uid

  (* The interface makes ['a] invariant, so one identifier never has two types. *)
  let provably_equal (a : 'a t) (b : 'b t) : ('a, 'b) eq option =
    if a.uid = b.uid then Some (Obj.magic Equal) else None
end
