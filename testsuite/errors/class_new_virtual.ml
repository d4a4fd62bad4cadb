class virtual c = object end
let o = new c
