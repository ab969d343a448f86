[M2] (lifeleap 0.1.0)
#C lifeleap checkpoint 1 start=45709182c4e259c5eb024dfa6d06f00b34bc79e8ef9838da8d2be631411f0dd2 sum=6e82960d48e4c4dac1e275e4d70e4de85f78be67c8c75522d1e49983d0efbd9a
#R LifeHistory
#G 30
#CLIFELEAP Version=1 Lines=24 LastLine=10
1 0 0 0 2
2 0 0 1 0
3 0 0 2 0
4 0 0 3 0
1 2 2 2 2
1 4 0 2 2
1 0 2 0 0
2 5 6 7 5
1 2 0 2 2
2 0 0 9 0
2 0 7 0 0
2 5 9 7 5
3 8 10 11 12
1 2 0 2 1
2 0 0 14 0
3 0 0 15 0
1 0 1 0 0
2 0 17 0 0
3 0 18 0 0
1 2 1 1 1
2 20 0 0 0
3 21 0 0 0
4 13 16 19 22
5 0 4 0 23
