type 'p first = 'a constraint 'p = 'a * _

let same : < get : 'a 'b. ('a * 'b) first list > -> < get : 'a 'b. ('a * 'b) first list > = fun o -> o
