"""Model-written sets of episodes, oldest first."""


def _sets(text):
    blocks = (block.split("\n") for block in text.strip().split("\n\n"))
    return {name: episodes for name, *episodes in blocks}


PATTERNS = _sets("""
long answers
User complained that the answer was too long.
User asked for a shorter reply.
The user said the response was too wordy.
User told the assistant to get to the point.
User was annoyed by a five-paragraph explanation.
User asked to cut the answer down to two sentences.
User said they do not have time to read lengthy replies.
User requested a brief answer instead of an essay.
User found the last message far too verbose.
User asked for less text and just the key facts.

long answers, in their own words
That answer was way too long.
Please keep it shorter next time.
Too wordy, I stopped reading halfway.
Can you be more concise?
I don't need an essay, just the answer.
Your replies are too verbose.
Shorter answers please.
Again a wall of text. Be brief.
That was much longer than it needed to be.
Stop writing such lengthy responses.

long answers, by occasion
The user complained that the answer about billing was too long.
The user complained that the answer about shipping was too long.
The user complained that the answer about refunds was too long.
The user complained that the answer about passwords was too long.
The user complained that the answer about invoices was too long.

running
User went for a 5 km run before work.
User ran 7 km in the park this morning.
Went running along the river for 40 minutes.
User did a morning run of 6 km.
User went out for an early run with a friend.
User ran 10 km on Sunday morning.

a fix
The deploy hung on a migration lock; restarting the worker fixed it.
Deploy stuck on the migration lock again, fixed by restarting the worker.
Restarted the worker to release the migration lock during the deploy.
A migration lock blocked the release until the worker was restarted.
Had to restart the worker because the deploy was waiting on a migration lock.

migraines
User had a migraine after drinking red wine.
User got a migraine the morning after red wine.
Red wine at dinner gave the user a migraine.
User reported another migraine following a glass of red wine.
User woke with a migraine after having red wine.

tables
User asked for the comparison as a table.
User wanted the results in a table rather than prose.
The user asked to turn the list into a table.
User said a table would be easier to read.
User requested the figures in table form.
""")
NO_PATTERN = _sets("""
unrelated
User booked a flight to Oslo.
User asked how to descale a kettle.
User complained about a late parcel.
User adopted a kitten.
User finished a pottery class.

unrelated questions
User asked about the weather in Rome.
User asked about mortgage rates.
User asked about a pasta recipe.
User asked about Python decorators.
User asked about the rules of cricket.

unrelated complaints
User complained that the answer was too long.
User complained that the app was slow.
User complained about the price.
User complained that the tone was rude.
User complained about a late parcel.

conflicting
User complained that the answer was too long.
User complained that the answer was too short.
User asked for a shorter reply.
User asked for a more detailed reply.
User said the response was too wordy.

conflicting, ten
User complained that the answer was too long.
User complained that the answer was too short.
User asked for a shorter reply.
User asked for a more detailed reply.
User said the response was too wordy.
User said the response lacked depth.
User wanted briefer answers.
User wanted longer answers.
User found the reply too verbose.
User asked for a fuller explanation.

mixed feelings
User loved the spicy curry.
User hated the spicy curry.
User enjoyed a spicy curry for lunch.
User said the curry was too spicy and sent it back.
User said they like spicy curry.
User did not like the spicy curry.

different dishes
User ordered pizza for dinner.
User ordered sushi for dinner.
User ordered tacos for dinner.
User ordered a salad for dinner.
User ordered ramen for dinner.

different trips
User visited Paris.
User visited Rome.
User visited Oslo.
User visited Lima.
User visited Cairo.

different meetings
Met Ann to discuss the budget.
Met Ben to discuss hiring.
Met Cleo to discuss the roadmap.
Met Dev to discuss the office move.
Met Eli to discuss pricing.

one project
User started the kitchen renovation.
User chose oak for the kitchen cabinets.
The kitchen plumber came late.
User paid the deposit for the kitchen tiles.
User painted the kitchen walls.

backups
Nightly backup finished.
Nightly backup finished.
Nightly backup finished.
Nightly backup finished.
Nightly backup finished.
Nightly backup finished.

backups, reworded
Nightly backup finished in 42 s.
Backup completed successfully.
The nightly backup job ran without errors.
Backup of 3.1 GB succeeded.
Nightly backup done.

logins
User logged in.
User logged in.
User logged in from 10.0.0.4.
User logged in.
User logged in.

raw turns
Jon: Thanks a ton, Gina. Your help means a lot.
Jon: Thanks for being there for me. Your help means a lot.
Jon: Thanks Gina! Your help really means a lot.
Jon: Your support means so much.
Jon: Thanks, Gina! Your words mean a lot.

thanks
Thanks!
Thank you.
ok thanks
Thanks a lot!
Great, thanks.
""")
