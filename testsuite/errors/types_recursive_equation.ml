type (_, _) eq = Refl : ('a, 'a) eq

let cast (type a) (Refl : (a, a list) eq) (x : a) : a list = x
