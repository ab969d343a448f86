[M2] (lifeleap 0.1.0)
#C lifeleap checkpoint 1 start=730472fb1c088c401942d935ee5b6df7866abaca80941204917b870c0472d46a sum=aed3b46a3d8f0acbbcab75c5f5520555eb2d6ffae4f6167eb52f7308d453c026
#R R2,C0,M1,S5..9,B7..8,NM
#G 30
