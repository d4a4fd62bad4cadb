type 'a t = [ `A of 'a t t ] as 'a
