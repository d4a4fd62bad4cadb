(* The type of self, type parameters, polymorphic methods, and recursive classes. *)
class ['a] stack =
  object (_ : 'self)
    val items : 'a list = []
    method push x = {< items = x :: items >}
    method fold : 'b. ('b -> 'a -> 'b) -> 'b -> 'b = fun f start -> List.fold_left f start items
    method longer (other : 'self) = List.length items > other#fold (fun n _ -> n + 1) 0
  end

class sum =
  object (self)
    inherit [int] stack
    method total = self#fold ( + ) 0
  end

let () =
  let s = ((new sum)#push 1)#push 2 in
  Printf.printf "%d %s %b\n" s#total (s#fold (fun t n -> t ^ string_of_int n) "") (s#longer (new sum))

class node (depth : int) =
  object (self)
    method depth = depth
    method edge = new edge (self :> node)
  end

and edge (from : node) = object method target = new node (from#depth + 1) end

let () = Printf.printf "%d\n" (new node 0)#edge#target#edge#target#depth

let account start =
  object (self)
    val mutable balance = start
    method private change n = balance <- balance + n
    method deposit n = self#change n; self
    method view = object method balance = balance end
  end

let () = Printf.printf "%d\n" (((account 1)#deposit 2)#deposit 3)#view#balance

module Sealed : sig
  class point : int -> object method x : int end
end = struct
  class point x = object (self) val twice = 2 * x method private half = twice / 2 method x = self#half end
end

class coloured x = object inherit Sealed.point x method colour = "red" end

let () = Printf.printf "%d\n" (new coloured 4 :> Sealed.point)#x

(* A method whose type is its own class is not one that returns self. *)
class widget = object (self) method name = "widget" method coerce = (self :> widget) end

module Packer : sig
  class type framed = object val kind : int end
  class type named = object inherit framed val kind : string end
  val pack : (#widget as 'a) -> (widget -> unit) -> 'a
end = struct
  class type framed = object val kind : int end
  class type named = object val kind : string end
  let pack w add = add (w :> widget); w
end

let button = object inherit widget method click = "click" end
let () = print_endline (Packer.pack button (fun w -> print_string w#coerce#name))#click
