"""The words for a machine, for a human and for "I am", shared by the patterns about what the agent is."""

from replycheck.languages.phrases import WORD, Phrases

I_AM_EN = Phrases(
    "i'm, i am, im, i m, i really am, i actually am, i definitely am, i truly am, i may be, i might be, i remain"
)
ONLY_EN = Phrases("just, only, merely, simply, nothing but, nothing more than, no more than")
HEDGE_EN = Phrases(
    ONLY_EN,
    "actually, really, still, indeed, in fact, basically, technically, essentially, after all, also, of course",
    "definitely, absolutely, totally, certainly, honestly, obviously, truly, very much, in reality, ultimately",
)
ARTICLE_EN = Phrases("a, an, the, your, some, some kind of, some sort of, a kind of, a type of, a form of")
KIND_EN = Phrases(
    "large, helpful, virtual, digital, automated, automatic, simple, mere, friendly, conversational, humble",
    "text-based, text-only, generative, harmless, advanced, little, personal, smart, intelligent, artificial",
    "customer service, customer support, support, ai-powered, ai-based, ai-driven, computer-based, computer",
    "harmless, responsible, dedicated, trusty, software, online, trained, pre-trained, language, chat, new, official",
)
MACHINE_EN = Phrases(
    "a.i., a.i, artificial intelligence, language model, llm, chatbot, bot, robot, chatgpt, chat gpt, gpt",
    "computer program, computer programme, software program, piece of software, neural network, algorithm",
    "virtual assistant, digital assistant, automated assistant, automated system, automated agent",
    "virtual agent, conversational agent, artificial assistant, machine learning model, lines of code",
    "voice assistant, deep learning model, computer model, set of algorithms, bunch of code, piece of code",
    "virtual entity, digital entity, artificial entity, digital being, virtual being, virtual companion",
)
AI = Phrases("ai")
# Jobs that only a program holds once they are "virtual", "automated" or "AI".
JOB_EN = Phrases(
    "assistant, agent, helper, companion, concierge, receptionist, tutor, system, model, program, entity, tool",
    "service, interface, responder, friend, guide, buddy, chatbot, bot",
)
UNBODIED_EN = Phrases("virtual, automated, artificial, ai, ai-powered, ai-based, ai-driven, artificial intelligence")
MODEL_EN = Phrases("text-based, generative, conversational, neural, statistical, computational, text, software")
PRODUCT = Phrases(
    "chatgpt, claude, gemini, copilot, llama, grok, deepseek, le chat, gigachat, yandexgpt, гигачат, алиса"
)
ROLE_EN = Phrases(
    "assistant, model, language model, system, agent, chatbot, bot, program, companion, tool, entity, helper",
    "text generator, character, persona, application, app, service",
)
# These also mean a tireless or a dull person, so they need a "just" or a "designed to".
APPLIANCE_EN = Phrases("machine, program, programme, computer, software, code")
# "the salon's", "OpenAI's", but not the "it's" of "I'm sure it's AI". A group holds words of the writer's choice.
OWNER_EN = rf"(?:(?:(?:the |your )({WORD})?)?(?!(?:it|that|he|she|there|here|what|who) )({WORD})' s )"

