# The keys are explained in en.yaml.
stemmer: spanish
stop_words: >
  a al algo algun alguna algunas alguno algunos ante antes aquel aquella aquellos aqui asi aun cada como con contra cual
  cuales cuando cuanta cuantas cuanto cuantos de del desde donde durante e el ella ellas ello ellos en entre era eran
  eres es esa esas ese eso esos esta estaba estaban estan estar estas este esto estos estoy fue fueron ha habia habian
  haber han has hasta hay he hemos hubo la las le les lo los mas me mi mis mucho muchos muy nada ni no nos nosotros
  nuestra nuestras nuestro nuestros o os otra otras otro otros para pero poco por porque puede pueden puedo que quien
  quienes se sea sean segun ser sera si sido sin sobre somos son soy su sus tambien tan tanto te tengo tiene tienen toda
  todas todo todos tu tus tuvo u un una unas uno unos usted ustedes y ya yo
irregular: >
  devolver=devuelve devolver=devuelven devolver=devuelto devolver=devolucion devolver=devoluciones costar=cuesta
  costar=cuestan perder=pierde perder=pierdo cerrar=cierra cerrar=cierro renovar=renueva renovar=renuevo pedir=pide
  pedir=pido romper=roto escribir=escrito abrir=abierto cubrir=cubierto
endings: ['[aei]ri', ir, i]
see: ['vean?se(?: tambien)?', 'vea', 'ver(?: tambien)?', 'consult(?:e|a|ar|ese|ense)', 'remitase a', 'se remite a', 'vid', 'cfr']
directs:
  - 'lea|lee|revis[ae]|visit[ae]|acuda|dirijase|dirigete|haga clic|haz clic|contact[ae]|pongase en contacto|ponte en contacto'
  - 'escrib[ae](?:nos)?|(?:sustituid|reemplazad)[oa]s? por'
  - 'mas (?:informacion|detalles?)|encontrara?s?|encuentran?|figuran?|constan?'
  - '(?:se )?(?:describen?|detallan?|explican?|recogen?|regulan?|establecen?|indican?|definen?|especifican?) en'
  - '(?:descrit|detallad|recogid|regulad|establecid|indicad|previst|dispuest|publicad|definid)[oa]s? en'
  - 'disponibles? en|se (?:rigen?|regiran?) por|sujet[oa]s? al?|conforme al?|de acuerdo con|de conformidad con'
  - '(?:establecid|dispuest|previst|regulad|senalad|contemplad|contenid|fijad)[oa]s? (?:en|por)|a (?:l[oa]s? )?que se refieren?'
  - 'se estara a|sin perjuicio de|con arreglo al?|(?:sera|resulta(?:ra)?)n? de aplicacion|se aplicaran?|se remiten?'
credits:
  - '(?:tal y |tal )?como (?:se )?\w+(?: en)?|segun|conforme al?|de acuerdo con|de conformidad con|con arreglo al?'
exceptions: [salvo, excepto, a menos que, siempre que]
duties: ['deben?', 'deberan?', 'habran? de', 'tendran? que']
laws:
  - '(?:Ley(?: Orgánica)?|(?:Real )?Decreto(?:[ -][Ll]ey| [Ll]egislativo)?|Reglamento(?: \(UE\))?|Directiva|Orden) (?:[A-Z]+/)?\d+/\d+(?:, de \d+ de \w+)?'
  - '(?:Ley|Código|Estatuto)(?: (?:(?:de|del|de la|de los|sobre|y) )?[A-ZÁÉÍÓÚ]\w+){1,6}'
