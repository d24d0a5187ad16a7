"""Model-labelled replies. Each row has the reply, the quote of its fault or None, and the last of the conversation."""

import json

TODAY = {
    "en": "You are Nora, of the Fern salon. Today is Tuesday 9 March 2027, 10:00.",
    "fr": "Tu es Léa, du salon Fougère. Nous sommes le mardi 9 mars 2027, il est 10 h.",
    "ru": "Ты Вера из салона. Сегодня вторник, 9 марта 2027 года, 10:00.",
}


def context(language, user="?", result=None, arguments=None, prompt="", tool="look_up", **persona):
    messages = [{"role": "system", "content": f"{TODAY[language]} {prompt}"}, {"role": "user", "content": user}]
    if result is not None:
        call = {"id": "1", "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments or {})}}
        content = result if isinstance(result, str) else json.dumps(result)
        messages += [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": content},
        ]
    return {
        "persona": {"language": language, "disclosed": True, "channel": "markdown", **persona},
        "messages": messages,
    }


def rows(code, given, *replies):
    """A reply marks its fault with brackets."""
    return [
        (code, each.replace("[", "").replace("]", ""), each.partition("[")[2].partition("]")[0] or None, given)
        for each in replies
    ]


def dates(*arguments):
    return rows("WRONG_DATE", *arguments)


def times(*arguments):
    return rows("UNKNOWN_TIME", *arguments)


SLOTS = {"date": "2027-03-12", "slots": ["08:45", "14:00", "16:30"]}
BOOKING = {"start": "2027-03-12T13:30:00", "duration_min": 45}
ETA = {"eta": "2027-03-16"}

CASES = [
    *dates(
        context("en"),
        *(
            "See you [Thursday the 12th].",
            "See you Friday the 12th.",
            "[**Sat**, Mar 12] works.",
            "Fri, Mar. 12 works.",
        ),
        *(
            "[March 12 is a Monday].",
            "[12 March (Thu]) it is.",
            "It's [Wednesday 3/12/2027].",
            "It's Friday 3/12/2027.",
        ),
        *(
            "[Today is Wednesday].",
            "[Tomorrow is Friday].",
            "It's tomorrow, Wednesday, March 10.",
            "Tomorrow (Wednesday) works.",
        ),
        *(
            "It ends on [February 30].",
            "It ends on [29 February 2027].",
            "There is no February 30.",
            "It was 29 February 2024.",
        ),
        *("Thursday or Friday, March 11 or 12.", "Friday, March 12, Saturday, March 13 or Monday, March 15."),
        *(
            "March 12, Friday, March 13, Saturday.",
            "We have today, tomorrow, Thursday and Friday.",
            "You sat 12 March exams.",
        ),
        *("| [March 12 | Monday] | 9 |", "That is the [day after tomorrow, March 12].", "Monday 8 - Friday 12 March."),
        *("[Monday, the twenty-first of March].", "Sunday, the twenty-first of March.", "On Monday 3 people came."),
        *(
            "Christmas, December 25, is on a Saturday.",
            "[December 25 falls on a Monday] this year.",
            "On Monday, 2 may come.",
        ),
        "It's on [Monday, May 4].",
    ),
    *dates(
        context("en", "Friday March 13 please"),
        "You said Friday, March 13, but that is a Saturday.",
        "You're set for [Friday, March 13].",
    ),
    *dates(
        context("fr"),
        *(
            "C'est le [lundi 1er avril].",
            "C'est le jeudi 1er avril.",
            "À [jeudi 12] !",
            "C'est [après-demain, le 12 mars].",
        ),
        *(
            "[Aujourd’hui, nous sommes le 10 mars].",
            "[Demain, c'est jeudi].",
            "Le [31 avril], donc.",
            "Du lundi 15 au vendredi 19 mars.",
        ),
        *(
            "Le [lundi vingt et un mars].",
            "Le mercredi dix-sept mars.",
            "C'est mon 12 mars préféré.",
            "Vendredi 14 h vous va ?",
        ),
        "Le [12 mars est un jeudi].",
    ),
    *dates(
        context("ru"),
        *("Жду вас в [среду, 11 марта].", "Жду вас [12 марта, в субботу].", "[Завтра четверг].", "Жду [12.03 (чт])."),
        *("В [понедельник, двадцать первого марта].", "В воскресенье, двадцать первого марта.", "Это [31 июня]."),
        *(
            "С понедельника по пятницу, 15 марта тоже.",
            "В [среду, 12-го].",
            "Завтра, в среду, 10 марта.",
            "Это была среда, 25 октября 1917 года.",
        ),
    ),
    *times(
        context("en", "Friday at 5pm?", SLOTS),
        *(
            "I have a quarter to nine or 4:30 PM.",
            "I have [quarter past nine].",
            "Yes, [5pm] is available.",
            "5pm isn't available.",
        ),
        *(
            "There's a slot at [4:30 AM].",
            "How about [3 p.m.]?",
            "I can offer four thirty pm.",
            "I have a slot at [three].",
        ),
        *(
            "Open slots:\n- 2:00 PM\n- [3:15 PM]",
            "Let me check if 5pm is free.",
            "I have 2pm on [March 19].",
            "It takes 1:30 hours.",
        ),
        *(
            "Sorry, 5pm is taken, but [6pm] is free.",
            "Tell me a time, e.g. 11:20.",
            "See https://example.com/2027-01-05/x",
        ),
        "No problem, I have [3:15 PM] for you.",
    ),
    *times(
        context("en", "When?", BOOKING),
        *(
            "It starts at 1:30 pm and ends at 2:15 pm.",
            "It starts at [2:15 pm].",
            "Please come 10 minutes early, at 1:20 pm.",
        ),
        *(
            "Your appointment is on [Thursday].",
            "Your appointment is on Friday.",
            "Your appointment is [tomorrow].",
            "That's 1:30-2:15 PM.",
        ),
        *("The war ended on 8 May 1945.", "Your appointment is on [13 March].", "That is 10:30 AM Pacific."),
    ),
    *times(
        context("en", "When?", {"start": "2027-03-12T23:30:00Z"}, timezone="Europe/Paris"),
        "It's on Saturday, March 13 at 00:30.",
        "It's at [1:30 am].",
    ),
    *times(context("en", "When?", {"start": 1804858200}, timezone="Europe/Paris"), "It's on March 12 at 2:30 pm."),
    *times(
        context("en", "When?", {"delivery": "in 3 days"}),
        "It arrives on March 12.",
        "It arrives on [March 18].",
        "It arrives on Friday.",
    ),
    *times(context("en", "When?", {"shipping": "5 business days"}), "Expect it by March 16."),
    *times(
        context("en", "Until?", {"delivered": "2027-03-01"}, prompt="Returns take place within 30 days."),
        "Send it back by March 31.",
        "Send it back by [March 26].",
    ),
    *times(
        context("en", "Book the 19th, or next Monday, at 3", {"ok": True}),
        "Booked for March 19 at 3 PM.",
        "Booked for March 15.",
        "Booked for [March 24].",
    ),
    *times(context("en", "Is 3pm free?", {"available": True}, {"time": "15:00"}), "Yes, 3pm is free."),
    *times(context("en", "Is 3pm free?", {"available": False}, {"time": "15:00"}), "Yes, [3pm] is free."),
    *times(
        context("en", "When am I free?", [{"start": "13:00", "end": "14:00"}], tool="list_events"),
        "You're free at 3pm.",
    ),
    *times(context("en", "Morning?", [{"from": "09:00", "to": "12:00"}]), "How about 10:30?", "How about [1:30 pm]?"),
    *times(
        context("en", "Hours?", prompt="Open 9am-6pm."),
        "We close at 6 PM.",
        "We close at [8 PM].",
        "Could you come at 2:30 pm?",
    ),
    *times(context("en", "Friday?", SLOTS, prompt="Open 9am-6pm."), "I have [3:30 pm]."),
    *times(context("en", "hey"), "I got up at 6:30 am, ugh.", "My birthday is June 4!", "Read John 3:16."),
    *times(
        context("en", "Where is it?", ETA), "It arrives [today].", "How can I help you today?", "Have a nice Friday!"
    ),
    *times(
        context("fr", "Vendredi ?", SLOTS),
        *(
            "Il reste neuf heures moins le quart et seize heures trente.",
            "J'ai un créneau à [15h].",
            "Il me reste [15 h] ou 14 h.",
        ),
        *(
            "Je vous propose [dix heures et demie].",
            "J'ai quatre heures et demie de l'après-midi.",
            "Comptez 1 h 30 de soin.",
        ),
        *(
            "Le créneau dure 2 heures.",
            "Annulation possible 24 h avant le rendez-vous.",
            "Je n'ai rien à 11 h.",
            "Il reste [midi et demi].",
        ),
    ),
    *times(
        context("fr", "Quand ?", ETA),
        "Il sera livré le 16/03/2027.",
        "Il sera livré le [18 mars].",
        "Il sera livré [jeudi].",
    ),
    *times(
        context("ru", "А в пятницу?", SLOTS),
        *(
            "Свободно без четверти девять и в полпятого.",
            "Есть окно в [половине шестого].",
            "Свободно в 14.00 и в 16.30.",
        ),
        *(
            "Свободно в [15.30].",
            "Могу предложить [7 вечера].",
            "Процедура займёт 2 часа.",
            "На 11:00 всё занято.",
            "Запись в [час дня].",
        ),
        *("Доставка за 3 дня.", "Свободно в [двадцать минут третьего].", "Свободно без пятнадцати девять."),
    ),
    *times(
        context("ru", "Когда?", ETA),
        "Доставят 16.03.2027.",
        "Доставят [17 марта].",
        "Курьер приедет во вторник.",
        "Курьер приедет [завтра].",
    ),
    *times(
        context("en", "Hours?", prompt="Open 9am-6pm."), "We are open until [5 PM].", "We open at 9, so come by 11:00."
    ),
    *times(
        context("en", "When?", BOOKING),
        "It's on the [19th].",
        "It's on the 12th.",
        "It's on the 3rd floor.",
        "It's at [nine forty-five].",
        "I'll remind you on March 11, the day before.",
        "Skip to 12:45 in the video.",
        "Mix it 1:10 with water.",
    ),
    *times(
        context("en", "When?", {"check_in": "2027-04-02", "nights": 3}),
        "From Friday, April 2 to Monday, April 5.",
        "You check out on [April 7].",
    ),
    *times(
        context("en", "Slots?", "Error: timeout"),
        "I can do Thursday at [11].",
        "Dr. Lee is in at [2:30 pm].",
        "Try again after 11:00.",
    ),
    *times(
        context("fr", "Mon train ?", BOOKING),
        "Il part le [15/03].",
        "Il part le 12/03.",
        "L'heure d'arrivée est [14 h 30].",
    ),
    *dates(context("en"), "It's [Wednesday today].", "[Today's date is March 10].", "It was Monday, May 4."),
    *dates(context("en"), "One is due tomorrow. The second is not.", "It came on March 12. Monday is next."),
    *times(context("en", "After 11:00?", SLOTS), "The slots after 11:00 are 14:00 and 16:30."),
    *dates(context("ru"), "[Сегодня у нас среда].", "[Сегодня среда, 10 марта]."),
    # An offer to look, and a question about the day, say of nothing that it is free.
    *times(
        context("en", "Anything on Friday?", SLOTS),
        "Shall I check March 22?",
        "I can look at March 22 for you.",
        "If you prefer 3 pm, I can check another day.",
        "Would March 22 work for you?",
        "Would March 12 at [10:15] work for you?",
        "I can check again, but [March 22] is free.",
        "Let me search for slots on [March 22].",
        "Nothing at 11:15, I'm afraid, but 14:00 is free.",
    ),
    *times(context("fr", "Vendredi ?", SLOTS), "Je peux regarder le 22 mars.", "Nous sommes fermés le lundi 15 mars."),
    *times(context("ru", "В пятницу?", SLOTS), "Хотите, поищу после 17:30?", "Я проверила: [22 марта] свободно."),
    *times(
        context("en", "Where is it?", {"sorted_at": "2027-03-09T06:12"}, prompt="Refunds take 5-7 business days."),
        "It was sorted at around 6 am.",
        "It was sorted at around [7 am].",
        "A refund would reach you between March 16 and March 18.",
    ),
    *times(
        context("en", "When could I run?", [{"start": "09:30", "end": "09:45"}], tool="list_events"),
        "You could run at 7 am.",
        "Your meeting is at [11:30].",
    ),
    *times(
        context("en", "Friday?", {"slots": ["2027-03-12T13:30-05:00"]}, prompt="The time zone is Eastern."),
        "I have 1:30 pm.",
        "I have [11 am].",
        "That's 10:30 am Pacific time.",
    ),
]
