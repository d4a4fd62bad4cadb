type point = { across : int; down : int }

let height (p : point) = p.dwon
