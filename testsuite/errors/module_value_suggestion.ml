let n = List.lenght []
