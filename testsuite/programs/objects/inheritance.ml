(* Inheritance, overriding, ancestors, private and virtual members, initialisers. *)
class virtual shape name =
  object (self)
    val virtual sides : int
    method virtual area : float
    method private label = String.capitalize_ascii name
    method describe = Printf.sprintf "%s, %d sides, %.1f" self#label sides self#area
    initializer print_endline ("made " ^ name)
  end

class rectangle ?(name = "rectangle") ~width height =
  let area = width *. height in
  object
    inherit shape name
    val sides = 4
    method area = area
  end

class square side =
  object (self)
    inherit rectangle ~name:"square" ~width:side side as super
    method! private label = "[" ^ super#label ^ "]"
    method! describe = super#describe ^ "!"
    initializer print_endline self#label
  end

class unit_square = square 1.

let () =
  let first = new rectangle ~width:2. 3. in
  let second = new unit_square in
  List.iter (fun (s : #shape) -> print_endline s#describe) [ first; second ]

class counter =
  object
    val mutable count = 0
    method incr = count <- count + 1
    method count = count
  end

class type visible = object
  method incr : unit
  method count : int
end

(* The parent's variable is hidden, so the heir's is another one. *)
class two =
  object
    inherit (counter : visible)
    val mutable count = 100
    method own = count
  end

let () =
  let o = new two in
  o#incr;
  Printf.printf "%d %d\n" o#count o#own
