(* A signature may open a functor's application, and use all of it inside [module type of]. *)

module Make (X : sig end) = struct
  type t = int

  exception Empty

  let zero : t = 0

  class cell = object method get = zero end

  module Inner = struct
    let name = "inner"
  end
end

module Argument = struct end

module type S = sig
  open Make(Argument)

  include module type of struct
    let first = zero
    let failure = Empty
    let name = Inner.name
    let read () = (new cell)#get
  end
end

module M : S = struct
  let first = 1
  let failure = Exit
  let name = "own"
  let read () = 2
end

let () = Printf.printf "%d %s %s %d\n" M.first (Printexc.to_string M.failure) M.name (M.read ())
