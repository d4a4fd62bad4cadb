class type ['a] tagged = object constraint 'a = [< `Size of char & bool ] end
