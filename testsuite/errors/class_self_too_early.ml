class c = object val x = 1 val y = x end