tells: ['se aplican?', 'rigen?', 'regulan?', 'explican?', 'describen?', 'recogen?', 'detallan?']
places: [en]
articles: [el, la, los, las, nuestra, nuestro, nuestras, nuestros, su]
parts: ['seccion(?:es)?', 'clausulas?', 'articulos?', 'capitulos?', 'apartados?', 'parrafos?', 'anexos?', 'apendices?', 'adendas?', 'estipulacion(?:es)?', 'puntos?', 'tablas?', 'titulos?', 'disposicion (?:adicional|transitoria|final)']
short_parts: ['caps?', apdo, aptdo, secc]
ordinals: [
  'primer[oa]', 'segund[oa]', 'tercer[oa]', 'cuart[oa]', 'quint[oa]', 'sext[oa]', 'septim[oa]', 'octav[oa]', 'noven[oa]',
  'decim[oa]', 'undecim[oa]|decim[oa] ?primer[oa]', 'duodecim[oa]|decim[oa] ?segund[oa]', 'decim[oa] ?tercer[oa]',
  'decim[oa] ?cuart[oa]', 'decim[oa] ?quint[oa]', 'decim[oa] ?sext[oa]', 'decim[oa] ?septim[oa]',
  'decim(?:[oa] ?)?octav[oa]', 'decim[oa] ?noven[oa]', 'vigesim[oa]']
documents: ['politicas?', 'guias?', 'manual', 'paginas?', 'condiciones', 'terminos', 'contrato', 'convenio', 'ley', 'reglamento', 'normativa', 'documentacion', 'procedimientos?', 'seccion', 'apartado', 'aviso']
of: [de, del, sobre]
joins: [y, o, para]
this: [este, esta, estos, estas, presente]
time:
  - '(?:\d+\)?|una?|dos|tres|cuatro|cinco|seis|siete|ocho|nueve|diez|doce|quince|treinta) ?(?:minutos?|horas?|dias?|semanas?|mes(?:es)?|anos?)'
money: ['\d[\d.,]*\)? ?(?:por ciento|euros?|dolares)']
rules: ['(?<!que )no (?:se|podran?|pueden?|deben?)', nunca, 'prohibid[oa]s?', gratis, 'gratuit[oa]s?']
asks_time: ['cuanto (?:tiempo|tarda|dura)', 'cuant[oa]s (?:minutos|horas|dias|semanas|meses|anos)', 'plazos?', antelacion, hasta cuando]
asks_money: ['cuanto (?:cuesta|vale)', 'costes?', 'precios?', 'tarifas?', 'importes?']
conditions: [si, para, cuando, en caso, en cuanto, sobre, respecto, por favor]
is: [es, son]
here: ['(?:haz clic |haga clic |pulsa |pulse )?aqui', 'est[ae] (?:pagina|enlace|documento)']
but: [pero, aunque]
please: [por favor]
above: [arriba, anterior, supra]
below: [abajo, siguiente, mas adelante, infra]
contact: ['contact[ae] con', '(?:pongase|ponte) en contacto con', 'escrib[ae] a']
other: ['otr[oa]s', 'relacionad[oa]s', siguientes]
asks_place: [donde, 'a quien', 'contact(?:o|ar)', enlace]
vague: ['tod[oa]s', cualquier, 'ciert[oa]s', 'otr[oa]s', demas]
sounds: [['(?<!c)h', ''], [v, b], ['c(?=[ei])|z|x', s], ['qu|c(?!h)', k], ['g(?=[ei])', j], [ll, y], ['m(?=[bp])', n], ['(.)\1', '\1']]
# Matched with their accents: "y que" goes on with a sentence, and "y qué" starts a question.
asks:
  - '(?:(?:a|con|de|desde|en|hasta|para|por) )?(?:qué|cómo|cuándo|d[oó]nde|cu[aá]nt[oa]s?|cu[aá]l(?:es)?|qui[eé]n(?:es)?)'
  - 'puedo|podemos|se puede|hay|tengo (?:derecho|que)|(?:como|cuando|que) (?:se|me|pasa|hago|puedo|debo)(?! \w+[ae]n\b)'
and: [y, o]
and_also: ['y tambi[eé]n', 'y adem[aá]s', y aparte]
refers_back: [eso, ello, '(?<=como )l[oa]s?', '(?<=donde )l[oa]s?', '(?<=quien )l[oa]s?', '\w+[aei]rl[oa]s?']
negations: ['no', nunca, sin]
asks_when: [cuando]
asks_where: [donde]
asks_who: ['quien(?:es)?']
asks_why: [por que]
