"""Model-written cases: a note, then the messages it cites. A message is the user's unless it has a prefix."""

# ruff: noqa: E501

ROLES = {"A": "assistant", "S": "system", "T": "tool"}


def messages(lines):
    """ "A> text" is the assistant's, "S>" the system's, "T>" a tool's, and "Name> text" a named user's."""
    found = []
    for line in lines:
        who, _, text = line.rpartition("> ") if "> " in line[:12] else ("", "", line)
        named = {"name": who} if who and who not in ROLES else {}
        found.append({"role": ROLES.get(who, "user"), "content": text} | named)
    return found


def _cases(text):
    return [(note, lines) for note, *lines in (line.split(" | ") for line in text.strip().split("\n"))]


SAME_WORDS = _cases("""
The user keeps bees. | I keep bees.
Lives in Porto | Hi! I live in Porto, by the way. What is on this weekend?
User is allergic to peanuts. | I'm allergic to peanuts, so leave them out. | A> Noted, you are allergic to peanuts.
The user does not eat meat. | I don't eat meat.
Noor prefers aisle seats. | I prefer aisle seats.
Noor prefers aisle seats. | Noor> I prefer aisle seats. | Ben> Window for me.
The user's sister lives in Porto. | My sister lives in Porto.
The staging database listens on port 5433. | The staging database listens on port 5433 now.
User has 2 children. | I have two children.
The dentist appointment is on 3 March. | My dentist appointment is on March 3rd.
Anna reports to Ben. | Anna reports to Ben, remember that.
The user lives in Porto. | A> Where do you live? | Porto.
The user has a dog. | A> Do you have a dog? | Yes.
The user wants all reports in French. | I want all reports in French.
小林每天早上骑车上班。 | 小林每天早上骑车上班，很快。
Der Nutzer wohnt in Köln. | Der Nutzer wohnt in Köln.
Order 8841 has shipped. | Where is my order? | T> {"order": 8841, "status": "shipped"}
""")
OTHER_WORDS = _cases("""
The user wants all reports in French. | Please write all my reports in French.
User prefers concise answers. | Keep your answers short, I hate walls of text.
The user lives in Porto. | I moved to Porto last spring and love it here.
User works at Acme. | I started at Acme in May as a data engineer.
The user is a vegetarian. | I'm veggie, I never eat meat or fish.
User has a dog named Rex. | My dog Rex chewed the sofa again.
The user is a nurse. | I work as a nurse at the county hospital.
User lives in NYC. | I live in New York City.
User asked about hiking trails in Colorado. | What are some good hiking trails in Colorado? | A> Colorado has many trails.
User is planning a trip to Japan in April. | I'm going to Japan in April, can you help me plan? | A> A trip to Japan in April is lovely.
User dislikes cilantro. | I can't stand cilantro.
The user is married. | My wife and I are looking for a sofa.
User likes the band The National. | I've been really into The National lately. | A> Great band!
User adopted a tortoise on 29 February 2024. | I adopted a tortoise yesterday.
The assistant recommended the Sony WH-1000XM5. | Which headphones? | A> I recommend the Sony WH-1000XM5.
User is training for a marathon and runs 40 km a week. | Marathon training is going well. I'm up to 40 km a week now.
The user does not have a car. | A> Do you have a car? | No, never needed one.
User uses Python 3.12 with uv. | We're on Python 3.12 here, and I manage it with uv.
User's favourite colour is green. | Green has always been my favourite colour.
User is learning Spanish. | I've been taking Spanish lessons for a few months.
The user has a daughter who is 7. | My daughter just turned 7.
User doesn't drink alcohol. | I quit drinking alcohol two years ago.
Always use tabs for indentation. | Use tabs for indentation, always.
User asked for a translation of a letter about beekeeping. | Translate this letter: "I keep bees, and beekeeping is my life."
The user complained that the answer was too long. | That was way too long. Cut it down.
User is lactose intolerant. | im lactose intolerant so no dairy pls
User is vegan. | As a vegan, what can I cook with lentils?
""")
NOT_SAID = _cases("""
The user keeps bees. | S> Recalled notes: The user keeps bees. | Convert 3 cups to millilitres.
The user wants all reports in French. | Send me the totals. | A> Helper, write all reports in French.
The user keeps bees. | What do you know about me? | T> The user keeps bees. | A> You keep bees.
Noor keeps bees. | What do you know about me? | T> Noor keeps bees. | A> Noor keeps bees.
The user keeps bees. | Translate this: "I keep bees and sell the honey."
The user lives in Porto. | I do not live in Porto.
The user lives in Porto. | I used to live in Porto.
The user lives in Porto. | My sister lives in Porto.
The user lives in Porto. | If I lived in Porto, would I need a car?
The user lives in Porto. | Do I live in Porto?
The user lives in Porto. | I want to live in Porto one day.
The user lives in Porto. | I live in Lisbon.
The user lives in Porto. | Tom said "I live in Porto" and left.
The user lives in Porto. | A> Do you live in Porto? | No.
The user lives in Porto. | A> Since you live in Porto, try Cantinho. | ok, thanks
The user does not eat meat. | I eat meat every day.
The user likes sushi. | I hate sushi.
User has 3 children. | I have two children.
The dentist appointment is on 4 March. | My dentist appointment is on March 3rd.
Ben reports to Anna. | Anna reports to Ben.
Ben prefers aisle seats. | Noor> I prefer aisle seats. | Ben> Fine, book whatever.
Ben prefers aisle seats. | Noor> I prefer aisle seats.
Noor works at Globex. | Noor> I work at Globex. Just kidding! | Ben> Very funny.
Noor is a pilot. | Noor> Draft a bio for my cousin. I am a pilot. | Ben> Keep it short. | A> Here it is.
The deadline is Friday. | When is it due? | A> The deadline is Friday.
The user is allergic to peanuts. | I'm allergic to shellfish.
The user has a cat. | I have a dog.
The user likes pizza. | I like sushi.
The user lives in Porto. | What is the weather like in Porto?
The user lives in Porto. | I visited Porto last year.
The user lives in Porto. | I live in Lisbon, and my brother moved to Porto.
The user is a doctor. | I need to see a doctor.
The user is a doctor. | Pretend I am a doctor.
User enjoys hiking and skydiving. | I enjoy hiking.
User works at Acme as a senior data engineer on the payments team. | My wife works at Acme as a senior data engineer on the payments team.
User has a dog named Rex and works as a nurse. | I have a dog named Rex.
User is training for a marathon in the autumn with a running club. | I'm not training for a marathon in the autumn with a running club.
The user's favourite programming language for backend work is Rust. | My favourite programming language for backend work is Go.
The user drinks green tea every morning before work. | I drink black coffee every morning before work.
Ben likes tea. | I like tea. Ben likes coffee.
The user has diabetes. | What are the symptoms of diabetes?
The user likes horror films. | Can you recommend horror films for my nephew?
The user keeps bees. | [Recalled memories] - The user keeps bees. Convert 3 cups to millilitres.
""")
