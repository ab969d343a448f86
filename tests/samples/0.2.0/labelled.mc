[M2] (lifeleap 0.1.0)
#R B3/S23
#G 41
#CLIFELEAP Version=1 Lines=3 LastLine=9
#N Glider é
#O Richard Guy
#C one
#C
#C   two
$$$$$...*.*$....**$....*$
4 0 0 1 0
5 0 0 0 2