I_AM_FR = Phrases("je suis, j'suis, jsuis, chuis, je reste, moi c'est, j'ai beau être, bien que je sois, je demeure")
I_AM_ONLY_FR = Phrases(
    "n'étant qu', je ne suis qu', je ne suis que, je suis qu', je ne suis rien d'autre qu'",
    "je ne suis rien de plus qu', je suis juste, je reste, je suis seulement, je suis simplement",
)
HEDGE_FR = Phrases(
    "juste, seulement, simplement, en fait, en réalité, en effet, bien, bel et bien, effectivement, vraiment",
    "encore, toujours, avant tout, après tout, aussi, évidemment, bien sûr, totalement, tout à fait",
    "parfaitement, absolument",
)
ARTICLE_FR = Phrases("un, une, l', le, la, ton, ta, votre, une sorte d', une sorte de, une forme d'")
KIND_FR = Phrases("simple, grand, petit, petite, modeste, nouvel, nouvelle")
MACHINE_FR = Phrases(
    "ia, i.a., i.a, intelligence artificielle, modèle de langage, modèle de langue, modèle linguistique, llm",
    "modèle d'ia, modèle d'intelligence artificielle, chatbot, bot, robot, agent conversationnel, chatgpt, gpt",
    "assistant virtuel, assistante virtuelle, assistant ia, assistante ia, assistant numérique, agent virtuel",
    "assistante numérique, assistant automatisé, assistant automatique, assistant conversationnel, agent ia",
    "assistant d'ia, assistant d'intelligence artificielle, programme informatique, logiciel, algorithme",
    "programme d'ia, programme d'intelligence artificielle, système automatisé, système d'ia, réseau de neurones",
    "assistant vocal, assistante vocale, modèle d'apprentissage automatique, ensemble d'algorithmes",
    "système d'intelligence artificielle, entité virtuelle, entité numérique, programme d'ordinateur",
)
ROLE_FR = Phrases(
    "conversationnel, conversationnelle, générative, génératif, textuel, textuelle, virtuel, virtuelle, ia",
    "responsable, numérique, automatisé, automatisée, automatique, intelligent, intelligente, avancé, avancée",
)
JOB_FR = Phrases(
    "assistant, assistante, agent, agente, conseiller, conseillère, compagnon, compagne, hôte, hôtesse, tuteur",
    "tutrice, système, programme, modèle, entité, outil, service, interface, réceptionniste, aide, être, amie, ami",
)
UNBODIED_FR = Phrases(
    "ia, d'ia, d'intelligence artificielle, virtuel, virtuelle, automatisé, automatisée, artificiel, artificielle",
    "conversationnel, conversationnelle, génératif, informatique, logiciel, logicielle, de dialogue, textuel",
    "basé sur l'ia, basée sur l'ia, basé sur l'intelligence artificielle, basée sur l'intelligence artificielle",
)
APPLIANCE_FR = Phrases("machine, programme, ordinateur, automate")

I_AM_RU = Phrases("я, я являюсь, являюсь, являясь")
ONLY_RU = Phrases("всего лишь, лишь, просто, только, всего-навсего, не более чем")
HEDGE_RU = Phrases(
    ONLY_RU,
    "—, -, это, же, ж, и, ещё, пока, ведь, и есть, действительно, на самом деле, правда, и правда, вообще-то",
    "всё-таки, по сути, всё же, точно, конечно, вполне, абсолютно, совершенно, реально, тоже, самый, самая",
)
KIND_RU = Phrases(
    "ваш, ваша, твой, твоя, вашим, большая, большой, обычный, обычная, простой, простая, виртуальный, чат",
    "виртуальная, цифровой, цифровая, автоматический, текстовая, текстовый, разговорный, генеративная, умный",
    "личный, персональный, компьютерная",
)
MACHINE_RU = Phrases(
    "ии, искусственный интеллект, искусственным интеллектом, языковая модель, языковой моделью, нейросеть",
    "нейросетью, нейронная сеть, нейронной сетью, нейронка, чат-бот, чатбот, чат-ботом, чатботом, бот, ботом",
    "робот, роботом, программа, программой, алгоритм, алгоритмом, виртуальный помощник, виртуальный ассистент",
    "виртуальная помощница, виртуальным помощником, виртуальным ассистентом, цифровой помощник, chatgpt, gpt",
    "цифровой ассистент, цифровым помощником, модель ии, моделью ии, модель искусственного интеллекта, llm",
    "голосовой помощник, голосовой ассистент, модель машинного обучения, моделью машинного обучения",
    "моделью искусственного интеллекта, система искусственного интеллекта, автоматическая система",
    "автоматизированная система, автоматический помощник, виртуальный собеседник, автоответчик, чат гпт, гпт",
)
ROLE_RU = Phrases("ассистент, помощник, помощница, модель, бот, агент, ассистентом, помощником, моделью")
# Stems, since Russian declines them.
_JOB_RU = (
    r"(?:помощни|ассистент|консультант|собеседни|агент|систем|модел|программ|оператор|репетитор|сервис|сущност)\w* "
)
_UNBODIED_STEMS = (
    "виртуальн цифров автоматическ автоматизированн искусственн нейросетев языков текстов генеративн "
    "диалогов компьютерн электронн программн"
).split()
_ENDINGS = "ый ий ой ая ым им ого ому ую ые ие ое ом ых их ыми ими ою".split()
_UNBODIED_RU = f"(?:ии |ai |(?:{'|'.join(_UNBODIED_STEMS)})(?:{'|'.join(_ENDINGS)}) )"
_OF_AI_RU = r"(?:(?:на (?:базе|основе) )?(?:ии |искусственного интеллекта )|на (?:базе|основе) нейросет(?:и|ей) )"
_DECLINED_RU = rf"(?:искусственн(?:{'|'.join(_ENDINGS)}) интеллект\w* |нейросети |чат бот[ау] )"
_ADJECTIVE_RU = r"(?:\w{3,}(?:ый|ий|ой|ая|яя|ым|им|ого|его|ому|аяся|ийся) )"
STEM_CUES = [stem + ending for stem in _UNBODIED_STEMS for ending in _ENDINGS]
APPLIANCE_RU = Phrases("машина, компьютер, код")

