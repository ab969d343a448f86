[M2] (lifeleap 0.1.0)
#C lifeleap checkpoint 1 start=c9f8b2b2bdccf4ea0fd883efe6c68e96c65176f476e0c9ec18d2c8049fa6c280 sum=e4bbe6b158d80499d6b8d08639c089910d733936b9f9385ee8750a451d86147d
#R 345/2/4
#G 30
#CLIFELEAP Version=1 Lines=7 LastLine=9
1 3 3 2 2
1 1 1 0 0
2 1 0 2 0
3 0 0 0 3
4 0 0 4 0
5 0 0 5 0
6 0 0 0 6
