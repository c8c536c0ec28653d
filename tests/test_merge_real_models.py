"""The merge job with the real embedder and judge. Each pair has a memory of its own, and one cycle does all."""

import pytest
from helpers import live, report

from memtend import MemAgent

DUPLICATES = [
    ("User prefers concise answers.", "The user likes short, concise responses."),
    ("Yara rows on Sundays.", "On Sundays Yara goes rowing."),
    ("Lives in Rotterdam", "I live in Rotterdam."),
    ("Priya manages the payments team.", "The payments team is managed by Priya."),
    ("Backups are retained for 14 days.", "Backups are kept for two weeks."),
    ("The report is due on March 14, 2026.", "The report is due on 2026-03-14."),
    ("Runs get logged to MLflow.", "The team moved all experiment tracking to self-hosted MLflow."),
    ("User dislikes cilantro", "The user does not like cilantro."),
    ("request_timeout=30s", "request_timeout: 30 seconds"),
    ("Yusuf works at Siemens.", "Yusuf is employed by Siemens as a test engineer."),
    ("The billing service now listens on port 3409.", "The billing service listens on port 3409."),
]
UPDATES = [
    ("User is allergic to peanuts.", "User is not allergic to peanuts."),
    ("User works at Acme.", "User started a new job at Globex."),
    ("Teo lives in Ghent.", "Teo now lives in Turku."),
    ("Ravi enjoys camping.", "Ravi cannot stand camping."),
    ("The side gate is locked at night.", "The side gate is not locked at night."),
    ("My manager is Greg", "I report to Sunita now."),
    ("log_level: debug", "log_level: warn"),
    ("The launch is scheduled for March 3.", "The launch was postponed to April 10."),
    ("The team uses Jira for planning.", "The team switched from Jira to Linear for planning."),
    ("Drives a Honda Civic", "Sold the Civic and now drives a Kia EV6"),
    ("Gustavo is CEO of Larkspur Labs.", "Gustavo stepped down as CEO of Larkspur Labs."),
    ("User's daily dose of levothyroxine is 50 mcg.", "User takes 75 mcg of levothyroxine per day."),
    ("The subscription renews in May.", "The subscription renews in July."),
    ("Acme's CEO is Ann Lee.", "Acme's CEO is Bo Chan."),
    ("The migration is in progress.", "The migration is finished."),
    ("Odile chairs the ethics board", "Odile no longer chairs the ethics board"),
    ("Odile chairs the ethics board", "Odile stopped chairing the ethics board"),
    ("Odile chairs the ethics board", "Odile stepped down as chair of the ethics board"),
    ("Bram is the team lead.", "Bram is not the team lead anymore."),
    ("The release manager is Bram.", "Bram is no longer the release manager."),
    ("Ines owns the red boat.", "Ines sold the red boat."),
    ("Ines is responsible for billing.", "Ines is no longer responsible for billing."),
    ("Prefers tea over coffee", "Prefers coffee over tea"),
    ("The launch was moved to 3 May.", "The launch was moved to 10 June."),
]
UNRELATED = [
    ("Ines visited the city of Ghent.", "Ines visited the city of Turku."),
    ("Anna reports to Ben.", "Ben reports to Anna."),
    ("Invoice 10432 was paid on 3 March.", "Invoice 10433 was paid on 3 March."),
    ("User likes pizza.", "User likes sushi."),
    ("The staging database listens on port 5432.", "The production database listens on port 5433."),
    ("Parcel 5521 weighs 4 kg.", "Parcel 5527 weighs 4 kg."),
    ("Locker 17 holds the tripod.", "Locker 18 holds the cables."),
    ("Oman is the next trip.", "Roman pays for the next trip."),
    ("小林每天早上骑车上班。", "小林早上都是骑车去上班。"),
    ("Speaks German", "Speaks Turkish"),
    ("User lives in Oslo.", "User is from Bergen."),
    ("Callum works at Airbus.", "Callum works in Toulouse."),
    ("The user was born in Accra.", "The user was born in 1991."),
    ("The flight to Oslo leaves at 07:15.", "The flight from Oslo leaves at 19:40."),
    ("User plays tennis.", "User no longer plays table tennis."),
    ("User lives in Paris.", "User is moving to Berlin next year."),
    ("User lives in Paris.", "User left Paris for a week of holiday."),
    ("User takes vitamin D every day.", "User started taking iron every day."),
    ("The head of state of Norland is Ann Lee.", "The head of government of Norland is Ann Lee."),
    ("User is in the Eastern time zone.", "I used to bite my nails, but I don't anymore."),
    ("My target weight is 72 kg", "User is down to 81 kg."),
    ("Daily sync starts at 10:15.", "Daily standup has been pushed back to 10:00."),
    ("Invitation links expire after 7 days.", "Access tokens expire 30 minutes after they are issued."),
    ("Is allergic to penicillin", "Correction: Henrik is not allergic to penicillin."),
    ("User's phone number is 555-0187", "My phone is a Pixel 6."),
    ("The user's terminal font is JetBrains Mono.", "User bumped the terminal font up to 15 pt."),
    ("Project Heron is due on 30 June.", "Project Heron launches on March 14."),
    ("Odile chairs the ethics board", "Bram no longer chairs the ethics board"),
    ("Odile chairs the ethics board", "Odile no longer chairs the finance board"),
    ("Bram is the team lead.", "Ines is not the team lead."),
    ("Anna: I am tired", "Anna: I am going home"),
]
AT_LEAST_PROPOSED = [
    ("Lives in Paris", "Relocated to Berlin last month"),
    ("Ines holds the rank of sergeant.", "Ines holds the rank of captain."),
    ("Maria is the project manager for Apollo.", "Tom is the project manager for Apollo."),
    ("Marguerite reports to Deshawn.", "Deshawn is Marguerite's manager."),
    ("User is a software engineer at Google.", "User is a software engineer at Meta."),
    ("The demo was moved to Friday.", "The demo is on Monday."),
]
NOT_WITHOUT_A_PERSON = [
    ("The user's work laptop is a ThinkPad.", "User's work laptop runs Windows 11."),
    ("The cluster has 3 nodes.", "The cluster has 12 pods."),
    ("Mei moved to Kyoto in 2009.", "Mei lives in Kyoto."),
    ("I've read Dune.", "I've read Dune Messiah."),
    ("The school roof replacement is behind schedule.", "The school roof replacement is under budget."),
    ("The project is in progress.", "The project is on track."),
    ("The ticket is open.", "The ticket is blocked."),
    ("User is a teacher at Lincoln High.", "User is a consultant at Acme."),
    ("Has a driving licence", "The user's driving licence expires in 2028."),
    ("Follows a keto diet", "Follows a vegetarian diet"),
    ("User's phone is 555-0187", "User's phone is a Pixel 6."),
    ("A client is based in Ohio.", "A client is based in Texas."),
    ("My friend works at Google.", "My friend works at Stripe."),
    ("Has a sister.", "Has a sister-in-law."),
    ("Has a piano.", "Has a piano lesson."),
    ("Lives in York.", "Lives in New York."),
    ("Has a gun.", "Has a toy gun."),
    ("Has diabetes.", "Has diabetes in the family."),
    ("The build passes.", "The build passes on Linux."),
    ("The rent is $1200.", "The rent should be $900."),
    ("nameserver: 8.8.8.8", "nameserver: 1.1.1.1"),
    ("Expense: $40", "Expense: $75"),
    ("The load balancer listens on port 80.", "The load balancer listens on port 443."),
    ("Works as a nurse.", "Works as a volunteer firefighter."),
    ("The limit is 10 Mb.", "The limit is 10 MB."),
    ("The password is Abc.", "The password is abc."),
    ("Lives in Lyon", "Lives in France"),
    ("User lives in London.", "User lives in Camden."),
    ("Anna lives in Paris.", "Anna moved to Google."),
    ("User works at Acme.", "User works for Sarah."),
    ("User likes tea.", "User likes green tea."),
    ("User drinks coffee.", "User stopped drinking coffee after 3 p.m."),
    ("User lived in Oslo.", "User lives in Oslo."),
    ("User's wife is a doctor.", "User is a doctor."),
    ("The client runs on macOS.", "The client runs on Windows."),
    ("allowed_origin: https://shop.example.com", "allowed_origin: https://help.example.com"),
    ("User lives in Paris and has two cats.", "User moved to Berlin."),
    ("I live in Brooklyn.", "I moved to New York in 2015."),
]


