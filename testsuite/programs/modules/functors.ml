(* Applicative and generative functors, higher-order functors, and their coercions. *)
module type ORDER = sig
  type t
  val compare : t -> t -> int
end

module Sorted (O : ORDER) : sig
  type t
  val of_list : O.t list -> t
  val to_list : t -> O.t list
end = struct
  type t = O.t list
  let helper = List.sort O.compare
  let to_list l = l
  let of_list = helper
end

module A = Sorted (Int)
module Alias = Int
module B = Sorted (Alias)

let shared : Sorted(Int).t = A.of_list [ 3; 1; 2 ]
let () = List.iter (Printf.printf "%d ") (B.to_list shared)

(* The argument has no name, so its type is put in place of the parameter's. *)
module Down = Sorted (struct
  type t = string
  let unused = 0
  let compare a b = compare b a
end)

let () = print_endline (String.concat "" (Down.to_list (Down.of_list [ "a"; "c"; "b" ])))

module Counter () = struct
  let count = ref 0
  let next () = incr count; !count
  exception Own
end

module C1 = Counter ()
module C2 = Counter ()

let () =
  ignore (C1.next ());
  Printf.printf "%d %d %b\n" (C1.next ()) (C2.next ()) (C1.Own = C2.Own)

module type NUMBER = sig val n : int end
module Twice (F : functor (X : sig val m : int val n : int end) -> NUMBER) = struct
  module Once = F (struct let n = 1 let m = 0 end)
  include F (struct let m = 0 include Once end)
end
module Result = Twice (functor (X : NUMBER) -> struct let extra = () let n = X.n * 7 end)

let () = Printf.printf "%d %d\n" Result.Once.n Result.n
