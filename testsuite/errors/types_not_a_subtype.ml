let narrow (x : [ `A | `B ]) = (x :> [ `A ])
