[M2] (lifeleap 0.1.0)
#R B36/S23
#G 5
