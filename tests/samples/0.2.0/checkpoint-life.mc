[M2] (lifeleap 0.1.0)
#C lifeleap checkpoint 1 start=7c9d4a49d76be737ae61ad330f5df24d2512b6ef70a6f6e6f60f4ed1908ecc74 sum=d7531aef1a9563c98d418e416c847ff251021cf3532fe4c25f5b95949c208f6b
#R B3/S23
#G 30
#CLIFELEAP Version=1 Lines=13 LastLine=10
#N acorn
#O Charles Corderman
#C Seven cells that take 5206 generations to settle.
$$$$$$.......*$......*$
$$$$$...***$*....*$*..*.*$
4 0 0 1 2
$$$...***$.***.**$.***.*$....*$.*****$
$$$$..**$.*..*$**.**$*..*$
4 0 0 4 5
......*$......**$
$.*.*$.*$
4 7 8 0 0
***.***$*...*..*$.....**$
.**$
4 10 11 0 0
5 3 6 9 12
