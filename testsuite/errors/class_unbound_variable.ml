class box x = object method get = x end
