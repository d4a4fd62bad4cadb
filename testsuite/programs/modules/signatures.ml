(* Constraints, substitutions, aliases, and what `include` and `open` hide. *)
module type SHOW = sig
  type t
  val show : t -> string
end

module type BOTH = sig
  type t
  include SHOW with type t := t
  module Item : SHOW
  type pair := t * Item.t
  val split : t -> pair
end

module Both : BOTH with type t = int and type Item.t = bool = struct
  module Item = struct type t = bool let show = string_of_bool end
  type t = int
  let split n = (n / 2, n mod 2 = 1)
  let show = string_of_int
end

let () =
  let half, odd = Both.split 7 in
  print_endline (Both.show half ^ " " ^ Both.Item.show odd)

(* An external becomes a closure, and an alias becomes a field. *)
module Coerced : sig
  module L : sig val length : 'a list -> int end
  val add : int -> int -> int
  module Again : sig val x : int end
end = struct
  external add : int -> int -> int = "%addint"
  module Inner = struct let y = 0 let x = 40 end
  module Again = Inner
  module L = List
end

let () = Printf.printf "%d\n" (Coerced.add Coerced.Again.x (Coerced.L.length [ 1; 2 ]))

module Extended : sig
  include module type of struct include Option end
  val twice : 'a option -> ('a * 'a) option
end = struct
  include Option
  let twice o = map (fun x -> (x, x)) o
end

let () = Extended.iter (fun (a, b) -> print_endline (a ^ b)) (Extended.twice (Some "ab"))

module Hiding = struct
  open struct
    type secret = int
    module Private = struct let value : secret = 5 end
    let value = 1
  end
  module Shown = Private
  let value : secret = value + Shown.value
end

let () = Printf.printf "%d %d\n" Hiding.value Hiding.Shown.value

module Shadowing = struct
  include Int
  type t = string
  let to_string (s : t) = s ^ to_string (abs (-3))
end

let () = print_endline (Shadowing.to_string "x")

module type HAS_TYPE = sig
  module type T
  module M : T
end

module Filled : HAS_TYPE with module type T := SHOW = struct
  module M = struct type t = unit let show () = "unit" end
end

module Rows : sig
  type t = private [> `A | `B of int ]
  val all : t list
end = struct
  type t = [ `A | `B of int | `Hidden ]
  let all = [ `A; `Hidden; `B 2 ]
end

let () =
  List.iter (function `A -> print_string "a" | `B n -> print_int n | _ -> print_string "?") Rows.all;
  print_newline ()
