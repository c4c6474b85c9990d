# The SODA paper's table 1: five tasks without and with the OODA prompt chain. Add model:=FILE.
command: spod
tasks: [DR, MPR, DPR, MRM, CMM]
items: 100
policy: [model, chain]
