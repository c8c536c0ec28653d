"""Small readings of an agent and its database that many tests share."""

from databases import file_bytes, sql  # noqa: F401

from memtend import Job


def statuses(agent, memory_id=None):
    return {note.id: note.status for note in agent.notes(memory_id)}


def live(agent, memory_id=None):
    return [note.text for note in agent.notes(memory_id, "live")]


def found(agent, query, *args, **options):
    return [hit.id for hit in agent.recall(query, *args, **options)]


def report(run, name):
    return next(job for job in run.jobs if job.name == name)


def unfinished(run):
    """The status of each job that failed or left work."""
    return {job.name: job.status for job in run.jobs if job.status in ("failed", "partial")}


def waiting(agent):
    return [change for plan in agent.pending() for change in plan.changes]


def approve_all(agent):
    return [change for plan in agent.pending() for change in agent.approve(plan.plan_id, "ana").done]


def planned(agent, run):
    """A run's changes, in a form that is equal for a dry run and the real one."""
    state = {"would_apply": "applied", "would_wait": "waiting"}
    return [(c.memory_id, c.operation, c.targets, state.get(c.state, c.state)) for c in agent.changes(run.run_id)]


def between_plan_and_apply(agent, action):
    """Run `action` once, in the next cycle, after the jobs have planned and before anything commits."""
    actions = [action]

    def plan(view, settings, now):
        while actions:
            actions.pop()()
        return ()

    agent.add_job(Job("meanwhile", plan))
