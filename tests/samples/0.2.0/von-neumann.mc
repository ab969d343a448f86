[M2] (lifeleap 0.1.0)
#R JvN29
#CLIFELEAP Version=1 Lines=5 LastLine=9
1 0 0 13 9
1 0 0 9 12
2 0 0 1 2
3 0 0 3 0
4 0 4 0 0
