(* [Key] stays an alias, since the type of [table] depends on which module it is. *)
module Plain = struct type t = int let compare = Int.compare end
module Reversed = struct type t = int let compare a b = Int.compare b a end

module Index = struct
  module Key = Plain

  let table : int Map.Make(Key).t option = None
end

module type Replaced = (module type of Index [@remove_aliases]) with module Key := Reversed
