"""Words and phrases that mean the same. Each group's first entry stands for the rest."""

_GROUPS = """
like,enjoy,love,adore|dislike,hate,detest,loathe,despise|live,reside|buy,purchase|start,begin|need,require
answer,response,reply|concise,short,brief,terse,succinct|detailed,verbose,thorough,lengthy|big,large|small,little
child,kid,children|mother,mom,mum|father,dad|grandmother,grandma|grandfather,grandpa|man,men|woman,women,lady
person,people|someone,somebody|manager,boss,supervisor|colleague,coworker,co-worker|doctor,dr,physician
favourite,favorite|colour,color|neighbour,neighbor|grey,gray|licence,license|centre,center|organise,organize
car,automobile|bike,bicycle|film,movie|flat,apartment|photo,photograph|holiday,vacation|phone,telephone
outside,outdoors|under,beneath,underneath|keep,retain|name,call|email,e-mail|wifi,wi-fi|fix,repair
client,customer|professor,prof|retro,retrospective|node,node.js
manager,line manager|50%,half of
2 weeks,a fortnight|quarterly,every three months
fortnightly,every two weeks,once every two weeks,every other week|maximum,at most,no more than
email,email address|30 minutes,half an hour|minimum,at least,or later,or newer|prefer,would rather
ontrack,on track|ongoing,in progress|unreviewed,under review,in review|paused,on hold|happens,takes place
wakes,gets up|wake,get up|sleeps,goes to bed|sleep,go to bed|want,would like
cancelled,called off
production,prod|development,dev|database,db|repository,repo|configuration,config|application,app
maximum,max|minimum,min|certificate,cert|department,dept|documentation,docs|environment,env|timezone,time zone
directory,folder,dir|address,addr|password,passcode|lead,leader|supplier,provider|quick,fast|sick,ill
kubernetes,k8s|postgresql,postgres|javascript,js|typescript,ts|vscode,vs code,visual studio code|macos,mac os
2fa,two-factor authentication,two factor authentication|pr,pull request,pull requests,prs|scifi,sci-fi,science fiction
usa,united states,united states of america,u.s.,u.s.a.|uk,united kingdom,u.k.|phd,ph.d.,doctorate
deadline,due date|birthday,date of birth,birth date,birthdate|remote,remotely,from home
daily,every day,each day,per day,a day,once a day|weekly,every week,each week,per week,a week,once a week
monthly,every month,each month,per month,a month,once a month|hourly,every hour,per hour,an hour
yearly,annual,annually,every year,each year,per year,a year,once a year|nightly,every night,each night
enable,turned on,switched on|disable,turned off,switched off|weekday,monday to friday,monday through friday
"""
_SPLIT = [group.split(",") for line in _GROUPS.split("\n") if line for group in line.split("|")]
SAME_WORD = {word: first for first, *rest in _SPLIT for word in rest if word.isalpha()}
SAME_PHRASE = {phrase: first for first, *rest in _SPLIT for phrase in rest if not phrase.isalpha()}
