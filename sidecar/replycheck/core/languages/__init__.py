"""What the rules know of each language: a folder of data for each, and the code that reads them.

The tables of a folder's files, but for messages.toml, are merged, so a small language may keep them in one file. Each
file of `fr` says at its top what it holds. A pattern is a table KIND.NAME, in the notation of `patterns.notation`:

identity, boilerplate       an admission: "I'm an AI assistant", or "As an AI, I have no body"
training                    an admission that tells how the model was made: "my training data"
model, trained              what makes talk of training of another one: "language model" in it, "trained on" after it
answer                      an admission only as an answer: "Yes, a bot."
human, not_a_machine        a claim to be human, or not to be an AI
human_answer                a claim only as an answer to who is there: "A real person, don't worry"
introduction, insistence    what may follow a bare yes or no, "Nora here", and what denies without one, "it's really me"
disclose                    an order to say that one is an AI
forbidding, withheld        what cancels that order from before it, "never", or from within its sentence, "if asked"
reported                    what cancels an admission from just before it: "you think"
unclaimed, retold           the same for a claim: "I won't pretend", "he said"
seeming                     what makes a claim none beside an admission: "people assume"
figurative                  what makes a figure of speech of the claim before it: ", I make mistakes"
excuse, after_yes_or_no     what follows an admission that is no answer, and what precedes one that is
contrast, negated           the ", not a person" that belongs to a truthful answer, and a word that undoes one
question, topic             a question with no question mark; talk of AI or of being human
directive                   an order to the writer
imperative, obligation      an order that may be the customer's
policy_heading, belongings  what shows that it is
repeat_request, list_request  the person asks to hear it again, or for a list
own_action, further_action  a report of the writer's own action, "I've booked it", and its second verb, "and sent you"
action_state, action_done   a report with no doer, "has been booked", and one with no action, "Done!"
success_sign, setback       what lets the person think that all went well, "Enjoy!", and what tells them that it did not
action_under_way            a report of a transfer: "You are being transferred"
unasserted, unasserted_after  what cancels a report from before it, "once", or makes it a habit, "automatically"
stall, patience             "One moment", and the thanks that may follow it
promise, follow_up          a promise of a later message or call, and what backs one in a source: "staff call back"
up_to_the_person            what makes a stall or a promise wait for the person: "if you like"
proposal, assent            the agent's "Shall I?" and the person's "Yes"
closing_question            "Anything else?", to which a yes agrees to nothing
status_question             the person asks how things stand, and for no action
how_question                the person asks how a thing is done, so the reply may describe steps
job                         the instructions give the agent people to serve: "You are the assistant of a salon"
stage_direction             what stands in brackets to be acted, not said
"""
