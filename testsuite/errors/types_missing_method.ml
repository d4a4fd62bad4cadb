let counter = object method value = 1 end
let _ = counter#valeu
