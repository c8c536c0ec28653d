"""Any model proposes, code checks, a person decides. Every proposer's route is `checking`, and then a cycle."""
