let rec stored = let tail = stored in 1 :: tail
let rec delayed = let get () = delayed in `Next get
let rec cell = ref (`Cell cell)
let rec read = let get () = List.hd read in let first = get () in [ first + 1 ]
