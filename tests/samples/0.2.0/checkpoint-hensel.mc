[M2] (lifeleap 0.1.0)
#C lifeleap checkpoint 1 start=5a4c6208fc084c62c6877010b439eb9575cbae56e5b4e9d069f8c50bffa4b639 sum=18810e06ca2b65db911509fa4ef5b1b10e8b0fff137a28d1caf1565d05d488e3
#R B2-a/S12:K31*,20
#G 30
#CLIFELEAP Version=1 Lines=2 LastLine=9
$...***$
4 0 0 1 0
