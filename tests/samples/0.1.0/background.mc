[M2] (lifeleap 0.1.0)
#R B013/S23
#CLIFELEAP Version=1 Background=1
$$$$$$*.*$*.*$
*.*$
4 0 1 0 2