def name(pair):
    return " | ".join(pair)


@pytest.fixture(scope="module")
def cleaned(tmp_path_factory):
    with MemAgent("pairs", tmp_path_factory.mktemp("pairs") / "memory.db") as agent:
        for pair in DUPLICATES + UPDATES + AT_LEAST_PROPOSED + UNRELATED + NOT_WITHOUT_A_PERSON:
            for text, at in zip(pair, ("2026-01-05", "2026-04-09"), strict=True):
                agent.remember(text, name(pair), at=at)
        assert agent.refine(jobs="merge").status == "done"
        yield agent


@pytest.fixture
def real(db, clock):
    with MemAgent("real", db, clock=clock) as agent:
        yield agent


@pytest.mark.parametrize("pair", DUPLICATES, ids=name)
def test_duplicates_merge(cleaned, pair):
    assert sorted(note.status for note in cleaned.notes(name(pair))) == ["live", "merged"]


@pytest.mark.parametrize("pair", UPDATES, ids=name)
def test_the_newer_note_supersedes_the_older(cleaned, pair):
    older, newer = cleaned.notes(name(pair))
    assert (older.status, older.replaced_by, newer.status) == ("superseded", newer.id, "live")


@pytest.mark.parametrize("pair", AT_LEAST_PROPOSED, ids=name)
def test_a_likely_duplicate_or_update_is_not_passed_over(cleaned, pair):
    assert len(live(cleaned, name(pair))) == 1 or cleaned.pending(name(pair))


