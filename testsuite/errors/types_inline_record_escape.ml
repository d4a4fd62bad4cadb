type shape = Square of { side : int }

let fields (Square r) = r
