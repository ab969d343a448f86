[M2] (lifeleap 0.1.0)
#R Wires
#CLIFELEAP Version=1 Lines=6 LastLine=9
#CLIFELEAP| @RULE Wires
#CLIFELEAP| @TABLE
#CLIFELEAP| n_states:4
#CLIFELEAP| neighborhood:Moore
#CLIFELEAP| symmetries:permute
#CLIFELEAP| var any={0,1,2,3}
#CLIFELEAP| var calm={0,2,3}
#CLIFELEAP| var set1={any}
#CLIFELEAP| var set2={any}
#CLIFELEAP| var set3={any}
#CLIFELEAP| var set4={any}
#CLIFELEAP| var set5={any}
#CLIFELEAP| var set6={any}
#CLIFELEAP| var set7={any}
#CLIFELEAP| var set8={any}
#CLIFELEAP| 1,set1,set2,set3,set4,set5,set6,set7,set8,2
#CLIFELEAP| 2,set1,set2,set3,set4,set5,set6,set7,set8,3
#CLIFELEAP| var set9={calm}
#CLIFELEAP| var set10={calm}
#CLIFELEAP| var set11={calm}
#CLIFELEAP| var set12={calm}
#CLIFELEAP| var set13={calm}
#CLIFELEAP| var set14={calm}
#CLIFELEAP| 3,1,set1,set9,set10,set11,set12,set13,set14,1
#CLIFELEAP|
#CLIFELEAP| @COLORS
#CLIFELEAP| 3 255 128 0
#CLIFELEAP| @NAMES
#CLIFELEAP| 1 head
1 0 0 2 1
1 0 0 3 3
2 0 0 1 2
2 0 0 2 0
3 0 0 3 4
4 0 5 0 0
