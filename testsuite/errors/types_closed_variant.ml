let name = function `Red -> "red" | `Green -> "green"
let _ = name `Blue
