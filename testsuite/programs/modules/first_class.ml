(* Packing and unpacking modules, with constraints on their types. *)
module type MONOID = sig
  type t
  val zero : t
  val add : t -> t -> t
end

let fold (type a) (module M : MONOID with type t = a) = List.fold_left M.add M.zero

let pair (type a b) (module A : MONOID with type t = a) (module B : MONOID with type t = b) =
  (module struct
    type t = A.t * B.t
    let add (a, b) (c, d) = (A.add a c, B.add b d)
    let zero = (A.zero, B.zero)
  end : MONOID with type t = a * b)

module Text = struct type t = string let add = ( ^ ) let zero = "" end

let () =
  let n, s = fold (pair (module Int) (module Text)) [ (1, "a"); (2, "b") ] in
  Printf.printf "%d %s\n" n s

module type SHOWN = sig
  module Value : sig type t val it : t end
  val show : Value.t -> string
end

module type SAME = SHOWN

let shown (type a) (it : a) show : (module SHOWN with type Value.t = a) =
  (module struct
    module Value = struct type t = a let it = it end
    let show = show
  end)

let all : (module SAME) list =
  [ (shown 1 string_of_int :> (module SHOWN)); (shown true string_of_bool :> (module SHOWN)) ]

let () = List.iter (fun (module S : SHOWN) -> print_endline (S.show S.Value.it)) all

module Chosen = (val List.nth all 1)

let () = print_endline (Chosen.show Chosen.Value.it)
