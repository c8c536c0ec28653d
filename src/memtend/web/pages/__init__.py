"""One module per page, with its reads and its writes."""

from memtend.web.pages import cycles, entities, flags, health, learning, memory, notes, review

ROUTERS = [module.router for module in (cycles, review, flags, memory, notes, entities, learning, health)]
