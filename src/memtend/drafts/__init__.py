"""Where changes are planned: a memory with changes laid over it, and the models behind their budgets."""
