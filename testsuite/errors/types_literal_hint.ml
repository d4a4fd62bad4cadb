let area radius = radius *. radius *. 3
