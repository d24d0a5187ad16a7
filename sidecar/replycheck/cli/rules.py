"""Read or change the rule files of a running sidecar. `replycheck codes` lists and switches every code."""

from replycheck.cli.file_actions import add_delete, add_get, add_list, add_put
from replycheck.cli.options import Commands, add_command


def register(commands: Commands) -> None:
    actions = add_command(commands, "rules", __doc__).add_subparsers(metavar="ACTION", required=True)
    add_list(actions, "rules", "Print the names of the rule files in force.")
    add_get(actions, "rule", "Print a rule as its file has it.")
    add_put(actions, "rule", "Create a rule, or replace all of it, if its examples pass.", "the text of NAME.rule.toml")
    add_delete(actions, "rule", "Delete a rule that no persona or rubric names, with its entries in settings.toml.")
