let n = Lsit.length []
