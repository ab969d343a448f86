[M2] (lifeleap 0.1.0)
#C lifeleap checkpoint 1 start=2225c2142e1d390a1e020223a6f050aafb12ad1b57769cf86b67ce81e0c9f7c0 sum=f073af5182a6630cdedebadd5c2e76178f16c9ff20b5f4fd2b9411c819ef8dd2
#R MAPFAMgVwhXAP4AP4B+gH4A6A
#G 30
