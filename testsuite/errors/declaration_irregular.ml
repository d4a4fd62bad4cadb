type 'a t = [ `More of 'a list t | `One of 'a ]
