class c = object method private m = 1 end
let n = (new c)#m
