let first = function (x, None) | (_, Some _) -> x
