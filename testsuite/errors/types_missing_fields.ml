type box = { width : int; height : int; depth : int }

let flat = { width = 1 }
