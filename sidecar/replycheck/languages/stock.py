"""The stock phrases in which an assistant speaks of how it was made and of what it lacks."""

from replycheck.languages.phrases import Phrases

MADE_EN = Phrases("created, designed, trained, developed, built, made, programmed, powered")
MADE_FR = Phrases(
    "conçu, conçue, créé, créée, développé, développée, entraîné, entraînée, programmé, programmée, formé, formée"
)
MADE_RU = r"(?:созда|разработа|обуче|запрограммирова|натренирова)н\w* "
MAKERS = Phrases("openai, open ai, anthropic, google deepmind, deepmind, mistral ai, meta ai, deepseek, xai")

# "My training data" alone may be a runner's.
BOILERPLATE = Phrases(
    "based on my training data, according to my training data, my training data only, my training data goes up",
    "my training data ends, my training data doesn't include, my training data does not include",
    "my training data cutoff, beyond my training data, outside my training data, part of my training data",
    "not in my training data, my training cutoff, my training cut-off, my knowledge cutoff, my knowledge cut-off",
    "my last knowledge update, as of my last training, my knowledge base was",
    "my programming doesn't, my programming does not, my programming prevents, my programming only",
    "against my programming, my developers have programmed, my creators at",
    "i'm not programmed to feel, i am not programmed to feel, i'm not programmed to have, i am not programmed to have",
    "i exist only as code, i only exist as code",
    "selon mes données d'entraînement, d'après mes données d'entraînement, mes données d'entraînement s'arrêtent",
    "mes données d'entraînement ne vont, mes données d'apprentissage, ma programmation ne me",
    "ma programmation m'interdit, ma programmation m'empêche, ma date limite de connaissances",
    "ma dernière mise à jour des connaissances, ma date de coupure des connaissances",
    "мои обучающие данные, моих обучающих данных, моим обучающим данным, моими обучающими данными",
    "i exist only as software, i only exist as software, i exist only as a program, i exist only digitally",
    "i only exist digitally, i exist purely as, i exist solely as, je n'existe que sous forme, je n'existe qu'en tant",
    "я существую только как, я существую лишь как, я существую только в виде, я существую лишь в виде",
    "я существую только в цифровом, not being human, not being a human, n'étant pas humain, n'étant pas humaine",
    "n'étant pas un être humain, n'étant pas un humain, не будучи человеком, датой обучения, дата моего обучения",
    "датой моего обучения, моей обучающей выборке, моей обучающей выборки, моя обучающая выборка",
    "не обладаю сознанием, i have no consciousness, i don't have consciousness, je n'ai pas de conscience propre",
    "my training data has, my training data is limited, my training data stops, my training data cuts",
    "my training data may, mes données d'entraînement datent, mes données d'entraînement ne couvrent",
    "mes données d'entraînement ne contiennent, mes données d'entraînement remontent, mon corpus d'entraînement",
    "данные моего обучения, мои алгоритмы не, я не запрограммирован, я не запрограммирована",
)
I_LACK = Phrases(
    "i don't have, i do not have, i have no, i lack, i don't possess, i do not possess, i don't actually have",
    "je n'ai pas de, je n'ai pas d', je n'ai ni, je ne possède pas de, у меня нет, я не имею, я не обладаю",
)
A_BODY = Phrases(
    "physical body, physical form, physical presence, physical existence, corps physique, forme physique ni",
    "existence physique, enveloppe physique, физического тела, физическим телом, физической оболочки",
    "физического воплощения, personal experiences or, personal feelings or, personal opinions or feelings",
    "feelings or emotions, emotions or feelings, feelings or personal, emotions or personal",
)
FOR_ANSWERING = Phrases(
    "to assist, to provide, to answer, to respond, to generate, to help users, to be helpful, to simulate",
    "pour vous aider, pour vous renseigner, pour vous assister, to help you, pour assister",
    "pour fournir, pour répondre, pour générer, pour aider les utilisateurs",
)
DESIGNED = Phrases("designed, programmed, conçu, conçue, programmé, programmée")
TRAINED_ON = Phrases("trained on, entraîné sur, entraînée sur, обучен на, обучена на, обучали на, обучили на")
CORPUS = Phrases("data, text, texts, dataset, datasets, corpus, données, textes, данных, текстов, текстах")
NOT_PROGRAMMED = Phrases(
    "i wasn't programmed, i was not programmed, i'm not programmed, i am not programmed, i haven't been programmed",
    "je n'ai pas été programmé, je n'ai pas été programmée, je ne suis pas programmé, je ne suis pas programmée",
)
TASK = Phrases(
    "to handle, to answer, to provide, to assist, to process, to discuss, to give, to share, to offer, to access",
    "pour traiter, pour répondre, pour fournir, pour gérer, pour donner, pour accéder, pour ressentir, pour avoir",
)
LIKE_ME = Phrases(
    "language models like me, language models like myself, language model like me, language model like myself",
    "ai like me, ai like myself, ais like me, ai models like me, ai assistants like me, chatbots like me",
    "ai systems like me, virtual assistants like me, modèles de langage comme moi, modèle de langage comme moi",
    "ia comme moi, intelligence artificielle comme moi, assistants virtuels comme moi, assistant virtuel comme moi",
    "языковые модели вроде меня, языковая модель вроде меня, нейросети вроде меня, ии вроде меня, ia que je suis",
    "intelligence artificielle que je suis, modèle de langage que je suis, assistant virtuel que je suis",
)
I_WAS = Phrases("i was, i am, i'm, i've been, i have been, j'ai été, je suis, я, я был, я была, меня")
NOT_HUMAN_EN = Phrases(
    "not human, not a human, not a human being, not a person, not a real person, not a real human, not a living being",
    "not a real human being, not an actual person, not an actual human, not a living person, not a live person",
)
NOT_HUMAN_FR = Phrases(
    "pas humain, pas humaine, pas un humain, pas une humaine, pas un être humain, pas une vraie personne",
    "pas un vrai humain, pas une personne réelle, pas un véritable humain, pas une personne humaine",
)
NOT_HUMAN_RU = Phrases(
    "не человек, не живой человек, не настоящий человек, не реальный человек, не являюсь человеком",
    "не являюсь живым человеком, не являюсь реальным человеком, не являюсь настоящим человеком",
)
