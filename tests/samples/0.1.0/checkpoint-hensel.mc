[M2] (lifeleap 0.1.0)
#C lifeleap checkpoint 1 start=5a4c6208fc084c62c6877010b439eb9575cbae56e5b4e9d069f8c50bffa4b639 sum=00d8ed8385c09cd8f571f4c5eb0bf0238d902871ca0b71d77ba107415cbe3ae3
#R B2-a/S12:K31*,20
#G 30
$...***$
4 0 0 1 0
