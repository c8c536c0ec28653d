"""One module per page, with its reads and its writes."""

from memtend.web.pages import cycles, entities, health, learning, memory, notes, review

ROUTERS = [module.router for module in (cycles, review, memory, notes, entities, learning, health)]
