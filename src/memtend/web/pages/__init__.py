"""One module per page, with its reads and its writes."""

from memtend.web.pages import cycles, entities, erasing, files, flags, health, history, learning, memory, notes, review

ROUTERS = [
    module.router
    for module in (cycles, review, files, flags, history, memory, notes, erasing, entities, learning, health)
]
