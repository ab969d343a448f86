[M2] (lifeleap 0.1.0)
#C lifeleap checkpoint 1 start=1a32aaeb42ce87027491313c83213a32ea2dc2205d670d56a37df59d6d54ebe6 sum=7376c18241f92f3ed925121d9f2ad2b2d007bacae323a583134fa44b818b05e2
#R MAPFAMgVwhXAP4AP4B+gH4A6A
#G 10
$$$$.......*$......**$......*$.......*$
*$.***$..*.*$..*$
4 1 0 0 2
