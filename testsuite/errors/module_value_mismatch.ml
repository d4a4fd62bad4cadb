module M : sig
  module Inner : sig val id : 'a -> 'a end
end = struct
  module Inner = struct let id x = x + 0 end
end
