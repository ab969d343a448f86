[M2] (lifeleap 0.1.0)
#R MAPFAMgVwhXAP4AP4B+gH4A6A
#CLIFELEAP Version=1 Lines=6 LastLine=9
$$$$$$......*$......**$
$$$$$$***$**$
.....*$......*$.......*$.......*$
**$.*$***$..*$
4 1 2 3 4
5 0 5 0 0
