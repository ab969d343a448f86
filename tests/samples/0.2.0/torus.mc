[M2] (lifeleap 0.1.0)
#R B36/S23:T12,9
#CLIFELEAP Version=1 Lines=5 LastLine=9
$$$$$$.....*.*$.....*$
$$$$$*$..*$.*$
......**$.....*$
*.*$***$
4 1 2 3 4
