# Entries are lower case and without accents, as the text is when it is compared with them.
stemmer: english
stop_words: >
  a about above after again against all also am an and any anyone anything are aren as at be because been before being
  below between both but by can cannot could couldn d did didn do does doesn doing don down during each either few for
  from further had hadn has hasn have haven having he her here hers herself him himself his how i if in into is isn it
  its itself just ll m many may me might more most much must my myself no nor not of off on once only or other our ours
  ourselves out over own please re s same shall she should shouldn so some someone something such t than that the their
  theirs them themselves then there these they this those through to too under until up upon us ve very was wasn we were
  weren what when where whether which while who whom whose why will with within would wouldn you your yours yourself
  yourselves
# Forms that the stemmer cannot connect, as word=form.
irregular: >
  pay=paid keep=kept lose=lost sell=sold send=sent buy=bought break=broke break=broken steal=stole steal=stolen
  write=wrote write=written take=took take=taken give=gave give=given make=made hold=held choose=chose choose=chosen
  forget=forgot forget=forgotten withdraw=withdrew withdraw=withdrawn spend=spent lend=lent tell=told bring=brought
  build=built begin=began begin=begun hide=hidden forbid=forbidden freeze=frozen show=shown know=knew know=known
  win=won run=ran get=got child=children woman=women man=men license=licence
  license=licences
# Regular expressions from here on.
# What the stemmer leaves on a word only because its accents are gone.
endings: []
# Says outright to look elsewhere.
see: ['(?<!can )(?<!to )(?<!ll )see(?: also)?', 'refer to', 'consult', 'cf']
# Sends the reader elsewhere if a reference follows it in the sentence.
directs:
  - 'read|review|visit|check|go to|look at|click|follow|contact|learn more|read more|refer(?:s|red)? to'
  - 'check out|have a look|browse|start with|lives? (?:in|at|on)|kept (?:in|at|on)|hosted (?:\w+ )?(?:at|on)'
  - 'pursuant to|without prejudice to|within the meaning of|the provisions of|referred to in'
  - 'head (?:over )?to|take a look|learn about|write to|e-?mail(?:ing)?(?: us)?(?= at| [^a-z])|reach out|get in touch'
  - '(?:directed|replaced|superseded) (?:to|at|by)'
  - 'more (?:information|details?)|further (?:information|details?)|for (?:details|information)|find|found'
  - '(?:set out|set forth|described|explained|listed|detailed|defined|covered|documented|specified|outlined|stated|given|provided|addressed|laid out|published|available|located|moved) (?:\w+ )?(?:in|at|on|under|by|to|here)'
  - 'governed by|subject to|comply with|in accordance with'
# Credits a statement to its source: "Guests wear a badge, as described in X".
credits:
  - 'as (?:\w+ ){0,3}?(?:in|by|under|at|on)|as per|per|according to|in accordance with|in line with|pursuant to'
# Starts an exception to the statement before it.
exceptions: [unless, except, provided that]
# Makes its clause a duty.
duties: [must, shall, '(?:is|are) required to']
# A law by its name or number, matched with its capitals.
laws:
  - '(?:[A-Z][\w-]+ (?:(?:and|of|with|at) )?){1,6}(?:Act|Regulations?|Directive)\b(?: (?:of )?\d{4})?'
  - '(?:Regulation|Directive) (?:\(E[UC]\) )?(?:No\.? )?\d+/\d+|\d+ (?:CFR|U\.?S\.?C\.?) (?:§ ?)?\d+(?:\.\d+)*'
# Follows a reference that is the subject of its sentence.
tells: ['appl(?:y|ies)', 'governs?', 'explains?', 'describes?', 'covers?', 'lists?', 'sets? out', 'details', '(?:has|have) (?:more|the details)']
# Follows a reference that its sentence defines.
is: [is, are, was]
# The whole text of a link that says nothing but where.
here: ['(?:click |right )?here', 'this (?:page|link|document|article)']
# Says where something is.
places: [in, at]
# Between a "see" and the name of what to see.
articles: [the, our, your, its]
# Parts of a document, which a number or a letter follows.
parts: ['sections?', 'clauses?', 'articles?', 'chapters?', 'paragraphs?', 'parts?', 'annex(?:es)?', 'appendix', 'appendices', 'schedules?', 'exhibits?', 'attachments?', 'addendum', 'tables?']
# The same, cut short by a full stop.
short_parts: ['arts?', 'sec(?:t|s)?', cl, 'ch(?:ap)?', 'paras?', app]
# Words that number a part, in order from one.
ordinals: []
# Ends or starts the name of a document.
documents: ['polic(?:y|ies)', 'guides?', 'guidelines', 'handbook', 'manual', 'pages?', 'terms', 'agreement', 'documentation', 'docs', 'procedures?', 'statement', 'faqs?', 'section', 'chapter', 'notice']
# Inside and after the name of a document.
of: [of, 'on']
joins: [and, or, for]
# Marks a reference as one to the place where it stands.
this: [this, these]
# A sentence with one of the next three states a figure or a rule, so it says something even if it also refers.
time:
  - '(?:\d+\)?|one|two|three|four|five|six|seven|eight|nine|ten|twelve|thirty)[ -]?(?:business |working |calendar )?(?:minutes?|hours?|days?|weeks?|months?|years?)'
money: ['\d[\d.,]*\)? ?(?:percent|euros?|dollars?|eur|usd|gbp)']
rules: ['(?<!that )(?<!which )(?:will|must|may|shall|can|do|does|are|is) not', cannot, never, prohibited, forbidden, free of charge]
# A question with one of these expects that kind of figure.
asks_time: ['how (?:long|soon|late|early|quickly|far in advance)', 'how many (?:\w+ )?(?:minutes|hours|days|weeks|months|years)', 'deadlines?', time limit, 'by when|until when']
asks_money: [how much, 'costs?', 'prices?', 'fees?']
# Opens a clause that only says when a reference applies.
conditions: [if, for, to, when, where, in case, should you, as, regarding, please, also, otherwise]
# After a "see", starts a statement.
but: [but, although, though, however]
please: [please]
above: [above]
below: [below]
# Tells the reader to ask somebody.
contact: [contact, reach out to, get in touch with]
# Beside a word for a document, says that the sentence is about other documents.
other: [other, related, separate, following]
# A question with one of these may want just the address that a pointer gives.
asks_place: [where, 'who (?:do|should|can) (?:i|we)', contact, 'e-?mail address', link, url]
# Starts a phrase that names no particular document.
vague: [all, any, certain, some, other, additional, applicable, including]
# Spellings that sound alike, as a pattern and what stands for it, applied in this order.
sounds: [[ph, f], [ck, k], ['(?<=.)c(?=[eiy])', s], [z, s], ['(.)\1', '\1']]
# Opens a question, or a new one after "and".
asks:
  - 'what|how|why|where|when|who|whom|which|whether'
  - '(?:can|could|do|does|did|is|are|am|will|would|should|may|must) (?:i|we|you|they|it|there|my|our|the)'
# Joins two questions, and two requests even where they are not worded as questions.
and: [and, plus, or]
and_also: [and also, as well as, and separately]
# In a later part of a question, stands for something in the part before it.
refers_back: [it, its, them, their, that one]
# Questions that differ in one of these ask for different things.
negations: ['not', 'no', never, without, cannot, "\\w+n['’]t"]
asks_when: [when]
asks_where: [where]
asks_who: [who, whom]
asks_why: [why]