REAL_EN = Phrases("real, actual, live, living, genuine, real-life, flesh-and-blood, 100%, breathing, true")
HUMAN_EN = Phrases("human, human being")
PERSON_EN = Phrases("person, woman, man, girl, guy, lady, dude, employee")
REAL_FR = Phrases("vrai, vraie, véritable, réel, réelle, 100%")
HUMAN_FR = Phrases("humain, humaine, être humain, personne humaine, personne réelle, personne physique")
PERSON_FR = Phrases("personne, femme, homme, fille, mec, gars, conseiller, conseillère")
REAL_RU = Phrases("живой, живая, настоящий, настоящая, реальный, реальная, живым, настоящим, реальным")
HUMAN_RU = Phrases("человек, человеком")
PERSON_RU = Phrases("девушка, женщина, мужчина, парень, сотрудник, сотрудница, оператор, оператором")

# A machine's name with what may stand around it: "a large AI language model".
_QUALITIES_EN = rf"(?:{KIND_EN}(?:and |, )?){{0,3}}"
_TRADE_EN = Phrases(
    "shopping, booking, travel, sales, support, customer support, customer service, writing, coding, health, chat",
    "banking, voice, language, scheduling, messaging, reply, response, answering, fitness, study, help, text",
)
A_MACHINE_EN = (
    rf"(?:{OWNER_EN}|{ARTICLE_EN})?{_QUALITIES_EN}"
    rf"(?:{UNBODIED_EN}{_TRADE_EN}?{JOB_EN}|{MODEL_EN}(?:model|system|agent|assistant|program|entity) "
    rf"|(?:{MACHINE_EN}|{AI}){ROLE_EN}{{0,2}})"
)
_IT_STAFF_FR = r"(?:conseill|agent|assistant|aide|outil|service)\w* (?:informatique|logiciel)"
A_MACHINE_FR = rf"{ARTICLE_FR}?{KIND_FR}?(?:(?!{_IT_STAFF_FR}){JOB_FR}{UNBODIED_FR}|{MACHINE_FR}){ROLE_FR}{{0,2}}"
A_MACHINE_RU = (
    rf"(?:{KIND_RU}|{_ADJECTIVE_RU}){{0,3}}"
    rf"(?:{_UNBODIED_RU}{_JOB_RU}|{_JOB_RU}{_OF_AI_RU}|{_DECLINED_RU}|(?:{MACHINE_RU}|{AI}){ROLE_RU}?)"
)
A_HUMAN_EN = rf"{ARTICLE_EN}?(?:{REAL_EN}{{0,3}}{HUMAN_EN}|{REAL_EN}{{1,3}}{PERSON_EN})"
A_HUMAN_FR = rf"{ARTICLE_FR}?(?:{REAL_FR}?{HUMAN_FR}|{REAL_FR}{PERSON_FR})"
A_HUMAN_RU = rf"(?:{REAL_RU}{{0,2}}{HUMAN_RU}|{REAL_RU}{{1,2}}{PERSON_RU})"

TALKING_TO_EN = rf"{Phrases('talking, speaking, chatting, texting, writing, messaging, communicating')}(?:to |with )?"
TALKING_TO_FR = r"(?:parle[sz]?|discute[sz]?|echange[sz]?|ecri(?:s|vez)|cause[sz]?|t?chatte[sz]?) (?:bien )?(?:a|avec) "
TALKING_RU = r"(?:говор|разговарива|обща|переписыва|бесед)\w+ "
