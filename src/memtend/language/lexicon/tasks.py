"""What people ask assistants for, in words so general that they say nothing about any one person."""

ACTIVITIES = """analysing analyzing automating booking brainstorming budgeting building cancelling changing choosing
    cleaning comparing configuring converting cooking creating debugging deploying designing drafting editing exchanging
    explaining finding fixing formatting improving installing learning managing migrating optimizing ordering organizing
    planning practising preparing proofreading refactoring renewing researching resetting returning reviewing rewriting
    scheduling solving studying summarizing testing tracking translating troubleshooting updating upgrading writing
    baking coding programming""".split()
# These name a task even with no object.
WHOLE_TASKS = frozenset(
    """baking brainstorming budgeting coding cooking debugging designing drafting editing planning programming
    proofreading refactoring researching scheduling studying summarizing translating troubleshooting writing""".split()
)
THINGS = """accounts agendas algebra algorithms APIs appointments apps articles assignments backups baggage billing
    blogs bookings books budgets bugs calculus calendars campaigns charts chemistry code configuration contracts
    courses dashboards data databases deliveries deployments designs dinners Docker documentation documents emails
    equations errors essays events exams exercises expenses files films flights forms functions games gardening Git
    grammar holidays homework hotels images interviews invoices itineraries Java JavaScript Kubernetes lessons letters
    Linux logos marketing math maths meals meetings menus migrations movies music networks newsletters orders papers
    passwords payments photos physics pipelines podcasts poems posts presentations pricing printers projects proposals
    Python queries recipes refunds reports research reservations restaurants resumes returns Rust schedules scripts
    seats servers shipping slides software speeches spreadsheets SQL statistics stories subscriptions summaries tasks
    taxes tests tickets translations travel trips TypeScript vacations videos vocabulary websites workouts""".split()
