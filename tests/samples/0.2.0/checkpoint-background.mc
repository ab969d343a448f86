[M2] (lifeleap 0.1.0)
#C lifeleap checkpoint 1 start=e90e9ef90f27471ae50d528b439bf3b4bbc085c490b2d02e22ab1bd7a2ca8354 sum=20a11afbd21a0030f75968e7d9cc59432f965bb4e5a3cc9799a034549dc20c7d
#R B013/S23
#G 30
#CLIFELEAP Version=1 Background=1