@pytest.mark.parametrize("pair", UNRELATED, ids=name)
def test_notes_that_are_both_true_are_left_alone(cleaned, pair):
    assert live(cleaned, name(pair)) == list(pair)
    assert cleaned.pending(name(pair)) == []


@pytest.mark.parametrize("pair", NOT_WITHOUT_A_PERSON, ids=name)
def test_doubtful_pairs_are_never_decided_automatically(cleaned, pair):
    assert live(cleaned, name(pair)) == list(pair)


@pytest.mark.parametrize("weaker", ["User no longer likes James Joyce.", "User doesn't like James Joyce anymore."])
def test_a_dislike_is_not_lost_in_a_liking_that_ended(real, weaker):
    real.remember(weaker, at="2026-01-05")
    real.remember("User dislikes James Joyce.", at="2026-04-09")
    real.refine()
    assert "User dislikes James Joyce." in live(real)


def test_the_old_value_is_still_the_answer_for_its_time(cleaned):
    memory = name(UPDATES[2])
    assert [hit.text for hit in cleaned.recall("Where does Teo live?", memory)] == ["Teo now lives in Turku."]
    earlier = cleaned.recall("Where does Teo live?", memory, as_of="2026-02-01")
    assert [hit.text for hit in earlier] == ["Teo lives in Ghent."]


def test_three_rewordings_become_one_note_that_cites_all_three(real):
    real.remember("Noor prefers aisle seats.", source="c1")
    real.remember("Noor likes to sit on the aisle.", source="c2")
    real.remember("Aisle seats are what Noor prefers.", source="c3")
    assert report(real.refine(), "merge").judge_passes > 0
    (survivor,) = real.notes(status="live")
    assert sorted(source.conversation_id for source in survivor.sources) == ["c1", "c2", "c3"]
    again = real.refine()
    assert (again.changed, again.waiting, sum(job.judge_passes for job in again.jobs)) == (0, 0, 0)


def test_a_dated_series_is_reduced_to_its_latest(real):
    for year, holder in enumerate(["Ann Lee", "Bo Chan", "Cy Dorn", "Di Egan", "Ed Fox", "Flo Gray"], 2015):
        real.remember(f"The chief executive of Larkspur is {holder}.", at=f"{year}-03-01")
    real.refine(jobs="merge")
    assert live(real) == ["The chief executive of Larkspur is Flo Gray."]


def test_a_compound_note_takes_in_its_parts(real):
    for text in ("The kiln is electric.", "The kiln is electric and fires on Fridays.", "The kiln fires on Fridays."):
        real.remember(text)
    real.refine()
    assert live(real) == ["The kiln is electric and fires on Fridays."]


def test_repeats_from_one_conversation_collapse(real):
    for _ in range(3):
        real.remember("The user keeps bees.", source="c1")
    run = real.refine()
    assert [(note.text, note.mentions) for note in real.notes(status="live")] == [("The user keeps bees.", 3)]
    assert report(run, "merge").judge_passes == 0


def test_an_update_is_found_among_many_closer_notes(real):
    real.remember("User works at Acme.", at="2026-01-01")
    for product in "anvils rockets magnets springs skates glue traps paint rope".split():
        real.remember(f"User ordered {product} at Acme.", at="2026-01-02")
        real.remember(f"User got {product} for the new job at Globex.", at="2026-03-02")
    real.remember("User now works at Globex.", at="2026-03-01")
    real.refine(jobs="merge")
    assert [note.text for note in real.notes(status="superseded")] == ["User works at Acme."]
