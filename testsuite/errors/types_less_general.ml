let rec forget : 'a. 'a -> 'b = fun x -> x
