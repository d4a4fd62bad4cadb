module F () = struct type t = A end
module X = F ()
module Y = F ()
let same : X.t = Y.A
