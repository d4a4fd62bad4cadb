let empty = Set.Make.empty
