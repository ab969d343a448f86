[M2] (lifeleap 0.1.0)
#R LifeHistory
#G 9
#CLIFELEAP Version=1 Lines=14 LastLine=10
1 0 0 0 2
2 0 0 1 0
3 0 0 2 0
1 2 2 2 2
1 4 0 2 2
1 0 2 0 0
1 1 2 2 1
2 4 5 6 7
1 1 0 1 0
2 0 0 9 0
1 0 1 0 0
2 0 11 0 0
3 8 10 12 0
4 0 3 0 13
