let check x =
  (match x with `On | `Off -> ());
  ignore (x : [ `On ])
