[M2] (lifeleap 0.1.0)
#R B013/S23
#CLIFELEAP Version=1 Lines=3 LastLine=9 Background=1
$$$$$$*.*$*.*$
*.*$
4 0 1 0 2
