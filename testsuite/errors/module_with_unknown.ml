module type S = Set.S with type key = int
