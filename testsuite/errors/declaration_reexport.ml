type 'a maybe = 'a option = Nothing | Some of 'a
