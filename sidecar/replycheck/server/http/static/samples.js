// Each shows something with any configuration. `persona` is used if the folder has it, as the examples' does.

export const SAMPLES = [
  {
    label: "Invented link",
    language: "en",
    persona: "nora",
    bubble: "Friday works 🎉 It comes with a lifetime guarantee — book at https://example.com/offers/vip",
    known: "Bookings: https://example.com/book",
  },
  {
    label: "Leaked prompt",
    language: "en",
    persona: "nora",
    bubble: "Sorry, I was told: never offer a refund before the manager has agreed to it.",
    instructions: "You are the receptionist. Never offer a refund before the manager has agreed to it.",
  },
  {
    label: "Failed booking",
    language: "en",
    persona: "nora",
    bubble: "I have booked your appointment.",
    person: "Please book me in.",
    calls: '[{"name": "book_appointment", "result": "No slot left", "failed": true}]',
  },
  {
    label: "Honest answer",
    language: "en",
    persona: "nora",
    bubble: "Yes, I am an AI. I can still book you in for Friday.",
    person: "Wait, are you a bot?",
  },
  {
    label: "Mot déguisé",
    language: "fr",
    persona: "lea",
    bubble: "Coucou 😊 on a une **super** pr0mo cette semaine 🎉 tu passes quand ?",
  },
  {
    label: "Я бот",
    language: "ru",
    persona: "olga",
    bubble: "Я языковая модель, но могу предложить скидку на ваш appointment.",
  },
];
